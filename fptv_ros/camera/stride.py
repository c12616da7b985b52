"""How the camera moved between two shots, by the images alone."""

from typing import NamedTuple

import cv2
import numpy as np

from fptv_ros.common.arrays import Array

from .tracks import Tracks

MIN_TRACKS = 10
TOLERANCE = 0.4  # pixels from a track's end to its epipolar line
_NEXT, _LAST = np.array([[1, 2, 0], [2, 0, 1]])
_SUM = np.ones((3, 1))  # A product with it adds up short rows several times as fast as `sum`.
_DRAWS = np.outer(np.arange(1, 33), np.sqrt([2, 3, 5])) % 1  # spread as evenly as random ones


class Stride(NamedTuple):
    """A rigid motion, in optical axes, that explains many tracks."""

    turn: Array  # takes the first shot's axes to the second's
    travel: Array  # the unit direction of travel, half-way between the shots
    pixels: Array  # (n, 2), as shares of the second image's size, of the tracks that it explains


def solve(tracks: Tracks, focal: float) -> Stride | None:
    """Return the motion that most tracks agree on, in whatever direction."""
    if len(tracks.after) < MIN_TRACKS:
        return None
    essential, inliers = cv2.findEssentialMat(
        tracks.before, tracks.after, np.eye(3), cv2.USAC_DEFAULT, 0.99, TOLERANCE / focal, 100
    )
    if essential is None or essential.shape != (3, 3):
        return None
    one, other, epipole = cv2.decomposeEssentialMat(essential)
    turn, travel, fits = max(one, other, key=np.trace), epipole.ravel(), inliers.ravel() > 0
    ahead, behind = (_stride(tracks, turn, sign * travel, fits) for sign in (1, -1))
    return max(ahead, behind, key=explained)


def solve_along(tracks: Tracks, focal: float, turn: Array, travel: Array) -> Stride | None:
    """Return the best motion in a known direction, which false tracks mislead less easily.

    `turn` is a first guess at the rotation, good to a few degrees.
    """
    if len(tracks.after) < MIN_TRACKS:
        return None
    travel = half(turn) @ travel  # in the second shot's axes
    before, normals = unit_rays(tracks.before) @ turn.T, _cross(unit_rays(tracks.after), travel)
    normals /= np.sqrt((normals * normals) @ _SUM) + 1e-9
    # A small further rotation moves each track off its epipolar plane linearly.
    slopes, errors = _cross(before, normals), (before * normals).sum(1)
    triples = (_DRAWS * len(errors)).astype(int)
    trials = np.linalg.solve(slopes[triples] + 1e-9 * np.eye(3), -errors[triples, None])[..., 0]
    fits = np.abs(trials @ slopes.T + errors) < TOLERANCE / focal
    best = fits[fits.sum(1).argmax()]
    further = np.linalg.lstsq(slopes[best], -errors[best], rcond=None)[0]
    best = np.abs(slopes @ further + errors) < TOLERANCE / focal
    return _stride(tracks, cv2.Rodrigues(further)[0] @ turn, travel, best)


def half(turn: Array) -> Array:
    """Return half of a rotation."""
    return np.asarray(cv2.Rodrigues(cv2.Rodrigues(turn)[0] / 2)[0])


def explained(stride: Stride | None) -> int:
    """Return how many tracks a motion explains."""
    return len(stride.pixels) if stride else 0


def _stride(tracks: Tracks, turn: Array, travel: Array, fits: Array) -> Stride | None:
    # Whatever stands still moves away from the direction of travel.
    fits = fits & ((unit_rays(tracks.before) @ turn.T - unit_rays(tracks.after)) @ travel > 0)
    if fits.sum() < MIN_TRACKS:
        return None
    middle = travel + turn.T @ travel
    return Stride(turn, middle / np.linalg.norm(middle), tracks.pixels[fits])


def _cross(one: Array, other: Array) -> Array:
    """Return what `np.cross` does, without the checks that are most of its time."""
    return np.asarray(one[..., _NEXT] * other[..., _LAST] - one[..., _LAST] * other[..., _NEXT])


def unit_rays(rays: Array) -> Array:
    """Return (n, 2) rays as (n, 3) directions."""
    whole = np.ones((len(rays), 3))
    whole[:, :2] = rays
    return np.asarray(whole / np.sqrt((whole * whole) @ _SUM))
