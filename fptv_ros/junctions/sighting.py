"""What a recipe sees of the road ahead from one place, and the interface that it stands behind."""

from typing import NamedTuple, Protocol

import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.common.faults import Fault
from fptv_ros.common.geometry import Pose
from fptv_ros.motion.route import Sample

from .result import GroundMap


class Sighting(NamedTuple):
    """A possible junction. Its centre is in the odometry frame, and faces along the approach."""

    centre: Pose
    covariance: Array  # (2, 2), in the odometry frame
    probability: float
    scores: Array  # in the order of CLASSES, given that a junction is there
    bearings: Array  # of the left, straight and right exits: radians left of the approach

    def or_else(self, plain: Array) -> Array:
        """Return the scores of the place, where `plain` are its scores if it is no junction."""
        return np.asarray(plain + self.probability * (self.scores - plain))


class Glance(Protocol):
    """One look at the road ahead, from `pose`."""

    pose: Pose
    unit: float  # the route's
    ground_map: GroundMap
    fault: Fault | None  # why what it shows is not a street

    def sightings(self) -> list[Sighting]:
        """Return each place that may be a junction."""

    def at(self, x: float, y: float) -> Sighting:
        """Return what is seen at a point, however unlike a junction it looks."""


class Lookout(Protocol):
    """Looks for junctions with no map."""

    def glance(self, samples: list[Sample], unit: float) -> Glance:
        """Look ahead from the last of some usable samples."""
