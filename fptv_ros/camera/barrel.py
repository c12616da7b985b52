"""Lenses with barrel distortion, by one number."""

import math

import numpy as np

from .lens import Camera

TANGENT = np.array([1 / 3, 2 / 15, 17 / 315, 62 / 2835])  # the terms that make a fisheye a pinhole


def barrel_lens(width: int, height: int, degrees: float, barrel: float) -> Camera:
    """Return a lens of a true horizontal field of view, from a pinhole at 0 to a fisheye at 1."""
    pinhole = Camera.from_fov(width, height, degrees)
    if not barrel:
        return pinhole
    terms, edge = (1 - barrel) * TANGENT, math.radians(degrees) / 2
    focal = width / 2 / float(edge + terms @ edge ** np.arange(3, 10, 2))
    return Camera(
        width, height, focal, focal, pinhole.cx, pinhole.cy, "equidistant", tuple(terms.tolist())
    )
