"""Finds the parts of the view in which nothing is ever seen to pass."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fptv_ros.common.arrays import Array

from .bonnet import COLUMNS
from .lens import Camera
from .mount import Mount

MIN_PAIRS, SILENCE = 6, 12.0  # pairs, and metres driven, with no track near a column
# The columns of a gap, and how many such silences show it to be blocked. A narrow gap is as
# likely a plain wall, or a hedge too near to follow.
GAPS = (8, 1), (4, 3)
NEAR = 1.5  # columns
AHEAD = math.radians(8)  # What lies straight ahead hardly moves, so it is left to the segmenter.
MIN_TRACKS = 2
OPEN = 0.65  # the share of the columns that have a track in nearly every pair from an open view


class _Count(NamedTuple):
    stamp: int
    driven: float
    tracks: Array


class _Silence:
    """The latest pairs, just enough of them to judge gaps of one width."""

    def __init__(self, columns: int, times: int) -> None:
        self.pairs: deque[_Count] = deque()
        self._run, self._times = np.ones(columns), times

    def add(self, count: _Count) -> None:
        self.pairs.append(count)
        while self._is_enough(list(self.pairs)[1:]):
            self.pairs.popleft()

    def columns(self, aside: Array) -> Array:
        if not self._is_enough(self.pairs):
            return np.zeros(COLUMNS, bool)
        silent = (np.sum([pair.tracks for pair in self.pairs], 0) < MIN_TRACKS) & aside
        return np.convolve(np.convolve(silent, self._run, "valid") == len(self._run), self._run) > 0

    def _is_enough(self, pairs: Sequence[_Count]) -> bool:
        metres = sum(pair.driven for pair in pairs)
        return len(pairs) >= self._times * MIN_PAIRS and metres >= self._times * SILENCE


class Blockage:
    """Mud, a cover, darkness or a vehicle alongside: all leave columns with no moving track."""

    def __init__(self) -> None:
        self._silences = [_Silence(*gap) for gap in GAPS]
        self._pairs = self._silences[0].pairs

    @property
    def since(self) -> int:
        """The stamp from which `columns` speaks."""
        return self._pairs[0].stamp if self._pairs else -1

    @property
    def is_suspected(self) -> bool:
        """Whether the last pair had no track in a wide part of the view."""
        return bool(self._pairs and np.count_nonzero(self._pairs[-1].tracks) < OPEN * COLUMNS)

    def add(self, stamp: int, driven: float, pixels: Array) -> None:
        """Take the tracks, as shares of the image's size, of the pair that starts at a stamp."""
        near = np.abs(pixels[:, :1] * COLUMNS - np.arange(COLUMNS) - 0.5) < NEAR
        for silence in self._silences:
            silence.add(_Count(stamp, driven, near.sum(0)))

    def columns(self, bearings: Array) -> Array:
        """Return which columns of the image are blocked."""
        aside = np.abs(bearings) > AHEAD
        return np.asarray(np.any([silence.columns(aside) for silence in self._silences], 0))


def column_bearings(camera: Camera, mount: Mount) -> Array:
    """Return the radians to the left of straight ahead at which each column looks."""
    middles = (np.arange(COLUMNS) + 0.5) * camera.width / COLUMNS
    rays = camera.rays(np.column_stack([middles, np.full(COLUMNS, camera.cy)]))
    return np.asarray(mount.yaw - np.arctan(rays[:, 0]))
