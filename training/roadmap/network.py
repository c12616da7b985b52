"""The segmenter's network: the start of MobileNetV4, and a light decoder.

Plain convolutions, ReLU and widths in multiples of 16 are what a CPU runs near its peak.
"""

from typing import Any

import keras
import numpy as np
from keras import layers, ops

from fptv_ros.common.arrays import Array

from ..pretrained import batch_norm_weights, load_weights
from .photos import UNSEEN
from .scheme import MASK, VIEW

BACKBONE = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
STAGES = (2, 2, 6, 2)  # blocks in each
EPSILON = 1e-5
CLASSES = UNSEEN + 1
ROWS = 64  # of the backbone's input
# How densely those are spread over the view's rows: side roads are thinnest from 16 m to 45 m.
DENSITY = (0, 30, 41, 62, 76, 100, 127), (0.2, 0.3, 1.25, 1.15, 0.6, 0.3, 0.22)
SPLIT = 2
SURE = 0.1  # A pixel this close to wholly seen or unseen is given as such.


def build() -> keras.Model:
    """Map a standard view, 0 to 255, to a plane of logits for each of the four classes."""
    view = keras.Input((VIEW.height, VIEW.width, 1), name="view")
    # The square root opens up shadows, where many a side road lies.
    x = ops.sqrt(ops.matmul(_row_shares(), layers.Reshape((VIEW.height, VIEW.width))(view)))
    x = layers.Reshape((ROWS, VIEW.width, 1))(layers.Rescaling(0.35, -3.5)(x))
    quarter, eighth, sixteenth, coarsest = _Backbone().stages(x)
    x = _pointwise(coarsest, 64)
    x = x + _pointwise(_spread(x, (3, 11)), 64)
    x = _pointwise(_spread(_upsample(x) + _pointwise(sixteenth, 64), (3, 7)), 48)
    x = _upsample(x) + _pointwise(eighth, 48)
    x = x + _pointwise(ops.relu(_pointwise(_spread(x, (3, 5)), 96)), 48)
    x = _upsample(_pointwise(_spread(x, (3, 5)), 32)) + layers.Conv2D(32, 1)(quarter)
    x = layers.Conv2D(32, 3, padding="same", activation="relu")(ops.relu(x))
    # Each cell answers for several rows, so that range is read more finely.
    x = layers.Permute((3, 1, 2))(layers.Conv2D(SPLIT * CLASSES, 1)(x))
    x = layers.Permute((1, 3, 2, 4))(layers.Reshape((CLASSES, SPLIT, -1, MASK.width))(x))
    x = layers.Reshape((CLASSES, -1, MASK.width))(x)
    return keras.Model(view, ops.matmul(_mask_rows(x.shape[2]), x))


def for_export(network: keras.Model) -> keras.Model:
    """Give road, other-ground and occluder probabilities, which sum to 0 where nothing is seen."""
    # ONNX Runtime is several times slower with the classes last, as its own softmax puts them.
    odds = ops.exp(network.output - ops.max(network.output, 1, keepdims=True))
    seen = ops.sum(odds[:, :UNSEEN], 1, keepdims=True)
    share = ops.clip((seen / (seen + odds[:, UNSEEN:]) - SURE) / (1 - 2 * SURE), 0, 1)
    mask = layers.Reshape((UNSEEN, -1))(odds[:, :UNSEEN] * (share / (seen + 1e-6)))
    mask = layers.Reshape((MASK.height, MASK.width, UNSEEN))(layers.Permute((2, 1))(mask))
    return keras.Model(network.input, mask)


def _row_edges() -> Array:
    """Return where each edge between the view's rows lies among the backbone's rows."""
    edges = np.cumsum([0, *np.interp(range(VIEW.height), *DENSITY)])
    return np.asarray(edges * ROWS / edges[-1])


def _row_shares() -> Array:
    """Return the matrix that averages the view's rows into the backbone's."""
    covered = np.clip(_row_edges() - np.arange(ROWS)[:, None], 0, 1)
    return np.asarray(np.diff(covered), np.float32)


def _mask_rows(count: int) -> Array:
    """Return the matrix that interpolates the mask's rows from `count` of the network's."""
    middles = _row_edges()[1::2] * count / ROWS - 0.5
    return np.array([np.interp(middles, range(count), row) for row in np.eye(count)], np.float32).T


def _upsample(x: Any) -> Any:
    return layers.UpSampling2D(interpolation="bilinear")(x)


def _pointwise(x: Any, channels: int) -> Any:
    return layers.BatchNormalization(momentum=0.95)(layers.Conv2D(channels, 1, use_bias=False)(x))


def _spread(x: Any, size: tuple[int, int]) -> Any:
    """Apply a depthwise convolution that starts as the identity."""
    kernel = np.zeros((*size, x.shape[-1], 1), np.float32)
    kernel[size[0] // 2, size[1] // 2] = 1
    layer = layers.DepthwiseConv2D(size, padding="same", use_bias=False)
    return _apply(layer, ops.relu(x), [kernel])


class _Backbone:
    """Rebuilds the published network from the names and shapes of its tensors."""

    def __init__(self) -> None:
        self._weights = load_weights(BACKBONE)
        self._weights["conv_stem.weight"] = self._weights["conv_stem.weight"].sum(2, keepdims=True)

    def stages(self, x: Any) -> list[Any]:
        x = ops.relu(self._conv(x, "conv_stem", "bn1", 2))
        outputs = []
        for stage, blocks in enumerate(STAGES):
            for block in range(blocks):
                x = self._block(x, f"blocks.{stage}.{block}", 1 if block else 2)
            outputs.append(x)
        return outputs

    def _block(self, x: Any, name: str, stride: int) -> Any:
        if f"{name}.conv.weight" in self._weights:
            return ops.relu(self._conv(x, f"{name}.conv", f"{name}.bn1", stride))
        y = x
        for part in ("dw_start", "pw_exp", "dw_mid", "pw_proj"):
            if f"{name}.{part}.conv.weight" in self._weights:
                step = stride if part == "dw_mid" else 1
                y = self._conv(y, f"{name}.{part}.conv", f"{name}.{part}.bn", step)
                y = ops.relu(y) if part in ("pw_exp", "dw_mid") else y
        return x + y if stride == 1 else y

    def _conv(self, x: Any, name: str, norm: str, stride: int) -> Any:
        kernel = self._weights[f"{name}.weight"]
        statistics = batch_norm_weights(self._weights, norm)
        if ".dw_" in name:
            layer = layers.DepthwiseConv2D(len(kernel), stride, "same", use_bias=False)
            kernel = kernel.transpose(0, 1, 3, 2)
        else:
            layer = layers.Conv2D(kernel.shape[-1], len(kernel), stride, "same", use_bias=False)
        normalise = layers.BatchNormalization(momentum=0.95, epsilon=EPSILON)
        return _apply(normalise, _apply(layer, x, [kernel]), statistics)


def _apply(layer: keras.Layer, x: Any, weights: list[Array]) -> Any:
    y = layer(x)
    layer.set_weights(weights)
    return y
