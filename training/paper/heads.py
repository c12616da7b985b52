"""The layers of T-Net and F-Net that learn, with the paper's optimiser and early stopping."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Generic, TypeVar

import keras
import numpy as np
from keras import layers
from tqdm import tqdm

from fptv_ros.common.arrays import Array
from fptv_ros.junctions.exits import CLASSES, MANOEUVRES, Exits

from ..cache import run_folder, save_arrays
from .backbones import vgg16
from .features import Motion, View

LEARNING_RATE = 1e-5
WEIGHT_DECAY = 1e-6
DROPOUT = 0.5
LSTM_UNITS = 128
BATCH = 8
IMAGES_PER_PASSAGE = 3  # in each epoch, where it has that many
T_EPOCHS, T_PATIENCE = 40, 4
F_EPOCHS, F_PATIENCE = 500, 50  # Its validation loss can stay level for the first 30 epochs.
SETTINGS = LEARNING_RATE, WEIGHT_DECAY, DROPOUT, LSTM_UNITS, BATCH  # that a checkpoint is for

_Item = TypeVar("_Item", View, Motion)


def train_tnet(
    training: Sequence[View], validation: Sequence[View], work: Path, effort: float
) -> keras.Model:
    """Fit VGG16's fifth block and the dense layers, on any image in the window."""
    keras.utils.set_random_seed(0)
    block = vgg16()[1]
    dense = [
        layer
        for units in (512, 128)
        for layer in (layers.Dense(units, "relu"), layers.Dropout(DROPOUT))
    ]
    model = keras.Sequential(
        [
            keras.Input(block.input_shape[1:]),
            block,
            layers.Flatten(),
            *dense,
            layers.Dense(len(CLASSES), "softmax"),
        ]
    )

    def inputs(view: View, rng: np.random.Generator | None) -> Array:
        return view.frames[rng.integers(len(view.frames))] if rng else view.middle

    drawn = [view for view in training for _ in view.frames[:IMAGES_PER_PASSAGE]]
    epochs = max(1, round(T_EPOCHS * effort))
    _fit(model, _Task("tnet", inputs, CLASSES), drawn, validation, (epochs, T_PATIENCE), work)
    return model


def train_fnet(
    training: Sequence[Motion], validation: Sequence[Motion], work: Path, effort: float
) -> keras.Model:
    """Fit the LSTM to the manoeuvre that odometry gives."""
    keras.utils.set_random_seed(0)
    lstm = layers.LSTM(LSTM_UNITS, use_cudnn=False)
    sequence = keras.Input(training[0].steps.shape, name="features")
    model = keras.Sequential(
        [sequence, lstm, layers.Dropout(DROPOUT), layers.Dense(len(MANOEUVRES), "softmax")]
    )
    task = _Task[Motion]("fnet", lambda motion, _: motion.steps, MANOEUVRES)
    epochs = max(1, round(F_EPOCHS * effort))
    _fit(model, task, training, validation, (epochs, F_PATIENCE), work)
    return model


class _Task(Generic[_Item]):
    def __init__(
        self,
        name: str,
        inputs: Callable[[_Item, np.random.Generator | None], Array],
        classes: Sequence[Exits],
    ) -> None:
        self.name, self._classes = name, classes
        self._inputs: Callable[[_Item, np.random.Generator | None], Array] = inputs

    def identity(self, examples: Sequence[_Item]) -> list[tuple[str, float]]:
        return [(e.truth.label, float(self._inputs(e, None).sum())) for e in examples]

    def batches(
        self, examples: Sequence[_Item], rng: np.random.Generator | None = None
    ) -> Iterator[tuple[Array, Array]]:
        order = rng.permutation(len(examples)) if rng else np.arange(len(examples))
        for start in range(0, len(order), BATCH):
            chosen = [examples[index] for index in order[start : start + BATCH]]
            yield (
                np.stack([self._inputs(e, rng) for e in chosen]),
                np.array([self._classes.index(e.truth) for e in chosen]),
            )


def _fit(
    model: keras.Model,
    task: _Task[_Item],
    training: Sequence[_Item],
    validation: Sequence[_Item],
    schedule: tuple[int, int],
    work: Path,
) -> None:
    """Keep the weights with the best validation loss. An interrupted run resumes from them."""
    epochs, patience = schedule
    model.compile(
        keras.optimizers.Adam(LEARNING_RATE, weight_decay=WEIGHT_DECAY),
        "sparse_categorical_crossentropy",
    )
    folder = run_folder(
        work, task.identity(training), task.identity(validation), schedule, SETTINGS
    )
    checkpoint = folder / f"{task.name}.npz"
    done = checkpoint.with_suffix(".done")

    def restore() -> tuple[int, float]:
        with np.load(checkpoint) as stored:
            model.set_weights([stored[str(index)] for index in range(len(model.weights))])
            return int(stored["epoch"]), float(stored["loss"])

    best_epoch, best_loss = restore() if checkpoint.exists() else (-1, np.inf)
    if done.exists():
        return
    bar = tqdm(range(best_epoch + 1, epochs), f"{folder.name} {task.name}", mininterval=2)
    for epoch in bar:
        for x, y in task.batches(training, np.random.default_rng(epoch)):
            model.train_on_batch(x, y)
        chances = [
            model.predict_on_batch(x)[np.arange(len(y)), y] for x, y in task.batches(validation)
        ]
        loss = -np.log(np.concatenate(chances) + 1e-9).mean()
        bar.set_postfix(validation_loss=f"{loss:.3f}", refresh=False)
        if loss < best_loss:
            best_epoch, best_loss = epoch, loss
            weights = {str(index): weight for index, weight in enumerate(model.get_weights())}
            save_arrays(checkpoint, {**weights, "epoch": np.array(epoch), "loss": np.array(loss)})
        elif epoch - best_epoch >= patience:
            break
    restore()
    done.touch()
