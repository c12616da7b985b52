"""Fits the road's plane to soundings, which gives the camera's height and roll."""

import math
from collections import deque
from statistics import median
from typing import NamedTuple

import numpy as np

from fptv_ros.common.arrays import Array

from .ground import SIDEWAYS, STRIPS, Soundings

KEPT = 40  # pairs of frames
CROWD = 1.35  # the ratio of depths within which a first guess looks for most soundings
MIN_AGREEING = 12  # soundings
MIN_SHARE = 0.5  # of those that matched
MIN_STRIPS = 3
SLACK = 2.0  # usual errors of a sounding
# The weight on the camera not being rolled, by the soundings' reach: far road banks another way.
ROLL_DOUBTS = (14, 28), (0.1, 50)
_DESIGN = np.stack([np.ones(STRIPS), SIDEWAYS])


class Plane(NamedTuple):
    """The road below a camera that has been levelled but for its `roll`."""

    height: float
    roll: float

    def errors(self, depths: Array) -> Array:
        """Return the logarithm of each strip's depth over what this plane would give."""
        slope = math.cos(self.roll) + SIDEWAYS * math.sin(-self.roll)
        return np.asarray(np.log(depths * slope / self.height))

    def disagrees(self, soundings: Soundings) -> bool | None:
        """Whether one pair's strips show a road at another depth. None if they show no road."""
        errors = (self.errors(soundings.depths) / soundings.spread)[soundings.matches > 0]
        error = median(errors.tolist()) if len(errors) else 0.0
        return abs(error) > SLACK if (np.abs(errors - error) < 1).sum() >= MIN_STRIPS else None


class PlaneFit:
    """`plane` is None until enough soundings agree on one. `support` is their metres of road."""

    def __init__(self) -> None:
        self.plane: Plane | None = None
        self.support = 0.0
        self._kept: deque[tuple[Soundings, float, float]] = deque(maxlen=KEPT)

    def add(self, soundings: Soundings, driven: float, pitch: float) -> None:
        """Take the soundings of one pair, made with the best pitch known so far."""
        self._kept.append((soundings, driven, pitch))
        kept = Soundings(*np.array([each[0] for each in self._kept]).swapaxes(0, 1))
        metres, pitches = np.array([each[1:] for each in self._kept]).T[..., None]
        depths = kept.depths * np.maximum(1 + kept.reach * (pitch - pitches) / 2, 0.1) ** 2
        self.plane, self.support, found = None, 0.0, kept.matches > 0
        if found.sum() < MIN_AGREEING:
            return
        kept, plane = kept._replace(depths=depths), Plane(_commonest(depths[found]), 0.0)
        weights, spread = metres * kept.matches**2, kept.spread
        doubt = float(np.interp(median(kept.reach.ravel().tolist()), *ROLL_DOUBTS))
        for width in (1.5, 1, 1, 1):
            plane = _refit(plane, depths, weights, width * spread, doubt)
        agree = found & (np.abs(plane.errors(depths)) < 1.3 * spread)
        if agree.sum() >= max(MIN_AGREEING, MIN_SHARE * found.sum()):
            self.plane, self.support = plane, float((agree * metres).sum()) / STRIPS


def _commonest(depths: Array) -> float:
    ordered = np.sort(depths)
    crowd = np.searchsorted(ordered, ordered * CROWD) - np.arange(len(ordered))
    return float(ordered[crowd.argmax() + crowd.max() // 2])


def _refit(plane: Plane, depths: Array, weights: Array, widths: Array, doubt: float) -> Plane:
    """Take one step of reweighted least squares. Errors past their `widths` count for little."""
    errors = plane.errors(depths)
    weights = weights * np.exp(-((errors / widths) ** 2) / 2) + 1e-12
    normal = (_DESIGN * weights.sum(0)) @ _DESIGN.T + np.diag([0, doubt])
    pull = _DESIGN @ (weights * errors).sum(0) - (0, doubt * plane.roll)
    grow, tilt = np.linalg.solve(normal, pull).tolist()
    return Plane(plane.height * math.exp(grow), float(np.clip(plane.roll + tilt, -0.5, 0.5)))
