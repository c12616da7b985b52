"""Follows corners from one shot back to the one before."""

from typing import NamedTuple

import cv2
import numpy as np

from fptv_ros.common.arrays import Array

from .shot import Shot

CELL = 0.085  # radians. Each cell gives its best corner, so that every part of the view is tried.
MIN_CORNER = 1e-6  # Below this, a cell is flat.
WINDOW = 9  # pixels
MIN_LIKENESS = 0.75  # the correlation between the two ends of a track
# A corner this like the same pixels of the earlier shot is on the glass or the vehicle, keeps pace
# with it, or is too far away to tell.
STILL = 0.8
_PATCH = np.mgrid[-3:4, -3:4].reshape(2, -1).astype(np.float32)
_MEAN = np.full((_PATCH.shape[1], 1), 1 / _PATCH.shape[1], np.float32)


class Tracks(NamedTuple):
    """The (n, 2) rays of corners that moved, in each shot."""

    before: Array
    after: Array
    pixels: Array  # in the second shot, as shares of its width and height


_NONE = Tracks(*np.empty((3, 0, 2)))


def follow(before: Shot, after: Shot, guess: Array) -> Tracks:
    """Track between two reduced shots. `guess` is the rotation to start the search from."""
    # Tracking backwards keeps every corner inside the image.
    camera = after.camera
    ends = corners(after.grey, CELL * camera.fx)
    if not len(ends):
        return _NONE
    turn = camera.matrix @ guess.T @ np.linalg.inv(camera.matrix)
    starts, found = chase(
        after.grey, before.grey, ends, cv2.perspectiveTransform(ends[None], turn)[0]
    )
    kept = found & (likeness(after.grey, before.grey, ends, ends) < STILL)
    if not kept.any():
        return _NONE
    return Tracks(
        camera.rays(starts[kept]),
        camera.rays(ends[kept]),
        ends[kept] / (camera.width, camera.height),
    )


def chase(one: Array, other: Array, pixels: Array, guesses: Array) -> tuple[Array, Array]:
    """Return where some pixels of one image are in the other, and which of them were found."""
    ends, found, _ = cv2.calcOpticalFlowPyrLK(
        one,
        other,
        pixels,
        guesses,
        winSize=(WINDOW, WINDOW),
        maxLevel=3,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03),
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        minEigThreshold=1e-6,
    )
    return ends, (found.ravel() == 1) & (likeness(one, other, pixels, ends) > MIN_LIKENESS)


def likeness(one: Array, other: Array, here: Array, there: Array) -> Array:
    """Return the correlation between the patches around pixels of two images."""
    patches = np.array([_patches(one, here), _patches(other, there)], np.float32)
    patches -= patches @ _MEAN
    (first, shared), (_, second) = np.einsum("anp,bnp->abn", patches, patches)
    return np.asarray(shared / (np.sqrt(first * second) + 1e-3))


def corners(grey: Array, cell: float) -> Array:
    """Return the best corner in each square of some pixels across."""
    margin, side = WINDOW // 2, max(WINDOW, round(cell))
    strength = cv2.cornerMinEigenVal(grey, 5)[margin:-margin, margin:-margin]
    rows, columns = (length // side for length in strength.shape)
    top, left = (length % side // 2 for length in strength.shape)
    grid = strength[top : top + rows * side, left : left + columns * side]
    cells = grid.reshape(rows, side, columns, side).swapaxes(1, 2).reshape(-1, side * side)
    row, column = np.divmod(np.arange(len(cells)), max(columns, 1))
    down, across = np.divmod(cells.argmax(1), side)
    best = np.column_stack([column * side + across + left, row * side + down + top])
    return np.asarray(best[strength[best[:, 1], best[:, 0]] > MIN_CORNER] + margin, np.float32)


def _patches(grey: Array, centres: Array) -> Array:
    """Return the pixels around each centre."""
    xs, ys = (centres[:, axis, None] + _PATCH[axis] for axis in (0, 1))
    return cv2.remap(grey, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
