"""Finds the road in each sample, once, however many passages look at it."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.inference.runtimes.base import Network
from fptv_ros.motion.route import Picture, Sample

from .ground_map import ROAD, Mapper


class Segmented(NamedTuple):
    """Each mask pixel's probability of road, and what the mask adds to a ground map."""

    road: Array
    evidence: Array


class Segmenter:
    """Keeps each answer for as long as its sample lives."""

    def __init__(self, network: Network, mapper: Mapper) -> None:
        self._network, self._mapper = network, mapper
        self._known: WeakKeyDictionary[Sample, Segmented] = WeakKeyDictionary()

    def __call__(self, sample: Sample) -> Segmented:
        """Segment a sample that has a picture."""
        if (known := self._known.get(sample)) is None:
            assert sample.picture
            known = self._known[sample] = self.of(sample.picture)
        return known

    def mask(self, picture: Picture) -> Array:
        """Return the probabilities of road, other ground and an occluder."""
        return np.asarray(self._network(picture.pixels[None, ..., None].astype(np.float32))[0][0])

    def of(self, picture: Picture) -> Segmented:
        """Segment a standard view."""
        mask = self.mask(picture) if picture.mask is None else picture.mask
        return Segmented(mask[..., ROAD].copy(), self._mapper.evidence(mask, picture.coverage))
