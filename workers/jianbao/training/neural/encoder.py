"""The encoder in torch, as a function of its weights, whose layers may have any width."""

from collections.abc import Callable, Mapping, Sequence

import torch
from torch import Tensor
from torch.nn.functional import gelu, layer_norm, linear

from jianbao.ml.neural.encoder_graph import HEAD_WIDTH, LAYER_NORM_EPSILON, layers_in
from jianbao.training.neural.frozen import FrozenLinear

Weights = dict[str, Tensor]
# Is told the name, the input and the output of each sublayer's last dense layer.
Hook = Callable[[str, Tensor, Tensor], None]


def encode(
    weights: Weights,
    ids: Tensor,
    taps: Sequence[Sequence[int]],
    frozen: Mapping[str, FrozenLinear],
    watch: Hook | None = None,
) -> Tensor:
    """Runs the encoder, from [windows, n] to [windows, n, width], as `encoder_graph` does."""

    def dense(x: Tensor, name: str) -> Tensor:
        if watch:
            return linear(x, weights[f"{name}.weight"], weights[f"{name}.bias"])
        sides = (f"{name}.down", f"{name}.up")
        return frozen[name](x, *(weights[side] for side in sides if side in weights))

    def norm(x: Tensor, name: str) -> Tensor:
        gain, bias = (weights[f"{name}.LayerNorm.{part}"] for part in ("gamma", "beta"))
        return layer_norm(x, gain.shape, gain, bias, LAYER_NORM_EPSILON)

    def finish(x: Tensor, inner: Tensor, name: str) -> Tensor:
        output = dense(inner, f"{name}.dense")
        if watch:
            watch(f"{name}.dense", inner, output)
        return norm(x + output, name)

    x = norm(weights["tokens"][ids] + weights["places"][: ids.shape[1]], "embeddings")
    outputs = [x]
    for layer in layers_in(weights):
        parts = (dense(x, f"{layer}.attention.self.{part}") for part in ("query", "key", "value"))
        query, key, value = (part.unflatten(2, (-1, HEAD_WIDTH)).transpose(1, 2) for part in parts)
        # In bfloat16, torch's fused attention takes three times as long on windows this short.
        attention = (query / HEAD_WIDTH**0.5 @ key.mT).softmax(3)
        attended = (attention @ value).transpose(1, 2).flatten(2)
        x = finish(x, attended, f"{layer}.attention.output")
        x = finish(x, gelu(dense(x, f"{layer}.intermediate.dense")), f"{layer}.output")
        outputs.append(x)
    return torch.cat([torch.stack([outputs[at] for at in group]).mean(0) for group in taps], 2)
