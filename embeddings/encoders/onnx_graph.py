"""BERT's layers as an ONNX graph, built from its weights with fused operators."""

from typing import Any

import numpy as np

from assin_sts.embeddings.encoders.bert import Bert
from assin_sts.embeddings.encoders.transformer import Adapter

_FUSED = ("Attention", "MultiHeadAttention", "BiasGelu", "MatMulIntegerToFloat")
_GELU_DIP = 0.17  # how far its lowest value is below zero
_GELU_ZERO = 24  # of the 256 levels, those that are kept for that dip
# Of 127: on processors without VNNI, two products of larger weights can overflow 16 bits.
_LEVELS = 64


def in_levels(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An (inputs, outputs) matrix in int8, and the value of one level for each output."""
    steps = np.maximum(abs(weight).max(axis=0), 1e-12) / _LEVELS
    return np.round(weight / steps).astype(np.int8), steps


def build_graph(bert: Bert, adapter: Adapter, int8: bool) -> bytes:
    """Takes `x` (windows, tokens, width), and gives the token vectors of each tap.

    With `int8`, the windows must be of one length. Each token is quantised by itself, so that its
    vector does not depend on its batch. Otherwise the graph also takes `lengths`.
    """
    from onnx import TensorProto, helper, numpy_helper

    layers = bert.layers(adapter)
    nodes: list[Any] = []
    constants: list[Any] = []
    reaches: dict[str, np.ndarray] = {}  # for a normalised output, how large each dimension gets

    def constant(array: np.ndarray) -> str:
        constants.append(numpy_helper.from_array(array, f"constant{len(constants)}"))
        return constants[-1].name

    def node(operator: str, *inputs: str, outputs: int = 1, **attributes: Any) -> Any:
        names = [f"node{len(nodes)}.{number}" for number in range(outputs)]
        domain = "com.microsoft" if operator in _FUSED else ""
        nodes.append(helper.make_node(operator, inputs, names, domain=domain, **attributes))
        return names if outputs > 1 else names[0]

    def dense(number: int, name: str) -> tuple[np.ndarray, str]:
        weight, bias = layers[number][name]
        return weight, constant(bias)

    def number_of(value: float, kind: type = np.float32) -> str:
        return constant(np.array(value, dtype=kind))

    def whole_times(x: str, tops: str, zero: int, weight: np.ndarray) -> str:
        """Each token's value in `tops` becomes level 255, and 0 becomes level `zero`."""
        unit, origin = number_of(1 / (255 - zero)), number_of(zero, np.uint8)
        levels = node("QuantizeLinear", node("Div", x, tops), unit, origin)
        whole, steps = map(constant, in_levels(weight))
        return node("Mul", node("MatMulIntegerToFloat", levels, whole, unit, steps, origin), tops)

    def top(x: str, least: float) -> str:
        return node("Max", node("ReduceMax", x, axes=[2]), number_of(least))

    def times(x: str, weight: np.ndarray, after_gelu: bool = False) -> str:
        if not int8:
            return node("MatMul", x, constant(weight))
        if after_gelu:
            return whole_times(x, top(x, _GELU_DIP * (255 / _GELU_ZERO - 1)), _GELU_ZERO, weight)
        # A few dimensions are far larger than the rest, and would take up the 256 levels.
        if x in reaches:
            x, weight = node("Mul", x, constant(1 / reaches[x])), weight * reaches[x][:, None]
        return whole_times(x, top(node("Abs", x), 1e-6), 128, weight)

    def attend(number: int, x: str) -> str:
        weight, bias = dense(number, "attend")
        if not int8:
            return node("Attention", x, constant(weight), bias, "lengths", num_heads=bert.heads)
        parts = node("Split", times(x, weight), outputs=3, axis=2)
        return node("MultiHeadAttention", *parts, bias, num_heads=bert.heads)

    def add_and_norm(number: int, name: str, inner: str, skipped: str) -> str:
        (weight, bias), (scale, shift) = dense(number, name), layers[number][f"{name}_norm"]
        total = node(
            "Add", node("Add", times(inner, weight, after_gelu=name == "narrow"), bias), skipped
        )
        out = node(
            "LayerNormalization", total, constant(scale), constant(shift), epsilon=bert.epsilon
        )
        reach = 3 * abs(scale) + abs(shift)
        reaches[out] = np.maximum(reach / np.median(reach), 1)
        return out

    x, states = "x", []
    for number in range(bert.depth):
        x = add_and_norm(number, "mix", attend(number, x), x)
        weight, bias = dense(number, "widen")
        x = add_and_norm(number, "narrow", node("BiasGelu", times(x, weight), bias), x)
        states.append(x)

    def tensor(name: str) -> Any:
        return helper.make_tensor_value_info(
            name, TensorProto.FLOAT, ["windows", "tokens", bert.width]
        )

    inputs = [
        tensor("x"),
        *(
            []
            if int8
            else [helper.make_tensor_value_info("lengths", TensorProto.INT32, ["windows"])]
        ),
    ]
    outputs = [tensor(node("Identity", states[tap])) for tap in bert.taps]
    operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    model = helper.make_model(
        helper.make_graph(nodes, "encoder", inputs, outputs), opset_imports=operators, ir_version=8
    )
    model.graph.initializer.extend(constants)
    return model.SerializeToString()
