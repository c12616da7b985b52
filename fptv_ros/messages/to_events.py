"""Reads one ROS message, from rclpy or from a bag."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from fptv_ros.camera.intrinsics import CameraInfo
from fptv_ros.camera.pixels import BitDepth, decode_compressed, decode_raw
from fptv_ros.common.arrays import Array
from fptv_ros.common.events import SECOND, Announcement, Fix, Frame, InOrder, Skipped
from fptv_ros.common.faults import Cause
from fptv_ros.common.geometry import has_lock
from fptv_ros.common.rigid import ZERO, Quaternion, Rigid, Vector
from fptv_ros.motion.readings import Imu, Link, PoseAndTwist, Reading, Transforms, Twist
from fptv_ros.motion.synchroniser import MAX_DELAY

# Since Jazzy, a status that was never set is -2, whatever the position is worth.
STATUS_NO_FIX = -1


class BadMessage(Cause):
    """Why a message gives no event."""

    CAMERA_INFO = "camera_info: {}"
    CORRUPT = "a message on {} is corrupt"
    TWO_CAMERAS = "two cameras publish on one topic: {!r} is used, and {!r} is not"
    NO_FIX = "the GPS had no fix"


def stamp_of(message: Any) -> int:
    """Return a message's stamp in nanoseconds. Foxglove's messages have no header."""
    time = message.header.stamp if hasattr(message, "header") else message.timestamp
    return int(time.sec) * SECOND + int(time.nanosec)


def frame_of(message: Any) -> str:
    """Return a message's frame, without the leading slash of ROS 1."""
    return str(getattr(message, "header", message).frame_id).lstrip("/")


class FrameCounter:
    """Numbers one topic's images. With `loops`, it starts again when time goes back."""

    def __init__(self, *, loops: bool = True, colour: bool = True) -> None:
        self.count = 0
        self._loops, self._depth = loops, BitDepth()
        self._decompress = partial(decode_compressed, colour=colour)
        self._recent: deque[tuple[int, int]] = deque(maxlen=2)  # stamp, and the count at frame 0

    def __call__(self, message: Any, stamp: int | None = None) -> Frame:
        """Wrap an `Image` or a `CompressedImage`. `stamp` replaces its own."""
        is_compressed = hasattr(message, "format") or hasattr(message, "pts")  # an FFMPEGPacket
        decode, payload = (
            (self._decompress, message.data) if is_compressed else (decode_raw, message)
        )
        stamp = stamp_of(message) if stamp is None else stamp
        is_deep = "16" in getattr(message, "format", getattr(message, "encoding", ""))
        return self.frame(stamp, (InOrder if is_deep else partial)(decode, payload, self._depth))

    def frame(self, stamp: int, load: Callable[[], Array]) -> Frame:
        """Return the next frame."""
        # Two images are remembered, so that one wild stamp does not shift the rest.
        firsts = [first for before, first in self._recent if stamp >= before - MAX_DELAY]
        first = min(firsts, default=self.count) if self._loops else 0
        self._recent.append((stamp, first))
        self.count += 1
        return Frame(stamp, self.count - 1 - first, load)


def to_camera_info(message: Any) -> CameraInfo:
    """Read a `CameraInfo`, whose matrices have capital names in ROS 1."""
    k, d, p = (getattr(message, name if hasattr(message, name) else name.upper()) for name in "kdp")
    roi = message.roi
    return CameraInfo(
        (int(message.width), int(message.height)),
        (float(k[0]), float(k[4]), float(k[2]), float(k[5])),
        (float(p[0]), float(p[5]), float(p[2]), float(p[6])),
        message.distortion_model,
        tuple(map(float, d)),
        float(p[3]),
        (message.binning_x or 1, message.binning_y or 1),
        (roi.x_offset, roi.y_offset, roi.width, roi.height),
    )


def to_pose(message: Any, stamp: int) -> Link:
    """Read the pose of an `Odometry`, a `PoseStamped` or a `PoseWithCovarianceStamped`."""
    pose = getattr(message.pose, "pose", message.pose)
    child = getattr(message, "child_frame_id", "").lstrip("/")
    return Link(stamp, frame_of(message), child, _rigid(pose.position, pose.orientation))


def to_twist(message: Any, stamp: int) -> Twist:
    """Read the twist of an `Odometry`, a `TwistStamped` or a `TwistWithCovarianceStamped`."""
    twist = getattr(message.twist, "twist", message.twist)
    frame = getattr(message, "child_frame_id", message.header.frame_id).lstrip("/")
    return Twist(stamp, _vector(twist.linear), _vector(twist.angular), frame)


def to_odometry(message: Any, stamp: int) -> PoseAndTwist:
    """Read an `Odometry`."""
    return PoseAndTwist(to_pose(message, stamp), to_twist(message, stamp))


def to_transforms(message: Any, stamp: int, *, static: bool = False) -> Transforms:
    """Read a `TFMessage`. `stamp` is for the links that have none."""
    links = (
        Link(
            stamp_of(link) or stamp,
            frame_of(link),
            link.child_frame_id.lstrip("/"),
            _rigid(link.transform.translation, link.transform.rotation),
        )
        for link in message.transforms
    )
    return Transforms(tuple(links), static)


def to_imu(message: Any, stamp: int) -> Imu:
    """Read an `Imu`. A covariance that starts with -1 marks what is not measured."""
    has_rates = message.angular_velocity_covariance[0] != -1
    has_orientation = message.orientation_covariance[0] != -1
    return Imu(
        stamp,
        _vector(message.angular_velocity) if has_rates else ZERO,
        _vector(message.linear_acceleration),
        Rigid.checked(ZERO, _quaternion(message.orientation)) if has_orientation else None,
        frame_of(message),
    )


def to_fix(message: Any, stamp: int) -> Fix | Skipped:
    """Read a `NavSatFix`. Before they lock, some receivers give 0, 0 and call it a fix."""
    lat, lon = message.latitude, message.longitude
    is_place = abs(lat) <= 90 and abs(lon) <= 360 and has_lock(lat, lon)
    if message.status.status == STATUS_NO_FIX or not is_place:
        return Skipped(BadMessage.NO_FIX())
    return Fix(stamp, lat, lon, message.altitude)


def to_announcement(message: Any, stamp: int) -> Announcement:
    """Read a `PointStamped`."""
    x, y, z = _vector(message.point)
    return Announcement(stamp, x, y, frame_of(message), z=z)


def _vector(field: Any) -> Vector:
    return field.x, field.y, field.z


def _quaternion(field: Any) -> Quaternion:
    return field.x, field.y, field.z, field.w


def _rigid(position: Any, orientation: Any) -> Rigid | None:
    return Rigid.checked(_vector(position), _quaternion(orientation))


READINGS: dict[str, Callable[[Any, int], Reading | Skipped]] = {
    "odometry": to_odometry,
    "tf": to_transforms,
    "tf_static": partial(to_transforms, static=True),
    "pose": to_pose,
    "twist": to_twist,
    "imu": to_imu,
    "fix": to_fix,
}
