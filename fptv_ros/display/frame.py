"""Draws the camera's own frame, with the road that was found in it and the junctions ahead."""

from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np

from fptv_ros.camera.lens import Camera
from fptv_ros.camera.mount import Mount
from fptv_ros.common.arrays import Array
from fptv_ros.junctions.horizon import Horizon
from fptv_ros.motion.route import Sample
from fptv_ros.pipeline import Classifier
from fptv_ros.road.recipe import RoadmapRecipe
from fptv_ros.road.scheme import REFERENCE_HEIGHT

from .drawing import DRIVEN, EXIT, tag

STEP = 4  # pixels between the rays that overlays are worked out for
MAX_OFFSET = 0.03  # radians from the nearest ray, past which a point is out of the frame


def draw_frame(
    classifier: Classifier, horizon: Horizon | None, box: tuple[int, int]
) -> Array | None:
    """Return the newest frame that was looked at, as large as fits a width and a height."""
    if not (samples := classifier.route.samples):
        return None
    sample, recipe = samples[-1], classifier.recipe
    shot = classifier.sampler.shot_of(sample)
    if not (shot and isinstance(recipe, RoadmapRecipe)):
        return cv2.resize(sample.pixels, box) if sample.picture else None
    lens = shot.camera  # Its axes were reduced separately, and its focal lengths undo that.
    scale = min(box[0] * lens.fx / lens.width, box[1] * lens.fy / lens.height)
    size = (
        max(STEP, int(scale * lens.width / lens.fx)),
        max(STEP, int(scale * lens.height / lens.fy)),
    )
    image: Array = cv2.cvtColor(cv2.resize(shot.grey, size), cv2.COLOR_GRAY2BGR)
    if not sample.picture:
        return image
    mount = classifier.sampler.calibration.mount
    rays = _rays(lens.resized(size[0] // STEP, size[1] // STEP), mount)
    height = mount.height / classifier.route.unit
    road = 0.4 * cv2.resize(_road(recipe, sample, rays, height), size)[..., None]
    image = np.asarray(image * (1 - road) + road * DRIVEN, np.uint8)
    for junction in horizon.junctions if horizon else ():
        assert horizon
        centre = horizon.pose.moved(junction.ahead, junction.left)
        ahead, left = sample.pose.to_local(*centre[:2])
        offsets = np.linalg.norm(rays - np.array([-left, mount.height]) / max(ahead, 0.1), axis=2)
        if offsets.min() < MAX_OFFSET:
            y, x = (round((i + 0.5) * STEP) for i in divmod(int(offsets.argmin()), rays.shape[1]))
            cv2.circle(image, (x, y), 5, EXIT, -1, cv2.LINE_AA)
            tag(image, f"{junction.ahead:.0f} m", x - 16, y - 14, EXIT)
    return image


@lru_cache(maxsize=1)
def _rays(lens: Camera, mount: Mount) -> Array:
    """Return where each pixel looks: to the right and down, for each metre straight ahead."""
    level = np.insert(lens.every_ray(), 2, 1, axis=1) @ mount.to_level.T
    return np.asarray(level[:, :2] / level[:, 2:].clip(1e-3)).reshape(lens.height, lens.width, 2)


def _road(recipe: RoadmapRecipe, sample: Sample, rays: Array, height: float) -> Array:
    """Bring the mask back from the standard view."""
    mask, view = recipe.tnet.segment(sample).road, recipe.scheme.view
    view = replace(view, fy=view.fy * REFERENCE_HEIGHT / height).resized(*mask.shape[::-1])
    table = (rays * (view.fx, view.fy) + (view.cx, view.cy)).astype(np.float32)
    return np.asarray(cv2.remap(mask, table[..., 0], table[..., 1], cv2.INTER_LINEAR))
