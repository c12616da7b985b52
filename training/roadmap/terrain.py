"""Warps an image of flat ground, and of what stands on it, as ground that is not flat would."""

import cv2
import numpy as np

from fptv_ros.camera.lens import Camera
from fptv_ros.common.arrays import Array


def bent(image: Array, camera: Camera, height: float, sag: float) -> Array:
    """Curve the ground up ahead, which fans a plain road out, or down, which cuts it short."""
    dips = (np.arange(camera.height) - camera.cy) / camera.fy
    squares = dips * np.abs(dips) if sag < 0 else dips**2
    roots = squares + 2 * sag * height
    flat = np.where(roots > 0, (dips + np.sqrt(np.abs(roots))) / 2, -1)
    rows = np.rint(camera.cy + camera.fy * flat).astype(int)
    return np.asarray(image.take(rows, 0, mode="clip"))


def banked(image: Array, camera: Camera, verge: float, slopes: Array) -> Array:
    """Slope the ground upwards, on the left and the right, from `verge` camera heights out."""
    columns, rows = np.meshgrid(np.arange(camera.width), np.arange(camera.height))
    right, dip = (columns - camera.cx) / camera.fx, (rows - camera.cy) / camera.fy
    slope = np.where(right < 0, *slopes) * (np.abs(right) > verge * dip)
    flat = (dip + slope * np.abs(right)) / (1 + slope * verge)
    table = np.dstack([columns, camera.cy + camera.fy * flat]).astype(np.float32)
    return cv2.remap(image, table, None, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload,no-any-return]
