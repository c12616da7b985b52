"""Reads a bag in the order of its stamps, where its topics were not recorded in step."""

import heapq
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain, combinations, islice, pairwise
from operator import itemgetter

from rosbags.serde import SerdeError

from fptv_ros.common.errors import DamagedDriveError
from fptv_ros.messages.reception import first_stamp
from fptv_ros.motion.synchroniser import MAX_DELAY

from .bag_storage import BagStorage
from .storage.base import Record

Stamped = tuple[int, Record]


def lag_out_of_step(storage: BagStorage, topics: Collection[str]) -> int | None:
    """Return the least lag of recording, if topics start together by their stamps alone.

    Merged bags do, and those with a slow topic. Topics on two clocks do the opposite.
    """
    starts = [start for topic in topics for start in islice(_stamped(storage, topic, []), 1)]
    is_out_of_step = all(stamp for stamp, _ in starts) and any(
        abs(one.time - other.time) > 2 * abs(stamp - other_stamp) + MAX_DELAY
        for (stamp, one), (other_stamp, other) in combinations(starts, 2)
    )
    return min(record.time - stamp for stamp, record in starts) if is_out_of_step else None


def by_stamp(storage: BagStorage, topics: Collection[str], lag: int) -> Iterator[Record]:
    """Yield the messages of some topics, and then any damage as an error."""
    damage: list[DamagedDriveError] = []
    streams = [_in_turn(_stamped(storage, topic, damage), lag) for topic in topics]
    yield from map(itemgetter(1), heapq.merge(*streams, key=itemgetter(0)))
    if damage:
        raise damage[0]


def _in_turn(stream: Iterator[Stamped], lag: int) -> Iterator[Stamped]:
    """Give each message its turn: no later than the next one's, so a wild stamp holds up none."""
    timed = ((stamp or record.time - lag, record) for stamp, record in stream)
    for now, after in pairwise(chain(timed, [None])):
        assert now
        yield min(now[0], (after or now)[0]), now[1]


def _stamped(storage: BagStorage, topic: str, damage: list[DamagedDriveError]) -> Iterator[Stamped]:
    """Yield one topic's messages. A corrupt one has the stamp of the one before."""
    stamp = 0
    try:
        for record in storage.records([topic]):
            with suppress(SerdeError):
                stamp = first_stamp(storage.deserialise(record))
            yield stamp, record
    except DamagedDriveError as error:
        damage.append(error)
