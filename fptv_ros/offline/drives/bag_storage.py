"""Reads messages from a bag, and as many as can be had from a damaged one."""

import functools
import struct
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import zstandard
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from fptv_ros.common.errors import DamagedDriveError, FptvError
from fptv_ros.messages.inputs import VIDEO_MSGS

from .storage.base import CDR, ROS1, Record, StorageFile, Topic
from .storage.folder import ZSTD, BagFolder

ROS1_MSGS = {"tf2_msgs/msg/TFMessage": "geometry_msgs/TransformStamped[] transforms"}


@functools.cache
def _types(encoding: str) -> Typestore:
    store = get_typestore(Stores.ROS2_JAZZY if encoding == CDR else Stores.ROS1_NOETIC)
    for msgtype, fields in {**VIDEO_MSGS, **({} if encoding == CDR else ROS1_MSGS)}.items():
        store.register(get_types_from_msg(fields, msgtype))
    return store


class BagStorage:
    """A bag folder or a bare bag file. `topics` gives the type of each that holds ROS messages."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise FptvError(f"{path}: no such file or folder")
        self.path, self._folder = path, BagFolder(path)
        self._damage = "".join(f"{name} is missing" for name in self._folder.missing[:1])
        self._files: list[tuple[StorageFile, bool]] = []  # and whether its index can be used
        index = [(topic, n) for file in self._folder.files for topic, n in self._index(file) if n]
        if not index:
            why = f"truncated, damaged or not a bag: {self._damage}"
            raise FptvError(f"{path}: {why if self._damage else 'the bag holds no message'}")
        self.counts: Counter[str] = Counter()
        for topic, count in index:
            self.counts[topic.name] += count
        readable = [topic for topic, _ in index if topic.encoding in (CDR, ROS1)]
        self.topics = {topic.name: topic.msgtype for topic in readable}
        self.latched = {t.name for t in readable if t.latched or t.name in self._folder.latched}
        self.is_ros1 = any(topic.encoding == ROS1 for topic in readable)

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        """Yield the messages of some topics in recorded order, and then any damage as an error."""
        damage = self._damage
        for file, is_indexed in self._files:
            try:
                for record in file.read(topics) if is_indexed else file.scan():
                    name, msgtype, *_ = record.topic
                    if name in topics and msgtype == self.topics.get(name, msgtype):
                        yield record
            except Exception as error:  # noqa: BLE001 (each format's library has its own)
                damage = damage or _first_line(error)
        if damage:
            raise DamagedDriveError(
                f"{self.path}: truncated or damaged, so it was read only in part: {damage}"
            )

    def deserialise(self, record: Record) -> Any:
        """Return a record's message, or raise `SerdeError`."""
        # A view spares each image a copy.
        types = _types(record.topic.encoding)
        decode = types.deserialize_ros1 if record.topic.encoding == ROS1 else types.deserialize_cdr
        return decode(memoryview(_payload(record)), record.topic.msgtype)

    def as_cdr(self, record: Record) -> bytes:
        """Return a record's message serialised for ROS 2, or raise `SerdeError`."""
        if record.topic.encoding == CDR:
            return bytes(_payload(record))
        try:
            return bytes(_types(CDR).ros1_to_cdr(record.data, record.topic.msgtype))
        except (AssertionError, ValueError, IndexError, struct.error) as error:
            raise SerdeError(str(error)) from error

    def can_convert(self, topic: str) -> bool:
        """Whether `as_cdr` knows a topic's type."""
        return not self.is_ros1 or self.topics[topic] in _types(CDR).types

    def _index(self, path: Path) -> list[tuple[Topic, int]]:
        """Open one file, and return its topics with their counts."""
        file = None
        try:
            file = self._folder.open(path)
            index = file.index()
        except OSError as error:
            if not file:  # such as no permission, or no room to decompress
                raise FptvError(f"{error.filename or path}: {error.strerror}") from error
            self._damage = self._damage or _first_line(error)
        except Exception as error:  # noqa: BLE001
            self._damage = self._damage or _first_line(error)
        else:
            self._files.append((file, True))
            return index
        counts: Counter[Topic] = Counter()
        if file:
            self._files.append((file, False))
            with suppress(Exception):
                counts.update(record.topic for record in file.scan())
        return list(counts.items())


def _payload(record: Record) -> bytes:
    """Undo rosbag2's compression of single messages. No CDR starts as zstd does."""
    if record.topic.encoding != CDR or record.data[:4] != ZSTD:
        return record.data
    try:
        return zstandard.ZstdDecompressor().decompressobj().decompress(record.data)
    except zstandard.ZstdError as error:
        raise SerdeError(str(error)) from error


def _first_line(error: Exception) -> str:
    return (str(error) or type(error).__name__).splitlines()[0]
