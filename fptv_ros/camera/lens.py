"""A camera's lens."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.common.errors import BadMessageError
from fptv_ros.common.faults import Cause

OVERSAMPLED = 1.8
COEFFICIENT_COUNTS = {
    "plumb_bob": (0, 4, 5, 8),
    "rational_polynomial": (0, 5, 8, 12, 14),
    "equidistant": (4,),
}


class BadCalibration(Cause):
    """Why a lens is not known."""

    EMPTY = "the camera is not calibrated: no usable size or focal length"
    DISTORTION = (
        "distortion model {!r} with {} coefficients is not supported; use one of "
        + ", ".join(COEFFICIENT_COUNTS)
    )
    MISSING = "there is no camera_info, and camera.fov is not set"
    SIZE = "the image is {}x{}, but its calibration is for {}x{}"


@dataclass(frozen=True)
class Camera:
    """Intrinsics in pixels and lens distortion, as in `camera_info`."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    model: str = "plumb_bob"
    distortion: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        numbers = (self.fx, self.fy, self.cx, self.cy, *self.distortion)
        if not all(map(math.isfinite, numbers)) or min(self.width, self.height, *numbers[:2]) < 1:
            raise BadMessageError(BadCalibration.EMPTY())
        if len(self.distortion) not in COEFFICIENT_COUNTS.get(self.model, ()):
            raise BadMessageError(BadCalibration.DISTORTION(self.model, len(self.distortion)))

    @staticmethod
    def from_fov(width: int, height: int, degrees: float) -> "Camera":
        """Build an ideal pinhole from its horizontal field of view."""
        focal = width / 2 / math.tan(math.radians(degrees) / 2)
        return Camera(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)

    @property
    def matrix(self) -> Array:
        """The 3x3 intrinsic matrix."""
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1.0]])

    @property
    def projection(self) -> Array:
        """The 3x4 matrix of a camera that is not one of a stereo pair."""
        return np.column_stack([self.matrix, np.zeros(3)])

    def row_ranges(self, height: float) -> Array:
        """Return how far off level ground is in each row, for a level camera at a height."""
        return np.asarray(self.fy * height / np.maximum(np.arange(self.height) - self.cy, 1e-3))

    def resized(self, width: int, height: int) -> "Camera":
        """Return the same lens for an image scaled to another size."""
        sx, sy = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * sx - 0.5, (self.cy + 0.5) * sy - 0.5
        fx, fy = self.fx * sx, self.fy * sy
        return replace(self, width=width, height=height, fx=fx, fy=fy, cx=cx, cy=cy)

    def rays(self, pixels: Array) -> Array:
        """Undistort (n, 2) pixels to points on the plane one unit in front of the lens."""
        undistort = cv2.fisheye.undistortPoints if self._fisheye else cv2.undistortPoints
        points = pixels.reshape(-1, 1, 2).astype(np.float64)
        return undistort(points, self.matrix, self._coefficients).reshape(-1, 2)

    def every_ray(self) -> Array:
        """Return the (n, 2) rays of all pixels, row by row."""
        return self.rays(np.mgrid[: self.height, : self.width][::-1].reshape(2, -1).T)

    def lookup(self, target: "Camera", turn: Array) -> tuple[Array, Array]:
        """Return the `cv2.remap` tables that give the view of a pinhole camera.

        `turn` takes this camera's optical axes to the target's.
        """
        build = (cv2.fisheye if self._fisheye else cv2).initUndistortRectifyMap
        size = target.width, target.height
        xs, ys = build(self.matrix, self._coefficients, turn, target.matrix, size, cv2.CV_32FC1)
        return xs, ys

    @property
    def _fisheye(self) -> bool:
        return self.model == "equidistant"

    @property
    def _coefficients(self) -> Array:
        return np.array(self.distortion or (0.0,) * 4, float)


def to_grey(image: Array) -> Array:
    """Return a grey or BGR image in grey."""
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if image.ndim == 3 else image


def shrink(image: Array, camera: Camera, fx: float, fy: float) -> tuple[Array, Camera]:
    """Return the image in grey, each axis halved while its focal length is well above the given."""
    grey = to_grey(image)
    while True:
        across = 2 if camera.fx > OVERSAMPLED * fx and camera.width >= 64 else 1
        down = 2 if camera.fy > OVERSAMPLED * fy and camera.height >= 64 else 1
        if across == down == 1:
            return grey, camera
        width, height = camera.width // across, camera.height // down
        # At exactly half size, bilinear sampling averages each pair of pixels.
        grey = cv2.resize(grey[: down * height, : across * width], (width, height))
        camera = replace(camera, width=across * width, height=down * height).resized(width, height)
