"""Keeps what frozen layers compute, so that training resumes where it stopped."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import numpy as np

from fptv_ros.common.arrays import Array


def cached(folder: Path, compute: Callable[[Array], Array], image: Array) -> Array:
    """Return `compute(image)`, stored under the hash of the image's bytes."""
    file = folder / f"{hashlib.sha1(image.tobytes(), usedforsecurity=False).hexdigest()}.npy"
    if not file.exists():
        save_arrays(file, compute(image))
    return np.asarray(np.load(file))


def staged(file: Path, compute: Callable[[], dict[str, Array]]) -> dict[str, Array]:
    """Return the arrays of one stage of training, computing them only if they are not stored."""
    if not file.exists():
        save_arrays(file, compute())
    with np.load(file) as stored:
        return dict(stored)


def save_arrays(file: Path, arrays: Array | dict[str, Array]) -> None:
    """Write a file that is never seen half-written."""
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_suffix(".partial")
    with partial.open("wb") as stream:
        if isinstance(arrays, dict):
            np.savez(stream, **arrays)  # type: ignore[arg-type]
        else:
            np.save(stream, arrays)
    partial.replace(file)


def run_folder(work: Path, *identity: object) -> Path:
    """Return a folder for checkpoints that only a run with the same inputs will resume from."""
    return work / f"run-{hashlib.sha256(repr(identity).encode()).hexdigest()[:8]}"
