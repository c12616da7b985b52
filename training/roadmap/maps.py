"""The reader's training maps: places of a simulated trip, fused by the real code."""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.common.geometry import wrap
from fptv_ros.junctions.exits import CLASSES, MANOEUVRES, TURN, Exits
from fptv_ros.motion.route import Route
from fptv_ros.offline.sim.layout import Layout
from fptv_ros.road.ground_map import Mapper
from fptv_ros.road.scheme import Scheme

from .trips import Trip, simulate

INSIDE, OUTSIDE = 7.0, 11.0  # A junction's class fades out between these metres from its centre.
# The columns of a target, after the seven class probabilities:
OFFSET, OFFSET_WEIGHT, MANOEUVRE, IS_FINAL = range(len(CLASSES), len(CLASSES) + 4)


def simulate_maps(seeds: Sequence[int], scheme: Scheme) -> dict[str, Array]:
    """Return the reader's `maps` and their `targets`."""
    return simulate(seeds, scheme, reader_examples)


def reader_examples(rng: np.random.Generator, trip: Trip) -> list[tuple[Array, Array]]:
    """Return about 25 maps of a trip, in 8 bits, each with its target."""
    layout, route, indices, evidence, scheme, scale = trip
    mapper, examples = Mapper(scheme, scheme.grid), []
    for index, until in _queries(rng, layout, scale):
        distance = float(np.interp(index, indices, [sample.distance for sample in route.samples]))
        start = distance - rng.choice([25, rng.uniform(14, 36)])
        window = route.sights(distance, start, distance + until)
        samples = window[:: rng.choice([1, 2], p=[0.85, 0.15])]
        if len(samples) < 2:
            continue
        place = route.place(*_centre(rng, route, distance, until), distance, distance + until)
        fused = mapper.fuse(samples, [evidence[sample] for sample in samples], place)
        turn = wrap(route.pose_at(distance + 12).yaw - route.pose_at(distance - 10).yaw)
        extra = MANOEUVRES.index(Exits.of_turn(turn)), until > 8
        examples.append(
            (
                cv2.convertScaleAbs(fused, alpha=255),
                np.array([*_truth(layout, index, scale), *extra], np.float32),
            )
        )
    return examples


def _queries(
    rng: np.random.Generator, layout: Layout, scale: float
) -> Iterator[tuple[float, float]]:
    """Yield places to ask about, each with the D2I up to which frames are known."""
    near = [site.metre + rng.normal(0, 3.5) / scale for site in layout.sites for _ in range(5)]
    anywhere = rng.uniform(25, layout.sites[-1].metre + 12, 10)
    for index in [*near, *anywhere]:
        low, high = ((11, 14), (3, 11), (-14, -9), (-18, 3))[
            rng.choice(4, p=[0.33, 0.25, 0.32, 0.1])
        ]
        yield index, rng.uniform(low, high)


def _centre(
    rng: np.random.Generator, route: Route, distance: float, until: float
) -> tuple[float, float]:
    """Place the centre as the sources do: on the path, straight ahead, or roughly."""
    draw = rng.random()
    if until < 0 and draw < 0.3:
        return route.pose_at(distance + until).moved(-until)[:2]
    left = rng.uniform(-6.5, 6.5) if draw > 0.78 else rng.normal(0, 1.5 if until < 0 else 0.8)
    return route.pose_at(distance).moved(0, left)[:2]


def _truth(layout: Layout, index: float, scale: float) -> list[float]:
    """Return the class probabilities at a point of the spine, the offset, and its weight."""
    junctions = [site for site in layout.sites if site.exits.is_junction]
    steps = np.diff(layout.spine, axis=0)
    turns = np.diff(np.unwrap(np.arctan2(steps[:, 1], steps[:, 0])), prepend=0)
    turns[[site.metre for site in junctions]] = 0
    bend = turns[round(index - 15 / scale) : round(index + 15 / scale)].sum()
    bent = float(np.clip(0.5 + (abs(bend) - TURN) / math.radians(8), 0, 1))
    scores = np.zeros(len(CLASSES))
    scores[CLASSES.index(Exits.LEFT if bend > 0 else Exits.RIGHT)] = bent
    scores[CLASSES.index(Exits.STRAIGHT)] = 1 - bent
    if not junctions:
        return [*scores, 0.0, 0.0]
    nearest = min(junctions, key=lambda site: abs(site.metre - index))
    offset = scale * (nearest.metre - index)
    share = float(np.interp(abs(offset), (INSIDE, OUTSIDE), (1, 0)))
    scores *= 1 - share
    scores[CLASSES.index(nearest.exits)] = share
    return [*scores, offset, float(share > 0)]
