"""The batches of a training run. Each is seeded by its step, so resuming is exact."""

import mmap
import multiprocessing
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from itertools import islice

import cv2
import joblib
import numpy as np

from fptv_ros.common.arrays import Array

Batch = tuple[Array, Array]
Maker = Callable[[np.random.Generator], Batch]
Feed = Callable[[Maker, range], Iterator[Batch]]
_jobs: list[tuple[Maker, list[list[Array]]]] = []  # in a worker, its one job


def in_turn(make: Maker, steps: range) -> Iterator[Batch]:
    """Make each batch when it is asked for."""
    return (_seeded(make, step) for step in steps)


def on_all_cores(make: Maker, steps: range) -> Iterator[Batch]:
    """Make the same batches ahead of time, to keep a GPU busy. They must all have one shape."""
    workers, like = joblib.cpu_count(), _seeded(make, 0)
    slots = [[_shared(part) for part in like] for _ in range(2 * workers)]
    fork = multiprocessing.get_context("fork")
    with _unthreaded(), ProcessPoolExecutor(workers, fork, _jobs.append, ((make, slots),)) as pool:
        orders = (pool.submit(_fill, step) for step in steps)
        pending = deque(islice(orders, len(slots)))
        while pending:
            inputs, targets = (part.copy() for part in slots[pending.popleft().result()])
            pending.extend(islice(orders, 1))
            yield inputs, targets


@contextmanager
def _unthreaded() -> Iterator[None]:
    """Stop OpenCV's threads, as a forked process would wait for threads that it does not have."""
    threads = cv2.getNumThreads()
    cv2.setNumThreads(0)
    try:
        yield
    finally:
        cv2.setNumThreads(threads)


def _seeded(make: Maker, step: int) -> Batch:
    return make(np.random.default_rng([7, step]))


def _shared(like: Array) -> Array:
    return np.frombuffer(mmap.mmap(-1, like.nbytes), like.dtype).reshape(like.shape)


def _fill(step: int) -> int:
    make, slots = _jobs[0]
    for shared, part in zip(slots[step % len(slots)], _seeded(make, step), strict=True):
        shared[:] = part
    return step % len(slots)
