"""Corners that are followed from view to view, and how near each has proved to be."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fptv_ros.camera.lens import Camera
from fptv_ros.camera.stride import unit_rays
from fptv_ros.camera.tracks import WINDOW, chase, corners
from fptv_ros.common.arrays import Array

from .view import View

CELLS = 150  # over the rows that are searched; each holds one landmark
ABOVE, BELOW = 0.35, 0.4  # radians from the horizon. Beyond lie the sky and the dashboard.
USUAL_NEARNESS = 0.06  # for a landmark whose own is not known
MAX_EXPANSION = 0.6  # the step over the range, in a guess at where a landmark has gone


class Landmarks(NamedTuple):
    """(n, 2) pixels of a view, one over each one's range, and the parallax that showed that.

    A new landmark's parallax is 0. It is in pixels.
    """

    pixels: Array
    nearness: Array
    parallax: Array

    def where(self, chosen: Array) -> "Landmarks":
        """Return some of them."""
        return Landmarks(*(values[chosen] for values in self))


NO_LANDMARKS = Landmarks(np.empty((0, 2), np.float32), np.empty(0), np.empty(0))


def replenish(kept: Landmarks, view: View, forward: Array) -> Landmarks:
    """Return a landmark for each cell of a view that has one, new where none was kept."""
    camera = view.camera
    horizon = camera.cy + camera.fy * forward[1] / forward[2]
    top = int(np.clip(horizon - ABOVE * camera.fy, 0, camera.height / 2))
    bottom = int(np.clip(horizon + BELOW * camera.fy, top + camera.height / 2, camera.height))
    cell = max(WINDOW, round((camera.width * (bottom - top) / CELLS) ** 0.5))
    pixels = corners(view.grey[top:bottom], cell) + np.array([0, top], np.float32)
    fresh = Landmarks(pixels, np.full(len(pixels), USUAL_NEARNESS), np.zeros(len(pixels)))
    both = Landmarks(*map(np.concatenate, zip(kept.where(kept.parallax > 0), fresh, strict=True)))
    return both.where(np.unique(both.pixels // cell @ (1, camera.width), return_index=True)[1])


def sight(
    landmarks: Landmarks, before: View, after: View, turn: Array, step: Array
) -> tuple[Landmarks, Array]:
    """Return the landmarks that are found in a later view, and their pixels there.

    The search starts where a turn and a step, in the later view's axes, would put them.
    """
    if not len(landmarks.pixels):
        return landmarks, landmarks.pixels
    camera = after.camera
    near = np.minimum(landmarks.nearness, MAX_EXPANSION / (np.linalg.norm(step) + 1e-9))
    rays = bearings(replace(camera, model="plumb_bob", distortion=()), landmarks.pixels)
    points = (rays @ turn.T - near[:, None] * step) @ camera.matrix.T
    guesses = (points[:, :2] / np.maximum(points[:, 2:], 0.1)).astype(np.float32)
    ends, found = chase(before.grey, after.grey, landmarks.pixels, guesses)
    found &= ((ends > 1) & (ends < (camera.width - 2, camera.height - 2))).all(1)
    return landmarks.where(found), ends[found]


def bearings(camera: Camera, pixels: Array) -> Array:
    """Return the (n, 3) unit rays of some pixels."""
    return unit_rays(camera.rays(pixels))
