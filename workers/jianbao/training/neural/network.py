"""An engine's whole network in torch: the encoder, the head and the headline tagger."""

from collections.abc import Sequence
from functools import cached_property

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from jianbao.ml.neural.encoder_graph import DENSE_PARTS, layers_in
from jianbao.training.neural.batches import Batch
from jianbao.training.neural.encoder import Hook, Weights, encode
from jianbao.training.neural.examples import COLUMN, UNKNOWN
from jianbao.training.neural.frozen import FrozenLinear
from jianbao.training.neural.head import Head, HeadlineHead
from jianbao.training.neural.lessons import Lessons
from jianbao.training.neural.losses import headline_losses, tagging_losses

# Shares of the head's learning rate.
_ADAPTER_RATE, _HEADLINE_RATE, _OUTPUT_RATE = 3.0, 1.5, 5.0
_RANK = 32


def is_adapter(name: str) -> bool:
    return name.endswith((".up", ".down"))


def has_bfloat16() -> bool:
    return torch.ops.mkldnn._is_mkldnn_bf16_supported() and torch.cpu._is_avx512_bf16_supported()


class TrainedNetwork(nn.Module):
    """Maps a batch to its losses. `frame` has the ids before and after a window.

    A teacher `writes` its answers, and a student `reads` them.
    """

    def __init__(self, encoder: Weights, taps: Sequence[Sequence[int]], frame: list[int]) -> None:
        super().__init__()
        self.encoder, self.taps, self._frame = encoder, taps, frame
        tokens, width = encoder["tokens"].shape
        self.head, self.headline = Head(tokens, width * len(taps)), HeadlineHead(width * len(taps))
        self.writes: Lessons | None = None
        self.reads: Lessons | None = None
        self.adapters = nn.ParameterList()

    def add_adapters(self, first_layer: int) -> None:
        """Makes the encoder's layers trainable from this one up, through low-rank adapters."""
        weights = self.encoder
        for layer in layers_in(weights)[first_layer:]:
            for name in (f"{layer}.{part}" for part in DENSE_PARTS):
                outputs, inputs = weights[f"{name}.weight"].shape
                weights.setdefault(f"{name}.up", torch.zeros(outputs, _RANK))
                weights.setdefault(f"{name}.down", torch.randn(_RANK, inputs) / (3 * inputs) ** 0.5)
        tuned = {name: nn.Parameter(weights[name]) for name in sorted(filter(is_adapter, weights))}
        self.adapters, self.encoder = nn.ParameterList(tuned.values()), weights | tuned

    def rates(self) -> dict[nn.Module, float]:
        """The parts whose learning rate differs from the head's."""
        return {
            self.adapters: _ADAPTER_RATE,
            self.headline: _HEADLINE_RATE,
            self.head.output: _OUTPUT_RATE,
        }

    @cached_property
    def _frozen(self) -> dict[str, FrozenLinear]:
        weights = self.encoder
        names = (f"{layer}.{part}" for layer in layers_in(weights) for part in DENSE_PARTS)
        return {n: FrozenLinear(weights[f"{n}.weight"], weights[f"{n}.bias"]) for n in names}

    def features(self, batch: Batch, watch: Hook | None = None) -> Tensor:
        """The encoder's output, as [atoms, windows, width]. It is watched in full precision."""
        rows = pad(batch.ids.long().T, (1, 1))
        rows[:, 0], rows[:, -1] = self._frame
        encoded = encode(self.encoder, rows, self.taps, self._frozen, watch)
        return encoded[:, 1:-1].transpose(0, 1)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        features = self.features(batch)
        inputs = (features, batch.ids, batch.pairs, batch.listed)
        logits, hidden = self.head.train()(*inputs)
        if self.writes:
            with torch.no_grad():
                self.writes.write(batch, self.head.eval()(*inputs)[0])
        losses = tagging_losses(logits, batch.labels, self.reads and self.reads.read(batch))
        inside = batch.labels[..., COLUMN["kept"]] != UNKNOWN
        if (titled := inside.any(0)).any():
            # The stories on either side are hidden from it.
            scores = self.headline(
                (torch.cat([features, hidden], 2) * inside[..., None])[:, titled]
            )
            with torch.autocast("cpu", enabled=False):
                losses |= headline_losses(scores, batch.labels[:, titled])
        return losses
