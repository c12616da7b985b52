"""Muon, for convolutions too: each kernel's step is made orthogonal, so no direction lags."""

import math
from typing import Any

import keras
from keras import ops

MOMENTUM = 0.95
NARROWEST = 16  # inputs or outputs. Narrower weights, such as a last layer's, are left to AdamW.
STEP_SIZE = 0.2  # the root mean square of a step of AdamW's, over its learning rate
NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315  # Keller Jordan's quintic
ITERATIONS = 5


class Muon(keras.optimizers.AdamW):
    """Takes AdamW's learning rates. Keras's own Muon leaves out every convolution."""

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        """Step one weight."""
        inputs, outputs = math.prod(variable.shape[:-1]), variable.shape[-1]
        if min(inputs, outputs) < NARROWEST:
            super().update_step(gradient, variable, learning_rate)
            return
        momentum = self._momentums[self._get_variable_index(variable)]
        self.assign(momentum, MOMENTUM * momentum + gradient)
        step = orthogonal(ops.reshape(gradient + MOMENTUM * momentum, (inputs, outputs)))
        size = STEP_SIZE * math.sqrt(max(inputs, outputs)) * learning_rate
        self.assign_sub(variable, size * ops.reshape(step, variable.shape))


def orthogonal(matrix: Any) -> Any:
    """Return the matrix with each singular value brought near to 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return ops.transpose(orthogonal(ops.transpose(matrix)))
    x, (linear, cubic, quintic) = matrix / (ops.norm(matrix) + 1e-12), NEWTON_SCHULZ
    for _ in range(ITERATIONS):
        square = x @ ops.transpose(x)
        x = linear * x + (cubic * square + quintic * square @ square) @ x
    return x
