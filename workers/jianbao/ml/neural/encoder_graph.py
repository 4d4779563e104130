"""The encoder as an ONNX graph with 7-bit weights. They keep the names that BERT gives them."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper

from jianbao.ml.arrays import Floats
from jianbao.ml.neural.graph import Graph

HEAD_WIDTH = 64
LAYER_NORM_EPSILON = 1e-12
# A layer's dense parts, in the order in which they run.
DENSE_PARTS = (
    *(f"attention.self.{part}" for part in ("query", "key", "value")),
    *(f"{part}.dense" for part in ("attention.output", "intermediate", "output")),
)


def layers_in(names: Iterable[str]) -> list[str]:
    layers = {name.partition(".attention")[0] for name in names if ".attention" in name}
    return sorted(layers, key=lambda layer: int(layer.rpartition(".")[2]))


def encoder_graph(
    weights: Mapping[str, Floats], taps: Sequence[Sequence[int]] = ((-1,),)
) -> onnx.ModelProto:
    """Builds the graph from `ids` [1, n] to `features` [1, n, width].

    The features are the mean output of each group of layers in `taps`, side by side.
    """
    graph = Graph()

    def dense(x: str, name: str) -> str:
        return graph.quantized_dense(x, weights[f"{name}.weight"].T, weights[f"{name}.bias"])

    def add_and_norm(x: str, skip: str, name: str) -> str:
        # In plain steps, which are vectorized. The fused operator takes four times as long.
        def mean(values: str) -> str:
            return graph.node("ReduceMean", values, axes=[-1])

        total = graph.node("Add", x, skip)
        centred = graph.node("Sub", total, mean(total))
        variance = mean(graph.node("Mul", centred, centred))
        epsilon = graph.constant(np.array(LAYER_NORM_EPSILON, dtype=np.float32))
        scale = graph.node("Reciprocal", graph.node("Sqrt", graph.node("Add", variance, epsilon)))
        gain, bias = (graph.constant(weights[f"{name}.LayerNorm.{p}"]) for p in ("gamma", "beta"))
        return graph.node("Add", graph.node("Mul", graph.node("Mul", centred, scale), gain), bias)

    zero, axis = graph.constant(np.array([0])), graph.constant(np.array([1]))
    length = graph.node("Shape", "ids", start=1)
    placed = graph.node("Slice", graph.constant(weights["places"][None]), zero, length, axis)
    tokens = graph.quantized_lookup("ids", weights["tokens"], "tokens")
    x = add_and_norm(tokens, placed, "embeddings")
    outputs = [x]
    for layer in layers_in(weights):
        parts = [dense(x, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        heads = len(weights[f"{layer}.attention.self.query.bias"]) // HEAD_WIDTH
        attended = graph.fused("MultiHeadAttention", *parts, num_heads=heads)
        output = f"{layer}.attention.output"
        x = add_and_norm(dense(attended, f"{output}.dense"), x, output)
        inner = graph.fused("Gelu", dense(x, f"{layer}.intermediate.dense"))
        x = add_and_norm(dense(inner, f"{layer}.output.dense"), x, f"{layer}.output")
        outputs.append(x)
    means = (graph.node("Mean", *(outputs[depth] for depth in group)) for group in taps)
    features = graph.node("Concat", *means, axis=2)
    return graph.model({"ids": (TensorProto.INT64, [1, "n"])}, {"features": features})


def encoder_weights(model: onnx.ModelProto) -> dict[str, Floats]:
    """Reads a graph's weights back, by the order in which it was built."""
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    nodes = model.graph.node
    dense = [node.input for node in nodes if node.op_type == "DynamicQuantizeMatMul"]
    layers = [f"encoder.layer.{n}" for n in range(len(dense) // len(DENSE_PARTS))]
    weights = {"tokens": stored["tokens"] * stored["tokens.scale"]}
    weights["places"] = next(stored[n.input[0]][0].copy() for n in nodes if n.op_type == "Slice")
    names = (f"{layer}.{part}" for layer in layers for part in DENSE_PARTS)
    for name, (_, levels, scale, _, bias) in zip(names, dense, strict=True):
        weights[f"{name}.weight"] = np.ascontiguousarray((stored[levels] * stored[scale]).T)
        weights[f"{name}.bias"] = stored[bias].copy()
    operands = (stored.get(node.input[1]) for node in nodes if node.op_type in ("Mul", "Add"))
    vectors = (value.copy() for value in operands if value is not None and value.size > 1)
    sublayers = (f"{layer}.{part}" for layer in layers for part in ("attention.output", "output"))
    norms = (f"{n}.LayerNorm.{p}" for n in ("embeddings", *sublayers) for p in ("gamma", "beta"))
    return weights | dict(zip(norms, vectors, strict=True))
