"""The reader, which scores exits from a ground map, and the calibration that follows it."""

from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import layers, ops

from fptv_ros.common.arrays import Array
from fptv_ros.junctions.exits import CLASSES, MANOEUVRES
from fptv_ros.road.reader import MIRRORED, softmax
from fptv_ros.road.recipe import posterior
from fptv_ros.road.scheme import Grid

from ..fitting import cosine_adamw, fit_steps
from ..muon import Muon
from .maps import IS_FINAL, MANOEUVRE, OFFSET, OFFSET_WEIGHT
from .variation import hazed

BATCH = 64
CONVOLUTIONS = ((24, 2), (32, 2), (48, 1), (64, 2), (64, 1), (64, 1), (96, 2))  # channels, stride
OFFSET_SCALE = 4.0  # metres
SMOOTHING = 0.02
FNET_ERROR = 0.05  # how often the manoeuvre is taken to be misread


def build(size: int) -> keras.Model:
    """Map a ground map to seven logits and the centre's offset, which only aids training."""
    x = ground_map = keras.Input((size, size, 4), name="ground_map")
    for channels, stride in CONVOLUTIONS:
        y = layers.Conv2D(channels, 3, stride, "same", use_bias=False)(x)
        y = layers.ReLU()(layers.BatchNormalization(momentum=0.95)(y))
        x = x + y if x.shape == y.shape else y
    x = layers.Dense(128, "relu")(layers.Dropout(0.15)(layers.Flatten()(x)))
    outputs = [layers.Dense(len(CLASSES))(x), layers.Dense(1)(x) * OFFSET_SCALE]
    return keras.Model(ground_map, layers.Concatenate()(outputs))


def train_reader(
    model: keras.Model,
    grid: Grid,
    sets: list[tuple[dict[str, Array], int]],
    checkpoint: Path,
    steps: int,
    rate: float,
) -> None:
    """Fit the reader. Each batch draws the given number of maps from each set."""

    def batch(rng: np.random.Generator) -> tuple[Array, Array]:
        picks = [(data, rng.integers(len(data["maps"]), size=count)) for data, count in sets]
        maps = np.concatenate([data["maps"][rows] for data, rows in picks])
        targets = np.concatenate([data["targets"][rows] for data, rows in picks])
        maps[::2], targets[::2, : len(CLASSES)] = maps[::2, :, ::-1].copy(), targets[::2, MIRRORED]
        return hazed(rng, maps, grid), targets

    model.compile(cosine_adamw(rate, steps, 0.05, Muon), _loss)
    fit_steps(model, batch, steps, checkpoint)


def _loss(target: Any, output: Any) -> Any:
    count = len(CLASSES)
    smoothed = target[:, :count] * (1 - SMOOTHING) + SMOOTHING / count
    entropy = -ops.sum(smoothed * ops.log_softmax(output[:, :count]), -1)
    return entropy + 0.08 * target[:, OFFSET_WEIGHT] * ops.abs(output[:, count] - target[:, OFFSET])


def calibrate(model: keras.Model, held_out: dict[str, Array]) -> dict[str, Any]:
    """Fit the temperature and I-Net's likelihoods on maps that the reader has not seen."""
    maps, targets = held_out["maps"] * np.float32(1 / 255), held_out["targets"]
    plain, mirror = (model.predict(x, 256, verbose=0) for x in (maps, maps[:, :, ::-1]))
    logits, truth = (plain[:, :-1] + mirror[:, MIRRORED]) / 2, targets[:, : len(CLASSES)]

    def loss(scores: Array, rows: Array | slice = slice(None)) -> float:
        return float(-(truth * np.log(scores))[rows].sum(1).mean())

    temperature = min(np.linspace(0.6, 2.0, 29).tolist(), key=lambda t: loss(softmax(logits / t)))
    layout, final = softmax(logits / temperature), targets[:, IS_FINAL] > 0
    driven = np.eye(len(MANOEUVRES))[targets[:, MANOEUVRE].astype(int)]
    counts = driven[final].T @ truth[final] + 1
    counts += counts[::-1, MIRRORED]
    table = (1 - FNET_ERROR) * counts / counts.sum(0) + FNET_ERROR / len(MANOEUVRES)
    # The map already shows the path, so the manoeuvre counts for less than a fresh observation.
    weight = min(
        np.linspace(0.1, 1, 10).tolist(),
        key=lambda w: loss(posterior(layout, driven, table**w), final),
    )
    return {"temperature": round(temperature, 3), "likelihood": (table**weight).round(4).tolist()}
