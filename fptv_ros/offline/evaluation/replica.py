"""A simulated data set of the publication's size. Each image and passage has its own world."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.common.errors import FptvError
from fptv_ros.common.events import Frame
from fptv_ros.junctions.exits import CLASSES, Exits
from fptv_ros.junctions.windows import Windows
from fptv_ros.offline.sim.drive import CAMERA, MOUNT, SimulatedDrive
from fptv_ros.paper.recipe import PaperInputs

from .dataset import LabelledDrive
from .simulated import labelled

IMAGES = (42, 46, 46, 79, 43, 72, 82)  # the published counts, taken in the order of CLASSES
PASSAGES = 10  # of each class


class Approach(NamedTuple):
    """What the recipe keeps of one frame, taken at `d2i`."""

    place: str
    truth: Exits
    d2i: float
    pixels: Array


def approaches(windows: Windows) -> Iterator[Approach]:
    """Yield one frame of each place, from anywhere in T-Net's window."""
    truths = [exits for exits, count in zip(CLASSES, IMAGES, strict=True) for _ in range(count)]
    for seed, truth in enumerate(truths):
        item = _drive(seed, truth)
        (centre,) = item.spots.values()
        frames = [
            (d2i, event.load)
            for event in item.drive.events()
            if isinstance(event, Frame) and event.load
            for d2i in [item.survey.spot_at(event.stamp).distance - centre.distance]
            if -windows.l2 <= d2i <= -windows.l1
        ]
        if not frames:
            raise FptvError(
                f"{item.drive.name} has no frame from {windows.l2:g} to {windows.l1:g} m "
                "before its centre: widen the window, or bring it nearer"
            )
        d2i, load = frames[np.random.default_rng([seed, 6]).integers(len(frames))]
        picture = PaperInputs().prepare(load(), CAMERA, MOUNT)
        yield Approach(item.drive.name, truth, d2i, picture.pixels)


def passages() -> list[LabelledDrive]:
    """Return drives through places that no image shows."""
    return [_drive(seed, truth) for seed, truth in enumerate(CLASSES * PASSAGES, sum(IMAGES))]


def _drive(seed: int, truth: Exits) -> LabelledDrive:
    return labelled(SimulatedDrive(seed, [truth]))
