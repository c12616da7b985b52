"""Varies finished maps as other segmenters would, so that no reader leans on one."""

from functools import cache

import cv2
import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.offline.sim.projection import blotches
from fptv_ros.road.ground_map import GROUND, ROAD, SEEN
from fptv_ros.road.scheme import Grid

FIELDS = 512
HAZY = 0.55  # the share of the maps
_LEVELS = np.clip(np.arange(256) / 255, 1e-3, 1 - 1e-3)


def hazed(rng: np.random.Generator, maps: Array, grid: Grid) -> Array:
    """Return 8-bit maps as shares. Channels after the fourth are road and ground again."""
    return np.stack([_hazed(rng, cells, _streaks(grid)) for cells in maps])


def _hazed(rng: np.random.Generator, stored: Array, fields: Array) -> Array:
    levels = cv2.split(stored)
    planes: list[Array] = [plane * np.float32(1 / 255) for plane in levels]
    sharpness, bias = np.exp(rng.normal(0, 0.25)), rng.normal(0, 0.35)
    curve = (_LEVELS > 1e-3) / (1 + np.exp(-sharpness * np.log(_LEVELS / (1 - _LEVELS)) - bias))
    haze, lawn = fields[rng.integers(FIELDS, size=2)] * (levels[SEEN] > 0)
    haze *= rng.uniform(0, 0.45) * (rng.random() < HAZY)
    # What counts as ground and what as an occluder varies from street to street.
    kept, grown = min(rng.uniform(0.4, 1.6), 1), np.clip(rng.uniform(-1, 1.5) * lawn, 0, 1)
    for road, ground in ((ROAD, GROUND), (4, 5))[: len(planes) // 2 - 1]:
        paved = cv2.LUT(levels[road], curve.astype(np.float32))
        paved += haze * (1 - paved)
        other = np.minimum(kept * planes[ground], 1 - paved)
        planes[road], planes[ground] = paved, other + grown * (1 - paved - other)
    return cv2.merge(planes)


@cache
def _streaks(grid: Grid) -> Array:
    """Return fields from 0 to 1 that fan out from behind the map, as a mask's mistakes do."""
    rng = np.random.default_rng(0)
    rows, columns = np.mgrid[: grid.rows, : grid.columns].astype(np.float32)
    fields = []
    for _ in range(FIELDS):
        ahead, aside = grid.rows + rng.uniform(0, 25) - rows, columns - grid.centre[0]
        angles, ranges = np.arctan2(aside, ahead), np.hypot(aside, ahead)
        noise = blotches(rng, (64, 256), rng.uniform(5, 30)) + rng.normal(0, 0.6)
        table = np.dstack([128 + 80 * angles, ranges / 2]).astype(np.float32)
        field = cv2.remap(noise, table[..., 0], table[..., 1], cv2.INTER_LINEAR)
        fields.append(np.clip(0.25 + 0.3 * field, 0, 1) * np.minimum(0.4 + ranges / 100, 1))
    return np.array(fields, np.float32)
