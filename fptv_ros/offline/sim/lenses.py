"""Lenses with barrel distortion, for a renderer that draws only pinholes."""

from collections.abc import Callable

import cv2
import numpy as np

from fptv_ros.camera.lens import Camera
from fptv_ros.common.arrays import Array

MAX_SLOPE = 4.0  # of the rays that are drawn: 76 degrees from the axis
MAX_GROWTH = 1.5  # of the pinhole's width over the lens's


def as_pinhole(camera: Camera) -> tuple[Camera, Callable[[Array], Array]]:
    """Return a pinhole that covers a lens's view, and what turns its images into the lens's."""
    if not camera.distortion:
        return camera, lambda image: image
    rays = camera.every_ray().clip(-MAX_SLOPE, MAX_SLOPE)
    low, span = rays.min(0), np.ptp(rays, axis=0)
    focal = min(camera.fx, MAX_GROWTH * camera.width / span[0])
    width, height = (np.ceil(span * focal).astype(int) + 1).tolist()
    table = ((rays - low) * focal).astype(np.float32).reshape(camera.height, camera.width, 2)
    whole, fraction = cv2.convertMaps(table[..., 0], table[..., 1], cv2.CV_16SC2)
    pinhole = Camera(width, height, focal, focal, -low[0] * focal, -low[1] * focal)
    return pinhole, lambda image: cv2.remap(image, whole, fraction, cv2.INTER_LINEAR)
