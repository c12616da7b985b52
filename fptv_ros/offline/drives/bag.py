"""A ROS 1 or ROS 2 bag as a drive."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from rosbags.serde import SerdeError

from fptv_ros.camera.intrinsics import rectified_by_name
from fptv_ros.common.errors import DamagedDriveError, FptvError
from fptv_ros.common.events import Skipped
from fptv_ros.common.faults import Fault
from fptv_ros.messages.inputs import IMAGES, TYPES
from fptv_ros.messages.reception import Reception, first_stamp
from fptv_ros.messages.to_events import BadMessage, frame_of
from fptv_ros.motion.choice import sources_for
from fptv_ros.motion.names import CAMERA
from fptv_ros.pipeline import Event

from .bag_order import by_stamp, lag_out_of_step
from .bag_storage import BagStorage
from .bag_topics import BagTopics
from .base import Selection
from .storage.base import Record

STANDING = frozenset(("camera_info", "tf_static", "junction"))  # Their stamps may be old, or zero.
STAMP_END = 12  # bytes into a message that starts with a header, in ROS 1 and 2 alike

log = logging.getLogger(__name__)


class BagDrive:
    """Picks the only topic of each kind that is needed, or lists the choices.

    `inputs` maps the node's input names to the bag's topics, and `motion` is its `motion_source`.
    """

    has_lens = True
    created: int | None = None

    def __init__(self, path: Path, selection: Selection | None = None) -> None:
        selection = selection or Selection()
        self.name = path.resolve().name.removesuffix(".zstd")
        self.name = Path(self.name).stem if path.is_file() else self.name
        self.storage, self._rectified = BagStorage(path), selection.rectified
        self._colour = selection.colour
        topics = BagTopics(self.storage, selection, self._frame_of)
        self.frame_count: int | None = self.storage.counts[topics.image]
        self.named_rectified = rectified_by_name(topics.image, self.storage.topics)
        named = (name for name in ("odometry", "pose", "twist") if name in selection.topics)
        self.motion = selection.motion if selection.motion != "auto" else next(named, "auto")
        self._read_by(self.motion, topics)
        if self.has_motion:
            self._check_motion(topics)

    def events(self) -> Iterator[Event]:
        """Yield what the chosen topics' messages give."""
        return self._receive(self._reception())

    def _read_by(self, motion: str, topics: BagTopics) -> None:
        self.motion, self.has_motion = motion, motion != CAMERA
        wanted = Reception(motion, topics.inputs).wanted
        self.inputs = {name: topic for name, topic in topics.inputs.items() if name in wanted}
        streams = [topic for name, topic in self.inputs.items() if name not in STANDING]
        self._lag = lag_out_of_step(self.storage, streams)

    def _reception(self) -> Reception:
        reception = Reception(
            self.motion, self.inputs, rectified=self._rectified, loops=False, colour=self._colour
        )
        reception.camera.named = self.named_rectified
        return reception

    def _records(self) -> Iterator[Record]:
        """Yield the first calibration, however late it came, and then every message."""
        if lens := self.inputs.get("camera_info"):
            with suppress(DamagedDriveError):
                yield from islice(self.storage.records([lens]), 1)
        topics = list(self.inputs.values())
        if self._lag is None:
            yield from self.storage.records(topics)
        else:
            yield from by_stamp(self.storage, topics, self._lag)

    def _receive(self, reception: Reception) -> Iterator[Event]:
        names = {topic: name for name, topic in self.inputs.items()}
        unseen, lens = set(self.inputs) - STANDING, None
        for record in self._records():
            if (name := names[record.topic.name]) not in reception.wanted:
                continue
            if name == "camera_info":  # It comes with every frame, and is nearly always the same.
                if lens == record.data[STAMP_END:]:
                    continue
                lens = record.data[STAMP_END:]
            try:
                message = self.storage.deserialise(record)
            except SerdeError:
                if name in IMAGES:
                    reception.camera.counters[name].count += 1
                yield Skipped(BadMessage.CORRUPT(record.topic.name))
                continue
            if name in unseen:
                unseen.remove(name)
                # Looking ahead saves the first message of a topic that has no stamps.
                if not first_stamp(message) and not any(
                    map(first_stamp, self._first(record.topic.name, 2))
                ):
                    reception.unstamped.add(name)
            yield from reception.take(name, message, record.time)

    def _check_motion(self, topics: BagTopics) -> None:
        """Turn to the camera if no topic is of motion. Refuse those that fail, or are ambiguous."""
        reception = self._reception()
        has_any = reception.motion.inputs & set(self.inputs)  # Else every packet would be decoded.
        skipped: Counter[Fault] = Counter()
        with suppress(DamagedDriveError):
            for event in self._receive(reception) if has_any else ():
                skipped.update([event.fault] if isinstance(event, Skipped) else [])
                if reception.motion.source:
                    break
        source, kinds = reception.motion.source, [kind for _, kind in sources_for(self.motion)]
        better = kinds[: kinds.index(type(source))] if source else kinds
        is_reckoned = source is not None and source.wants_imu and not source.world
        needed = [kind.reads for kind in better] + ["imu"] * is_reckoned
        if name := next((name for name in needed if name in topics.unchosen), None):
            raise FptvError(f"{self.storage.path}: {topics.choices(name)}")
        is_meant = any(kind.reads in self.inputs for kind in kinds if kind.reads != "tf")
        if not source and self.motion == "auto" and not is_meant:
            self._read_by(CAMERA, topics)
        elif not source:
            types = ", ".join(dict.fromkeys(TYPES[kind.reads][0] for kind in kinds))
            why = "".join(f"{fault}; " for fault, _ in skipped.most_common(1))
            hint = f"{why}the source `camera` needs none"
            raise topics.refusal(
                f"no odometry or other motion of the vehicle, from {types} ({hint})"
            )
        if "fix" in topics.unchosen:
            log.warning(
                "%s: no GPS is read, as it has %s", self.storage.path, topics.choices("fix")
            )

    def _first(self, topic: str, count: int) -> list[Any]:
        """Return those of a topic's first messages that can be read."""
        messages = []
        with suppress(DamagedDriveError):
            for record in islice(self.storage.records([topic]), count):
                with suppress(SerdeError):
                    messages.append(self.storage.deserialise(record))
        return messages

    def _frame_of(self, topic: str) -> str | None:
        return next(map(frame_of, self._first(topic, 1)), None)
