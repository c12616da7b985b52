"""T-Net: reads a place's exits off the ground map around it."""

from collections.abc import Sequence

import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.inference.runtimes.base import Network
from fptv_ros.junctions.exits import CLASSES, IS_JUNCTION, TURN
from fptv_ros.junctions.recipe import Reading
from fptv_ros.junctions.result import GroundMap
from fptv_ros.junctions.windows import Windows
from fptv_ros.motion.route import Place, Sample

from . import visibility
from .ground_map import Mapper
from .second_opinion import SecondOpinion
from .segmenter import Segmenter

BEND_SPREAD = np.radians(2.0)  # In simulation, a path's bend is about this far from its road's.
MIRRORED = [CLASSES.index(exits.mirrored()) for exits in CLASSES]


def softmax(logits: Array) -> Array:
    """Return probabilities along the last axis, none of them zero."""
    odds = np.exp(np.maximum(logits - logits.max(-1, keepdims=True), -30), dtype=np.float64)
    return np.asarray(odds / odds.sum(-1, keepdims=True))


class MapReader:
    """Segments frames, fuses their masks, and scores the map."""

    def __init__(
        self,
        mapper: Mapper,
        segment: Segmenter,
        reader: Network,
        temperature: float,
        second_opinion: SecondOpinion | None,
    ) -> None:
        self._mapper, self.segment = mapper, segment
        self._reader, self._temperature, self._second_opinion = reader, temperature, second_opinion

    def last_sight(self, windows: Windows) -> float:
        """Return the end of the passage: frames from inside a junction show its exits best."""
        return windows.l4

    def observe(self, sample: Sample) -> None:
        """Segment a frame, unless that has been done."""
        self.segment(sample)

    def read(self, samples: Sequence[Sample], place: Place) -> Reading:
        """Read the map and its mirror image, so that left and right are treated alike."""
        evidences = [self.segment(sample).evidence for sample in samples]
        cells = self._mapper.fuse(samples, evidences, place)
        plain, mirror = self._reader(np.stack([cells, cells[:, ::-1]]))[0]
        logits = (plain[:-1] + mirror[MIRRORED]) / 2
        scores = softmax(logits / self._temperature)
        if self._second_opinion:
            scores = self._second_opinion(scores, samples, place)
        if place.bend is not None:
            scores[~IS_JUNCTION] = scores[~IS_JUNCTION].sum() * _bend_classes(place.bend)
        ground_map = GroundMap(cells, self._mapper.grid.centre, self._mapper.grid.cell)
        visible = visibility.mouths_seen(ground_map)
        fault = visibility.check(ground_map, visible)
        return Reading(visibility.spread(scores, visible), ground_map.scaled(place.unit), fault)


def _bend_classes(bend: float) -> Array:
    """Share out plain road by the definition of a bend, which odometry measures best."""
    return softmax(np.array([bend - TURN, 0, -bend - TURN]) / BEND_SPREAD)
