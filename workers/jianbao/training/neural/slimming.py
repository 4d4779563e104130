"""Runs the whole network over a few batches, so that pruning can see what the head relies on."""

from collections.abc import Iterator
from itertools import islice

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from jianbao.ml.neural.layout import OUTPUTS
from jianbao.training.neural.batches import ATOMS_PER_BATCH, Shards
from jianbao.training.neural.encoder import Hook, Weights
from jianbao.training.neural.losses import LOSS_WEIGHTS
from jianbao.training.neural.network import TrainedNetwork
from jianbao.training.neural.pruning import pruned

# Of the encoder's multiplications. With all of them, two cores fall just short of 500 channels.
KEPT_SHARE = 0.82
BATCHES = 40
# How much a change in what the head reads counts, even where its answers stay the same.
FEATURE_WEIGHT = 3.0


def slimmed(network: TrainedNetwork, shards: Shards, seed: int) -> Weights:
    """The network's encoder, pruned."""
    head = network.head.eval()

    def losses(watch: Hook) -> Iterator[Tensor]:
        for batch in islice(
            shards.batches(seed), min(BATCHES, shards.atoms // ATOMS_PER_BATCH + 1)
        ):
            features = network.features(batch, watch)
            logits, _ = head(features, batch.ids, batch.pairs, batch.listed)
            yield _drawn_loss(head.project(features), logits.flatten(0, 1))

    weights = pruned(network.encoder, losses, KEPT_SHARE)
    head.zero_grad()
    return weights


def _drawn_loss(read: Tensor, logits: Tensor) -> Tensor:
    """A loss on targets that the network draws itself, which gives the Fisher information."""
    spread = (2 * FEATURE_WEIGHT / read.var(dim=(0, 1)).sum().item()) ** 0.5
    loss = spread * (read * torch.randn_like(read)).sum()
    for name, columns in OUTPUTS.items():
        drawn = logits[:, columns].softmax(1).multinomial(1)[:, 0]
        loss += LOSS_WEIGHTS[name] ** 0.5 * cross_entropy(
            logits[:, columns], drawn, reduction="sum"
        )
    return loss
