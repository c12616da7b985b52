"""The bounded buffer: the last stretch of the path, and the frames sampled along it."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.common.events import SECOND
from fptv_ros.common.faults import Cause, Fault
from fptv_ros.common.geometry import Pose, wrap

from .track import TrackPoint

POINT_SPACING = 0.2  # metres
BEND_LENGTH = 30.0  # metres over which a bend's heading change is measured
HEADING_SETBACK = 10.0  # A place faces the way that the vehicle faced this many metres before it.
NEW_DIRECTION = np.radians(12)
MAX_STRAY = 4.0  # metres from the path driven so far, while reversing or retracing it
SMOOTHED_TIME, SMOOTHED_POINTS = 5 * SECOND // 2, 28
MIN_BEND_DRIVEN = 0.8
_DISTANCE = attrgetter("distance")


class OffRoute(Cause):
    """Why a route was given up."""

    STRAYED = "the vehicle left its path backwards or sideways; odometry must have x forward"


class Picture(NamedTuple):
    """What a recipe keeps of a frame. `coverage` says which pixels the camera really saw."""

    pixels: Array
    coverage: Array | None = None
    mask: Array | None = None  # the segmenter's answer, if it was run ahead of time


@dataclass(eq=False)
class Sample:
    """A frame chosen by distance. It has a `picture`, or a `fault` that says why not."""

    stamp: int
    distance: float
    pose: Pose  # of the ground below the camera
    picture: Picture | None = None
    fault: Fault | None = None

    @property
    def point(self) -> TrackPoint:
        """When and where it was taken."""
        return TrackPoint(self.stamp, self.pose, self.distance)

    @property
    def pixels(self) -> Array:
        """The pixels of a sample that has no fault."""
        assert self.picture is not None
        return self.picture.pixels


class Place(NamedTuple):
    """A centre that faces along its approach, and the (n, 2) path driven up to some moment."""

    centre: Pose
    path: Array
    bend: float | None = None  # radians to the left over BEND_LENGTH, once most of that is driven
    unit: float = 1.0  # the route's


class Route:
    """Where the vehicle has been, over the last `length` metres."""

    def __init__(self, length: float) -> None:
        self._length = length
        self.unit = 1.0  # metres that stand for one of a street's, which are fewer on narrow paths
        self.points: list[TrackPoint] = []
        self.samples: list[Sample] = []
        self._frames: list[tuple[float, int]] = []  # distance and number
        self.now = TrackPoint(0, Pose(0, 0, 0), 0.0)

    def advance(self, point: TrackPoint, frame_number: int | None) -> bool:
        """Move the vehicle, and return whether it is on ground that it had not reached before."""
        self.now = point
        if self.points and point.distance < self.end + POINT_SPACING:
            # A slow camera's frame may come just after the route has moved on without one.
            has_frame = bool(self._frames) and self._frames[-1][0] == self.end
            if frame_number is None or has_frame or point.distance <= self.end:
                return False
        self.points.append(point)
        if frame_number is not None:
            self._frames.append((point.distance, frame_number))
        oldest = point.distance - self._length
        del self.points[: bisect_left(self.points, oldest, key=_DISTANCE)]
        del self.samples[: bisect_left(self.samples, oldest, key=_DISTANCE)]
        del self._frames[: bisect_left(self._frames, (oldest,))]
        return True

    def is_left_by(self, point: TrackPoint) -> bool:
        """Whether a point is far from the kept path, and is not progress along it."""
        if not self.points or point.distance >= self.end + POINT_SPACING:
            return False
        return point.pose.gap(self.pose_at(max(point.distance, self.start))) > MAX_STRAY

    @property
    def start(self) -> float:
        """The distance at which the kept path begins."""
        return self.points[0].distance

    @property
    def end(self) -> float:
        """The greatest distance reached."""
        return self.points[-1].distance

    def between(self, start: float, end: float) -> list[Sample]:
        """Return the samples in a closed range of distance."""
        first = bisect_left(self.samples, start, key=_DISTANCE)
        return self.samples[first : bisect_right(self.samples, end, key=_DISTANCE)]

    def sights(self, centre: float, start: float, end: float) -> list[Sample]:
        """Return the good samples in a range that can show something of the place at `centre`.

        Past the centre, a frame adds something only if the camera has swung to a new direction.
        """
        chosen: list[Sample] = []
        for sample in self.between(start, end):
            is_new = (
                sample.distance <= centre
                or not chosen
                or abs(wrap(sample.pose.yaw - chosen[-1].pose.yaw)) > NEW_DIRECTION
            )
            if is_new and not sample.fault:
                chosen.append(sample)
        return chosen

    def pose_at(self, distance: float) -> Pose:
        """Return the pose at a distance, going straight on beyond either end."""
        index = bisect_left(self.points, distance, key=_DISTANCE)
        if index in (0, len(self.points)):
            edge = self.points[min(index, len(self.points) - 1)]
            return edge.pose.moved(distance - edge.distance)
        before, after = self.points[index - 1 : index + 1]
        share = (distance - before.distance) / (after.distance - before.distance)
        return before.pose.towards(after.pose, share)

    def distance_at(self, stamp: int) -> float:
        """Return the metres driven at a stamp, held at either end."""
        points = [*self.points, self.now]
        offsets = [point.stamp - stamp for point in points]
        return float(np.interp(0, offsets, [point.distance for point in points]))

    def driven_since(self, before: TrackPoint) -> float:
        """Return the metres from a recent point to the end, with the poses' noise smoothed out."""
        now = self.points[-1].stamp
        recent = [p for p in self.points[-SMOOTHED_POINTS:] if now - p.stamp <= SMOOTHED_TIME]
        if len(recent) < SMOOTHED_POINTS // 4 or before.stamp < recent[0].stamp:
            return self.end - before.distance
        seconds, metres = np.array([((p.stamp - now) / SECOND, p.distance) for p in recent]).T
        curve = np.linalg.lstsq(np.vander(seconds, 3), metres - self.end, rcond=None)[0]
        return float(curve[-1] - np.polyval(curve, (before.stamp - now) / SECOND))

    def frame_at(self, distance: float) -> int | None:
        """Return the number of the frame nearest to a distance that has been reached."""
        if not self._frames or distance > max(self.end, self.now.distance):
            return None
        return min(self._frames, key=lambda frame: abs(frame[0] - distance))[1]

    def locate(self, x: float, y: float, since: float) -> tuple[float, float]:
        """Return the distance at which the path passes a point, and by how much it misses.

        Only the path from `since` on counts. A point ahead is taken to lie on the path to come.
        """
        points = self.points[
            min(bisect_left(self.points, since, key=_DISTANCE), len(self.points) - 1) :
        ]
        nearest = min(points, key=lambda point: (point.pose.x - x) ** 2 + (point.pose.y - y) ** 2)
        ahead, left = nearest.pose.to_local(x, y)
        if nearest is points[-1] and ahead > 0:
            return nearest.distance + float(np.hypot(ahead, left)), 0.0
        return nearest.distance + ahead, abs(left)

    def place(self, x: float, y: float, distance: float, until: float) -> Place:
        """Describe the place at a distance, as known when the vehicle had driven `until`."""
        approach = self.pose_at(min(distance - HEADING_SETBACK * self.unit, until))
        known = self.points[: bisect_right(self.points, until, key=_DISTANCE)]
        path = np.array([point.pose[:2] for point in known]).reshape(-1, 2)
        centre = Pose(x, y, approach.yaw, self.pose_at(distance).z)
        return Place(centre, path, self._bend(distance, until), self.unit)

    def _bend(self, distance: float, until: float) -> float | None:
        length = BEND_LENGTH * self.unit
        start = max(distance - length / 2, self.start)
        end = min(distance + length / 2, until, self.end)
        if end - start < MIN_BEND_DRIVEN * length:
            return None
        return wrap(self.pose_at(end).yaw - self.pose_at(start).yaw) * length / (end - start)
