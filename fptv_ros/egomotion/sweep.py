"""A rough turn from the whole scene ahead, for when landmarks are not where they were expected."""

import math

import cv2

from fptv_ros.camera.lens import shrink
from fptv_ros.common.arrays import Array

from .view import View

FOCAL = 40.0  # pixels
HALF_WIDTH, ABOVE, BELOW = 0.25, 0.2, 0.08  # radians around the way ahead, that are matched
NOD = 2  # pixels up or down
MIN_MATCH = 0.6


def sweep(before: View, after: View, forward: Array) -> float | None:
    """Return the radians turned to the left, if what is now ahead is found in the earlier view."""
    lens = after.camera  # for both, as a lens that was corrected in between may shrink otherwise
    (first, _), (second, camera) = (shrink(v.grey, lens, FOCAL, FOCAL) for v in (before, after))
    x, y, _ = camera.matrix @ forward / forward[2]
    top, bottom = max(round(y - ABOVE * camera.fy), NOD), max(round(y + BELOW * camera.fy), 0)
    left, right = (max(round(x + side * HALF_WIDTH * camera.fx), 0) for side in (-1, 1))
    ahead = second[top:bottom, left:right]
    if not ahead.size or ahead.min() == ahead.max():
        return None
    scores = cv2.matchTemplate(first[top - NOD : bottom + NOD], ahead, cv2.TM_CCOEFF_NORMED)
    _, best, _, (column, _) = cv2.minMaxLoc(scores)
    return math.atan((left - column) / camera.fx) if best > MIN_MATCH else None
