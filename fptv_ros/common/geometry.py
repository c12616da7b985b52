"""Poses on the ground, in REP 103 axes: forward, left, up."""

import math
from typing import Any, NamedTuple

import numpy as np

from .arrays import Array

EARTH_RADIUS = 6_378_137.0  # metres
NULL_ISLAND = 1e-6  # degrees
OPTICAL_TO_BODY = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])  # from right, down, forward


def wrap(angle: float) -> float:
    """Bring an angle into [-pi, pi]."""
    return math.remainder(angle, math.tau)


class Pose(NamedTuple):
    """A position in metres, and a heading and nose-down pitch in radians."""

    x: float
    y: float
    yaw: float
    z: float = 0.0
    pitch: float = 0.0

    def to_local(self, x: float, y: float) -> tuple[float, float]:
        """Return how far ahead and to the left a world point lies."""
        cos, sin, dx, dy = math.cos(self.yaw), math.sin(self.yaw), x - self.x, y - self.y
        return cos * dx + sin * dy, cos * dy - sin * dx

    def moved(self, ahead: float, left: float = 0.0) -> "Pose":
        """Return this pose shifted in its own axes."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        x, y = self.x + cos * ahead - sin * left, self.y + sin * ahead + cos * left
        return Pose(x, y, self.yaw, self.z, self.pitch)

    def gap(self, other: "Pose") -> float:
        """Return the distance to another pose, on the ground."""
        return math.hypot(other.x - self.x, other.y - self.y)

    def towards(self, other: "Pose", share: float) -> "Pose":
        """Interpolate, turning the short way round."""
        return Pose(
            self.x + share * (other.x - self.x),
            self.y + share * (other.y - self.y),
            self.yaw + share * wrap(other.yaw - self.yaw),
            self.z + share * (other.z - self.z),
            self.pitch + share * (other.pitch - self.pitch),
        )

    def quaternion(self) -> tuple[float, float, float, float]:
        """Return the orientation as x, y, z, w."""
        cy, sy = math.cos(self.yaw / 2), math.sin(self.yaw / 2)
        cp, sp = math.cos(self.pitch / 2), math.sin(self.pitch / 2)
        return -sy * sp, cy * sp, sy * cp, cy * cp

    @staticmethod
    def facing(position: Array | tuple[float, ...], forward: Array | tuple[float, ...]) -> "Pose":
        """Build a pose from a position and the direction of its forward axis."""
        (x, y, z), (fx, fy, fz) = map(float, position), forward
        return Pose(x, y, math.atan2(fy, fx), z, math.atan2(-fz, math.hypot(fx, fy)))


def rotation(yaw: float, pitch: float = 0.0, roll: float = 0.0) -> Array:
    """Return the matrix that takes a body's axes to its parent's."""
    (cy, cp, cr), (sy, sp, sr) = (map(wave, (yaw, pitch, roll)) for wave in (math.cos, math.sin))
    return np.array(
        [
            [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr],
            [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr],
            [-sp, cp * sr, cp * cr],
        ]
    )


def has_lock(lat: Any, lon: Any) -> Any:
    """Whether each position is real. Receivers give 0, 0 or NaN before they have a lock."""
    return abs(lat) + abs(lon) > NULL_ISLAND


def east_north(lat_lon: Array, origin: Array) -> Array:
    """Project degrees to metres east and north of `origin`. Good for some tens of kilometres."""
    north, east = np.moveaxis(
        EARTH_RADIUS * np.radians((lat_lon - origin + 180) % 360 - 180), -1, 0
    )
    return np.stack([east * math.cos(math.radians(origin[0])), north], -1)


def path_lengths(points: Array) -> Array:
    """Return the metres along a polyline at each of its points."""
    return np.concatenate([[0.0], np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()])


def points_along(points: Array, lengths: Array, at: Array | list[float]) -> Array:
    """Return the points of a polyline at the given metres, held at its ends."""
    return np.stack([np.interp(at, lengths, axis) for axis in points.T], -1)
