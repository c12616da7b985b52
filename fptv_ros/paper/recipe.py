"""The `paper` recipe: Takeda and Tanaka, arXiv:1901.07446."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar

import cv2
import numpy as np

from fptv_ros.camera.lens import Camera, to_grey
from fptv_ros.camera.mount import Mount
from fptv_ros.common.arrays import Array
from fptv_ros.inference.model import Model
from fptv_ros.inference.runtimes.base import Network, Runtime
from fptv_ros.junctions.exits import ALLOWS, CLASSES, MANOEUVRES
from fptv_ros.junctions.recipe import Reading
from fptv_ros.junctions.windows import Windows
from fptv_ros.motion.route import Picture, Place, Sample

T_SIZE = 224
F_SIZE = 299
STEPS = 80
SURE = 0.999
FULL_FLOW = 24.0  # pixels of motion that give the brightest colour


def tnet_input(picture: Array) -> Array:
    """Return T-Net's RGB image."""
    small = cv2.resize(picture, (T_SIZE, T_SIZE), interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(small, cv2.COLOR_BGR2RGB)


def farneback(before: Array, after: Array) -> Array:
    """Return the dense flow between two grey images."""
    return np.asarray(
        cv2.calcOpticalFlowFarneback(
            before, after, np.empty((*before.shape, 2), np.float32), 0.5, 3, 15, 3, 5, 1.2, 0
        )
    )


def flow_image(before: Array, after: Array) -> Array:
    """Return Farneback flow as RGB, with hue for direction and brightness for speed."""
    flow = farneback(to_grey(before), to_grey(after))
    speed, direction = cv2.cartToPolar(flow[..., 0], flow[..., 1], angleInDegrees=True)
    hsv = np.dstack(
        [direction / 2, np.full_like(speed, 255), np.minimum(speed / FULL_FLOW, 1) * 255]
    )
    return cv2.cvtColor(hsv.astype(np.uint8), cv2.COLOR_HSV2RGB)


def padded(features: Sequence[Array] | Array) -> Array:
    """Return exactly `STEPS` rows: zeros in front of a short passage, or a long one thinned."""
    rows = np.asarray(features, np.float32)
    if len(rows) > STEPS:
        return np.asarray(rows[np.linspace(0, len(rows) - 1, STEPS).round().astype(int)])
    return np.pad(rows, ((STEPS - len(rows), 0), (0, 0)))


def middle(samples: Sequence[Sample]) -> Sample:
    """Return the sample nearest to the middle of a window."""
    half_way = (samples[0].distance + samples[-1].distance) / 2
    return min(samples, key=lambda sample: abs(sample.distance - half_way))


def binary_mask(manoeuvre: Array) -> Array:
    """Return the classes that F-Net's three probabilities leave open."""
    if manoeuvre.max() > SURE:
        return np.asarray(ALLOWS[manoeuvre.argmax()])
    ruled_out = MANOEUVRES[int(manoeuvre.argmin())]
    return np.array([exits != ruled_out for exits in CLASSES])


def masked(layout: Array, manoeuvre: Array) -> Array:
    """I-Net. The floor keeps the sum above zero when T-Net is sure of a masked class."""
    kept = (layout.astype(np.float64) + 1e-30) * binary_mask(manoeuvre)
    return np.asarray(kept / kept.sum())


class PaperInputs:
    """The part of the recipe that needs no weights."""

    spacing = 22.0 / STEPS
    needs_geometry = False
    detail = math.inf, math.inf
    lookout = None  # The published method is told where junctions are.

    def prepare(self, image: Array, camera: Camera, mount: Mount) -> Picture:
        """Squeeze the whole frame to F-Net's size, in colour."""
        small = cv2.resize(image, (F_SIZE, F_SIZE), interpolation=cv2.INTER_AREA)
        return Picture(small if small.ndim == 3 else cv2.cvtColor(small, cv2.COLOR_GRAY2BGR))

    def anticipate(self, picture: Picture) -> Picture:
        """Do nothing, as most frames reach no network."""
        return picture

    def road_width(self, image: Array, camera: Camera, mount: Mount) -> None:
        """Measure nothing: this recipe finds no road."""

    def fuse(self, layout: Array, manoeuvre: Array) -> Array:
        """Apply the binary mask."""
        return masked(layout, manoeuvre)


class PaperRecipe(PaperInputs):
    """VGG16 on one frame, InceptionV3 and an LSTM on flow, and a binary mask."""

    preprocessing: ClassVar[dict[str, Any]] = {
        "tnet": [T_SIZE, T_SIZE, "rgb"],
        "fnet": [F_SIZE, F_SIZE, "farneback"],
        "steps": STEPS,
    }

    def __init__(self, model: Model, runtime: Runtime) -> None:
        if model.preprocessing != self.preprocessing:
            raise model.error(f"its preprocessing is not this release's {self.preprocessing}")
        self.tnet = _TNet(runtime.load(model.file("tnet.onnx")))
        self._encoder = runtime.load(model.file("flow_encoder.onnx"))
        self._lstm = runtime.load(model.file("fnet.onnx"))

    def start_fnet(self) -> "_FNetRun":
        """Begin a passage."""
        return _FNetRun(self._encoder, self._lstm)


class OneFrame:
    """The part of T-Net that needs no weights."""

    def last_sight(self, windows: Windows) -> float:
        """Return the end of the approach."""
        return -windows.l1

    def observe(self, sample: Sample) -> None:
        """Nothing can be done until the window's middle is known."""


class _TNet(OneFrame):
    def __init__(self, network: Network) -> None:
        self._network = network

    def read(self, samples: Sequence[Sample], place: Place) -> Reading:
        image = tnet_input(middle(samples).pixels)
        return Reading(self._network(image[None].astype(np.float32))[0][0])


class _FNetRun:
    def __init__(self, encoder: Network, lstm: Network) -> None:
        self._encoder, self._lstm = encoder, lstm
        self._features: list[Array] = []

    def step(self, before: Sample, after: Sample) -> None:
        image = flow_image(before.pixels, after.pixels)
        self._features.append(self._encoder(image[None].astype(np.float32))[0][0])

    def scores(self) -> Array:
        return np.asarray(self._lstm(padded(self._features)[None])[0][0])
