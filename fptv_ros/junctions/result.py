"""What comes out of the classifier."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.common.faults import Fault
from fptv_ros.common.geometry import Pose

from .exits import CLASSES, MANOEUVRES, Exits

Stage = Literal["early", "final"]
Scores = tuple[float, ...]
GIVEN_COVARIANCE = 3.0**2 * np.eye(2)  # nominal, of a centre that a file, a map or a topic gave


def as_scores(probabilities: Array) -> Scores:
    """Return plain floats that sum to one."""
    precise = np.asarray(probabilities, np.float64)
    return tuple((precise / precise.sum()).tolist())


class GroundMap(NamedTuple):
    """The ground around a place, as T-Net saw it. Ahead is up."""

    cells: Array
    centre: tuple[float, float]  # the place's column and row
    cell: float  # metres

    def scaled(self, unit: float) -> "GroundMap":
        """Return the map of a place that is `unit` times as large."""
        return self._replace(cell=self.cell * unit)


class Scored:
    """What follows from seven scores, in the order of CLASSES, or from having none."""

    if TYPE_CHECKING:

        @property
        def scores(self) -> Scores | None:
            """The probability of each class."""

    @property
    def exits(self) -> Exits | None:
        """The most likely class."""
        return CLASSES[int(np.argmax(self.scores))] if self.scores else None

    @property
    def label(self) -> str:
        """The most likely class's name, or `unknown`."""
        return self.exits.label if self.exits else "unknown"

    @property
    def confidence(self) -> float:
        """The most likely class's probability, or 0."""
        return max(self.scores or (0.0,))

    @property
    def ranking(self) -> list[tuple[str, float]]:
        """Each class's name and probability, best first. Empty when unknown."""
        pairs = zip((exits.label for exits in CLASSES), self.scores or (), strict=False)
        return sorted(pairs, key=lambda pair: -pair[1])


@dataclass(frozen=True)
class Result(Scored):
    """One answer about one junction. With no `scores`, the class is unknown for a `fault`."""

    junction: str
    stage: Stage
    frame: int | None  # nearest to the centre
    stamp: int  # of the last frame used
    centre: Pose  # in the odometry frame, facing along the approach
    distance: float  # metres driven at the centre, since the track began
    turn: float  # radians to the left across F-Net's window so far, by odometry
    partial: bool
    scores: Scores | None = None  # in the order of CLASSES
    tnet: Scores | None = None
    fnet: Scores | None = None  # left, straight, right
    fault: Fault | None = None
    mapped: Exits | None = None  # a street map's class, empty if it cannot say; never in the scores
    covariance: Array | None = field(default=None, compare=False, repr=False)  # of x and y
    ground_map: GroundMap | None = field(default=None, compare=False, repr=False)
    view: Array | None = field(default=None, compare=False, repr=False)  # from the approach

    @property
    def reason(self) -> str:
        """Why the class is unknown, in words. Empty when it is known."""
        return str(self.fault or "")

    @property
    def map_class(self) -> str | None:
        """The name of the class that a street map gives, if there is a map and it can say."""
        return self.mapped.label if self.mapped else None

    @property
    def disagrees(self) -> bool:
        """Whether the camera and a street map both give a class, and not the same one."""
        return bool(self.mapped and self.exits and self.mapped != self.exits)

    @property
    def manoeuvre(self) -> Exits | None:
        """The way that F-Net saw the vehicle go."""
        return MANOEUVRES[int(np.argmax(self.fnet))] if self.fnet else None

    def to_json(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        return {
            "junction": self.junction,
            "stage": self.stage,
            "frame": self.frame,
            "class": self.label,
            **({} if self.mapped is None else {"map_class": self.map_class}),
            "scores": dict(self.ranking),
            "manoeuvre": self.manoeuvre.label if self.manoeuvre else None,
            "partial": self.partial,
            "reason": self.reason or None,
            "stamp": self.stamp / 1e9,
            "x": round(self.centre.x, 3),
            "y": round(self.centre.y, 3),
        }
