"""The neural engine's words and tags."""

import numpy as np

from jianbao.model_folder import ModelFolder
from jianbao.neural.layout import PKU_TAGS
from jianbao.neural.network import head_costs
from jianbao.neural.spans import cheapest_spans
from jianbao.pos import Tagged
from jianbao.text.atoms import NAME_DOTS, atom_keys, atom_spans, gaps_after


class NeuralTagger:
    def __init__(self, models: ModelFolder, threads: int) -> None:
        self._models, self._threads = models, threads

    def words(self, text: str, scores: bytes | None) -> list[Tagged]:
        spans = atom_spans(text)
        keys = atom_keys(text, spans)
        places, tags = (
            head_costs(h, keys, scores, self._models, self._threads) for h in ("place", "pos")
        )
        parted = [bool(gap) and gap not in NAME_DOTS for gap in gaps_after(text, spans)]
        words = cheapest_spans(places[:, None], None, parted)
        best = np.add.reduceat(tags, [start for start, _, _ in words]).argmin(axis=1).tolist()
        return [
            (spans[start][0], spans[end - 1][1], PKU_TAGS[tag])
            for (start, end, _), tag in zip(words, best, strict=True)
        ]
