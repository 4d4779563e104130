"""Draws batches from the shards. A batch's windows have one length, so nothing is padded."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from jianbao.ml.arrays import Ints
from jianbao.ml.neural.gazetteer import unpacked

ATOMS_PER_BATCH = 1300


@dataclass(frozen=True)
class Batch:
    """Windows of one length, as [atoms, windows, ...]. A seed fixes each `number`'s windows."""

    number: int
    ids: Tensor
    pairs: Tensor
    listed: Tensor
    labels: Tensor


class Shards:
    """The windows of all the shards under a folder."""

    def __init__(self, folder: Path) -> None:
        self._arrays: list[dict[str, Any]] = []
        rows = []
        for number, path in enumerate(sorted(folder.rglob("*.npz"))):
            with np.load(path) as stored:
                self._arrays.append(dict(stored))
            lengths = self._arrays[-1].pop("lengths")
            owners = np.full(len(lengths), number)
            rows.append(np.stack([owners, lengths.cumsum() - lengths, lengths], axis=1))
        self._windows = np.concatenate(rows)
        self.atoms = int(self._windows[:, 2].sum())

    def _epoch(self, number: int, seed: int) -> list[Ints]:
        """Each batch's windows."""
        rng = np.random.default_rng([seed, number])
        windows, batches = rng.permutation(self._windows), []
        for length in np.unique(windows[:, 2]):
            same = windows[windows[:, 2] == length]
            batches += np.array_split(same, -(-len(same) * length // ATOMS_PER_BATCH))
        return [batches[at] for at in rng.permutation(len(batches))]

    def batches(self, seed: int, skip: int = 0) -> Iterator[Batch]:
        """Without end, from the batch after the first `skip`."""
        plans = (windows for epoch in count() for windows in self._epoch(epoch, seed))
        for number, windows in islice(enumerate(plans), skip, None):
            yield self._read(number, windows)

    def _read(self, number: int, windows: Ints) -> Batch:
        arrays = {
            name: np.stack([self._arrays[n][name][at : at + size] for n, at, size in windows], 1)
            for name in self._arrays[0]
        }
        arrays["listed"] = unpacked(arrays["listed"])
        return Batch(number, **{name: torch.from_numpy(array) for name, array in arrays.items()})
