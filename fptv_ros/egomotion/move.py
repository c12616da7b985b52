"""The turn and the direction of travel between two views, and each landmark's parallax."""

from typing import NamedTuple

import cv2
import numpy as np

from fptv_ros.camera.stride import MIN_TRACKS, explained, half, solve, solve_along
from fptv_ros.camera.tracks import Tracks
from fptv_ros.common.arrays import Array

NOISE = 0.25  # pixels from a good track's end to its epipolar line
OUTLIER = 3.0  # times that
WIDTHS = (4.0, 3.0, 2.0, 2.0)  # times that, past which a track counts for little, round by round
SWERVE = 0.1  # radians by which the direction of travel may well miss the first guess
CONVINCING = 0.5  # of the tracks. If the expected direction explains fewer, others are tried.
BETTER = 1.25  # times as many tracks, which another direction must explain


class Move(NamedTuple):
    """A rigid motion in optical axes. The other arrays have an entry for each track."""

    turn: Array  # takes the first view's axes to the second's
    travel: Array  # the unit direction, in the second view's axes
    errors: Array  # radians from its epipolar plane
    fits: Array  # whether the motion explains the track
    parallax: Array  # pixels by which it moved away from the direction of travel
    before: Array  # the step over its range from the first view
    after: Array  # and from the second
    is_right: Array  # whether it is right of the direction of travel

    @property
    def midway(self) -> Array:
        """The direction of travel in the axes half-way between the views."""
        return np.asarray(half(self.turn).T @ self.travel)


def find_move(
    before: Array, after: Array, focal: float, turn: Array, travel: Array, *, is_sure: bool
) -> Move | None:
    """Fit (n, 3) unit rays. `turn`, and `travel` half-way between the views, are first guesses."""
    tracks = Tracks(before[:, :2] / before[:, 2:], after[:, :2] / after[:, 2:], after[:, :2])
    stride = solve_along(tracks, focal, turn, travel)
    if not is_sure or explained(stride) < CONVINCING * len(after):
        free = solve(tracks, focal)
        stride = (
            free if explained(free) > (BETTER if is_sure else 1) * explained(stride) else stride
        )
    if not stride:
        return None
    move = refine(before, after, focal, stride.turn, half(stride.turn) @ stride.travel)
    return move if move.fits.sum() >= MIN_TRACKS else None


def refine(before: Array, after: Array, focal: float, turn: Array, guess: Array) -> Move:
    """Adjust the turn and the direction together, by reweighted least squares."""
    travel, noise, stiffness = guess, NOISE / focal, np.diag([1.0] * 3 + [SWERVE**-2] * 3)
    for width in (*WIDTHS, None):
        (x, y, z), turned, cosines = travel, before @ turn.T, after @ travel
        sines = np.sqrt(np.maximum(1 - cosines**2, 1e-6))[:, None]
        inwards = (travel - cosines[:, None] * after) / sines
        normals = after @ np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]]) / sines
        errors, parallax = (turned * normals).sum(1), (turned * inwards).sum(1)
        is_ahead = parallax > -OUTLIER * noise  # Whatever stands still moves outwards.
        if width is None:
            break
        outwards = parallax[:, None]
        slopes = np.hstack([outwards * after - inwards, -outwards / sines * normals])
        weighted = slopes.T * (is_ahead / (noise * (1 + (errors / noise / width) ** 2)) ** 2)
        pull = stiffness[:, 3:] @ (guess - travel) - weighted @ errors
        change = np.linalg.solve(weighted @ slopes + stiffness, pull)
        turn, travel = cv2.Rodrigues(change[:3])[0] @ turn, travel + change[3:]
        travel /= np.linalg.norm(travel)
    fits = is_ahead & (np.abs(errors) < OUTLIER * noise)
    first = np.sqrt(np.maximum(1 - (turned @ travel) ** 2, 1e-6))
    # The sine rule, in the triangle of the two cameras and the landmark.
    ratios = parallax / sines[:, 0], parallax / first
    return Move(turn, travel, errors, fits, parallax * focal, *ratios, after[:, 0] > x)
