"""A training loop with progress, and checkpoints to resume from."""

from pathlib import Path
from typing import Any

import keras
import numpy as np
from tqdm import tqdm

from .batches import Feed, Maker, in_turn
from .cache import save_arrays

CHECKPOINT_STEPS = 250
AVERAGED_STEPS = 10  # between the weights that go into an average


def adamw(
    rate: Any, decay: float, kind: type = keras.optimizers.AdamW
) -> keras.optimizers.Optimizer:
    """Return AdamW, or a `kind` of it, which decays only kernels."""
    optimizer = kind(rate, weight_decay=decay)
    optimizer.exclude_from_weight_decay(var_names=["bias", "gamma", "beta"])
    return optimizer


def cosine_adamw(
    peak: float, steps: int, decay: float, kind: type = keras.optimizers.AdamW
) -> keras.optimizers.Optimizer:
    """Return `adamw` with a short warm-up and a cosine schedule."""
    warmup = steps // 30
    rate = keras.optimizers.schedules.CosineDecay(
        0.0, steps - warmup, alpha=0.01, warmup_target=peak, warmup_steps=warmup
    )
    return adamw(rate, decay, kind)


def fit_steps(
    model: keras.Model,
    make: Maker,
    steps: int,
    checkpoint: Path,
    feed: Feed = in_turn,
    *,
    memory: int = 0,
) -> None:
    """Train a compiled model on the batches that `make` gives.

    With a `memory`, it ends as its own average over about so many steps. Keras's averaging would
    leave out the statistics of batch normalisation.
    """
    model.optimizer.build(model.trainable_variables)
    averages = [(keras.Variable(weight.numpy()), weight) for weight in model.weights if memory]
    variables = [*model.variables, *model.optimizer.variables, *(mean for mean, _ in averages)]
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
        if step % AVERAGED_STEPS == 0:
            for mean, weight in averages:
                mean.assign_add((weight - mean) / (1 + min(step / 4, memory) / AVERAGED_STEPS))
        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == steps:
            save_arrays(
                checkpoint, {str(i): variable.numpy() for i, variable in enumerate(variables)}
            )
            bar.set_postfix(loss=f"{np.mean(losses[-CHECKPOINT_STEPS:]):.4f}")
    for mean, weight in averages:
        weight.assign(mean)
