"""Makes the horizon: tracked junctions and known ones, each under one id, seen from the vehicle."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from fptv_ros.camera.pair import MAX_BASELINE
from fptv_ros.common.events import SECOND
from fptv_ros.common.geometry import Pose, rotation, wrap
from fptv_ros.motion.route import Route
from fptv_ros.motion.synchroniser import Tick

from .exits import CLASSES, Exits
from .horizon import LISTED, Horizon, JunctionAhead
from .result import GIVEN_COVARIANCE, as_scores
from .sighting import Glance, Sighting
from .sources.base import SEPARATION, Junction
from .tracker import Tracker

RANGE = 35.0  # metres
PERIOD = SECOND // 10
JITTER = PERIOD // 4
_PLAIN_ROAD = np.eye(len(CLASSES))[CLASSES.index(Exits.STRAIGHT)]


class Outlook:
    """Calls `listener` for each frame, up to ten times a second, unless the camera is blind."""

    def __init__(self, tracker: Tracker | None) -> None:
        self.listener: Callable[[Horizon], None] | None = None
        self._tracker, self._due = tracker, 0
        self._glance: Glance | None = None
        self._tracked: dict[str, Sighting] = {}

    def update(self, tick: Tick, route: Route, known: Iterable[Junction]) -> None:
        """Follow the vehicle by one tick. `known` are the junctions whose windows are open."""
        stamp, tracker = tick.point.stamp, self._tracker
        if not (self.listener and tracker and tick.frame):
            return
        tracker.update(route)
        # Road that is driven again after reversing is not looked at again.
        can_see = (
            route.samples
            and route.samples[-1].picture
            and route.end - tick.point.distance <= MAX_BASELINE
        )
        if not (tracker.glance and can_see) or 0 < self._due - JITTER - stamp < PERIOD:
            return
        self._due = (self._due if abs(stamp - self._due) <= JITTER else stamp) + PERIOD
        pose, glance = tick.point.pose, tracker.glance
        if glance is not self._glance:  # The tracks change only with it.
            self._glance = glance
            self._tracked = {t.id: t.calibrated(glance) for t in tracker.tracks if t.id}
        seen = {name: one for name, one in self._tracked.items() if one.probability >= LISTED}
        for junction in known:
            if junction.covariance is None:  # It is not the tracker's own.
                seen[junction.id] = _as_known(junction, seen, glance)
        listed = (_from_vehicle(name, sighting, pose) for name, sighting in seen.items())
        ahead = sorted((j for j in listed if j.ahead >= 0 and _range(j) <= RANGE), key=_range)
        if tracker.is_unsure and not ahead:  # An empty horizon would say that the road is clear.
            return
        self.listener(
            Horizon(stamp, tick.frame.number, pose, tuple(ahead), glance.ground_map, glance.pose)
        )


def _as_known(junction: Junction, seen: dict[str, Sighting], glance: Glance) -> Sighting:
    """Take a known junction's sighting out of `seen`, or else look at where it is said to be."""
    point = Pose(junction.x, junction.y, 0.0)
    gaps = {name: s.centre.gap(point) for name, s in seen.items() if s.probability < 1}
    nearest = min(gaps, key=gaps.__getitem__, default="")
    found = there = glance.at(*point[:2])
    if gaps.get(nearest, math.inf) < SEPARATION * glance.unit:
        # A track's probability allows for driveways, and a known place is seldom one.
        found = seen.pop(nearest)
        found = found._replace(probability=max(found.probability, there.probability))
    # Files also list places that are no junction, so the camera's doubt goes into the scores.
    scores = found.or_else(_PLAIN_ROAD)
    centre = found.centre._replace(x=junction.x, y=junction.y)
    return Sighting(centre, GIVEN_COVARIANCE, 1.0, scores, found.bearings)


def _from_vehicle(name: str, sighting: Sighting, pose: Pose) -> JunctionAhead:
    axes = rotation(pose.yaw)[:2, :2]
    return JunctionAhead(
        name,
        *pose.to_local(*sighting.centre[:2]),
        wrap(sighting.centre.yaw - pose.yaw),
        sighting.probability,
        as_scores(sighting.scores),
        tuple(sighting.bearings.tolist()),
        axes.T @ sighting.covariance @ axes,
    )


def _range(junction: JunctionAhead) -> float:
    return math.hypot(junction.ahead, junction.left)
