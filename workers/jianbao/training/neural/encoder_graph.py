"""Cuts the frozen encoder out of a pretrained BERT, as an ONNX graph with 7-bit weights."""

from collections.abc import Mapping, Sequence

import numpy as np
import onnx
from onnx import TensorProto

from jianbao.arrays import Floats
from jianbao.training.neural.graph import Graph

ATTENTION_HEADS = 12
LAYER_NORM_EPSILON = 1e-12


def encoder_graph(
    weights: Mapping[str, Floats], rows: Sequence[int], layers: int, longest: int
) -> onnx.ModelProto:
    """`ids` [1, n] to `features` [1, n, width], by the first `layers` and the vocabulary `rows`."""
    graph = Graph()

    def tensor(name: str) -> Floats:
        return weights[f"bert.{name}"]

    def dense(x: str, *names: str) -> str:
        matrix = np.concatenate([tensor(f"{name}.weight") for name in names]).T
        return graph.quantized_dense(
            x, matrix, np.concatenate([tensor(f"{n}.bias") for n in names])
        )

    def add_and_norm(x: str, skip: str, name: str) -> str:
        gain, bias = (graph.constant(tensor(f"{name}.LayerNorm.{p}")) for p in ("gamma", "beta"))
        return graph.fused(
            "SkipLayerNormalization", x, skip, gain, bias, epsilon=LAYER_NORM_EPSILON
        )

    table = tensor("embeddings.word_embeddings.weight")[list(rows)]
    places = tensor("embeddings.position_embeddings.weight")[:longest]
    places = places + tensor("embeddings.token_type_embeddings.weight")[0]
    zero, axis = graph.constant(np.array([0])), graph.constant(np.array([1]))
    length = graph.node("Shape", "ids", start=1)
    placed = graph.node("Slice", graph.constant(places[None]), zero, length, axis)
    x = add_and_norm(graph.quantized_lookup("ids", table, "tokens"), placed, "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(layers)):
        parts = [dense(x, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = graph.fused("MultiHeadAttention", *parts, num_heads=ATTENTION_HEADS)
        output = f"{layer}.attention.output"
        x = add_and_norm(dense(attended, f"{output}.dense"), x, output)
        inner = graph.fused("Gelu", dense(x, f"{layer}.intermediate.dense"))
        x = add_and_norm(dense(inner, f"{layer}.output.dense"), x, f"{layer}.output")
    return graph.model({"ids": (TensorProto.INT64, [1, "n"])}, {"features": x})
