"""Writes drives and results as rosbag2, in the sqlite3 version 8 that Humble and later read."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rosbags import interfaces
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from fptv_ros.camera.mount import Mount
from fptv_ros.common.dropped import DroppedInput
from fptv_ros.common.errors import BadMessageError, FptvError
from fptv_ros.common.events import Announcement, Odometry, Skipped
from fptv_ros.common.files import new_output
from fptv_ros.common.rigid import Rigid
from fptv_ros.junctions.result import Result
from fptv_ros.messages.from_events import InputBuilder
from fptv_ros.messages.from_results import VISION_MSGS
from fptv_ros.messages.to_events import stamp_of
from fptv_ros.motion.readings import Link
from fptv_ros.pipeline import Event

TOPICS = {
    "image": "/camera/image_raw",
    "image/compressed": "/camera/image_raw/compressed",
    "camera_info": "/camera/camera_info",
    "odometry": "/odom",
    "fix": "/gps/fix",
    "junction": "/junction",
    "tf": "/tf",
    "tf_static": "/tf_static",
}
_FOREVER = interfaces.QosTime(2147483647, 4294967295)
_LATCHED = interfaces.Qos(
    interfaces.QosHistory.KEEP_LAST,
    1,
    interfaces.QosReliability.RELIABLE,
    interfaces.QosDurability.TRANSIENT_LOCAL,
    _FOREVER,
    _FOREVER,
    interfaces.QosLiveliness.AUTOMATIC,
    _FOREVER,
    avoid_ros_namespace_conventions=False,
)


class _Bag(InputBuilder):
    def __init__(self, writer: Writer) -> None:
        self._writer, self._types = writer, get_typestore(Stores.ROS2_HUMBLE)
        for name, fields in VISION_MSGS.items():
            self._types.register(get_types_from_msg(fields, f"vision_msgs/msg/{name}"))
        self._connections: dict[str, interfaces.Connection] = {}
        super().__init__(self._types.types.__getitem__)

    def write(self, topic: str, stamp: int, message: Any) -> None:
        if topic not in self._connections:
            qos = [_LATCHED] if topic == TOPICS["tf_static"] else []
            self._connections[topic] = self._writer.add_connection(
                topic, message.__msgtype__, typestore=self._types, offered_qos_profiles=qos
            )
        self._writer.write(
            self._connections[topic], stamp, self._types.serialize_cdr(message, message.__msgtype__)
        )


@contextmanager
def _new_bag(path: Path) -> Iterator[_Bag]:
    try:
        with new_output(path) as staged, Writer(staged, version=8) as writer:
            yield _Bag(writer)
    except sqlite3.Error as error:
        raise FptvError(f"{path}: cannot be written: {error}") from error


def write_results(path: Path, results: Iterable[Result], frame_id: str) -> None:
    """Write the messages that the node would have published."""
    with _new_bag(path) as bag:
        for result in results:
            for name, message in bag.outputs(result, frame_id).items():
                bag.write(f"/intersection_classifier/output/{name}", result.stamp, message)


def write_drive(
    path: Path,
    events: Iterable[Event],
    height: float,
    centres: Sequence[Announcement] = (),
    *,
    jpeg: bool = False,
) -> DroppedInput:
    """Write a drive, and return what was skipped.

    The camera is `height` above the vehicle frame, unless the events have a mount.
    Each of `centres` is announced with every pose until its own stamp has passed.
    """
    dropped, upcoming = DroppedInput(), sorted(centres, reverse=True)
    mount: Mount | None = Mount(height)  # until it has been written
    with _new_bag(path) as bag:
        for event in events:
            try:
                messages = bag.inputs(event, jpeg=jpeg)
            except BadMessageError as error:
                dropped.add(error.fault)
                continue
            if isinstance(event, Skipped):
                dropped.add(event.fault)
            elif isinstance(event, Mount):
                mount = event
            elif isinstance(event, Odometry):
                stamp, pose, parent, child = event
                if mount:
                    bag.write(TOPICS["tf_static"], stamp, bag.mount(stamp, child, mount))
                    mount = None
                moved = Rigid((pose.x, pose.y, pose.z), pose.quaternion())
                bag.write(TOPICS["tf"], stamp, bag.transforms(Link(stamp, parent, child, moved)))
                while upcoming and upcoming[-1].stamp < stamp:
                    upcoming.pop()
                if upcoming:
                    messages |= bag.inputs(upcoming[-1]._replace(stamp=stamp, frame_id=parent))
            for name, message in messages.items():
                bag.write(TOPICS[name], stamp_of(message), message)
    return dropped
