"""Measures how far below the camera the road lies, from how fast it slides past.

Lengths on the ground are in camera heights, so the same sizes serve a robot and a truck.
"""

from typing import NamedTuple

import cv2
import numpy as np

from fptv_ros.common.arrays import Array

from .lens import Camera
from .shot import Shot
from .stride import half

NEAREST = 3.0  # Nearer ground is blurred by the motion.
DEPTH = 1.7  # The ground that is matched ends this many times as far away as it starts.
ROWS = 40
STRIPS, STRIP_COLUMNS, STRIP_WIDTH = 5, 20, 0.4
MIN_SHIFT, MAX_SHIFT = 0.15, 4.0
USUAL_SLOPE = 0.008  # radians, of the road ahead against the road below
MIN_MATCH = 0.3
SIDEWAYS = (np.arange(STRIPS) - (STRIPS - 1) / 2) * -STRIP_WIDTH  # to the left, of each strip


class Soundings(NamedTuple):
    """For each strip along the road: the metres down to it, and how well it matched, or 0."""

    depths: Array
    matches: Array
    reach: Array  # the sum of its ranges in the two shots, which is how a wrong pitch scales it

    @property
    def spread(self) -> Array:
        """The usual error of each depth, as a share. It comes from dips and crests ahead."""
        return np.asarray(0.04 + USUAL_SLOPE * self.reach)


def sound(
    before: Shot, after: Shot, driven: float, turn: Array, to_level: Array, nearest: float
) -> Soundings:
    """Match the ground in two shots on straight road, seen from above.

    `turn` takes the first shot's axes to the second's, and `to_level` levels the camera half-way.
    """
    start = max(nearest, NEAREST)
    step = start * (DEPTH - 1) / ROWS
    middle = half(turn)
    near = _from_above(after, middle @ to_level.T, start, step, ROWS)
    far = _from_above(before, middle.T @ to_level.T, start, step, ROWS + round(MAX_SHIFT / step))
    first = max(2, round(MIN_SHIFT / step))
    depths, matches, shifts = np.ones(STRIPS), np.zeros(STRIPS), np.zeros(STRIPS)
    for strip in range(STRIPS):
        columns = np.s_[:, strip * STRIP_COLUMNS : (strip + 1) * STRIP_COLUMNS]
        scores = cv2.matchTemplate(far[columns], near[columns], cv2.TM_CCORR_NORMED).ravel()
        peak = first + int(scores[first:-1].argmax())
        low, best, high = scores[peak - 1 : peak + 2].tolist()
        if best > max(MIN_MATCH, low, high):
            shifts[strip] = step * (peak + (high - low) / (2 * (2 * best - low - high)))
            depths[strip], matches[strip] = driven / shifts[strip], best
    return Soundings(depths, matches, start * (1 + DEPTH) + shifts)


def _from_above(shot: Shot, from_level: Array, start: float, step: float, rows: int) -> Array:
    """Return what changes along the road. Rows run away from the camera."""
    columns, cell = STRIPS * STRIP_COLUMNS, STRIP_WIDTH / STRIP_COLUMNS
    to_ray = np.array([[cell, 0, -cell * (columns - 1) / 2], [0, 0, 1], [0, step, start]])
    xs, ys = shot.camera.lookup(
        Camera(columns, rows, 1, 1, 0, 0), np.linalg.inv(from_level @ to_ray)
    )
    top = cv2.remap(shot.grey, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    detail = cv2.blur(top.astype(np.float32), (3, 1))
    detail = cv2.subtract(detail, cv2.blur(detail, (1, 9)))
    # One bright marking must not outvote the whole surface.
    return np.asarray(detail / np.sqrt(np.abs(detail) + 2))
