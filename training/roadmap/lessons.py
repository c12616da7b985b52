"""What the segmenter learns from: model-labelled photos, and simulated frames."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from tqdm import tqdm

from fptv_ros.camera.lens import Camera
from fptv_ros.common.arrays import Array
from fptv_ros.common.geometry import Pose
from fptv_ros.junctions.exits import CLASSES
from fptv_ros.offline.sim.drive import MOUNT, SimulatedDrive
from fptv_ros.road.scheme import REFERENCE_HEIGHT

from ..cache import staged
from .photos import ROAD, load_photos
from .seeds import SEGMENTER_SEEDS
from .teacher import teach

SIM_CAMERA = Camera(640, 200, 330.0, 480.0, 319.5, 52.0)
FLANK_RANGES, FLANK_OFFSET = (13.0, 35.0), 6.0  # metres ahead, and to either side


class Lesson(NamedTuple):
    """An RGB image, and its four class probabilities out of 255 at half its size."""

    image: Array
    labels: Array
    camera: Camera


def gather_lessons(
    data: Path, work: Path, teacher_steps: int, worlds: int
) -> dict[str, list[Lesson]]:
    """Return the real photos with the teacher's labels, and simulated frames with their own."""
    photos = list(load_photos(data))
    taught = staged(work / "teacher.npz", lambda: teach(photos, work, teacher_steps))
    simulated = staged(work / "simulated.npz", lambda: _simulate(worlds))
    pairs = zip(simulated["images"], simulated["labels"], strict=True)
    lessons = {"simulated": [Lesson(image, labels, SIM_CAMERA) for image, labels in pairs]}
    for index, photo in enumerate(photos):
        camera, labels = photo.camera, taught[str(index)]
        if photo.source == "bdd100k":
            camera = replace(camera, cy=_horizon(labels))
        lessons.setdefault(photo.group, []).append(Lesson(photo.image, labels, camera))
    return lessons


def simulated_lesson(drive: SimulatedDrive, pose: Pose) -> Lesson:
    """Render one frame with its true labels, of which none is unseen."""
    image = cv2.cvtColor(drive.renderer.frame(SIM_CAMERA, MOUNT, pose), cv2.COLOR_BGR2RGB)
    labels = cv2.resize(drive.renderer.labels(SIM_CAMERA, MOUNT, pose), None, fx=0.5, fy=0.5)
    return Lesson(image, np.pad(labels, ((0, 0), (0, 0), (0, 1))), SIM_CAMERA)


def flank_road(lesson: Lesson) -> float:
    """Return the share of the far ground, well to the sides, that is road."""
    height, width = lesson.labels.shape[:2]
    camera = lesson.camera.resized(width, height)
    ahead = camera.row_ranges(REFERENCE_HEIGHT)[:, None]
    aside = np.abs(np.arange(width) - camera.cx) / camera.fx * ahead
    flank = (ahead > FLANK_RANGES[0]) & (ahead < FLANK_RANGES[1]) & (aside > FLANK_OFFSET)
    return float(lesson.labels[flank, ROAD].sum() / 255 / max(flank.sum(), 1))


def _horizon(labels: Array) -> float:
    """Dashcams point anywhere, so take the row a little above the road's far end."""
    return 2.0 * int(np.argmax((labels[..., ROAD] > 127).sum(1) > 4)) - 8


def _simulate(worlds: int) -> dict[str, Array]:
    """Render a few labelled frames of each of some worlds."""
    lessons: list[Lesson] = []
    for seed in tqdm(SEGMENTER_SEEDS[:worlds], "simulated frames", disable=None):
        drive = SimulatedDrive(seed, [CLASSES[seed % len(CLASSES)]])
        lessons += (simulated_lesson(drive, pose) for pose in drive.poses[4 + seed % 12 : -12 : 12])
    images, labels, _ = zip(*lessons, strict=True)
    return {"images": np.stack(images), "labels": np.stack(labels)}
