"""The BiLSTM heads over the encoder's features: one tags every window, one chooses headlines."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from jianbao.ml.neural.gazetteer import FLAGS
from jianbao.ml.neural.layout import HEADLINE_HEADS, PAIR_BUCKETS, WIDTH, untaught_logits

PROJECTED, HIDDEN, LAYERS = 320, 256, 2
HEADLINE_HIDDEN = 160
TOKEN_WIDTH, PAIR_WIDTH = 48, 24
# Pairs and the gazetteer give the network a lexicon. Hiding them keeps it able to do without.
PAIR_DROPOUT, GAZETTEER_DROPOUT = 0.3, 0.15
DROPOUT = 0.1


class _BiLSTM(nn.Module):
    def __init__(self, features: int, embedded: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self.project = nn.Linear(features, PROJECTED)
        widths = [PROJECTED + embedded] + [2 * hidden] * (LAYERS - 1)
        self.layers = nn.ModuleList(nn.LSTM(width, hidden, bidirectional=True) for width in widths)
        self.output = nn.Linear(2 * hidden, outputs)

    def start_from(self, weights: Mapping[str, Tensor]) -> None:
        """Takes a head's weights. It may have fewer inputs and outputs."""
        for name, own in self.state_dict().items():
            if name in weights:
                own[tuple(map(slice, weights[name].shape))] = weights[name]

    def _projected(self, features: Tensor) -> Tensor:
        return self.project(self._dropped(features, DROPOUT, *features.shape[1:]))

    def _read(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """The logits, and the hidden states that they come from."""
        for depth, layer in enumerate(self.layers):
            x = layer(x)[0] + x if depth else layer(x)[0]
            x = self._dropped(x, DROPOUT, *x.shape[1:])
        return self.output(x).float(), x

    def _dropped(self, x: Tensor, rate: float, *shape: int) -> Tensor:
        """A mask that is shared along an axis costs far less to draw."""
        return x * ((torch.rand(shape) >= rate) / (1 - rate)).to(x.dtype) if self.training else x


class Head(_BiLSTM):
    """Scores marks, story ends, words, tags, names and titles. Arrays are [atoms, windows, ...]."""

    def __init__(self, tokens: int, features: int) -> None:
        super().__init__(features, TOKEN_WIDTH + 2 * PAIR_WIDTH, HIDDEN, WIDTH)
        self.tokens = nn.Embedding(tokens, TOKEN_WIDTH, sparse=True)
        self.pairs = nn.Embedding(PAIR_BUCKETS, PAIR_WIDTH, sparse=True)
        self.listed = nn.Linear(FLAGS, PROJECTED)
        for weight in (self.tokens.weight, self.pairs.weight, *self.listed.parameters()):
            nn.init.zeros_(weight)
        self.output.bias.data = torch.from_numpy(untaught_logits())

    def forward(
        self, features: Tensor, ids: Tensor, pairs: Tensor, listed: Tensor
    ) -> tuple[Tensor, Tensor]:
        listed = self._dropped(listed, GAZETTEER_DROPOUT, ids.shape[1], 1)
        projected = self._projected(features) + self.listed(listed)
        paired = self._dropped(self.pairs(pairs), PAIR_DROPOUT, *pairs.shape, 1).flatten(2)
        parts = (projected, self.tokens(ids), paired)
        return self._read(torch.cat([part.to(projected.dtype) for part in parts], 2))


class HeadlineHead(_BiLSTM):
    """Scores a story's opening, from the encoder's features and the other head's states."""

    def __init__(self, features: int) -> None:
        super().__init__(features + 2 * HIDDEN, 0, HEADLINE_HIDDEN, sum(HEADLINE_HEADS.values()))

    def forward(self, features: Tensor) -> Tensor:
        return self._read(self._projected(features))[0]
