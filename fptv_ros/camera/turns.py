"""Compares the turns that the images show with those that odometry reports."""

import math
from collections import deque
from enum import Enum, auto
from itertools import pairwise
from statistics import median
from typing import NamedTuple

KEPT = 16  # pairs of frames
ENDS = 3  # The headings at each end are a median of this many, as odometry's may be noisy.
SLACK = math.radians(6)
SHARE = 0.3  # of the turning, which lag and a rough lens may cost
CLEAR_TURN = math.radians(2.5)
MAX_SLIP = math.radians(15)  # Samples are due every 10 degrees.
SLIPPED = math.radians(1)  # A pair that shows less of a turn has not slipped: odometry has jumped.


class Agreement(Enum):
    """What the last few tens of metres show."""

    NO_TURN = auto()
    SAME = auto()
    DIFFERENT = auto()
    OPPOSITE = auto()


class _Headings(NamedTuple):
    stamp: int
    seen: float
    reported: float


class Turns:
    """Sums both headings over recent pairs."""

    def __init__(self) -> None:
        self._kept: deque[_Headings] = deque(maxlen=KEPT)

    @property
    def since(self) -> int:
        """The stamp from which the last comparison speaks."""
        return self._kept[0].stamp

    def compare(self, stamp: int, seen: float, reported: float) -> Agreement:
        """Take the turns of the pair that starts at a stamp."""
        _, seen_before, reported_before = self._kept[-1] if self._kept else (0, 0.0, 0.0)
        self._kept.append(_Headings(stamp, seen_before + seen, reported_before + reported))
        if len(self._kept) < 2 * ENDS:
            return Agreement.NO_TURN
        _, *headings = zip(*self._kept, strict=True)
        seen, reported = (median(each[-ENDS:]) - median(each[:ENDS]) for each in headings)
        error, both_turn = abs(seen - reported), min(abs(seen), abs(reported)) > CLEAR_TURN
        turning = min(max(each) - min(each) for each in headings)
        if error - self._lost(reported - seen) > SLACK + SHARE * turning:
            mirrored = both_turn and abs(seen + reported) < error / 3
            return Agreement.OPPOSITE if mirrored else Agreement.DIFFERENT
        return Agreement.SAME if both_turn and error < SHARE * abs(seen) else Agreement.NO_TURN

    def _lost(self, shortfall: float) -> float:
        """Return the most of a shortfall that one pair explains, whose tracks slipped in a turn."""
        way = math.copysign(1, shortfall)
        turns = ((b.seen - a.seen, b.reported - a.reported) for a, b in pairwise(self._kept))
        slips = (way * (told - seen) for seen, told in turns if way * seen > SLIPPED)
        return min(max([0.0, *slips]), MAX_SLIP)
