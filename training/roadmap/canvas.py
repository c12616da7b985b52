"""A standard view that is being made up, with its labels."""

from dataclasses import dataclass

import cv2
import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.offline.sim.projection import blotches

from .photos import UNSEEN
from .scheme import VIEW

SHAPE = VIEW.height, VIEW.width
ROWS, COLUMNS = np.indices(SHAPE, np.float32)


@dataclass
class Canvas:
    """Brightness from 0 to 1, and a plane of probabilities for each of the four classes."""

    view: Array
    labels: Array

    def blend(self, paint: Array | float, share: Array | float) -> None:
        """Change the picture, and not what it shows."""
        self.view += share * (paint - self.view)

    def relabel(self, share: Array | float, label: int = UNSEEN) -> None:
        """Give a share of each pixel to one class."""
        self.labels *= 1 - share
        self.labels[label] += share

    def cover(self, paint: Array | float, share: Array, label: int = UNSEEN) -> None:
        """Put something in front of the scene."""
        self.blend(paint, share)
        self.relabel(share, label)


def ramp(x: Array | float, zero: float, one: float) -> Array:
    """Go from 0 to 1 as `x` goes from one value to the other."""
    return np.asarray(np.clip((x - zero) / (one - zero), 0, 1), np.float32)


def smooth_noise(rng: np.random.Generator, down: float, across: float) -> Array:
    """Return noise of about unit size, with features so many pixels high and wide."""
    return blotches(rng, SHAPE, down, across)


def blurred(image: Array, sigma: float) -> Array:
    """Blur by about `sigma` pixels, at a cost that does not grow with it."""
    if sigma < 2:
        return cv2.GaussianBlur(image, (0, 0), sigma)
    side = round(2.45 * sigma) | 1
    return cv2.blur(cv2.blur(image, (side, side)), (side, side))


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    """Draw a size whose order of magnitude is unknown."""
    return float(low * (high / low) ** rng.random())
