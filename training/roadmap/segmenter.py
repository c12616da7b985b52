"""Fits the road segmenter to its lessons."""

from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import ops

from fptv_ros.common.arrays import Array

from ..batches import on_all_cores
from ..fitting import cosine_adamw, fit_steps
from ..muon import Muon
from . import network
from .augment import plain_example, rough_example
from .lessons import Lesson, flank_road
from .obstructions import cut_bonnets
from .scheme import MASK

BATCH, PLAIN = 256, 160  # examples, and those of them that are on a clear day
PEAK_RATE, WEIGHT_DECAY = 4e-3, 0.05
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


def train_segmenter(lessons: dict[str, list[Lesson]], work: Path, steps: int) -> keras.Model:
    """Fit the segmenter to lessons, grouped as in `SHARES`, and return it ready to export."""
    pool = [lesson for group in lessons.values() for lesson in group]
    odds = np.concatenate([SHARES[name] * _odds(group) for name, group in lessons.items()])
    bonnets = cut_bonnets(lessons.get("bdd100k", []))

    def batch(rng: np.random.Generator) -> tuple[Array, Array]:
        chosen = rng.choice(len(pool), (BATCH, 2), p=odds / odds.sum())
        pairs = [plain_example(rng, pool[first], bonnets) for first, _ in chosen[:PLAIN]]
        pairs += [rough_example(rng, pool[i], pool[j], bonnets) for i, j in chosen[PLAIN:]]
        return np.stack([view for view, _ in pairs]), np.stack([target for _, target in pairs])

    model = network.build()
    model.compile(cosine_adamw(PEAK_RATE, steps, WEIGHT_DECAY, Muon), _loss)
    fit_steps(model, batch, steps, work / "segmenter.npz", on_all_cores)
    return network.for_export(model)


def _odds(group: list[Lesson]) -> Array:
    odds = 1 + FLANK_BONUS * np.minimum([flank_road(one) / FLANK_FULL for one in group], 1)
    return np.asarray(odds / odds.sum())


def _loss(target: Any, logits: Any) -> Any:
    surprise = ops.logsumexp(logits, 1, keepdims=True) - logits
    return ops.sum(target / 255 * _WEIGHTS[..., None].astype(np.float32) * surprise, 1)
