"""Records a drive as other people's tools do: each layout is a list of timed messages."""

import math
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from fptv_ros import Camera, Frame, Odometry
from fptv_ros.common.events import SECOND, Fix
from fptv_ros.common.geometry import EARTH_RADIUS, wrap
from fptv_ros.common.rigid import OPTICAL, ZERO, Rigid
from fptv_ros.messages.from_events import InputBuilder
from fptv_ros.messages.inputs import VIDEO_MSGS
from fptv_ros.motion.readings import Link

ROS1, ROS2 = get_typestore(Stores.ROS1_NOETIC), get_typestore(Stores.ROS2_HUMBLE)
ROS1.register(
    get_types_from_msg("geometry_msgs/TransformStamped[] transforms", "tf2_msgs/msg/TFMessage")
)
for msgtype, fields in VIDEO_MSGS.items():
    for types in (ROS1, ROS2):
        types.register(get_types_from_msg(fields, msgtype))
EPOCH = 1_700_000_000 * SECOND
UNKNOWN = np.zeros(9)


class Step(NamedTuple):
    """One frame, with the vehicle's pose and its rates by central differences."""

    stamp: int
    frame: Frame
    place: Rigid
    linear: tuple
    angular: tuple

    @property
    def optical(self):
        return OPTICAL.inverse @ self.place @ OPTICAL


def steps_of(events):
    frames = [event for event in events if isinstance(event, Frame)]
    samples = [event for event in events if isinstance(event, Odometry)]
    steps = []
    for index, (frame, (stamp, pose, *_)) in enumerate(zip(frames, samples, strict=True)):
        before, after = samples[max(index - 1, 0)], samples[min(index + 1, len(samples) - 1)]
        seconds, a, b = (after.stamp - before.stamp) / SECOND, before.pose, after.pose
        ahead, left = (2 * metres / seconds for metres in a.towards(b, 0.5).to_local(b.x, b.y))
        rates = 0.0, (b.pitch - a.pitch) / seconds, wrap(b.yaw - a.yaw) / seconds
        place = Rigid((pose.x, pose.y, pose.z), pose.quaternion())
        steps.append(Step(EPOCH + stamp, frame, place, (ahead, left, 0.0), rates))
    return steps


@cache
def _file_bytes(path):
    return np.fromfile(path, np.uint8)


class Messages(InputBuilder):
    """Builds a step's messages, with a bag's classes unless given others."""

    def __init__(self, lookup=ROS2.types.__getitem__, pack=np.ravel):
        super().__init__(lookup, pack)

    def jpeg(self, step, frame="camera"):
        data = self._pack(_file_bytes(step.frame.load.args[0]))
        header = self.header(step.stamp, frame)
        return self.new("sensor_msgs/CompressedImage", header=header, format="jpeg", data=data)

    def packet(self, kind, stamp, data, name):
        """Build one of the three kinds of message that carry video."""
        header, data = self.header(stamp, "camera"), self._pack(np.frombuffer(data, np.uint8))
        if kind == "CompressedImage":
            return self.new(f"sensor_msgs/{kind}", header=header, format=name, data=data)
        if kind == "CompressedVideo":
            fields = {"timestamp": header.stamp, "frame_id": "camera", "format": name}
            return self.new(f"foxglove_msgs/{kind}", data=data, **fields)
        unused = {"width": 0, "height": 0, "pts": 0, "flags": 0, "is_bigendian": False}
        return self.new(
            f"ffmpeg_image_transport_msgs/{kind}", header=header, encoding=name, data=data, **unused
        )

    def info(self, step, camera: Camera, frame="camera", **changes):
        message = self.camera_info(step.stamp, camera)
        message.header.frame_id = frame
        for name, value in changes.items():
            setattr(message, name, value)
        return message

    def rigid(self, place):
        position = self.xyz("Point", *place.position)
        orientation = self.xyz("Quaternion", *place.quaternion)
        return self.new("geometry_msgs/Pose", position=position, orientation=orientation)

    def rates(self, linear, angular):
        linear, angular = self.xyz("Vector3", *linear), self.xyz("Vector3", *angular)
        return self.new("geometry_msgs/Twist", linear=linear, angular=angular)

    def odometry(self, step, place=None, frames=("odom", "base_link")):
        pose, twist = self.rigid(place or step.place), self.rates(step.linear, step.angular)
        return self.new(
            "nav_msgs/Odometry",
            header=self.header(step.stamp, frames[0]),
            child_frame_id=frames[1],
            pose=self.new("geometry_msgs/PoseWithCovariance", pose=pose, covariance=np.zeros(36)),
            twist=self.new(
                "geometry_msgs/TwistWithCovariance", twist=twist, covariance=np.zeros(36)
            ),
        )

    def pose_stamped(self, step):
        header = self.header(step.stamp, "world")
        return self.new("geometry_msgs/PoseStamped", header=header, pose=self.rigid(step.place))

    def twist(self, step, turns=True):
        twist = self.rates(step.linear, step.angular if turns else ZERO)
        header = self.header(step.stamp, "base_link")
        return self.new("geometry_msgs/TwistStamped", header=header, twist=twist)

    def imu(self, step, rates=True):
        return self.new(
            "sensor_msgs/Imu",
            header=self.header(step.stamp, "imu"),
            orientation=self.xyz("Quaternion", *((0, 0, 0, 0) if rates else step.place.quaternion)),
            angular_velocity=self.xyz("Vector3", *(step.angular if rates else ZERO)),
            linear_acceleration=self.xyz("Vector3", *ZERO),
            orientation_covariance=UNKNOWN,
            angular_velocity_covariance=UNKNOWN,
            linear_acceleration_covariance=UNKNOWN,
        )

    def fix(self, step):
        return self.inputs(fix_at(step.stamp, *step.place.position[:2]))["fix"]

    def tf(self, step, *links):
        """Each link is a parent, a child and a place."""
        return self.transforms(*(Link(step.stamp, *link) for link in links))

    def unstamped(self, message):
        return replace(message, header=self.header(0, message.header.frame_id))


def fix_at(stamp, east, north):
    lat, lon = np.degrees([north, east / math.cos(math.radians(49))]) / EARTH_RADIUS
    return Fix(stamp, 49 + float(lat), 8 + float(lon))


def new_writer(path, kind, version=8):
    if kind == "ros1":
        writer, types = rosbag1.Writer(path), ROS1
    else:
        plugin = rosbag2.StoragePlugin.MCAP if kind == "mcap" else rosbag2.StoragePlugin.SQLITE3
        writer, types = rosbag2.Writer(path, version=version, storage_plugin=plugin), ROS2
        if kind in ("FILE", "MESSAGE"):
            writer.set_compression(rosbag2.CompressionMode[kind], rosbag2.CompressionFormat.ZSTD)
    return writer, types


def record(path, steps, layout, kind="sqlite3", delay=lambda topic, step: 0):
    """Write `layout(step)`, a dict of messages by topic, for each step, `delay` seconds late."""
    writer, types = new_writer(path, kind)
    connections = {}
    with writer:
        for step in steps:
            for topic, message in layout(step).items():
                msgtype = message.__msgtype__
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, msgtype, typestore=types)
                data = ROS2.serialize_cdr(message, msgtype)
                data = ROS2.cdr_to_ros1(data, msgtype) if kind == "ros1" else data
                writer.write(
                    connections[topic], step.stamp + round(delay(topic, step) * SECOND), data
                )
    return path


def kitti2bag_raw(messages, camera):
    """Poses on /tf, and rectified images that are named raw and carry the raw lens's K and D."""
    width, height = camera.width * 1.12, camera.height * 1.36
    raw = replace(camera, fx=camera.fx * 1.33, fy=camera.fy * 1.33, cx=width / 2, cy=height / 2)
    lens = {"k": raw.matrix.ravel(), "d": np.array([-0.37, 0.2, 0, 0, -0.07])}
    on_imu = Rigid((1.1, -0.3, 0.72)) @ OPTICAL
    fixed = ("base_link", "imu", Rigid((-1.1, 0.3, 0.93))), ("imu", "camera", on_imu)
    return lambda step: {
        "/tf_static": messages.tf(step, *fixed),
        "/tf": messages.tf(step, ("world", "base_link", step.place)),
        "/kitti/oxts/imu": messages.imu(step),
        "/kitti/oxts/gps/fix": messages.fix(step),
        "/kitti/oxts/gps/vel": messages.twist(step),
        "/kitti/left/image_raw/compressed": messages.jpeg(step),
        "/kitti/left/camera_info": messages.info(step, camera, **lens),
        "/kitti/right/image_raw/compressed": messages.jpeg(step, "right"),
    }
