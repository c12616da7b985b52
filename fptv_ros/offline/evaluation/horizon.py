"""Scores the horizon: how far ahead junctions are found, and how often one is invented."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.common.geometry import Pose, wrap
from fptv_ros.junctions.exits import Exits
from fptv_ros.junctions.horizon import LIKELY, Horizon, JunctionAhead
from fptv_ros.junctions.outlook import RANGE
from fptv_ros.offline.replay import play
from fptv_ros.offline.survey import Spot
from fptv_ros.offline.table import Table
from fptv_ros.pipeline import Assembly

from .cases import Case, start
from .dataset import LabelledDrive
from .detection import UNCLEAR
from .metrics import expected_error

RANGES = (30.0, 25.0, 20.0, 15.0, 10.0)  # metres before the centre
BAND = 2.5  # metres either side of a range
WITHIN = 8.0  # metres
CLEAR_TURN = math.radians(45)
TURN_ENDS = -10.0, 12.0  # metres from the centre, between which the turn is measured

Bearings = Mapping[Exits, float]


class Miss(Enum):
    """Where a junction was listed that is none of the labelled ones."""

    FALSE = auto()
    UNCLEAR = auto()
    PAST_THE_END = auto()  # Only the road that was driven has labels.


class Truth(NamedTuple):
    """A junction, with the bearings that are known of it."""

    spot: Spot
    exits: Exits
    bearings: Bearings


@dataclass
class AtRange:
    """What was said from one range. Calibration pairs hold a probability and whether it held."""

    junctions: int = 0
    right: int = 0
    errors: list[float] = field(default_factory=list)
    bearing_errors: list[float] = field(default_factory=list)
    misses: Counter[Miss] = field(default_factory=Counter)
    presence: list[tuple[float, bool]] = field(default_factory=list)
    classes: list[tuple[float, bool]] = field(default_factory=list)


class HorizonScore:
    """Adds up drives. A false junction, or one at an unclear place, counts once for each id."""

    def __init__(self) -> None:
        self.ranges = {metres: AtRange() for metres in RANGES}
        self.kilometres, self.renamed = 0.0, 0

    def add(self, item: LabelledDrive, horizons: list[Horizon], truths: list[Truth]) -> None:
        """Score one drive's horizons."""
        self.kilometres += item.survey.distances[-1] / 1000
        driven = np.array([item.survey.spot_at(horizon.stamp).distance for horizon in horizons])
        for truth in truths:
            self._approach(truth, horizons, truth.spot.distance - driven)
        nearest: dict[tuple[Miss, str], float] = defaultdict(lambda: math.inf)
        for horizon, distance in zip(horizons, driven, strict=True):
            end = horizons[-1].pose if driven[-1] - distance < RANGE else None
            for junction in horizon.junctions:
                is_real = any(_gap(horizon, junction, truth.spot) <= WITHIN for truth in truths)
                miss = _kind_of_miss(horizon, junction, item.unclear, end)
                metres = math.hypot(junction.ahead, junction.left)
                if not is_real and junction.probability >= LIKELY:
                    nearest[miss, junction.id] = min(nearest[miss, junction.id], metres)
                for at, tally in self.ranges.items():
                    if abs(metres - at) <= BAND and (is_real or miss is Miss.FALSE):
                        tally.presence.append((junction.probability, is_real))
        for (miss, _), metres in nearest.items():
            for at, tally in self.ranges.items():
                tally.misses[miss] += metres <= at

    def _approach(self, truth: Truth, horizons: list[Horizon], to_go: Array) -> None:
        near = np.flatnonzero((to_go > 0) & (to_go < RANGES[0] + BAND)).tolist()
        found = {index: _match(horizons[index], truth.spot) for index in near}
        self.renamed += len({junction.id for junction in found.values() if junction}) > 1
        for at, tally in self.ranges.items():
            tally.junctions += truth.spot.distance >= at
            index = min(near, key=lambda i: abs(to_go[i] - at), default=None)
            if index is None or abs(to_go[index] - at) > BAND or not (junction := found[index]):
                continue
            tally.right += junction.exits == truth.exits
            tally.errors.append(_gap(horizons[index], junction, truth.spot))
            tally.classes.append((junction.confidence, junction.exits == truth.exits))
            tally.bearing_errors += [
                abs(math.degrees(wrap(junction.ways[way].bearing - bearing)))
                for way, bearing in truth.bearings.items()
            ]

    def table(self, title: str, bearings: str) -> Table:
        """Return a column for each range."""
        figures: dict[str, Callable[[AtRange], object]] = {
            "found": lambda t: f"{len(t.errors)} of {t.junctions}",
            "with the right class": lambda t: t.right,
            "false junctions a km, out to that range": lambda t: (
                f"{t.misses[Miss.FALSE] / self.kilometres:.1f}"
            ),
            "at unclear places, out to that range": lambda t: t.misses[Miss.UNCLEAR],
            "past the end of a drive, out to that range": lambda t: t.misses[Miss.PAST_THE_END],
            "median position error, m": lambda t: _median(t.errors),
            f"median error of {bearings}, deg": lambda t: _median(t.bearing_errors),
            "calibration error, junction": lambda t: f"{expected_error(t.presence):.3f}",
            "calibration error, class": lambda t: f"{expected_error(t.classes):.3f}",
        }
        rows = [(name, *map(figure, self.ranges.values())) for name, figure in figures.items()]
        return Table(
            f"{title} over {self.kilometres:.2f} km, at a probability of {LIKELY} and within "
            f"{WITHIN:g} m; {self.renamed} junctions changed id",
            ("metres before the centre", *(f"{at:g}" for at in RANGES)),
            rows,
        )


def watch(subject: Assembly, item: LabelledDrive) -> list[Horizon]:
    """Return a drive's horizons, with no junction file."""
    horizons: list[Horizon] = []
    classifier = start(subject, item, None)
    classifier.on_horizon(lambda horizon: horizons.append(replace(horizon, ground_map=None)))
    list(play(classifier, item.drive.events()))
    return horizons


def score_horizon(
    subject: Assembly, drives: Sequence[LabelledDrive]
) -> tuple[list[Table], list[Case]]:
    """Score labelled drives, plain and mirrored."""
    score = HorizonScore()
    for item in drives:
        horizons = watch(subject, item)
        score.add(item, horizons, list(_labelled(item, horizons)))
    return [score.table("The horizon", "the turn taken, against odometry")], []


def _labelled(item: LabelledDrive, horizons: list[Horizon]) -> Iterator[Truth]:
    driven = np.array([item.survey.spot_at(horizon.stamp).distance for horizon in horizons])
    for entry in item.scored:
        if entry.exits and entry.exits.is_junction:
            spot, turn = item.spots[entry.id], 0.0
            if horizons and driven[-1] > spot.distance + TURN_ENDS[1]:
                ends = (np.abs(driven - spot.distance - end).argmin() for end in TURN_ENDS)
                before, after = (horizons[index].pose.yaw for index in ends)
                turn = wrap(after - before)
            yield Truth(
                spot, entry.exits, {Exits.of_turn(turn): turn} if abs(turn) > CLEAR_TURN else {}
            )


def _kind_of_miss(
    horizon: Horizon, junction: JunctionAhead, unclear: Iterable[Spot], end: Pose | None
) -> Miss:
    if any(_gap(horizon, junction, spot) <= UNCLEAR for spot in unclear):
        return Miss.UNCLEAR
    centre = horizon.pose.moved(junction.ahead, junction.left)
    return Miss.PAST_THE_END if end and end.to_local(*centre[:2])[0] > 0 else Miss.FALSE


def _match(horizon: Horizon, spot: Spot) -> JunctionAhead | None:
    near = (
        j for j in horizon.junctions if j.probability >= LIKELY and _gap(horizon, j, spot) <= WITHIN
    )
    return min(near, key=lambda junction: _gap(horizon, junction, spot), default=None)


def _gap(horizon: Horizon, junction: JunctionAhead, spot: Spot) -> float:
    return math.dist(horizon.pose.to_local(spot.x, spot.y), (junction.ahead, junction.left))


def _median(values: list[float]) -> str:
    return f"{np.median(values):.1f} (n={len(values)})" if values else "none"
