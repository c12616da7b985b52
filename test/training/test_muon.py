import numpy as np
import pytest

from support import require

keras = require("keras")
from fptv_training.fitting import cosine_adamw  # noqa: E402
from fptv_training.muon import Muon, orthogonal  # noqa: E402


@pytest.mark.parametrize("shape", [(16, 72), (72, 16)])
def test_a_step_keeps_its_directions_and_evens_out_their_sizes(shape):
    left, _, right = np.linalg.svd(np.random.default_rng(0).normal(size=shape), full_matrices=False)
    uneven = (left * np.geomspace(1, 0.02, 16)) @ right
    sizes = left.T @ np.asarray(orthogonal(keras.ops.cast(uneven, "float32"))) @ right.T
    assert sizes == pytest.approx(np.diag(np.diag(sizes)), abs=1e-3)
    assert np.diag(sizes) == pytest.approx(1, abs=0.35)


def test_a_convolution_learns_another_ones_kernel():
    keras.utils.set_random_seed(0)
    rng = np.random.default_rng(0)
    teacher, pupil = (keras.Sequential([keras.layers.Conv2D(16, 3)]) for _ in range(2))
    pupil.compile(cosine_adamw(0.08, 100, 0.0, Muon), "mse")
    for _ in range(100):
        images = rng.normal(size=(8, 8, 8, 4)).astype(np.float32)
        pupil.train_on_batch(images, teacher(images))
    assert pupil.get_weights()[0] == pytest.approx(teacher.get_weights()[0], abs=0.02)
