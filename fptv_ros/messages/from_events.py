"""Builds the input messages for the core's events, with rclpy's classes or with a bag's."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fptv_ros.camera.lens import Camera
from fptv_ros.camera.mount import Mount
from fptv_ros.common.arrays import Array
from fptv_ros.common.events import SECOND, Announcement, Fix, Frame, Odometry
from fptv_ros.common.geometry import wrap
from fptv_ros.common.rigid import OPTICAL, Rigid
from fptv_ros.motion.readings import Link
from fptv_ros.pipeline import Event

from .from_pixels import CAMERA_FRAME, ImageBuilder


class InputBuilder(ImageBuilder):
    """Keeps the last lens and pose, which later messages need."""

    def __init__(
        self, lookup: Callable[[str], Any], pack: Callable[[Array], Any] = np.ravel
    ) -> None:
        super().__init__(lookup, pack)
        self._camera: Camera | None = None
        self._previous: Odometry | None = None

    def inputs(self, event: Event, *, jpeg: bool = False) -> dict[str, Any]:
        """Return an event's messages by input name. A calibration goes out with each frame."""
        if isinstance(event, Camera):
            self._camera = event
        elif isinstance(event, Odometry):
            return {"odometry": self._odometry(event)}
        elif isinstance(event, Fix):
            return {"fix": self._fix(event)}
        elif isinstance(event, Announcement):
            header, point = (
                self.header(event.stamp, event.frame_id),
                self.xyz("Point", event.x, event.y, 0),
            )
            return {"junction": self.new("geometry_msgs/PointStamped", header=header, point=point)}
        elif isinstance(event, Frame) and event.load:
            info = (
                {"camera_info": self.camera_info(event.stamp, self._camera)} if self._camera else {}
            )
            name, build = ("image/compressed", self.as_jpeg) if jpeg else ("image", self.image)
            return {**info, name: build(event.stamp, event.load())}
        return {}

    def camera_info(self, stamp: int, camera: Camera) -> Any:
        """Build a `CameraInfo`."""
        whole = dict.fromkeys(("x_offset", "y_offset", "height", "width"), 0)
        return self.new(
            "sensor_msgs/CameraInfo",
            header=self.header(stamp, CAMERA_FRAME),
            height=camera.height,
            width=camera.width,
            distortion_model=camera.model,
            d=np.array(camera.distortion or (0.0,) * 5, float),
            k=camera.matrix.ravel(),
            r=np.eye(3).ravel(),
            p=camera.projection.ravel(),
            binning_x=0,
            binning_y=0,
            roi=self.new("sensor_msgs/RegionOfInterest", **whole, do_rectify=False),
        )

    def transforms(self, *links: Link) -> Any:
        """Build a `TFMessage`."""
        stamped = [
            self.new(
                "geometry_msgs/TransformStamped",
                header=self.header(stamp, parent),
                child_frame_id=child,
                transform=self.new(
                    "geometry_msgs/Transform",
                    translation=self.xyz("Vector3", *rigid.position),
                    rotation=self.xyz("Quaternion", *rigid.quaternion),
                ),
            )
            for stamp, parent, child, rigid in links
            if rigid
        ]
        return self.new("tf2_msgs/TFMessage", transforms=stamped)

    def mount(self, stamp: int, vehicle: str, mount: Mount) -> Any:
        """Build the `TFMessage` that puts the camera's optical frame on the vehicle."""
        position = mount.x, mount.y, mount.height
        place = Rigid.from_angles(position, mount.yaw, mount.pitch, mount.roll) @ OPTICAL
        return self.transforms(Link(stamp, vehicle, CAMERA_FRAME, place))

    def _odometry(self, sample: Odometry) -> Any:
        previous, self._previous = self._previous, sample
        forward = left = nod = turn = 0.0
        if previous and (seconds := (sample.stamp - previous.stamp) / SECOND):
            forward, left = (
                -metres / seconds for metres in sample.pose.to_local(*previous.pose[:2])
            )
            turn = wrap(sample.pose.yaw - previous.pose.yaw) / seconds
            nod = (sample.pose.pitch - previous.pose.pitch) / seconds
        linear, angular = self.xyz("Vector3", forward, left, 0), self.xyz("Vector3", 0, nod, turn)
        twist = self.new("geometry_msgs/Twist", linear=linear, angular=angular)
        return self.new(
            "nav_msgs/Odometry",
            header=self.header(sample.stamp, sample.frame_id),
            child_frame_id=sample.child_frame_id,
            pose=self.uncertain_pose(sample.pose),
            twist=self.new(
                "geometry_msgs/TwistWithCovariance", twist=twist, covariance=np.zeros(36)
            ),
        )

    def _fix(self, fix: Fix) -> Any:
        return self.new(
            "sensor_msgs/NavSatFix",
            header=self.header(fix.stamp, "base_link"),
            status=self.new("sensor_msgs/NavSatStatus", status=0, service=1),
            latitude=fix.lat,
            longitude=fix.lon,
            altitude=fix.altitude,
            position_covariance=np.zeros(9),
            position_covariance_type=0,
        )
