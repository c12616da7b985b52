"""Rewrites what tf2onnx emits into the forms that runtimes fuse."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import onnx
import onnxslim
from onnx import helper, numpy_helper

# Operators in a row, each with the scalar constants that it must have, or None for any scalar.
Chain = tuple[tuple[str, tuple[float, ...] | None], ...]
HARD_SIGMOID: Chain = (("Add", (3,)), ("Clip", (0, 6)), ("Mul", (1 / 6,)))
RESCALING: Chain = (("Mul", None), ("Add", None))


def tidy(model: Any) -> Any:
    """Return an equivalent, faster graph."""
    model = onnxslim.slim(model)
    graph = model.graph
    graph.doc_string = ""
    for first, _, last in list(_chains(graph, HARD_SIGMOID)):
        last.CopyFrom(
            helper.make_node("HardSigmoid", first.input[:1], last.output, alpha=1 / 6, beta=0.5)
        )
    for scale, shift in list(_chains(graph, RESCALING)):
        users = [node for node in graph.node if shift.output[0] in node.input]
        if [node.op_type for node in users] == ["Reshape"]:
            _reshape_first(scale, shift, users[0])
    shapes = {v.name: [d.dim_value for d in v.type.tensor_type.shape.dim] for v in graph.value_info}
    for node in graph.node:
        if node.op_type == "AveragePool" and shapes.get(node.output[0], [])[2:] == [1, 1]:
            node.CopyFrom(helper.make_node("GlobalAveragePool", node.input, node.output))
    del graph.value_info[:]
    return onnxslim.slim(onnx.shape_inference.infer_shapes(model))


def _reshape_first(*nodes: Any) -> None:
    """ONNX Runtime broadcasts a scalar one element at a time when the last axis has length 1."""
    steps = [(node.op_type, node.input[1]) for node in nodes]
    for node, (operator, constant) in zip(nodes, [steps[-1], *steps[:-1]], strict=True):
        node.CopyFrom(helper.make_node(operator, [node.input[0], constant], node.output))


def _chains(graph: Any, chain: Chain) -> Iterator[list[Any]]:
    scalars = {
        t.name: numpy_helper.to_array(t).item() for t in graph.initializer if np.prod(t.dims) == 1
    }
    uses = Counter(name for node in graph.node for name in node.input)
    follower = {
        node.input[0]: node for node in graph.node if node.input and uses[node.input[0]] == 1
    }
    for start in graph.node:
        node, found = start, []
        for operator, wanted in chain:
            if node is None or node.op_type != operator or not set(node.input[1:]) <= set(scalars):
                break
            if wanted and not np.allclose([scalars[name] for name in node.input[1:]], wanted):
                break
            found.append(node)
            node = follower.get(node.output[0])
        else:
            yield found
