"""The training loop, with checkpoints. A run that is started again goes on where it stopped."""

import sys
from collections import defaultdict
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import nn

from jianbao.training.neural.batches import ATOMS_PER_BATCH, Batch, Shards
from jianbao.training.neural.losses import LOSS_WEIGHTS
from jianbao.training.neural.network import TrainedNetwork, has_bfloat16

EMBEDDING_RATE = 8  # times the rate of the other weights, since each row is seldom seen
WARM_UP_STEPS = 40
DECAY_SHARE = 0.6
CHECKPOINT_STEPS = 50


class Learner:
    """Takes optimizer steps on a network."""

    def __init__(self, network: TrainedNetwork) -> None:
        torch.set_flush_denormal(True)
        self._network = network
        self.losses: dict[str, float] = defaultdict(float)
        shares = {p: share for part, share in network.rates().items() for p in part.parameters()}
        sparse = [m.weight for m in network.modules() if isinstance(m, nn.Embedding)]
        self._dense = [p for p in network.parameters() if all(p is not e for e in sparse)]
        groups = [
            {"params": [p for p in self._dense if shares.get(p, 1) == share], "share": share}
            for share in {1, *shares.values()}
        ]
        self._optimizers = (
            torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.03, fused=True),
            torch.optim.SparseAdam([{"params": sparse, "share": EMBEDDING_RATE}], eps=1e-6),
        )

    def step(self, batch: Batch, rate: float) -> None:
        with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16()):
            losses = self._network(batch)
        total = torch.stack([LOSS_WEIGHTS[name] * loss for name, loss in losses.items()]).sum()
        (total / ATOMS_PER_BATCH).backward()
        for name, loss in losses.items():
            self.losses[name] += loss.item() / ATOMS_PER_BATCH
        nn.utils.clip_grad_norm_(self._dense, 1.0)
        for optimizer in self._optimizers:
            for group in optimizer.param_groups:
                group["lr"] = rate * group["share"]
            optimizer.step()
            optimizer.zero_grad()


def fit(
    network: TrainedNetwork,
    shards: Shards,
    epochs: float,
    rate: float,
    seed: int,
    checkpoint: Path,
    skip: int = 0,
) -> None:
    """Trains on the batches of so many `epochs`, less the first `skip`.

    A checkpoint holds the weights alone: Adam's moments come back within a few steps.
    """
    steps = max(round(epochs * shards.atoms / ATOMS_PER_BATCH) - skip, 20)
    learner, first = Learner(network), 0
    if checkpoint.exists():
        saved = load_file(checkpoint)
        first = int(saved.pop("steps"))
        network.load_state_dict(saved)
    torch.manual_seed(seed + first)
    batches = shards.batches(seed, skip + first)
    for step in range(first, steps):
        warming = (step - first + 1) / min(WARM_UP_STEPS, steps / 10)
        share = min(warming, 1, (steps - step) / (DECAY_SHARE * steps))
        learner.step(next(batches), rate * share)
        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == steps:
            partial = checkpoint.with_suffix(".part")
            save_file({**network.state_dict(), "steps": torch.tensor(step + 1)}, partial)
            partial.replace(checkpoint)
            losses = ", ".join(f"{name} {loss:.2f}" for name, loss in learner.losses.items())
            print(f"step {step + 1} of {steps}, losses: {losses}", file=sys.stderr, flush=True)
            learner.losses.clear()
