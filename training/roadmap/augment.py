"""Turns a lesson into standard views from other cameras, on other vehicles, on other days."""

from collections.abc import Sequence

import cv2
import numpy as np

from fptv_ros.common.arrays import Array

from . import obstructions, weather
from .canvas import COLUMNS, ROWS, SHAPE, Canvas, log_uniform
from .lessons import Lesson
from .photos import UNSEEN
from .scheme import MASK, VIEW


def plain_example(
    rng: np.random.Generator, lesson: Lesson, bonnets: Sequence[Array]
) -> tuple[Array, Array]:
    """Return a view on a clear day, and a plane of targets for each class, both out of 255."""
    canvas = _warp(rng, lesson)
    covered = canvas.labels.sum(0) > 0.98
    _bonnet(rng, canvas, bonnets)
    exposed = np.maximum(canvas.view, 0) ** log_uniform(rng, 0.75, 1.3) * rng.uniform(0.7, 1.4)
    canvas.view = np.minimum(exposed, 1)
    return _finish(canvas, covered)


def rough_example(
    rng: np.random.Generator, lesson: Lesson, other: Lesson, bonnets: Sequence[Array]
) -> tuple[Array, Array]:
    """Return the same in any weather, through any lens, and behind anything."""
    canvas, second = _warp(rng, lesson), _warp(rng, other)
    gaps = canvas.labels.sum(0) < 0.98
    if rng.random() < 0.2:  # Joining two streets breaks the habit of one wedge of road.
        gaps[:, rng.integers(VIEW.width // 4, 3 * VIEW.width // 4) :] = True
    if rng.random() < 0.7:
        np.copyto(canvas.view, second.view, where=gaps)
        np.copyto(canvas.labels, second.labels, where=gaps)
    covered = (canvas.labels.sum(0) > 0.98) & _field_of_view(rng)
    weather.surfaces(rng, canvas)
    if rng.random() < 0.05:
        obstructions.truck(rng, canvas, second.view)
    contrast = weather.air(rng, canvas)
    _bonnet(rng, canvas, bonnets)
    _glass(rng, canvas, second.view)
    weather.sensor(rng, canvas, contrast)
    return _finish(canvas, covered)


def _finish(canvas: Canvas, covered: Array) -> tuple[Array, Array]:
    canvas.cover(0, (~covered).astype(np.float32), UNSEEN)
    size = MASK.width, MASK.height
    target = [cv2.resize(plane, size, interpolation=cv2.INTER_AREA) for plane in canvas.labels]
    return _bytes(canvas.view)[..., None], np.stack([_bytes(plane) for plane in target])


def _bytes(shares: Array) -> Array:
    return cv2.convertScaleAbs(shares, alpha=255)


def _warp(rng: np.random.Generator, lesson: Lesson) -> Canvas:
    camera = lesson.camera
    # Zooming out about the horizon moves a side road away, and its label stays as sharp as it was.
    zoom = log_uniform(rng, 0.6, 0.9) if rng.random() < 0.22 else log_uniform(rng, 0.9, 1.35)
    scale_x = camera.fx / VIEW.fx / zoom * rng.choice([-1, 1])
    scale_y = camera.fy / VIEW.fy / zoom * np.exp(rng.normal(0, 0.12))
    # Shear about the horizon is a sideways step of the camera; the other slant is a roll.
    linear = np.diag([scale_x, scale_y]) @ [[1, rng.normal(0, 0.2)], [rng.normal(0, 0.035), 1]]
    centre = rng.normal((camera.cx, camera.cy), (0.07 * camera.width, 7))
    warp = np.column_stack([linear, centre - linear @ (VIEW.cx, VIEW.cy)])
    mix = rng.dirichlet([2, 3, 1.5]).astype(np.float32)
    softness = rng.uniform(0.2, 0.9) / min(zoom, 1)
    grey = cv2.GaussianBlur(cv2.transform(lesson.image, mix[None]), (3, 3), softness)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    view, labels = (
        cv2.warpAffine(image, matrix, SHAPE[::-1], flags=flags, borderMode=cv2.BORDER_REFLECT)
        for image, matrix in ((grey, warp), (lesson.labels, (warp - (0, 0, 0.5)) / 2))
    )
    # A street that is mirrored past the photo's sides is still a street, but not past its foot.
    across, down, offset = warp[1].tolist()
    inside = across * COLUMNS + down * ROWS + offset < camera.height
    return Canvas(view / np.float32(255), np.stack(cv2.split(labels)) * (inside / np.float32(255)))


def _field_of_view(rng: np.random.Generator) -> Array:
    inside = np.ones(SHAPE, bool)
    if rng.random() < 0.22:  # a narrower lens
        margin = rng.integers(8, 80)
        inside[:, :margin] = inside[:, -margin:] = False
    if rng.random() < 0.12:  # a lens that looks up, or has a short image
        inside[-rng.integers(4, 55) :] = False
    if rng.random() < 0.08:  # one that looks down
        inside[: rng.integers(2, 24)] = False
    return inside


def _bonnet(rng: np.random.Generator, canvas: Canvas, bonnets: Sequence[Array]) -> None:
    if rng.random() < 0.24:
        if bonnets and rng.random() < 0.4:
            obstructions.real_bonnet(rng, canvas, bonnets)
        else:
            obstructions.painted_bonnet(rng, canvas)


def _glass(rng: np.random.Generator, canvas: Canvas, scenery: Array) -> None:
    if rng.random() < 0.07:
        obstructions.reflection(rng, canvas, scenery)
    if rng.random() < 0.06:
        obstructions.raindrops(rng, canvas)
    if rng.random() < 0.04:
        obstructions.wiper(rng, canvas)
    if rng.random() < 0.07:
        obstructions.mud(rng, canvas)
    if rng.random() < 0.03:
        obstructions.blind(rng, canvas, scenery)
