"""What training minimizes."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from jianbao.ml.neural.layout import HEADLINE_OUTPUTS, OUTPUTS
from jianbao.training.neural.examples import COLUMN, UNKNOWN

LOSS_WEIGHTS = {
    "mark": 3.0, "break": 3.0, "place": 1.2, "pos": 0.8,
    "title": 1.5, "quote": 1.5, "bracket": 1.0, "sign": 1.5,
    "names": 2.5, "pku_names": 0.3, "web_names": 0.3,
    "in_title": 0.3, "kept": 0.3, "separator": 0.3, "path": 0.8,
}  # fmt: skip
# How much a teacher's answer counts beside a true label, and where there is none.
_BESIDE_A_LABEL = 0.6
_UNLABELLED = {"place": 0.4, "pos": 0.4, "names": 0.5}
_RULED_OUT = -1e4


def _summed(logits: Tensor, labels: Tensor, name: str) -> Tensor:
    targets = labels[..., COLUMN[name]].flatten().long()
    return cross_entropy(logits.flatten(0, 1), targets, ignore_index=UNKNOWN, reduction="sum")


def tagging_losses(logits: Tensor, labels: Tensor, taught: Tensor | None) -> dict[str, Tensor]:
    """Each head's loss against the labels, and against the logits that a teacher `taught`."""
    losses = {}
    for name, columns in OUTPUTS.items():
        losses[name] = _summed(logits[..., columns], labels, name)
        if taught is not None:
            is_labelled = labels[..., COLUMN[name]] != UNKNOWN
            shares = torch.where(is_labelled, _BESIDE_A_LABEL, _UNLABELLED.get(name, 0.0))
            crossed = -(taught[..., columns].softmax(2) * logits[..., columns].log_softmax(2)).sum(
                2
            )
            losses[name] = (1 - _BESIDE_A_LABEL) * losses[name] + (shares * crossed).sum()
    return losses


def _path_loss(scores: dict[str, Tensor], kept: Tensor) -> Tensor:
    """For one opening: each kept atom names the next, or the end. See headline_tagger.py."""
    size, path = len(kept), kept.nonzero()[:, 0]
    steps = scores["query"][path] @ scores["key"].T
    distances = torch.arange(size) - path[:, None]
    steps = (steps + scores["adjacent"][path] * (distances == 1)).where(distances > 0, _RULED_OUT)
    steps = torch.cat([steps, scores["last"][path]], 1)
    following = torch.cat([path[1:], torch.tensor([size])])
    first = cross_entropy(scores["first"][:, 0], path[0])
    return first + cross_entropy(steps, following, reduction="sum")


def headline_losses(logits: Tensor, labels: Tensor) -> dict[str, Tensor]:
    scores = {name: logits[..., columns] for name, columns in HEADLINE_OUTPUTS.items()}
    inside = labels[..., COLUMN["kept"]] != UNKNOWN
    losses = {
        name: binary_cross_entropy_with_logits(
            scores[name][inside][:, 0], labels[inside][:, COLUMN[name]].float(), reduction="sum"
        )
        for name in ("in_title", "kept")
    }
    paths = [
        _path_loss({n: s[own, w] for n, s in scores.items()}, labels[own, w, COLUMN["kept"]])
        for w, own in enumerate(inside.T)
    ]
    separators = _summed(scores["separator"], labels, "separator")
    return losses | {"separator": separators, "path": torch.stack(paths).sum()}
