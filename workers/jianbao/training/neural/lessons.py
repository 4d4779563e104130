"""The teacher's answers, kept for the student.

They are taken as the teacher trains, from each batch before it learns from it. So they cost
almost nothing, and are answers on text that it has not seen.
"""

from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from jianbao.training.neural.batches import Batch

# Until it has had this many batches, a new teacher knows less than the labels.
_FIRST_BATCHES = 120


class Lessons:
    """A folder with the teacher's logits for each batch. The teacher starts at `first`."""

    def __init__(self, folder: Path, first: int) -> None:
        folder.mkdir(exist_ok=True)
        self._folder, self._first = folder, first

    def write(self, batch: Batch, logits: Tensor) -> None:
        if batch.number >= self._first + _FIRST_BATCHES:
            save_file({"logits": logits.half().contiguous()}, partial := self._folder / "part")
            partial.replace(self._folder / str(batch.number))

    def read(self, batch: Batch) -> Tensor | None:
        path = self._folder / str(batch.number)
        return load_file(path)["logits"].to(torch.float32) if path.exists() else None
