"""A trigram hidden Markov model. Its tags are parts of speech, or the name tagger's states."""

from collections import defaultdict
from collections.abc import Sequence
from heapq import nlargest
from operator import itemgetter
from typing import Any

import numpy as np

from jianbao.arrays import Floats, Ints
from jianbao.model_folder import Arrays, unpack_words
from jianbao.pos.emissions import Emissions

EDGE = 0  # the tag before and after a sentence
BEAM = 8.0

# A log probability, the last word's emissions before each tag, and the tags as a linked list.
_Path = tuple[float, Sequence[float], Any]


def transitions(trigrams: Ints) -> Floats:
    """log P(Ti | Ti-1 Ti-2), with Witten-Bell smoothing."""
    unigrams = trigrams.sum(axis=(0, 1)) + 0.01
    smoothed: Floats = unigrams / unigrams.sum()
    for counts in (trigrams.sum(axis=0), trigrams):
        escape = (counts > 0).sum(axis=-1, keepdims=True) + 1
        smoothed = (counts + escape * smoothed) / (counts.sum(axis=-1, keepdims=True) + escape)
    return np.log(smoothed)


class TrigramHmm:
    def __init__(self, arrays: Arrays, enriched: bool = True) -> None:
        self.tags = unpack_words(arrays["tags"])
        self.emissions = Emissions(arrays, enriched)
        self._transitions: list[list[list[float]]] = transitions(arrays["trigrams"]).tolist()
        self._start: _Path = (0.0, [0.0] * len(self.tags), None)

    def viterbi(self, words: Sequence[str]) -> list[str]:
        paths = {(EDGE, EDGE): self._start}
        for options in map(self.emissions.options, words):
            floor = max(paths.values(), key=itemgetter(0))[0] - BEAM
            longer: dict[tuple[int, int], _Path] = {}
            for (earlier, last), (score, before, tags) in paths.items():
                if score >= floor:
                    steps = self._transitions[earlier][last]
                    for tag, after, next_before in options:
                        total = score + steps[tag] + after[last] + before[tag]
                        if (last, tag) not in longer or total > longer[last, tag][0]:
                            longer[last, tag] = (total, next_before, (tag, tags))
            paths = longer
        return self._unwind(max((self._end(*item) for item in paths.items()), key=itemgetter(0))[1])

    def n_best(self, words: Sequence[str], n: int) -> list[tuple[float, list[str]]]:
        paths = {(EDGE, EDGE): [self._start]}
        for options in map(self.emissions.options, words):
            floor = max(best[0][0] for best in paths.values()) - BEAM
            longer: dict[tuple[int, int], list[_Path]] = defaultdict(list)
            for (earlier, last), best in paths.items():
                steps = self._transitions[earlier][last]
                for tag, after, next_before in options if best[0][0] >= floor else ():
                    step = steps[tag] + after[last] + best[0][1][tag]
                    longer[last, tag] += [(s + step, next_before, (tag, t)) for s, _, t in best]
            paths = {pair: nlargest(n, found, key=itemgetter(0)) for pair, found in longer.items()}
        ended = [self._end(pair, path) for pair, best in paths.items() for path in best]
        return [(s, self._unwind(tags)) for s, tags in nlargest(n, ended, key=itemgetter(0))]

    def _end(self, pair: tuple[int, int], path: _Path) -> tuple[float, Any]:
        score, before, tags = path
        return score + self._transitions[pair[0]][pair[1]][EDGE] + before[EDGE], tags

    def _unwind(self, linked: Any) -> list[str]:
        tags = []
        while linked:
            tag, linked = linked
            tags.append(self.tags[tag])
        return tags[::-1]
