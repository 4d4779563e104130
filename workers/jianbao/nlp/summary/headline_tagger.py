"""The network that scores a story's opening as a path of atoms to keep.

Each kept atom names the next one, or the end. So it learns which joins an editor makes, and not
only which words.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from jianbao.ml.arrays import Floats, softmax
from jianbao.ml.neural.layout import HEADLINE_OUTPUTS
from jianbao.ml.neural.network import Network
from jianbao.ml.neural.session import open_session

# A story's drafts and its final form have one opening.
_REMEMBERED = 1024


@dataclass(frozen=True)
class OpeningScores:
    """The tagger's logits, as [atoms, outputs]."""

    logits: Floats

    def __getitem__(self, head: str) -> Floats:
        return self.logits[:, HEADLINE_OUTPUTS[head]].astype(np.float32)

    def first(self) -> Floats:
        """The log probability that each atom opens the headline."""
        return _log_softmax(self["first"].T).ravel()

    def steps(self) -> Floats:
        """The log probability of each atom after each kept one, and in a last column of the end."""
        size = len(self.logits)
        steps = self["query"] @ self["key"].T + self["adjacent"] * np.eye(size, k=1)
        steps[np.tri(size, dtype=bool)] = -np.inf
        return _log_softmax(np.concatenate([steps, self["last"]], axis=1))


def _log_softmax(rows: Floats) -> Floats:
    logs: Floats = np.log(softmax(rows) + 1e-12)
    return logs


class HeadlineTagger:
    """Runs the headline head, on the network that it was trained with."""

    def __init__(self, network: Network, head: Path, threads: int) -> None:
        self._network, self._head = network, open_session(head, threads)
        self._remembered = lru_cache(_REMEMBERED)(self._run)

    def scores(self, keys: Sequence[str]) -> OpeningScores:
        return self._remembered(" ".join(keys))

    def _run(self, opening: str) -> OpeningScores:
        states = self._network.states(opening.split(" "))
        (logits,) = self._head.run(["logits"], {"features": states[:, None]})
        return OpeningScores(logits[:, 0].astype(np.float16))
