"""Runs labelled drives through the core, and keeps what the frozen layers make of each window."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import keras
import numpy as np
from tqdm import tqdm

from fptv_ros.camera.settings import CameraSettings
from fptv_ros.common.arrays import Array
from fptv_ros.junctions.exits import CLASSES, MANOEUVRES, Exits
from fptv_ros.junctions.recipe import Reading
from fptv_ros.junctions.result import Result
from fptv_ros.junctions.windows import Windows
from fptv_ros.motion.route import Place, Sample
from fptv_ros.offline.evaluation.cases import Case, pair_up
from fptv_ros.offline.evaluation.dataset import LabelledDrive
from fptv_ros.offline.replay import play
from fptv_ros.paper.recipe import OneFrame, PaperInputs, flow_image, middle, padded, tnet_input
from fptv_ros.pipeline import Classifier

from ..cache import cached
from .backbones import inception_v3, vgg16


@dataclass(frozen=True)
class View:
    """VGG16's features of each frame of an approach, and of the one that is scored."""

    truth: Exits
    frames: list[Array]
    middle: Array


@dataclass(frozen=True)
class Motion:
    """InceptionV3's features of the flow through a place, and the manoeuvre by odometry."""

    truth: Exits
    steps: Array


@dataclass(frozen=True)
class Example:
    """Both windows of one passage."""

    case: Case
    view: View
    motion: Motion


class FrozenLayers:
    """The two trunks, each loaded only for an image whose features are not yet in `work`."""

    def __init__(self, work: Path) -> None:
        self._work = work

    def image(self, picture: Array) -> Array:
        """Return VGG16's features of a frame."""
        return cached(self._work / "vgg16", lambda rgb: _run(self._vgg, rgb), tnet_input(picture))

    def view(self, case: Case, approach: Sequence[Sample]) -> View:
        """Return T-Net's input."""
        frames = [self.image(sample.pixels) for sample in approach]
        return View(case.truth, frames, self.image(middle(approach).pixels))

    def motion(self, case: Case, inside: Sequence[Sample]) -> Motion:
        """Return F-Net's input."""
        assert case.final
        flows = (flow_image(a.pixels, b.pixels) for a, b in pairwise(inside))
        steps = [
            cached(self._work / "inception_v3", lambda rgb: _run(self._inception, rgb), flow)
            for flow in flows
        ]
        return Motion(Exits.of_turn(case.final.turn), padded(steps))

    @cached_property
    def _vgg(self) -> keras.Model:
        return vgg16()[0]

    @cached_property
    def _inception(self) -> keras.Model:
        return inception_v3()


def _run(network: keras.Model, rgb: Array) -> Array:
    return np.asarray(network.predict_on_batch(rgb[None].astype(np.float32))[0])


class _Blank(PaperInputs, OneFrame):
    """The recipe with no networks, so that the core picks frames just as it will on a vehicle."""

    @property
    def tnet(self) -> "_Blank":
        return self

    def start_fnet(self) -> "_Blank":
        return self

    def step(self, before: Sample, after: Sample) -> None: ...

    def read(self, samples: Sequence[Sample], place: Place) -> Reading:
        return Reading(np.ones(len(CLASSES)))

    def scores(self) -> Array:
        return np.ones(len(MANOEUVRES))


def extract(drives: Sequence[LabelledDrive], windows: Windows, work: Path) -> list[Example]:
    """Return an example for each labelled passage that has frames in both windows."""
    frozen = FrozenLayers(work)
    return [
        Example(case, frozen.view(case, approach), frozen.motion(case, inside))
        for case, approach, inside in passages(drives, windows)
    ]


def passages(
    drives: Sequence[LabelledDrive], windows: Windows
) -> Iterator[tuple[Case, list[Sample], list[Sample]]]:
    """Yield each labelled passage with the samples of T-Net's window, and those of F-Net's."""
    found = (passage for item in drives for passage in _passages(item, windows))
    yield from tqdm(found, "passages", sum(len(item.scored) for item in drives))


def _passages(
    item: LabelledDrive, windows: Windows
) -> Iterator[tuple[Case, list[Sample], list[Sample]]]:
    classifier = Classifier(_Blank(), windows, CameraSettings(), item.scored_file)

    def window(result: Result, start: float, end: float) -> list[Sample]:
        samples = classifier.route.between(result.distance + start, result.distance + end)
        return [sample for sample in samples if sample.picture]

    for result in play(classifier, item.drive.events()):
        if result.stage == "final" and result.fnet:
            case = next(case for case in pair_up(item, [result]) if case.final)
            approach, inside = (
                window(result, -windows.l2, -windows.l1),
                window(result, -windows.l3, windows.l4),
            )
            if approach and len(inside) > 1:
                yield case, approach, inside
