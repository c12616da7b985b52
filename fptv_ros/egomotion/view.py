"""A frame at the two sizes that the camera's motion is measured at."""

from dataclasses import replace
from typing import NamedTuple

import cv2

from fptv_ros.camera.lens import Camera, shrink
from fptv_ros.camera.shot import FINE, Shot
from fptv_ros.common.arrays import Array
from fptv_ros.common.geometry import Pose
from fptv_ros.motion.track import TrackPoint

TRACKING_PIXELS = 48_000  # at most, in the image that corners are followed in


class View(NamedTuple):
    """`fine` is for the road's surface, and `grey`, with its `camera`, is for corners."""

    stamp: int
    fine: Shot
    grey: Array
    camera: Camera


def make_view(stamp: int, image: Array, given: Camera, lens: Camera) -> View:
    """Reduce a frame. The sizes go by the `given` lens, so a better one does not change them."""

    def corrected(camera: Camera) -> Camera:
        fx, fy = camera.fx * lens.fx / given.fx, camera.fy * lens.fy / given.fy
        return replace(camera, fx=fx, fy=fy, model=lens.model, distortion=lens.distortion)

    grey, camera = shrink(image, given, FINE, FINE)
    fine = Shot(grey, corrected(camera), TrackPoint(stamp, Pose(0, 0, 0), 0.0))
    grey, camera = shrink(grey, camera, FINE / 2, FINE / 2)
    while (share := (TRACKING_PIXELS / grey.size) ** 0.5) < 1:
        share = max(share, 0.5)  # Bilinear sampling skips pixels past that.
        camera = camera.resized(int(camera.width * share), int(camera.height * share))
        grey = cv2.resize(grey, (camera.width, camera.height))
    return View(stamp, fine, grey, corrected(camera))
