"""A training loop with progress, and checkpoints to resume from."""

from pathlib import Path

import keras
import numpy as np
from tqdm import tqdm

from .batches import Feed, Maker, in_turn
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
    model: keras.Model, make: Maker, steps: int, checkpoint: Path, feed: Feed = in_turn
) -> None:
    """Train a compiled model on the batches that `make` gives."""
    model.optimizer.build(model.trainable_variables)
    variables = [*model.weights, *model.optimizer.variables]
    if checkpoint.exists():
        with np.load(checkpoint) as stored:
            for index, variable in enumerate(variables):
                variable.assign(stored[str(index)])
    first = int(model.optimizer.iterations.numpy())
    losses = []
    batches = feed(make, range(first, steps))
    bar = tqdm(batches, checkpoint.stem, steps, initial=first, mininterval=2)
    for step, batch in enumerate(bar, first):
        losses.append(model.train_on_batch(*batch))
        model.reset_metrics()
        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == steps:
            save_arrays(
                checkpoint, {str(i): variable.numpy() for i, variable in enumerate(variables)}
            )
            bar.set_postfix(loss=f"{np.mean(losses[-CHECKPOINT_STEPS:]):.4f}")
