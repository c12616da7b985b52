"""Recognises frames that show nothing: black, white, blank or frozen."""

import cv2

from fptv_ros.common.arrays import Array
from fptv_ros.common.errors import BadMessageError
from fptv_ros.common.faults import Cause

# In grey levels of 255.
BLACK = 6.0
WHITE = 249.0
MIN_CONTRAST = 3.0
MIN_CHANGE = 0.3


class BadExposure(Cause):
    """How a frame shows nothing."""

    BLACK = "the image is black"
    WHITE = "the image is white"
    BLANK = "the image is blank"
    FROZEN = "the image is frozen"


def is_unchanged(before: Array, after: Array) -> bool:
    """Whether two images of one size differ by less than a sensor's noise."""
    return cv2.norm(before, after, cv2.NORM_L1) < MIN_CHANGE * before.size


class ExposureCheck:
    """Judges frames that were taken some distance apart."""

    def __init__(self) -> None:
        self._previous: Array | None = None

    def check(self, image: Array) -> None:
        """Raise `BadMessageError` if the image cannot be trusted."""
        small = cv2.resize(image, (64, 32), interpolation=cv2.INTER_NEAREST)
        previous, self._previous = self._previous, small
        means, deviations = cv2.meanStdDev(small)
        if means.max() < BLACK:
            raise BadMessageError(BadExposure.BLACK())
        if means.min() > WHITE:
            raise BadMessageError(BadExposure.WHITE())
        if deviations.max() < MIN_CONTRAST:
            raise BadMessageError(BadExposure.BLANK())
        if previous is None or previous.shape != small.shape:
            return
        if is_unchanged(previous, small):
            raise BadMessageError(BadExposure.FROZEN())
