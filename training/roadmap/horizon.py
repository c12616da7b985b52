"""The horizon's network, which finds junctions on the map around the vehicle."""

import math
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import layers, ops

from fptv_ros.common.arrays import Array
from fptv_ros.road import horizon_map as answer

from ..cache import run_folder
from ..fitting import adamw, fit_steps
from ..muon import Muon
from . import horizon_maps as truth
from .scheme import HORIZON
from .variation import hazed

BATCH = 32
INPUTS = 6
# Under a steady rate, the average of the weights errs less on real streets than an annealed set.
RATE, MEMORY = 2e-3, 600
DROPPED = 0.05  # the share of channels
DETAIL = 1.2  # the weight on where and what a junction is, against whether it is there
UNSURE = 2.0  # metres past `NEAR`, within which a cell may say either
# What a raw output of 1 stands for, and what one of 0 does.
_SCALES = np.array([1, 3, 3, 1, 1, 1, 1, 1, 1, 0.3, 0.3, 0.3, 0.3], np.float32)
_USUAL = np.array([-3, 0, 0, 0.5, 0.5, 0, 0, 0, 0, 0, math.pi / 2, 0, -math.pi / 2], np.float32)
_CELLS = answer.cell_centres(HORIZON.grid).astype(np.float32)


def build() -> keras.Model:
    """Map the cells around the vehicle to an answer for each block of them."""
    cells = keras.Input((HORIZON.horizon_rows, HORIZON.horizon_columns, INPUTS), name="map")
    fine = _conv(_conv(cells, 16, 4, 2), 32, 4, 2)
    fine = fine + _dropped(_conv(fine, 32))
    coarse = _conv(_dropped(fine), 64, 4, 2)
    for _ in range(3):
        coarse = coarse + _dropped(_conv(coarse, 64))
    x = _conv(fine + layers.UpSampling2D()(_conv(coarse, 32, 1)), 48)
    raw = layers.Conv2D(answer.CHANNELS, 1, kernel_initializer="zeros")(x)
    return keras.Model(cells, raw * _SCALES + _USUAL)


def _conv(x: Any, channels: int, size: int = 3, stride: int = 1) -> Any:
    # An even kernel at stride 2 keeps each output in the middle of its block, as mirroring needs.
    x = layers.Conv2D(channels, size, stride, "same", use_bias=False)(x)
    return layers.ReLU()(layers.BatchNormalization(momentum=0.95)(x))


def _dropped(x: Any) -> Any:
    return layers.SpatialDropout2D(DROPPED)(x)


def train_horizon(data: dict[str, Array], work: Path, steps: int) -> keras.Model:
    """Fit the network to simulated maps."""
    maps, targets = data["maps"], data["targets"]

    def batch(rng: np.random.Generator) -> tuple[Array, Array]:
        rows = rng.integers(len(maps), size=BATCH)
        cells, wanted = maps[rows], rasterise(targets[rows])
        cells[::2], wanted[::2] = cells[::2, :, ::-1].copy(), answer.mirrored(wanted[::2])
        return hazed(rng, cells, HORIZON.grid), wanted

    model = build()
    model.compile(adamw(RATE, 0.05, Muon), _loss)
    checkpoint = run_folder(work, BATCH, RATE, MEMORY, DROPPED, DETAIL) / "horizon.npz"
    fit_steps(model, batch, steps, checkpoint, memory=MEMORY)
    return model


def rasterise(targets: Array) -> Array:
    """Return what each cell should answer. NaN marks what it is not asked."""
    offsets = targets[:, None, None, :, :2] - _CELLS[:, :, None]
    gaps = np.hypot(offsets[..., 0], offsets[..., 1])
    nearest = targets[np.arange(len(targets))[:, None, None], gaps.argmin(-1)]
    gap, counts = gaps.min(-1), nearest[..., truth.COUNTS] > 0
    wanted = np.full((*gap.shape, answer.CHANNELS), np.nan, np.float32)
    wanted[..., answer.OFFSET] = nearest[..., :2] - _CELLS
    wanted[..., answer.CLASS] = nearest[..., truth.CLASS, None] == range(len(answer.JUNCTIONS))
    wanted[..., answer.APPROACH] = nearest[..., truth.APPROACH]
    wanted[..., answer.BEARINGS] = nearest[..., truth.BEARINGS]
    wanted[~counts | (gap > answer.NEAR + UNSURE)] = np.nan
    wanted[counts & (gap < answer.NEAR), answer.PRESENCE] = 1
    wanted[gap > answer.NEAR + UNSURE, answer.PRESENCE] = 0
    return wanted


def _loss(wanted: Any, given: Any) -> Any:
    asked = ops.cast(ops.logical_not(ops.isnan(wanted)), "float32")
    wanted = ops.nan_to_num(wanted)
    errors, log_sigma = ops.abs(given - wanted), ops.clip(given[..., answer.LOG_SIGMA], -1, 2.5)
    present = wanted[..., answer.PRESENCE]
    presence = ops.binary_crossentropy(present, given[..., answer.PRESENCE], from_logits=True)
    # The likelihood of a Laplace distribution with that standard deviation.
    position = math.sqrt(2) * errors[..., answer.OFFSET] * ops.exp(-log_sigma) + log_sigma
    classes = -wanted[..., answer.CLASS] * ops.log_softmax(given[..., answer.CLASS])
    angles = (errors * asked)[..., answer.APPROACH :]
    detail = 0.25 * ops.sum(position, -1) + 0.8 * ops.sum(classes, -1) + ops.sum(angles, -1)
    return 10 * (
        presence * asked[..., answer.PRESENCE] + DETAIL * detail * asked[..., answer.APPROACH]
    )
