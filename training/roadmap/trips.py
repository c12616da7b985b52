"""Simulated trips: what a faulty segmenter and rough odometry would make of a world."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed
from tqdm import tqdm

from fptv_ros.camera.lens import Camera
from fptv_ros.common.arrays import Array
from fptv_ros.common.geometry import Pose, path_lengths, points_along
from fptv_ros.junctions.exits import CLASSES
from fptv_ros.motion.route import Route, Sample
from fptv_ros.motion.spacing import sampled
from fptv_ros.motion.track import TrackPoint
from fptv_ros.offline.sim.layout import LEAD_OUT, Layout, Road, plan, wander
from fptv_ros.offline.sim.world import World
from fptv_ros.road.ground_map import Mapper
from fptv_ros.road.scheme import REFERENCE_HEIGHT, Scheme

from .defects import FaultyEye

PLACES = 3  # in each world
CLASS_ODDS = np.array([0.07, 0.1, 0.07, 0.2, 0.2, 0.17, 0.19])
GAPS = 16, 100  # metres between places, which makes junctions as frequent as in a suburb
WINDINGS = 0.002, 0.006, 0.012, 0.018, 0.024  # usual turns for each metre
FRAME_STEPS = 0.4, 1.4  # metres between a camera's frames
SCALED = 0.55  # the share of towns whose streets are narrower or wider
SCALES = 0.7, 1.6


class Trip(NamedTuple):
    """A route, with the index on the layout's spine and the evidence of each of its samples.

    The route and the evidence are `scale` times as large as the layout.
    """

    layout: Layout
    route: Route
    indices: Array
    evidence: dict[Sample, Array]
    scheme: Scheme
    scale: float


Taker = Callable[[np.random.Generator, Trip], list[tuple[Array, Array]]]


def simulate(
    seeds: Sequence[int], scheme: Scheme, take: Taker, *, hard: bool = False
) -> dict[str, Array]:
    """Drive one trip for each seed, and return the `maps` and `targets` that are taken of them."""
    jobs = (delayed(_examples)(seed, scheme, take, hard=hard) for seed in seeds)
    trips = tqdm(Parallel(-1, return_as="generator")(jobs), "trips", len(seeds), disable=None)
    maps, targets = zip(*(pair for trip in trips for pair in trip), strict=True)
    return {"maps": np.stack(maps), "targets": np.stack(targets)}


def _examples(seed: int, scheme: Scheme, take: Taker, *, hard: bool) -> list[tuple[Array, Array]]:
    rng = np.random.default_rng(seed)
    classes = [CLASSES[index] for index in rng.choice(len(CLASSES), PLACES, p=CLASS_ODDS)]
    layout = plan(rng, classes, GAPS, rng.choice(WINDINGS))
    trip = _drive(rng, World(rng, layout, decoys=True, hard=hard), scheme)
    return take(np.random.default_rng([seed, 1]), trip)


def _drive(rng: np.random.Generator, world: World, scheme: Scheme) -> Trip:
    scale = math.exp(rng.uniform(*np.log(SCALES))) if rng.random() < SCALED else 1.0
    path = scale * world.path[: 24 - LEAD_OUT]
    lengths = path_lengths(path)
    columns = np.column_stack([path, Road(path, 0).headings, np.arange(len(path))])
    frames = points_along(columns, lengths, np.arange(2, lengths[-1], rng.uniform(*FRAME_STEPS)))
    points = sampled((Pose(*state) for state in frames[:, :3].tolist()), scheme.spacing)
    states = frames[[point.stamp for point in points]]
    poses = [Pose(x / scale, y / scale, yaw) for x, y, yaw, _ in states.tolist()]
    severity = rng.uniform(0.1, 1.4)
    eye = FaultyEye(rng, world, scheme.mask, len(poses), severity=severity, scale=scale)
    drift = np.stack([wander(rng, len(poses), 6.0) for _ in range(3)], -1) * (0.15, 0.15, 0.008)
    coverage, mapper = _coverage(rng, scheme.mask), Mapper(scheme, scheme.grid)
    route, evidence = Route(math.inf), {}
    for index, (_, _, distance) in enumerate(points):
        believed = Pose(*(states[index, :3] + severity * drift[index]).tolist())
        route.advance(TrackPoint(index, believed, distance), None)
        route.samples.append(sample := Sample(index, distance, believed))
        evidence[sample] = mapper.evidence(eye.mask(poses, index), coverage)
    return Trip(world.layout, route, states[:, 3], evidence, scheme, scale)


def _coverage(rng: np.random.Generator, mask: Camera) -> Array:
    """Return what a narrow lens, a camera that looks aside, or a bonnet leaves of the mask."""
    aside = np.degrees(np.arctan((np.arange(mask.width) - mask.cx) / mask.fx))
    ranges = mask.row_ranges(REFERENCE_HEIGHT)
    limits = np.full(2, rng.uniform(27, 40) if rng.random() < 0.3 else 90.0)
    if rng.random() < 0.12:
        limits[rng.integers(2)] = rng.uniform(14, 30)
    nearest = rng.uniform(6, 16) if rng.random() < 0.3 else 0.0
    return np.asarray((ranges[:, None] > nearest) & (aside > -limits[0]) & (aside < limits[1]))
