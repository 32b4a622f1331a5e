"""Put a checkpoint's weights, and an adapter, into a graph that `transformers` exported."""

from copy import copy
from typing import Any

import numpy as np

from assin_sts.embeddings.encoders.onnx_graph import in_levels
from assin_sts.embeddings.encoders.transformer import Adapter, Transformer


def graph_and_weights(
    transformer: Transformer, adapter: Adapter, int8: bool
) -> tuple[bytes, dict[str, np.ndarray]]:
    """The weights stay outside the graph, because ONNX has a limit of 2 GB."""
    import onnx

    model = onnx.load_from_string(transformer.graph)
    with transformer.reading():
        weights = {
            tensor.name: transformer.tensor(tensor.external_data[0].value, adapter)
            for tensor in model.graph.initializer
            if tensor.external_data
        }
    if int8:
        _quantise(model, weights)
    return model.SerializeToString(), weights


def _quantise(model: Any, weights: dict[str, np.ndarray]) -> None:
    """Replace the product of each dense layer. Its weight comes to it through a transposition."""
    from onnx import helper, numpy_helper

    graph, nodes, replaced = model.graph, [], set()
    transposed = {
        node.output[0]: node.input[0]
        for node in graph.node
        if node.op_type == "Transpose" and node.input[0] in weights
    }
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in transposed:
            replaced.add(name := transposed[node.input[1]])
            nodes += _product_in_int8(node.input[0], name, node.output[0])
        else:
            nodes.append(copy(node))
    constants = {"unit": np.float32(1 / 127), "zero": np.uint8(128), "width_axis": np.array([-1])}
    for name in sorted(replaced):
        constants[f"{name}.levels"], constants[f"{name}.steps"] = in_levels(weights.pop(name).T)
    kept = [copy(tensor) for tensor in graph.initializer if tensor.name not in replaced]
    del graph.node[:], graph.initializer[:]
    graph.node.extend(node for node in nodes if not replaced.intersection(node.input))
    graph.initializer.extend(kept)
    graph.initializer.extend(
        numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()
    )
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


def _product_in_int8(x: str, weight: str, out: str) -> list[Any]:
    """Each token is quantised by itself, so that its vector does not depend on its batch."""
    from onnx.helper import make_node

    size, top, scaled, levels, product = (f"{out}.{step}" for step in range(5))
    operands = [levels, f"{weight}.levels", "unit", f"{weight}.steps", "zero"]
    return [
        make_node("Abs", [x], [size]),
        make_node("ReduceMax", [size, "width_axis"], [top]),
        make_node("Div", [x, top], [scaled]),
        make_node("QuantizeLinear", [scaled, "unit", "zero"], [levels]),
        make_node("MatMulIntegerToFloat", operands, [product], domain="com.microsoft"),
        make_node("Mul", [product, top], [out]),
    ]
