"""The horizon's training maps, and what lies ahead on each."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.common.geometry import wrap
from fptv_ros.junctions.exits import MANOEUVRES
from fptv_ros.road.horizon_map import JUNCTIONS, HorizonMapper

from .scheme import HORIZON, SCHEME
from .trips import PLACES, Trip, simulate

SHARE = 0.45  # of a trip's samples; neighbours are much alike
FIRST = 3  # A map has at least this many frames.
OFF_ROUTE = math.radians(35)  # What lies past a turn this sharp is not on the road ahead.
# A target has a row for each junction, with these columns. A missing exit's bearing is NaN.
AHEAD, LEFT, CLASS, COUNTS, APPROACH = range(5)
BEARINGS = slice(5, 8)
NOWHERE = (1e3, 1e3, 0, 0, 0, *[math.nan] * 3)


def simulate_horizons(seeds: Sequence[int]) -> dict[str, Array]:
    """Use harder worlds than the reader's, so that the two networks err in different ways."""
    return simulate(seeds, SCHEME, horizon_examples, hard=True)


def horizon_examples(rng: np.random.Generator, trip: Trip) -> list[tuple[Array, Array]]:
    """Return about 30 maps of a trip, in 8 bits, each with its target."""
    mapper, samples, examples = HorizonMapper(trip.scheme, HORIZON), trip.route.samples, []
    for last in np.flatnonzero(rng.random(len(samples)) < SHARE).tolist():
        known = samples[last :: -rng.choice([1, 2], p=[0.85, 0.15])][::-1]
        if len(known) >= FIRST:
            cells = cv2.convertScaleAbs(mapper(known, trip.evidence.__getitem__), alpha=255)
            examples.append((cells, _target(trip, last)))
    return examples


def _target(trip: Trip, last: int) -> Array:
    layout, index, sample = trip.layout, trip.indices[last], trip.route.samples[last]
    rows, counts = [], True
    for site in layout.sites:
        if not site.exits.is_junction:
            continue
        bearings, approach = layout.bearings(site), wrap(layout.approach(site) - sample.pose.yaw)
        ahead, left = sample.pose.to_local(*trip.scale * layout.spine[site.metre])
        kind, angles = JUNCTIONS.index(site.exits), (bearings.get(w, math.nan) for w in MANOEUVRES)
        is_near = trip.scale * (index - site.metre) < 8
        rows.append((ahead, left, kind, counts and is_near, approach, *angles))
        onward = layout.spine[site.metre + 5] - layout.spine[site.metre]
        turn = wrap(math.atan2(onward[1], onward[0]) - layout.approach(site))
        counts &= site.metre < index or abs(turn) < OFF_ROUTE
    return np.array([*rows, *[NOWHERE] * (PLACES - len(rows))], np.float32)
