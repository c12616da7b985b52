"""Junctions given as points: in the odometry frame, or by latitude and longitude."""

import math
from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from fptv_ros.arrays import Array
from fptv_ros.core.events import Announcement, Fix
from fptv_ros.core.geometry import Pose, east_north
from fptv_ros.core.route import Route
from fptv_ros.core.source import MAX_MISS, Junction, Source
from fptv_ros.core.synchroniser import MAX_DELAY, Tick

from .file import JunctionFile

CHECK_SPACING = 1.0  # metres
MARGIN = 10.0  # metres before the first window at which a junction is yielded
LATE_LIMIT = 25.0  # metres behind the vehicle at which a junction can still be taken up
LEAVING = 30.0  # metres beyond the look-ahead, after which a junction can be met again
FIX_SPACING = 1.0  # metres
MIN_FIXES = 5
KEPT_FIXES = 40


class Encounters:
    """Decides when the vehicle meets a point, once for each visit."""

    def __init__(self, reach: float) -> None:
        self.radius = max(reach + MARGIN, LATE_LIMIT)
        self.met: dict[str, Junction] = {}

    def meet(self, nearby: Iterable[Junction], route: Route) -> list[Junction]:
        """Return the junctions, of those within `radius`, that are newly on the vehicle's way."""
        here = route.now.pose[:2]
        self.met = {
            name: old
            for name, old in self.met.items()
            if math.dist(old[1:3], here) < self.radius + LEAVING
        }
        new = [
            junction
            for junction in nearby
            if junction.id not in self.met and _on_the_way(junction, route)
        ]
        self.met |= {junction.id: junction for junction in new}
        return new


def _on_the_way(junction: Junction, route: Route) -> bool:
    ahead, left = route.now.pose.to_local(junction.x, junction.y)
    if ahead > 0:
        return abs(left) < MAX_MISS / 2 + ahead / 2
    since = max(route.now.distance - LATE_LIMIT, route.start - 1)
    distance, miss = route.locate(junction.x, junction.y, since)
    return miss < MAX_MISS and distance > since


class PointSource(Source):
    """Yields each point of a file when the vehicle heads for it."""

    name = "file"

    def __init__(self, file: JunctionFile, reach: float) -> None:
        self._ids = [entry.id for entry in file.entries]
        self._points = np.array([entry.position for entry in file.entries], float).reshape(-1, 2)
        self._gps = GpsAlignment() if file.kind == "lat,lon" else None
        self._encounters = Encounters(reach)
        self._checked = -math.inf

    def hear(self, event: Announcement | Fix) -> None:
        """Keep GPS fixes."""
        if self._gps and isinstance(event, Fix):
            self._gps.fixes.append(event)

    def update(self, tick: Tick, route: Route) -> Iterator[Junction]:
        """Yield the points that have come within reach."""
        if self._gps:
            self._gps.update(route)
        if tick.point.distance < self._checked + CHECK_SPACING:
            return
        self._checked = tick.point.distance
        points = self._gps.to_odometry(self._points) if self._gps else self._points
        gaps = np.hypot(*(points - tick.point.pose[:2]).T)
        near = np.flatnonzero(gaps < self._encounters.radius)
        yield from self._encounters.meet(
            (Junction(self._ids[i], *points[i].tolist()) for i in near), route
        )

    def restart(self, *, rewound: bool) -> None:
        """Begin a new track."""
        if rewound:
            self._encounters.met.clear()
        self._checked = -math.inf
        if self._gps:
            self._gps.pairs.clear()

    def missed(self, junction: Junction) -> None:
        """Let the junction be met again."""
        self._encounters.met.pop(junction.id, None)


class GpsAlignment:
    """Fits the odometry frame to the globe over the last few tens of metres."""

    def __init__(self) -> None:
        self.fixes: deque[Fix] = deque(maxlen=1000)
        self.pairs: deque[tuple[Fix, Pose]] = deque(maxlen=KEPT_FIXES)

    def update(self, route: Route) -> None:
        """Pair each fix that the route has passed with the pose at its stamp."""
        now = route.now.stamp
        while self.fixes and not now <= self.fixes[0].stamp <= now + 3 * MAX_DELAY:
            fix = self.fixes.popleft()
            if abs(fix.stamp - now) <= 2 * MAX_DELAY:
                pose = route.pose_at(route.distance_at(fix.stamp))
                if not self.pairs or self.pairs[-1][1].gap(pose) >= FIX_SPACING:
                    self.pairs.append((fix, pose))

    def to_odometry(self, lat_lon: Array) -> Array:
        """Return (n, 2) points in the odometry frame, or none while the fit is unknown."""
        if len(self.pairs) < MIN_FIXES:
            return np.empty((0, 2))
        fixes = np.array([(fix.lat, fix.lon) for fix, _ in self.pairs])
        globe = east_north(fixes, fixes[-1]) @ (1, 1j)
        odometry = np.array([complex(pose.x, pose.y) for _, pose in self.pairs])
        turn = np.exp(1j * np.angle(np.vdot(globe - globe.mean(), odometry - odometry.mean())))
        points = (east_north(lat_lon, fixes[-1]) @ (1, 1j) - globe.mean()) * turn + odometry.mean()
        return np.stack([points.real, points.imag], -1)
