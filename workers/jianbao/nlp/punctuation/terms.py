"""The terms and titles that print usually encloses. The network sees too few to know them all."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from jianbao.ml.arrays import Floats
from jianbao.ml.model_folder import Arrays, unpack_words
from jianbao.ml.neural.layout import ENCLOSURES, OUTPUTS

TERMS = "enclosed-terms.npz"
# A longer term could lie across two windows, and be whole in neither.
LONGEST_TERM = 12
_BEGIN, _MIDDLE, _END = 1, 2, 3
# Log odds for a term that is always enclosed, and the share under which a term gains nothing.
_GAIN, LEAST_SHARE = 8.0, 0.25


class TermFinder:
    def __init__(self, terms: Iterable[str]) -> None:
        self._terms = set(terms)
        sizes: dict[str, set[int]] = defaultdict(set)
        for term in self._terms:
            sizes[term[:2]].add(len(term))
        self._sizes = {opening: sorted(own, reverse=True) for opening, own in sizes.items()}

    def __call__(self, text: str) -> Iterator[tuple[int, str]]:
        """Each term with its place. Of those that overlap, the first and longest."""
        at = 0
        while at < len(text):
            for size in self._sizes.get(text[at : at + 2], ()):
                if (term := text[at : at + size]) in self._terms:
                    yield at, term
                    at += len(term) - 1
                    break
            at += 1


class EnclosedTerms:
    def __init__(self, arrays: Arrays) -> None:
        rows = zip(arrays["kinds"].tolist(), arrays["shares"].tolist(), strict=True)
        self._known = dict(zip(unpack_words(arrays["terms"]), rows, strict=True))
        self._find = TermFinder(self._known)

    def add_to(self, logits: Floats, shaped: str) -> None:
        for start, term in self._find(shaped):
            kind, share = self._known[term]
            own, gain = logits[start:, OUTPUTS[ENCLOSURES[kind]]], _GAIN * (share - LEAST_SHARE)
            own[0, _BEGIN] += gain
            own[1 : len(term) - 1, _MIDDLE] += gain
            own[len(term) - 1, _END] += gain
