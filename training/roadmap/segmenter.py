"""Fits the road segmenter to its lessons."""

from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import keras
import numpy as np
from keras import ops

from fptv_ros.common.arrays import Array

from ..fitting import cosine_adamw, fit_steps
from ..muon import Muon
from . import network
from .augment import plain_example, rough_example
from .lessons import Lesson, flank_road
from .obstructions import cut_bonnets
from .scheme import MASK

BATCH = 16
# Unlabelled stills come from many more streets than the drives, so they are drawn nearly as often.
SHARES = {
    "camvid": 0.17,
    "bdd100k": 0.06,
    "kitti_road": 0.19,
    "stills": 0.18,
    "drives": 0.31,
    "simulated": 0.09,
}
FLANK_BONUS, FLANK_FULL = 3.0, 0.1  # A lesson with this share of flank road is drawn more often.
# By rows below the horizon. Most of the loss lies from 17 m to 37 m, where side roads are thin.
ROW_WEIGHTS = (-2, 5, 8, 17, 24, 36), (0.1, 0.5, 3, 3, 1.4, 0.6)
CLASS_WEIGHTS = 1, 1, 1, 0.7
_WEIGHTS = np.outer(CLASS_WEIGHTS, np.interp(np.arange(MASK.height) - MASK.cy, *ROW_WEIGHTS))


class Round(NamedTuple):
    """One rise and fall of the learning rate."""

    share: float  # of all steps, in proportion
    peak: float
    plain: int  # examples in each batch that are on a clear day
    optimizer: type = keras.optimizers.AdamW


# After the first round, the batch norms are fixed. After the second, the first block learns too.
ROUNDS = (Round(17, 2.5e-3, 7), Round(34, 1e-3, 10), Round(48, 1.5e-3, 11, Muon))


def train_segmenter(lessons: dict[str, list[Lesson]], work: Path, steps: int) -> keras.Model:
    """Fit the segmenter to lessons, grouped as in `SHARES`, and return it ready to export."""
    pool = [lesson for group in lessons.values() for lesson in group]
    odds = np.concatenate([SHARES[name] * _odds(group) for name, group in lessons.items()])
    bonnets = cut_bonnets(lessons.get("bdd100k", []))

    def batch(plain: int, rng: np.random.Generator) -> tuple[Array, Array]:
        chosen = rng.choice(len(pool), (BATCH, 2), p=odds / odds.sum())
        pairs = [plain_example(rng, pool[first], bonnets) for first, _ in chosen[:plain]]
        pairs += [rough_example(rng, pool[i], pool[j], bonnets) for i, j in chosen[plain:]]
        return np.stack([view for view, _ in pairs]), np.stack([target for _, target in pairs])

    model = network.build()
    for number, (share, peak, plain, optimizer) in enumerate(ROUNDS, 1):
        count = round(steps * share / sum(one.share for one in ROUNDS))
        model.compile(cosine_adamw(peak, count, 0.03, optimizer), _loss)
        fit_steps(model, partial(batch, plain), count, work / f"segmenter-{number}.npz")
        (network.freeze_statistics if number == 1 else network.thaw_first_block)(model)
    return network.for_export(model)


def _odds(group: list[Lesson]) -> Array:
    odds = 1 + FLANK_BONUS * np.minimum([flank_road(one) / FLANK_FULL for one in group], 1)
    return np.asarray(odds / odds.sum())


def _loss(target: Any, logits: Any) -> Any:
    surprise = ops.logsumexp(logits, 1, keepdims=True) - logits
    return ops.sum(target * _WEIGHTS[..., None].astype(np.float32) * surprise, 1)
