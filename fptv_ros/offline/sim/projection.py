"""Projects a world into a pinhole camera: the ground as one warp, solids as sorted quads."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from fptv_ros.camera.lens import Camera
from fptv_ros.camera.mount import Mount
from fptv_ros.common.arrays import Array
from fptv_ros.common.geometry import OPTICAL_TO_BODY, Pose, rotation

from .parts import Stroke, corners

NEAR = 1.0  # metres


class Tile(NamedTuple):
    """A square of ground, drawn from above."""

    x: float
    y: float
    half: float  # metres from the middle to each edge
    scale: float  # pixels per metre

    @property
    def side(self) -> int:
        """The width in pixels."""
        return round(2 * self.half * self.scale)

    def paint(self, canvas: Array, strokes: Sequence[Stroke], colours: Sequence[Array]) -> None:
        """Draw each stroke in its colour."""
        origin = (self.x - self.half, self.y - self.half)
        for (_, points, width), colour in zip(strokes, colours, strict=True):
            line = np.rint((points - origin) * self.scale * 8).astype(np.int32)
            thickness = max(1, round(width * self.scale))
            cv2.polylines(canvas, [line], False, colour.tolist(), thickness, cv2.LINE_8, 3)


class Faces(NamedTuple):
    """The visible sides of solids, furthest first."""

    quads: Array  # (n, 4, 2) pixels: bottom start, bottom end, top end, top start
    boxes: Array  # the index of each side's box
    sides: Array  # 0 to 3
    spans: Array  # (n, 2) metres along the side that are in front of the camera


class Projection:
    """One camera at one pose."""

    def __init__(self, camera: Camera, mount: Mount, pose: Pose) -> None:
        self._camera, self._pose, self._height = camera, pose, mount.height
        axes = rotation(pose.yaw) @ rotation(mount.yaw, mount.pitch + pose.pitch, mount.roll)
        self._matrix = camera.matrix @ OPTICAL_TO_BODY.T @ axes.T

    def ground(self, tile: Tile, canvas: Array, sky: Array) -> Array:
        """Return the camera's image of a painted tile, with `sky` above the horizon."""
        x, y = tile.x - tile.half - self._pose.x, tile.y - tile.half - self._pose.y
        to_world = np.array([[1 / tile.scale, 0, x], [0, 1 / tile.scale, y], [0, 0, -self._height]])
        width, height = self._camera.width, self._camera.height
        image = cv2.warpPerspective(
            canvas, self._matrix @ to_world, (width, height), borderMode=cv2.BORDER_REPLICATE
        )
        a, b, c = np.linalg.inv(self._matrix)[2]
        left, right = (-(a * column + c) / b + 1 for column in (0, width))
        above = np.array([(0, -1), (width, -1), (width, max(right, -1)), (0, max(left, -1))])
        return cv2.fillConvexPoly(image, np.rint(above).astype(np.int32), sky.tolist())

    def faces(self, boxes: Array, reach: float) -> Faces:
        """Project the boxes within `reach` metres. A low box's far sides stand in for its top."""
        here, depth = np.array(self._pose[:2]), self._matrix[2, :2]
        offsets = boxes[:, 1:3] - here
        near = np.flatnonzero((np.hypot(*offsets.T) < reach) & (offsets @ depth > -6))
        outline = corners(boxes[near]) - here
        starts, ends = outline.reshape(-1, 2), np.roll(outline, -1, 1).reshape(-1, 2)
        owners, sides = np.repeat(near, 4), np.tile(np.arange(4), len(near))
        tops = boxes[owners, 6] - self._height
        facing = starts[:, 0] * ends[:, 1] < starts[:, 1] * ends[:, 0]
        start_depth, end_depth = starts @ depth, ends @ depth
        crossing = (NEAR - start_depth) / (end_depth - start_depth + 1e-9)
        shares = np.stack(
            [np.where(start_depth < NEAR, crossing, 0), np.where(end_depth < NEAR, crossing, 1)], 1
        )
        points = np.empty((len(starts), 4, 3))
        points[..., :2] = starts[:, None] + shares[:, [0, 1, 1, 0], None] * (ends - starts)[:, None]
        points[:, :2, 2], points[:, 2:, 2] = -self._height, tops[:, None]
        projected = points @ self._matrix.T
        quads = projected[..., :2] / np.maximum(projected[..., 2:], 0.05)
        visible = np.flatnonzero(
            (facing | (tops < 0))
            & (np.maximum(start_depth, end_depth) > NEAR)
            & (quads[..., 0].max(1) > 0)
            & (quads[..., 0].min(1) < self._camera.width)
        )
        ranges = np.hypot(*offsets[owners].T) - 0.01 * facing
        order = visible[np.argsort(-ranges[visible], kind="stable")]
        spans = shares * np.hypot(*(ends - starts).T)[:, None]
        return Faces(quads[order], owners[order], sides[order], spans[order])


def blotches(rng: np.random.Generator, shape: tuple[int, int], *grain: float) -> Array:
    """Return smooth noise of about unit size, with features `grain` pixels high and wide."""
    coarse = rng.standard_normal([int(cells) + 2 for cells in np.divide(shape, grain)], np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)
