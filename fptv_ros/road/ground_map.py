"""Fuses road masks, by odometry, into a metric map around one place."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.common.geometry import Pose
from fptv_ros.motion.route import Place, Sample

from .scheme import REFERENCE_HEIGHT, Grid, Scheme

ROAD, GROUND, SEEN, PATH = range(4)  # the map's channels
HIDDEN_WEIGHT = 0.2  # A view that is blocked says little about the ground behind the obstacle.
HALF_SEEN = 1.0  # the summed weight at which SEEN is one half: one view from 10 m
SLOPE_LENGTH = 16.0  # metres of road over which the slope ahead of a frame is averaged
MAX_TILT = math.radians(2.5)

_MIX = np.array([[1, 0, 1, 1], [0, 1, 1, 1], [0, 0, HIDDEN_WEIGHT, 1]], np.float32)


class Mapper:
    """Makes maps on one grid, from the masks of one scheme."""

    def __init__(self, scheme: Scheme, grid: Grid) -> None:
        self.grid, self._mask = grid, scheme.mask
        (column, row), cell, mask = grid.centre, grid.cell, scheme.mask
        self._cell_to_place = np.array(
            [[0, -cell, cell * row], [-cell, 0, cell * column], [0, 0, 1]]
        )
        ranges = mask.row_ranges(REFERENCE_HEIGHT)
        self._hidden_within = ranges[-1] / 2  # metres ahead, however the ground tilts
        ends = [(end, row, 1) for end in (0, grid.columns - 1) for row in range(grid.rows)]
        self._row_ends = np.array(ends, float).T
        weights = np.where(ranges <= scheme.map_range, (10 / ranges) ** 2, 0)
        # Evidence is kept in 16 bits, which OpenCV warps faster than floats.
        self._scale = np.iinfo(np.uint16).max / 1.01 / max(weights.max(), HALF_SEEN)
        self._row_weights = np.tile(self._scale * weights[:, None], mask.width).astype(np.float32)

    def evidence(self, mask: Array, coverage: Array | None) -> Array:
        """Weight a mask's road, other-ground and occluder probabilities by nearness."""
        weights = self._row_weights if coverage is None else self._row_weights * coverage
        mixed = (mask.reshape(-1, len(_MIX)) @ _MIX).reshape(*weights.shape, -1)
        return cv2.multiply(mixed, cv2.merge([weights] * 4), dtype=cv2.CV_16U)

    def fuse(
        self, samples: Sequence[Sample], evidences: Sequence[Array], place: Place, newest: int = 0
    ) -> Array:
        """Return the map, with four channels, and two more for the `newest` samples alone.

        ROAD and GROUND are both low where the ground was hidden. SEEN says how closely a cell was
        in view at all, and PATH marks where the vehicle drove.
        """
        columns, flags = self.grid.columns, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        total, extra = np.zeros((self.grid.rows, columns, 4), np.float32), []
        homographies = self._mask.matrix @ _sightlines(samples, place) @ self._cell_to_place
        depths = self._rows_in_view(homographies)
        for age in range(1, len(samples) + 1):
            size = columns, depths[-age]
            seen = cv2.warpPerspective(evidences[-age], homographies[-age], size, flags=flags)
            cv2.accumulate(seen, total[: len(seen)])
            if age == min(newest, len(samples)):
                extra = self._shares(total)[:2]
        return cv2.merge([*self._shares(total), self._path(place), *extra])

    def to_cells(self, points: Array, centre: Pose, unit: float = 1.0) -> Array:
        """Return the columns and rows of (n, 2) world points."""
        cos, sin = math.cos(centre.yaw), math.sin(centre.yaw)
        metres = (points - centre[:2]) @ np.array([[sin, -cos], [-cos, -sin]])
        return np.asarray(metres / (self.grid.cell * unit) + self.grid.centre)

    def _rows_in_view(self, homographies: Array) -> list[int]:
        """Count rows down to the last that each sample may see.

        OpenCV warps four times as fast when no cell lies behind the camera.
        """
        ahead = (homographies[:, 2] @ self._row_ends).reshape(-1, 2, self.grid.rows)
        in_view = np.maximum(ahead[:, 0], ahead[:, 1]) > self._hidden_within
        return list((self.grid.rows - in_view[:, ::-1].argmax(1)).tolist())

    def _path(self, place: Place) -> Array:
        canvas = np.zeros((self.grid.rows, self.grid.columns), np.float32)
        line = np.rint(self.to_cells(place.path, place.centre, place.unit) * 16).astype(np.int32)
        return cv2.polylines(canvas, [line], isClosed=False, color=1, thickness=2, shift=4)

    def _shares(self, total: Array) -> list[Array]:
        road, ground, visible, weight = cv2.split(total)
        visible += np.float32(1e-3 * self._scale)
        half = np.float32(HALF_SEEN * self._scale)
        return [road / visible, ground / visible, weight / (weight + half)]


def _sightlines(samples: Sequence[Sample], place: Place) -> Array:
    """Return, for each sample, the matrix from metres around a place to rays of its view."""
    centre, unit = place.centre, place.unit
    x, y, yaw, _, pitch = np.array([sample.pose for sample in samples]).T
    distance = np.array([sample.distance for sample in samples])
    gap = distance - distance[:, None]
    ahead = (gap >= 0) & (gap <= SLOPE_LENGTH * unit)
    # Where the road ahead dips, or the body rears, the ground lies lower in the image.
    tilt = np.clip(ahead @ pitch / ahead.sum(1) - pitch, -MAX_TILT, MAX_TILT)

    cos, sin, dx, dy = np.cos(yaw), np.sin(yaw), (centre.x - x) / unit, (centre.y - y) / unit
    along, across = np.cos(centre.yaw - yaw), np.sin(centre.yaw - yaw)
    right, forward = (-across, -along, sin * dx - cos * dy), (along, -across, cos * dx + sin * dy)
    lines = np.array([right, forward, forward])
    lines[1] *= tilt
    lines[1, 2] += REFERENCE_HEIGHT
    return lines.transpose(2, 0, 1)
