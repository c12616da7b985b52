"""Decides which pairs of frames are worth tracking, once the camera has earned its trust."""

import math

import cv2
import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.common.geometry import wrap

from .shot import COARSE, Shot

PERIOD = 3  # On a quiet road, one pair in this many is tracked.
ALERT = 2  # pairs that are all tracked after a doubt
TURN = math.radians(3.5)  # Turns are what tells left from right, so each is tracked.
THUMBNAIL = 16, 6
MIN_LIKENESS = 0.6  # the correlation of two thumbnails of one street


class Vigilance:
    """A frame that is unlike the last is always tracked, so a sudden fault is not let through."""

    def __init__(self) -> None:
        self.is_alike = False  # whether the last pair looked like one street
        self._alert = self._skipped = 0
        self._thumbnail: Array = np.zeros(THUMBNAIL[::-1], np.uint8)

    def doubt(self) -> None:
        """Track the next few pairs, whatever they look like."""
        self._alert = ALERT

    def wants(self, before: Shot, after: Shot) -> bool:
        """Whether to track the next pair."""
        earlier, self._thumbnail = self._thumbnail, _thumbnail(after)
        likeness = cv2.matchTemplate(earlier, self._thumbnail, cv2.TM_CCOEFF_NORMED).item()
        self.is_alike = likeness >= MIN_LIKENESS
        turn = abs(wrap(after.point.pose.yaw - before.point.pose.yaw))
        self._skipped += 1
        if self._alert or not self.is_alike or turn > TURN or self._skipped == PERIOD:
            self._alert, self._skipped = max(self._alert - 1, 0), 0
        return not self._skipped


def _thumbnail(shot: Shot) -> Array:
    small = cv2.resize(shot.reduced(COARSE).grey, (4 * THUMBNAIL[0], 4 * THUMBNAIL[1]))
    return cv2.resize(small, THUMBNAIL, interpolation=cv2.INTER_AREA)
