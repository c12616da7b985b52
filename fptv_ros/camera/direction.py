"""Finds the direction of travel in the image, which gives the camera's pitch and yaw."""

import math
from collections import deque
from statistics import median

import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.common.geometry import OPTICAL_TO_BODY, rotation

from .mount import Mount

KEPT = 48
MIN_AGREEING = 4
MIN_SHARE = 0.4
AGREEMENT = np.radians([1.5, 3.0])  # in pitch and in yaw, which gentle curves disturb
RECENT = 7
KNOCK = np.radians([1.5, 4.0])


class Direction:
    """The middle of the directions that recent pairs of frames on straight road agree on."""

    def __init__(self) -> None:
        self.support = 0  # how many pairs agree
        self.is_aside = False  # whether the last direction watched was as far off as a knock
        self._middle: Array | None = None
        self._measured: deque[Array] = deque(maxlen=KEPT)
        self._recent: deque[tuple[int, Array]] = deque(maxlen=RECENT)

    @property
    def forward(self) -> Array | None:
        """The direction in optical axes, once it is known."""
        if self._middle is None:
            return None
        return np.asarray(rotation(self._middle[1], self._middle[0])[0] @ OPTICAL_TO_BODY)

    def angles(self, roll: float) -> tuple[float, float] | None:
        """Return the pitch and yaw of a camera with this roll, once they are known."""
        return None if (forward := self.forward) is None else pitch_and_yaw(forward, roll)

    def add(self, travel: Array) -> None:
        """Take one finely measured direction, in optical axes."""
        self._measured.append(_angles(travel))
        measured = np.array(self._measured)
        agree = (np.abs(measured - measured[:, None]) < AGREEMENT).all(-1)
        chosen = measured[agree[agree.sum(1).argmax()]]
        known = len(chosen) >= max(MIN_AGREEING, MIN_SHARE * len(measured))
        self.support = len(chosen) * known
        # The mean of the middle half is nearly as robust as the median, and less noisy.
        quarter = len(chosen) // 4
        self._middle = (
            np.sort(chosen, 0)[quarter : len(chosen) - quarter].mean(0) if known else None
        )

    def is_near(self, travel: Array, slack: float) -> bool:
        """Whether a direction is within some radians of the known one, if there is one."""
        return self._middle is None or bool(np.abs(_angles(travel) - self._middle).max() < slack)

    def watch(self, stamp: int, travel: Array) -> int | None:
        """Take any direction. If they have lately all been to one side, return since when."""
        if self._middle is None:
            return None
        self._recent.append((stamp, _angles(travel)))
        self.is_aside = bool((np.abs(self._recent[-1][1] - self._middle) > KNOCK).any())
        if not self.is_aside:
            return None
        errors = np.array([angles for _, angles in self._recent]) - self._middle
        steady = np.abs(errors - [median(each) for each in errors.T.tolist()]) < AGREEMENT
        aside = np.abs((np.sign(errors) * ((np.abs(errors) > KNOCK) & steady)).sum(0))
        return self._recent[0][0] if aside.max() >= RECENT - 1 else None


def pitch_and_yaw(forward: Array, roll: float) -> tuple[float, float]:
    """Return the angles of a camera with this roll, which sees the vehicle's forward axis so."""
    pitch, yaw = _angles(Mount(roll=roll).to_level @ forward).tolist()
    return pitch, yaw


def _angles(travel: Array) -> Array:
    ahead, left, up = OPTICAL_TO_BODY @ travel
    return np.array([math.atan2(up, ahead), math.atan2(-left, math.hypot(ahead, up))])
