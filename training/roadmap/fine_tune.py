"""Adapts a `roadmap` model's reader to a user's labelled drives."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.common.errors import FptvError
from fptv_ros.junctions.exits import CLASSES
from fptv_ros.offline.evaluation.cases import Case, classify
from fptv_ros.offline.evaluation.dataset import SPLITS, LabelledDrive, split_places
from fptv_ros.pipeline import Assembly
from fptv_ros.road.scheme import Scheme

from ..cache import run_folder, staged
from . import reader
from .maps import IS_FINAL, simulate_maps
from .seeds import READER_SEEDS
from .train import FULL, READER_WEIGHTS, finish_model

STEPS = 600
LEARNING_RATE = 2e-4
REAL_IN_BATCH = 12  # The rest are simulated, so that the reader forgets nothing.
WORLDS = 500


def fine_tune(
    base: Assembly, drives: Sequence[LabelledDrive], folder: Path, work: Path, effort: float
) -> None:
    """Write the adapted model into `folder`."""
    _fine_tune(base, _cases(base, drives), folder, work, effort)


def cross_validate_fine_tuning(
    base: Assembly, drives: Sequence[LabelledDrive], work: Path, effort: float
) -> list[Case]:
    """Return the test cases of the same five splits that the `paper` recipe uses."""
    cases, tested = _cases(base, drives), []
    for seed in range(SPLITS):
        training, _, test = split_places({case.place for case in cases}, seed)
        with tempfile.TemporaryDirectory() as folder:
            _fine_tune(
                base, [case for case in cases if case.place in training], Path(folder), work, effort
            )
            tuned = base.with_model(folder)
            tested += [case for case in _cases(tuned, drives) if case.place in test]
    return tested


def _cases(pipeline: Assembly, drives: Sequence[LabelledDrive]) -> list[Case]:
    if pipeline.model.recipe != "roadmap":
        raise pipeline.model.error("only `roadmap` models can be fine-tuned")
    return classify(pipeline, drives)


def _fine_tune(
    base: Assembly, cases: Sequence[Case], folder: Path, work: Path, effort: float
) -> None:
    real, model, scheme = _maps(cases), base.model, Scheme.of(base.model)
    worlds, steps, calibration = (
        max(2, round(n * effort)) for n in (WORLDS, STEPS, FULL["calibration_worlds"])
    )
    shared = run_folder(work, "fine-tune", scheme, effort)
    simulated = staged(shared / "maps.npz", lambda: simulate_maps(READER_SEEDS[:worlds], scheme))
    network = reader.build(scheme.map_size)
    with np.load(model.file(READER_WEIGHTS)) as stored:
        network.set_weights(list(stored.values()))
    checkpoint = (
        run_folder(shared, model.files, int(real["maps"].sum()), real["targets"].tolist())
        / "reader.npz"
    )
    sets = [(simulated, reader.BATCH - REAL_IN_BATCH), (real, REAL_IN_BATCH)]
    reader.train_reader(network, scheme.grid, sets, checkpoint, steps, LEARNING_RATE)
    for name in model.files.keys() - {"reader.onnx", READER_WEIGHTS}:
        shutil.copyfile(model.file(name), folder / name)
    training = {**model.training, "fine_tuned_on": sorted({case.drive for case in cases})}
    finish_model(
        folder,
        shared,
        network,
        scheme,
        base.windows,
        calibration,
        parameters=model.parameters,
        licence=model.licence,
        training=training,
        preprocessing=model.preprocessing,
    )


def _maps(cases: Sequence[Case]) -> dict[str, Array]:
    pairs = [
        (r.ground_map.cells, c.truth)
        for c in cases
        for r in (c.early, c.final)
        if r and r.ground_map is not None
    ]
    if not pairs:
        raise FptvError("no labelled junction has enough frames to learn from")
    targets = np.zeros((len(pairs), IS_FINAL + 1), np.float32)
    targets[np.arange(len(pairs)), [CLASSES.index(truth) for _, truth in pairs]] = 1
    return {
        "maps": np.rint(255 * np.stack([ground for ground, _ in pairs])).astype(np.uint8),
        "targets": targets,
    }
