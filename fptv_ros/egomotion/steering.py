"""Where the camera travels in its own image, on straight road and in turns."""

import math

import cv2
import numpy as np

from fptv_ros.camera.direction import Direction, pitch_and_yaw
from fptv_ros.camera.mount import Mount
from fptv_ros.common.arrays import Array

# Turn for each camera height. Curves show the lever, and all but tight ones the forward axis.
STRAIGHT, CURVED = 0.025, 0.1
MAX_CURVATURE = 0.5  # of a car's tightest turn
# Camera heights from the rear axle to the camera, which therefore slips sideways in a turn.
FIRST_LEVER, MAX_LEVER = 0.5, 3.0
LEVER_DOUBT = 0.15  # the curvature at which one move halves the error of the lever
FORGETTING = 0.95  # at each move
MAX_ASKEW = math.radians(45)  # from the expected direction, for a move to be the vehicle's


class Steering:
    """`forward` is the vehicle's forward axis in the camera's, and `level` holds its angles."""

    def __init__(self) -> None:
        self.forward, self.level = np.array([0.0, 0.0, 1.0]), Mount()
        self._to_level = self.level.to_level
        self._direction, self._lever = Direction(), FIRST_LEVER
        self._sum = np.zeros(3)  # of the directions, which serves until several agree

    @property
    def is_sure(self) -> bool:
        """Whether several moves agree on the forward axis."""
        return self._direction.support > 0

    def turn(self, yaw: float) -> Array:
        """Return the rotation of the optical axes when the vehicle turns left by some radians."""
        return np.asarray(cv2.Rodrigues(yaw * self._to_level[1])[0])

    def angles(self, turn: Array) -> tuple[float, float]:
        """Return the radians turned left, and nose down, in a rotation of the optical axes."""
        pitch, yaw, _ = (self._to_level @ cv2.Rodrigues(turn)[0].ravel()).tolist()
        return yaw, pitch

    def travel(self, yaw: float, step: float) -> Array:
        """Return the direction in which the camera should go. A negative step is in reverse."""
        return np.asarray(math.copysign(1, step) * self._slip(yaw, step) @ self.forward)

    def bearing(self, travel: Array) -> float:
        """Return the radians by which a direction lies left of the forward axis."""
        right, _, ahead = self._to_level @ travel
        return math.atan2(-right, ahead)

    def sense(self, travel: Array) -> int:
        """Return 1 for forwards, -1 for reverse, and 0 for a way that no vehicle goes."""
        along = float(travel @ self.forward)
        return int(math.copysign(abs(along) > math.cos(MAX_ASKEW), along))

    def learn(self, travel: Array, yaw: float, step: float, roll: float) -> None:
        """Take a move forwards. The roll comes from elsewhere, as travel does not show it."""
        curvature = yaw / step
        if self.is_sure and abs(curvature) > STRAIGHT:
            lever = min(max(math.tan(self.bearing(travel)) / curvature, 0), MAX_LEVER)
            self._lever += (lever - self._lever) * 0.5 * min((curvature / LEVER_DOUBT) ** 2, 1)
        forward = self._slip(yaw, step).T @ travel
        if abs(curvature) < CURVED:
            self._direction.add(forward)
        self._sum = FORGETTING * self._sum + forward / (curvature**2 + STRAIGHT**2)
        agreed = self._direction.forward
        self.forward = self._sum / np.linalg.norm(self._sum) if agreed is None else agreed
        pitch, aside = pitch_and_yaw(self.forward, roll)
        self.level = Mount(pitch=pitch, yaw=aside, roll=roll)
        self._to_level = self.level.to_level

    def forget(self) -> None:
        """Let the next moves find the forward axis anew."""
        self._direction, self._sum = Direction(), np.zeros(3)

    def _slip(self, yaw: float, step: float) -> Array:
        curvature = min(max(yaw / step, -MAX_CURVATURE), MAX_CURVATURE) if step else 0.0
        return self.turn(-math.atan(self._lever * curvature))
