"""Pruning and frozen layers, on a tiny encoder with random weights. It needs the `train` extra."""

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from jianbao.ml.neural.encoder_graph import encoder_graph  # noqa: E402
from jianbao.ml.neural.session import open_session  # noqa: E402
from jianbao.training.neural import encoder  # noqa: E402
from jianbao.training.neural.frozen import FrozenLinear  # noqa: E402
from jianbao.training.neural.pruning import pruned  # noqa: E402

WIDTH, INNER, LAYER = 128, 256, "encoder.layer.0"


def encode(weights, ids, watch=lambda *_: None):
    return encoder.encode(weights, ids, [[-1]], {}, watch)


@pytest.fixture
def weights():
    torch.manual_seed(0)
    found = {"tokens": torch.randn(500, WIDTH), "places": torch.randn(20, WIDTH)}
    parts = ("self.query", "self.key", "self.value", "output.dense")
    shapes = {f"attention.{part}": (WIDTH, WIDTH) for part in parts}
    shapes |= {"intermediate.dense": (INNER, WIDTH), "output.dense": (WIDTH, INNER)}
    for name, shape in shapes.items():
        found[f"{LAYER}.{name}.weight"] = torch.randn(shape) / shape[1] ** 0.5
        found[f"{LAYER}.{name}.bias"] = torch.randn(shape[0]) / 10
    for name in ("embeddings", f"{LAYER}.attention.output", f"{LAYER}.output"):
        found[f"{name}.LayerNorm.gamma"] = 1 + torch.randn(WIDTH) / 10
        found[f"{name}.LayerNorm.beta"] = torch.randn(WIDTH) / 10
    return found


def test_the_graph_computes_what_torch_does(weights, tmp_path):
    ids, path = torch.randint(500, (1, 20)), tmp_path / "encoder.onnx"
    path.write_bytes(encoder_graph({n: v.numpy() for n, v in weights.items()}).SerializeToString())
    (features,) = open_session(path, 1).run(None, {"ids": ids.numpy()})
    assert np.abs(features - encode(weights, ids).numpy()).mean() < 0.03


def test_a_head_that_says_nothing_and_the_fainter_of_twin_neurons_go_first(weights):
    weights[f"{LAYER}.attention.output.dense.weight"][:, :64] = 0
    for part in ("weight", "bias"):
        inner = weights[f"{LAYER}.intermediate.dense.{part}"]
        inner[:128] = inner[128:]
    weights[f"{LAYER}.output.dense.weight"][:, :128] /= 5
    ids = torch.randint(500, (100, 20))

    def losses(watch):
        features = encode(weights, ids, watch)
        yield (features * torch.randn_like(features)).sum()

    slim = pruned(weights, losses, 0.5)
    assert slim[f"{LAYER}.attention.self.key.weight"].shape == (64, WIDTH)
    assert slim[f"{LAYER}.output.dense.weight"].shape == (WIDTH, 128)
    assert (encode(slim, ids) - encode(weights, ids)).abs().mean() < 0.01


def test_a_frozen_layer_has_the_gradients_of_a_plain_one():
    torch.manual_seed(0)
    weight, bias, slope = torch.randn(INNER, WIDTH), torch.randn(INNER), torch.randn(2, 9, INNER)
    shapes = (2, 9, WIDTH), (4, WIDTH), (INNER, 4)
    x, down, up = inputs = [torch.randn(shape, requires_grad=True) for shape in shapes]
    outputs = FrozenLinear(weight, bias)(x, down, up), x @ (weight + up @ down).T + bias
    ours, plain = ([y, *torch.autograd.grad(y, inputs, slope)] for y in outputs)
    assert all((a - b).norm() < 0.03 * b.norm() for a, b in zip(ours, plain, strict=True))
