"""A training loop with progress, and checkpoints to resume from."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np
from tqdm import tqdm

from .cache import save_arrays

CHECKPOINT_STEPS = 250


def cosine_adamw(
    peak: float, steps: int, decay: float, kind: type = keras.optimizers.AdamW
) -> keras.optimizers.Optimizer:
    """Return AdamW, or a `kind` of it, with a short warm-up and a cosine schedule."""
    warmup = steps // 30
    rate = keras.optimizers.schedules.CosineDecay(
        0.0, steps - warmup, alpha=0.01, warmup_target=peak, warmup_steps=warmup
    )
    optimizer = kind(rate, weight_decay=decay)
    optimizer.exclude_from_weight_decay(var_names=["bias", "gamma", "beta"])
    return optimizer


def fit_steps(
    model: keras.Model,
    batch: Callable[[np.random.Generator], tuple[Any, Any]],
    steps: int,
    checkpoint: Path,
) -> None:
    """Train a compiled model. Each step's batch is seeded by its number, so resuming is exact."""
    model.optimizer.build(model.trainable_variables)
    variables = [*model.weights, *model.optimizer.variables]
    if checkpoint.exists():
        with np.load(checkpoint) as stored:
            for index, variable in enumerate(variables):
                variable.assign(stored[str(index)])
    first = int(model.optimizer.iterations.numpy())
    losses = []
    bar = tqdm(range(first, steps), checkpoint.stem, steps, initial=first, mininterval=2)
    for step in bar:
        losses.append(model.train_on_batch(*batch(np.random.default_rng([7, step]))))
        model.reset_metrics()
        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == steps:
            save_arrays(
                checkpoint, {str(i): variable.numpy() for i, variable in enumerate(variables)}
            )
            bar.set_postfix(loss=f"{np.mean(losses[-CHECKPOINT_STEPS:]):.4f}")
