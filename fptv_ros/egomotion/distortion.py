"""Finds the barrel distortion of a wide lens of which only the field of view is known.

Taken for a pinhole, such a lens makes turns a third too large and distances a third too short.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from fptv_ros.camera.barrel import barrel_lens
from fptv_ros.camera.lens import Camera
from fptv_ros.common.arrays import Array

from .landmarks import bearings
from .move import NOISE, Move, refine
from .pace import CLEAR, MIN_WITNESSES

MIN_FOV = math.radians(88)  # A narrower lens cannot be far from a pinhole.
MAX_PINHOLE = math.radians(110)  # A wider one is seldom a pinhole, so it starts as below.
FIRST_BARREL = 0.8
SPACING = 0.2
BARRELS = np.arange(6) * SPACING  # from a pinhole to a fisheye
STRAIGHT, TURNING = 0.015, 0.035  # radians in one move
MOVES = 40  # of each of those two kinds, after which no more are tried
MAX_ERROR = 2.0  # pixels, past which a track is false through any lens
RANGE_ERROR = 0.02  # of a landmark with ample parallax, as a share
# Summed costs, in which a false track counts about 4.
STRAIGHT_PROOF, TURNING_PROOF = 70.0, 15.0  # by which a lens must beat the pinhole
TURNS_SUFFICE = 40.0  # between the best lens and the worst
EXCESS = 0.2  # Straight road shows about this much more distortion than there is.
DEAD_BAND = 0.05


class _Tried(NamedTuple):
    pixels: Array
    parallax: Array  # 0 where the move does not explain the track
    fits: list[Move]  # through each lens


def is_wide_guess(lens: Camera) -> bool:
    """Whether a lens is a wide, ideal pinhole, as a field of view gives and no calibration does."""
    is_centred = (2 * lens.cx + 1, 2 * lens.cy + 1) == (lens.width, lens.height)
    return is_centred and not lens.distortion and _fov(lens) > MIN_FOV


def bent(pinhole: Camera, barrel: float) -> Camera:
    """Return the lens of the same field of view with some distortion."""
    lens = barrel_lens(pinhole.width, pinhole.height, math.degrees(_fov(pinhole)), barrel)
    return replace(lens, fy=lens.fx * pinhole.fy / pinhole.fx)


class Distortion:
    """Fits each move through several lenses. `barrel` changes once one is clearly the best.

    In a turn, the wrong lens takes tracks off their epipolar lines. On straight road it cannot,
    but it makes a landmark's range differ from one move to the next. That is rougher, and
    serves until the first turn.
    """

    def __init__(self, pinhole: Camera) -> None:
        """Take the lens at the size that landmarks are followed at."""
        self.barrel = FIRST_BARREL if _fov(pinhole) > MAX_PINHOLE else 0.0
        self._lenses = [bent(pinhole, barrel) for barrel in BARRELS.tolist()]
        self._straight, self._turning = np.zeros((2, len(BARRELS)))
        self._left = {"straight": MOVES, "turning": MOVES}
        self._last: _Tried | None = None

    def add(self, before: Array, after: Array, move: Move, focal: float) -> None:
        """Take the pixels of a move's tracks, and the focal length that it was found at."""
        spin = cv2.Rodrigues(move.turn)[0]
        angle, last, self._last = np.linalg.norm(spin), self._last, None
        kind = "straight" if angle < STRAIGHT else "turning" if angle > TURNING else ""
        if not self._left.get(kind):
            return
        self._left[kind] -= 1
        fits, costs = [], []
        for lens in self._lenses:
            rays, turn = bearings(lens, after), cv2.Rodrigues(spin * focal / lens.fx)[0]
            fits.append(refine(bearings(lens, before), rays, lens.fx, turn, move.travel))
            costs.append(_line_cost(lens, after, rays, fits[-1]))
        if kind == "turning":
            self._turning += costs
        else:
            self._last = _Tried(after, move.parallax * move.fits, fits)
            self._straight += _range_costs(last, before, self._last) if last else 0
        self._conclude()

    def _conclude(self) -> None:
        if np.ptp(self._turning) > TURNS_SUFFICE:
            barrel = _best(self._turning, 0 if self.barrel else TURNING_PROOF)
        elif np.ptp(self._straight) > STRAIGHT_PROOF:
            barrel = max(_best(self._straight, 0 if self.barrel else STRAIGHT_PROOF) - EXCESS, 0)
        else:
            return
        if abs(barrel - self.barrel) > DEAD_BAND or not barrel:
            self.barrel = barrel


def _best(costs: Array, proof: float) -> float:
    """Return the distortion of least cost, or 0 unless that is `proof` below the pinhole's."""
    best = int(costs.argmin()) if costs[0] - costs.min() > proof else 0
    if not 0 < best < len(BARRELS) - 1:
        return float(BARRELS[best])
    low, _, high = costs[best - 1 : best + 2] - costs[best]
    return float(BARRELS[best] + SPACING * (low - high) / (2 * (low + high)))


def _fov(pinhole: Camera) -> float:
    return 2 * math.atan(pinhole.width / 2 / pinhole.fx)


def _line_cost(lens: Camera, pixels: Array, rays: Array, move: Move) -> float:
    """Return how far tracks end from their lines, in pixels, which favour no lens."""
    radii = np.hypot(*(pixels - (lens.cx, lens.cy)).T) + 1e-6 * lens.fx
    errors = np.abs(move.errors) * radii / (np.hypot(*rays[:, :2].T) + 1e-6)
    return float(np.log1p((np.minimum(errors, MAX_ERROR) / NOISE) ** 2).sum())


def _range_costs(first: _Tried, starts: Array, second: _Tried) -> Array:
    """Return, for each lens, how far two moves disagree on the ranges of their common tracks."""
    old, new = np.nonzero((first.pixels[:, None] == starts).all(-1))
    clear = np.minimum(first.parallax[old], second.parallax[new]) > 1.5 * CLEAR
    old, new = old[clear], new[clear]
    if len(old) < MIN_WITNESSES:
        return np.zeros(len(BARRELS))
    spread = np.sqrt(NOISE**2 / (first.parallax[old] * second.parallax[new]) + RANGE_ERROR**2)
    ranges = [(a.after[old], b.before[new]) for a, b in zip(first.fits, second.fits, strict=True)]
    ratios = np.diff(np.log(np.maximum(ranges, 1e-4)), axis=1)[:, 0]
    errors = (ratios - np.median(ratios, axis=1, keepdims=True)) / spread
    return np.asarray(np.log1p(errors**2).sum(1))
