"""Finds where in a transcript a written word or clause comes from."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from jianbao.sinks.writer.clauses import Passage, Word
from jianbao.sinks.writer.lexicon import LIGHT, REPORTS, stem, synonyms

# How surely a written word is the one that was said.
SAME, ALIKE, AKIN = 1.0, 0.8, 0.4
# What is left of a word's weight with each clause between it and a place.
_BACKWARDS, _FORWARDS = 0.6, 0.4
# A place that fits this nearly as well as the best may be the source too.
_NEARLY = 0.85


class Match(NamedTuple):
    start: int
    end: int
    clause: int
    strength: float


class Aligner:
    """Aligns words with one transcript, which is `said`."""

    def __init__(self, said: Passage) -> None:
        self.said, self._known = said, dict[tuple[str, str], list[Match]]()

    def matches(self, word: Word, least: float = AKIN) -> list[Match]:
        if (key := (word.text, word.name)) not in self._known:
            best = {span: strength for strength, span in sorted(self._spans(word))}
            self._known[key] = [Match(*s, self.said.clause_at(s[0]), n) for s, n in best.items()]
        return [match for match in self._known[key] if match.strength >= least]

    def _spans(self, word: Word) -> Iterable[tuple[float, tuple[int, int]]]:
        text, said = word.text, self.said.text
        dotted = "·?".join(map(re.escape, text.replace("·", "") or text))
        yield from ((SAME, found.span()) for found in re.finditer(dotted, said))
        if word.name == "PER":
            return
        for like in synonyms(text):
            if like[1:]:
                yield from ((ALIKE, found.span()) for found in re.finditer(re.escape(like), said))
        # 卫健委 for 卫生健康委, and 纽约 for 纽约州.
        shortened = r"\w{0,3}?".join(map(re.escape, re.sub("(?<=..)[省市县区州]$", "", text)))
        if text[1:] and word.is_noun:
            yield from ((ALIKE, found.span()) for found in re.finditer(shortened, said))
        for other in self.said.words:
            is_part = other.is_content and len(other.text) > 1 and other.text in text
            # 激增 and 增至 say what 增 does.
            forms = {other.text, stem(other.text), other.text[-1] * other.is_verb}
            if is_part or forms & synonyms(text):
                yield ALIKE, (other.start, other.end)
            elif not word.name and other.is_content and set(text) & set(other.text):
                yield AKIN, (other.start, other.end)

    def is_among(self, word: Word, others: Iterable[Word], least: float = ALIKE) -> bool:
        """Whether a written word was said as one of these."""
        found = self.matches(word, least)
        return any(m.start < other.end and other.start < m.end for other in others for m in found)

    def weight(self, word: Word) -> float:
        """A word that was said in many clauses tells little of where it comes from."""
        is_light = LIGHT.fullmatch(word.text) or REPORTS.fullmatch(word.text)
        clauses = {match.clause for match in self.matches(word, ALIKE)}
        return (0.5 if is_light else 1.0) / float(max(len(clauses), 1) ** 0.5)

    def fit(self, words: Sequence[Word], clause: int) -> float:
        """How much of the words was said in or near a clause."""

        def nearness(match: Match) -> float:
            gap = clause - match.clause
            return match.strength * (_BACKWARDS**gap if gap >= 0 else _FORWARDS**-gap)

        return sum(self.weight(w) * max(map(nearness, self.matches(w)), default=0) for w in words)

    def places(self, words: Sequence[Word], among: Iterable[int] | None = None) -> list[int]:
        """The clauses that the words fit best, the best first."""
        clauses = range(len(self.said.clauses)) if among is None else among
        fits = {clause: self.fit(words, clause) for clause in clauses}
        least = _NEARLY * max(fits.values(), default=0)
        return sorted((c for c in fits if fits[c] >= least and fits[c]), key=lambda c: -fits[c])
