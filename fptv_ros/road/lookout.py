"""Finds junctions on the map around the vehicle, in one pass of a network."""

import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.common.geometry import Pose, rotation
from fptv_ros.inference.runtimes.base import Network
from fptv_ros.junctions.exits import CLASSES
from fptv_ros.junctions.result import GroundMap
from fptv_ros.junctions.sighting import Sighting
from fptv_ros.motion.route import Sample

from . import horizon_map as answer
from .horizon_map import HorizonMapper
from .reader import softmax
from .scheme import HorizonScheme, Scheme
from .segmenter import Segmenter
from .visibility import check_road

FAINTEST = 0.1  # the least probability that is a sighting
GATHERED = 4.0  # metres. Cells that point this near to the strongest one's centre add to it.
APART = 9.0  # metres. Those that point this near are no other junction.
_TO_CLASSES = np.eye(len(CLASSES))[[CLASSES.index(exits) for exits in answer.JUNCTIONS]]


class MapLookout:
    """Makes the map around the vehicle, and has the network read it."""

    def __init__(
        self, scheme: Scheme, horizon: HorizonScheme, segment: Segmenter, network: Network
    ) -> None:
        self._mapper = HorizonMapper(scheme, horizon)
        self._segment, self._network = segment, network
        self._centres = answer.cell_centres(horizon.grid).reshape(-1, 2)

    def glance(self, samples: list[Sample], unit: float) -> "MapGlance":
        """Look ahead from the last of some usable samples."""
        cells, grid = self._mapper(samples, self._evidence, unit), self._mapper.grid
        answers = self._network(cells[None])[0].reshape(-1, answer.CHANNELS)
        ground_map = GroundMap(cells[..., :4], grid.centre, grid.cell)
        return MapGlance(
            samples[-1].pose, ground_map, self._centres, answers.astype(np.float64), unit
        )

    def _evidence(self, sample: Sample) -> Array:
        return self._segment(sample).evidence


class MapGlance:
    """Each cell's answer is a vote for a centre near it."""

    def __init__(
        self, pose: Pose, ground_map: GroundMap, cells: Array, answers: Array, unit: float
    ) -> None:
        self.pose, self.unit, self._cells, self._answers = pose, unit, cells, answers
        self.fault, self.ground_map = check_road(ground_map), ground_map.scaled(unit)
        self._presence = 1 / (1 + np.exp(-answers[:, answer.PRESENCE].clip(-30, 30)))
        self._votes = cells + answers[:, answer.OFFSET]

    def sightings(self) -> list[Sighting]:
        """Return each place that may be a junction, the likeliest first."""
        left, found = self._presence.copy(), []
        while left[best := left.argmax()] >= FAINTEST:
            gaps = np.hypot(*(self._votes - self._votes[best]).T)
            found.append(self._sighting(left**2 * (gaps < GATHERED), left[best]))
            left[gaps < APART] = 0
        return found

    def at(self, x: float, y: float) -> Sighting:
        """Return what is seen at a point, however unlike a junction it looks."""
        gaps = np.hypot(*(self._cells - np.divide(self.pose.to_local(x, y), self.unit)).T)
        near = self._presence * (gaps <= max(answer.NEAR, gaps.min()))
        return self._sighting(near**2, near.max())

    def _sighting(self, weights: Array, probability: float) -> Sighting:
        shares = weights / weights.sum()
        mean = shares @ self._answers
        centre = self.pose.moved(*(self.unit * shares @ self._votes).tolist())
        axes = rotation(self.pose.yaw)[:2, :2] * np.exp(mean[answer.LOG_SIGMA]) * self.unit
        return Sighting(
            centre._replace(yaw=centre.yaw + float(mean[answer.APPROACH]), pitch=0.0),
            axes @ axes.T,
            float(probability),
            softmax(mean[answer.CLASS]) @ _TO_CLASSES,
            mean[answer.BEARINGS],
        )
