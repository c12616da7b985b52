"""Lenses with barrel distortion, for a renderer that draws only pinholes."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from fptv_ros.camera.lens import Camera
from fptv_ros.common.arrays import Array

TANGENT = np.array([1 / 3, 2 / 15, 17 / 315, 62 / 2835])  # the terms that make a fisheye a pinhole
MAX_SLOPE = 4.0  # of the rays that are drawn: 76 degrees from the axis
MAX_GROWTH = 1.5  # of the pinhole's width over the lens's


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


def as_pinhole(camera: Camera) -> tuple[Camera, Callable[[Array], Array]]:
    """Return a pinhole that covers a lens's view, and what turns its images into the lens's."""
    if not camera.distortion:
        return camera, lambda image: image
    pixels = np.mgrid[: camera.height, : camera.width][::-1].reshape(2, -1).T
    rays = camera.rays(pixels).clip(-MAX_SLOPE, MAX_SLOPE)
    low, span = rays.min(0), np.ptp(rays, axis=0)
    focal = min(camera.fx, MAX_GROWTH * camera.width / span[0])
    width, height = (np.ceil(span * focal).astype(int) + 1).tolist()
    table = ((rays - low) * focal).astype(np.float32).reshape(camera.height, camera.width, 2)
    whole, fraction = cv2.convertMaps(table[..., 0], table[..., 1], cv2.CV_16SC2)
    pinhole = Camera(width, height, focal, focal, -low[0] * focal, -low[1] * focal)
    return pinhole, lambda image: cv2.remap(image, whole, fraction, cv2.INTER_LINEAR)
