"""The map around the vehicle, and the layout of what the horizon's network says of it."""

from collections.abc import Callable

import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.junctions.exits import CLASSES
from fptv_ros.motion.route import Place, Sample

from .ground_map import Mapper
from .scheme import Grid, HorizonScheme, Scheme

NEWEST = 2  # frames that get channels of their own, as slopes smear the far map in fusion
STRIDE = 4  # map cells, each way, for each cell of the answer
NEAR = 5.0  # The network gives the probability of a centre within this many metres of a cell.
JUNCTIONS = [exits for exits in CLASSES if exits.is_junction]
# The channels of the answer. Lengths are metres, ahead and to the left, and angles are radians.
PRESENCE = 0  # a logit
OFFSET = slice(1, 3)  # from the cell to the centre
LOG_SIGMA = slice(3, 5)
CLASS = slice(5, 9)  # logits, in the order of JUNCTIONS
APPROACH = 9  # the road's heading into the junction, against the vehicle's
BEARINGS = slice(10, 13)  # left, straight and right, against the approach
CHANNELS = 13
_MIRRORED = [0, 1, 2, 3, 4, *(5 + JUNCTIONS.index(j.mirrored()) for j in JUNCTIONS), 9, 12, 11, 10]
_SIGNS = np.array([1, 1, -1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1], np.float32)


class HorizonMapper:
    """Fuses the last stretch of frames around the newest one."""

    def __init__(self, scheme: Scheme, horizon: HorizonScheme) -> None:
        self.grid, self._memory = horizon.grid, horizon.horizon_memory
        self._mapper = Mapper(scheme, horizon.grid)

    def __call__(
        self, samples: list[Sample], evidence: Callable[[Sample], Array], unit: float = 1.0
    ) -> Array:
        """Return the map for usable samples, of which the last is the vehicle's place."""
        recent = [s for s in samples if s.distance >= samples[-1].distance - self._memory * unit]
        place = Place(recent[-1].pose, np.array([sample.pose[:2] for sample in recent]), unit=unit)
        return self._mapper.fuse(recent, list(map(evidence, recent)), place, NEWEST)


def cell_centres(grid: Grid) -> Array:
    """Return the metres ahead and to the left of each cell of the answer."""
    rows, columns = np.mgrid[: grid.rows : STRIDE, : grid.columns : STRIDE] + (STRIDE - 1) / 2
    return np.asarray(np.stack([grid.row - rows, grid.centre[0] - columns], -1) * grid.cell)


def mirrored(answer: Array) -> Array:
    """Return the answer that the mirrored map should give."""
    return np.asarray(answer[..., ::-1, _MIRRORED] * _SIGNS)
