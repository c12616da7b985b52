"""A recorded GPS track, cleaned of what a receiver adds to it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fptv_ros.common.arrays import Array
from fptv_ros.junctions.streets.matching import STEP

NEIGHBOURS = 5  # fixes on either side, against which an outlier shows
# In metres:
OUTLIER = 10.0  # from its neighbours, beyond what their spacing explains
SMOOTHING = 12.0  # the longest stretch over which fixes are averaged
SEARCH = 20.0  # along the track, on either side of where a place is expected


class Trace:
    """Smoothed `points` at `times`, which are in any unit, and the `metres` driven at each.

    `steps` indexes the points that are far enough apart to show which way the vehicle went.
    """

    def __init__(self, times: Array, points: Array) -> None:
        fresh = np.r_[True, np.diff(points) != 0]  # A slow receiver's fix is logged many times.
        times, points = times[fresh], points[fresh]
        for find in (_strays, _spikes):
            if len(points) > 2 * NEIGHBOURS:
                sound = ~find(points)
                times, points = times[sound], points[sound]
        self.times, self.points = times, _smoothed(points)
        self.steps = _spaced(self.points)
        lengths = np.r_[0, np.abs(np.diff(self.points[self.steps])).cumsum()]
        self.metres = np.interp(np.arange(len(self.points)), self.steps, lengths)

    def passing(self, point: complex, metre: float) -> tuple[float, float]:
        """Return when the track passes a point at about `metre`, and the nearest fix's distance."""
        first, last = self.metres.searchsorted([metre - SEARCH, metre + SEARCH])
        near = slice(max(first - 1, 0), last + 1)
        points, times = self.points[near], self.times[near]
        spans = np.r_[np.diff(points), 0]
        shares = ((point - points) / np.where(spans == 0, np.inf, spans)).real.clip(0, 1)
        index = np.abs(points + shares * spans - point).argmin()
        time = np.interp(index + shares[index], np.arange(len(times)), times)
        return float(time), float(np.abs(points - point).min())

    def points_at(self, metres: Array) -> Array:
        """Return the points at some distances driven, held at the ends."""
        return np.asarray(np.interp(metres, self.metres, self.points))


def _around(values: Array) -> Array:
    return np.asarray(
        sliding_window_view(np.pad(values, NEIGHBOURS, "reflect"), 2 * NEIGHBOURS + 1)
    )


def _spacing(points: Array) -> Array:
    return np.asarray(np.median(np.abs(np.diff(_around(points))), axis=1))


def _strays(points: Array) -> Array:
    """Find the fixes that lie far from most of their neighbours, singly or in short runs."""
    middles = np.median(_around(points.real), axis=1) + 1j * np.median(_around(points.imag), axis=1)
    return np.asarray(np.abs(points - middles) > OUTLIER + 3 * _spacing(points))


def _spikes(points: Array) -> Array:
    """Find the single fixes that take a longer detour than any corner could."""
    steps = np.abs(np.diff(points))
    detours = np.pad(steps[:-1] + steps[1:] - np.abs(points[2:] - points[:-2]), 1)
    is_worst = (detours >= np.roll(detours, 1)) & (detours >= np.roll(detours, -1))
    return np.asarray(is_worst & (detours > OUTLIER + _spacing(points)))


def _smoothed(points: Array) -> Array:
    """Average each fix with as many neighbours as lie close: many at a stop, and none at speed."""
    smoothed, sums = points.copy(), np.r_[0, points.cumsum()]
    close = np.arange(len(points))
    for half in (1, 2, 3, 4, 6, 8, 12, 16, 24, 32):
        close = close[(close >= half) & (close < len(points) - half)]
        # Round a U-turn the two ends stay close to each other, however far they are from the apex.
        before, after = points[close - half] - points[close], points[close + half] - points[close]
        close = close[np.abs([after - before, before, after]).max(0) < SMOOTHING]
        smoothed[close] = (sums[close + half + 1] - sums[close - half]) / (2 * half + 1)
    return smoothed


def _spaced(points: Array) -> Array:
    """Return the indices of points `STEP` apart, and of the last. Wander at a stop adds none."""
    values, kept = points.tolist(), [0]
    for index, point in enumerate(values):
        if abs(point - values[kept[-1]]) >= STEP:
            kept.append(index)
    if abs(values[-1] - values[kept[-1]]) >= STEP / 4:
        kept.append(len(values) - 1)
    return np.array(kept)
