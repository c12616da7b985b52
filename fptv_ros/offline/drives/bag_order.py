"""Reads a bag in the order of its stamps, where its topics were not recorded in step."""

import heapq
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import combinations, islice
from operator import itemgetter

from rosbags.serde import SerdeError

from fptv_ros.common.errors import DamagedDriveError
from fptv_ros.messages.reception import first_stamp
from fptv_ros.motion.synchroniser import MAX_DELAY

from .bag_storage import BagStorage
from .storage.base import Record


def is_out_of_step(storage: BagStorage, topics: Collection[str]) -> bool:
    """Whether two topics start together by their stamps, but far apart as they were recorded.

    Merged bags do, and those with a slow topic. Topics on two clocks do the opposite.
    """
    starts = [start for topic in topics for start in islice(_stamped(storage, topic, []), 1)]
    return all(stamp for stamp, _ in starts) and any(
        abs(one.time - other.time) > 2 * abs(stamp - other_stamp) + MAX_DELAY // 2
        for (stamp, one), (other_stamp, other) in combinations(starts, 2)
    )


def by_stamp(storage: BagStorage, topics: Collection[str]) -> Iterator[Record]:
    """Yield the messages of some topics, and then any damage as an error."""
    damage: list[DamagedDriveError] = []
    streams = [_stamped(storage, topic, damage) for topic in topics]
    yield from map(itemgetter(1), heapq.merge(*streams, key=itemgetter(0)))
    if damage:
        raise damage[0]


def _stamped(
    storage: BagStorage, topic: str, damage: list[DamagedDriveError]
) -> Iterator[tuple[int, Record]]:
    """Yield one topic's messages. A corrupt one has the stamp of the one before."""
    stamp = 0
    try:
        for record in storage.records([topic]):
            with suppress(SerdeError):
                stamp = first_stamp(storage.deserialise(record))
            yield stamp, record
    except DamagedDriveError as error:
        damage.append(error)
