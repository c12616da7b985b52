import os
from concurrent.futures import BrokenExecutor

import cv2
import numpy as np
import pytest

from support import require

require("joblib")
from fptv_training.batches import in_turn, on_all_cores  # noqa: E402


def make(rng):
    return rng.integers(255, size=(3, 4), dtype=np.uint8), rng.random(3)


@pytest.mark.parametrize("steps", [range(0), range(1), range(7, 90)])
def test_batches_made_ahead_are_those_made_in_turn(steps):
    np.testing.assert_equal(list(on_all_cores(make, steps)), list(in_turn(make, steps)))


def test_opencv_gets_its_threads_back():
    before = cv2.getNumThreads()
    cv2.setNumThreads(3)
    list(on_all_cores(make, range(2)))
    after = cv2.getNumThreads()
    cv2.setNumThreads(before)
    assert after == 3


def test_an_error_in_a_worker_reaches_the_training_loop():
    def fussy(rng):
        if rng.bit_generator.seed_seq.entropy[-1] == 5:
            raise ValueError("no such lesson")
        return make(rng)

    with pytest.raises(ValueError, match="no such lesson"):
        list(on_all_cores(fussy, range(9)))


def test_a_worker_that_dies_ends_the_training_loop():
    parent = os.getpid()

    def fatal(rng):
        return make(rng) if os.getpid() == parent else os._exit(1)

    with pytest.raises(BrokenExecutor):
        list(on_all_cores(fatal, range(9)))
