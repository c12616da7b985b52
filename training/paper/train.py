"""Trains and cross-validates the `paper` recipe."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import keras
import numpy as np

from fptv_ros.inference.model import write_manifest
from fptv_ros.junctions.windows import Windows
from fptv_ros.offline.evaluation.cases import Case, pair_up
from fptv_ros.offline.evaluation.dataset import SPLITS, LabelledDrive, split_places
from fptv_ros.offline.evaluation.fusion import fused
from fptv_ros.paper.recipe import F_SIZE, T_SIZE, PaperRecipe

from ..export import export
from .backbones import inception_v3, vgg16
from .features import Example, extract
from .heads import train_fnet, train_tnet

LICENCE = "The terms of the training drives, and of ImageNet weights"


def train_paper(
    drives: Sequence[LabelledDrive], windows: Windows, folder: Path, work: Path, effort: float
) -> None:
    """Write a model into `folder`. A fifth of the places is kept for early stopping."""
    examples = extract(drives, windows, work)
    training, validation, test = split_places({example.case.place for example in examples}, 0)
    tnet, fnet = _fit(examples, training | test, validation, work, effort)
    rng, trunk = np.random.default_rng(0), vgg16()[0]
    whole = keras.Model(trunk.inputs[0], tnet(trunk.outputs[0]))
    export(whole, folder / "tnet.onnx", rng.uniform(0, 255, (1, T_SIZE, T_SIZE, 3)))
    export(
        inception_v3(), folder / "flow_encoder.onnx", rng.uniform(0, 255, (1, F_SIZE, F_SIZE, 3))
    )
    export(fnet, folder / "fnet.onnx", examples[0].motion.steps[None])
    write_manifest(
        folder,
        "paper",
        windows,
        preprocessing=PaperRecipe.preprocessing,
        parameters={},
        training={
            "drives": [item.drive.name for item in drives],
            "passages": len(examples),
            "effort": effort,
        },
        licence=LICENCE,
    )


def cross_validate(
    drives: Sequence[LabelledDrive], windows: Windows, work: Path, effort: float
) -> list[Case]:
    """Return the test cases of five seeded 5:2:3 splits. One with too few frames is wrong."""
    examples, cases = extract(drives, windows, work), list[Case]()
    every = [case for item in drives for case in pair_up(item, [])]
    unanswered = Counter(every) - Counter(replace(e.case, early=None, final=None) for e in examples)
    for seed in range(SPLITS):
        training, validation, test = split_places({case.place for case in every}, seed)
        cases += (case for case in unanswered.elements() if case.place in test)
        tnet, fnet = _fit(examples, training, validation, work, effort)
        for example in _among(examples, test):
            layout = tnet.predict_on_batch(example.view.middle[None])[0]
            motion = fnet.predict_on_batch(example.motion.steps[None])[0]
            cases.append(fused(example.case, layout, motion))
    return cases


def _among(examples: Sequence[Example], places: set[str]) -> list[Example]:
    return [example for example in examples if example.case.place in places]


def _fit(
    examples: Sequence[Example], training: set[str], validation: set[str], work: Path, effort: float
) -> tuple[keras.Model, keras.Model]:
    learnt, held = _among(examples, training), _among(examples, validation)
    return (
        train_tnet([e.view for e in learnt], [e.view for e in held], work, effort),
        train_fnet([e.motion for e in learnt], [e.motion for e in held], work, effort),
    )
