"""The junctions ahead at one instant, as a planner wants them."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fptv_ros.common.arrays import Array
from fptv_ros.common.geometry import Pose

from .exits import ALLOWS, MANOEUVRES, Exits
from .result import GroundMap, Scored, Scores

LISTED = 0.2  # the least probability of a tracked junction on the horizon
LIKELY = 0.5  # the probability from which a junction is to be acted on


class Exit(NamedTuple):
    """One way out of a junction. Its bearing is in radians, to the left of the approach."""

    probability: float
    bearing: float


@dataclass(frozen=True)
class JunctionAhead(Scored):
    """A junction in the vehicle's frame. Its scores and exits suppose that it is there."""

    id: str
    ahead: float  # metres
    left: float
    approach: float  # the road's heading into it, in radians to the left of the vehicle's
    probability: float
    scores: Scores  # in the order of CLASSES
    bearings: tuple[float, ...] = field(repr=False)
    covariance: Array = field(compare=False, repr=False)  # of ahead and left

    @property
    def ways(self) -> dict[Exits, Exit]:
        """The left, straight and right exits."""
        return dict(
            zip(MANOEUVRES, map(Exit, (ALLOWS @ self.scores).tolist(), self.bearings), strict=True)
        )

    def to_json(self) -> dict[str, Any]:
        """Return its part of what `--json --horizon` prints."""
        return {
            "id": self.id,
            "ahead": round(self.ahead, 2),
            "left": round(self.left, 2),
            "probability": self.probability,
            "class": self.label,
            "scores": dict(self.ranking),
            "exits": {
                way.label: {
                    "probability": min(probability, 1.0),
                    "bearing": round(math.degrees(bearing), 1),
                }
                for way, (probability, bearing) in self.ways.items()
            },
        }


@dataclass(frozen=True)
class Horizon:
    """The junctions ahead, nearest first. With none, the road was seen to have none."""

    stamp: int
    frame: int
    pose: Pose  # the vehicle's, in the odometry frame
    junctions: tuple[JunctionAhead, ...]
    ground_map: GroundMap | None = field(default=None, compare=False, repr=False)
    map_pose: Pose | None = field(default=None, repr=False)  # of the place that the map is around

    def to_json(self) -> dict[str, Any]:
        """Return the object that `--json --horizon` prints."""
        return {
            "stage": "horizon",
            "frame": self.frame,
            "stamp": self.stamp / 1e9,
            "junctions": [junction.to_json() for junction in self.junctions],
        }
