"""Tells whether the camera is upside down, by which side of the horizon the flat ground is on.

Trees and walls would otherwise pass for a road that is far below.
"""

from collections.abc import Callable

import numpy as np

from fptv_ros.common.arrays import Array

from .ground import MIN_MATCH, Soundings

SURE = 5.0  # the lead that decides; one look at a good road gives about 2
# A road's strips lie at one depth to within this share. The crowns of trees are rougher.
LEVEL, MIN_STRIPS = 0.05, 4
_OVER = np.diag([-1.0, -1.0, 1.0])


class Uprightness:
    """Upright is for good. Inverted can be undone, as a ceiling may outweigh a bare floor."""

    def __init__(self) -> None:
        self.is_inverted, self._lead = False, 0.0

    def weigh(self, below: Soundings, sound: Callable[[Array], Soundings], to_level: Array) -> None:
        """Take the soundings that `sound` gave for a rotation, and compare those of the sky."""
        if self._lead < SURE:
            lead = self._lead + _flatness(below) - _flatness(sound(_OVER @ to_level))
            self._lead = max(lead, -2 * SURE)
            self.is_inverted = self._lead < (0 if self.is_inverted else -SURE)


def _flatness(soundings: Soundings) -> float:
    """Return how well the most strips that lie at one depth matched."""
    found = soundings.matches > 0
    depths, merits = np.log(soundings.depths[found]), soundings.matches[found] - MIN_MATCH
    level = np.abs(depths - depths[:, None]) < LEVEL
    return float((level @ merits)[level.sum(1) >= MIN_STRIPS].max(initial=0))
