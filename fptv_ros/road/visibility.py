"""What a ground map can and cannot tell: an exit that was never in view may well be there."""

import cv2
import numpy as np

from fptv_ros.camera.lens import Camera
from fptv_ros.common.arrays import Array
from fptv_ros.common.faults import Cause, Fault
from fptv_ros.junctions.exits import CLASSES, MANOEUVRES
from fptv_ros.junctions.result import GroundMap

from .ground_map import PATH, ROAD, SEEN

# Where each exit's mouth lies: metres ahead of the place, and to its left.
MOUTHS = (((-4, 4), (5, 11)), ((3, 10), (-3, 3)), ((-4, 4), (-11, -5)))
CLOSENESS = 0.15, 0.6  # values of SEEN, between which a mouth goes from unseen to well seen
UNSEEN_ODDS = 0.45  # that an exit is there. Just under even, so that the best class stays the best.
MIN_VISIBLE = 0.3
MIN_PATH_CELLS = 12
MIN_ROAD_DRIVEN = 0.35
MIN_WIDTH = 2.5  # metres
MEASURED = 8.0, 15.0  # camera heights ahead, where a street's whole width is in view of a low one
_ADDING = [
    np.eye(len(CLASSES))[[CLASSES.index(exits | way) for exits in CLASSES]] for way in MANOEUVRES
]


class Unreadable(Cause):
    """Why a map gives no class."""

    OUT_OF_VIEW = "the junction was too far off or out of view; check the windows and the mount"
    NO_ROAD = "no road was recognised where the vehicle drove; the view is blocked or unfamiliar"
    NARROW = f"the road seems under {MIN_WIDTH} m wide, which is no street; check odometry's scale"


def mouths_seen(ground_map: GroundMap) -> Array:
    """Return how well, from 0 to 1, the left, straight and right exits could have been seen."""
    (column, row), seen = ground_map.centre, ground_map.cells[..., SEEN]

    def span(origin: float, metres: tuple[int, int]) -> slice:
        return slice(*(max(0, round(origin - end / ground_map.cell)) for end in metres[::-1]))

    closeness = [seen[span(row, ahead), span(column, left)].mean() for ahead, left in MOUTHS]
    return np.asarray(np.interp(closeness, CLOSENESS, (0, 1)))


def spread(scores: Array, visible: Array) -> Array:
    """Move probability to the classes that also have an exit which could not be seen."""
    for adding, share in zip(_ADDING, UNSEEN_ODDS * (1 - visible), strict=True):
        scores = (1 - share) * scores + share * scores @ adding
    return scores


def width_ahead(road: Array, mask: Camera) -> float | None:
    """Return the width of a mask's road in camera heights, if it shows any."""
    dips = (np.arange(mask.height) - mask.cy) / mask.fy
    rows = (dips > 1 / MEASURED[1]) & (dips < 1 / MEASURED[0])
    width = float(np.median((road[rows] > 0.5).sum(1) / mask.fx / dips[rows]))
    return width if width > 1 else None


def check(ground_map: GroundMap, visible: Array) -> Fault | None:
    """Say why a place's map cannot be read, if it cannot."""
    return Unreadable.OUT_OF_VIEW() if visible.max() < MIN_VISIBLE else check_road(ground_map)


def check_road(ground_map: GroundMap) -> Fault | None:
    """Say why the ground that the vehicle drove over is not like a street, if it is not."""
    cells = ground_map.cells
    driven = (cells[..., PATH] > 0.5) & (cells[..., SEEN] > CLOSENESS[1])
    if (count := np.count_nonzero(driven)) < MIN_PATH_CELLS:
        return None
    left, top, width, height = cv2.boundingRect(driven.view(np.uint8))
    margin = round(MIN_WIDTH / ground_map.cell) + 2
    near = np.s_[
        max(top - margin, 0) : top + height + margin, max(left - margin, 0) : left + width + margin
    ]
    driven, road = driven[near], cells[near][..., ROAD]
    if road[driven].sum() < MIN_ROAD_DRIVEN * count:
        return Unreadable.NO_ROAD()
    # Measured square to the road, its width is twice the furthest that any of it is from an edge.
    inside = cv2.distanceTransform((road > MIN_ROAD_DRIVEN).view(np.uint8), cv2.DIST_L2, 3)
    halves = cv2.dilate(inside, None, iterations=2)[driven]  # type: ignore[call-overload]
    narrow = np.count_nonzero(halves < (MIN_WIDTH / ground_map.cell + 0.5) / 2)
    return Unreadable.NARROW() if narrow > count / 2 else None
