"""A story's opening, as the pieces that a headline keeps or drops whole."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np
from msgspec import Struct

from jianbao.base.messages import Sentence
from jianbao.ml.arrays import Ints
from jianbao.ml.neural.layout import OPENING
from jianbao.nlp.summary import connectives
from jianbao.nlp.summary.clauses import TIME_TAGS, Clause, Token
from jianbao.text.atoms import atom_keys, atom_spans, spoken

_ENCLOSED = re.compile(
    "《[^《》]+》|[“「『][^“”「」『』，。！？]{1,22}[”」』]|[（(【][^（）()【】]*[）)】]"
)
ASIDE = "aside"
_CURRENCIES = frozenset(
    ("人民币", "美元", "欧元", "日元", "港元", "港币", "英镑", "人", "人次", "%")
)


class Piece(Struct, frozen=True, gc=False):
    """A word, a name, a figure with its unit, a title or a short quotation.

    `atoms` counts from the start of the opening, and `place` in spoken characters of the story.
    `gap` is what stands before the next piece.
    """

    word: Token
    gap: str
    clause: int
    atoms: range
    place: int


@dataclass
class Opening:
    """The first atoms after any lead-in. `clauses` are each a sentence's number, and one of its."""

    keys: list[str] = field(default_factory=list)
    pieces: list[Piece] = field(default_factory=list)
    clauses: list[tuple[int, int]] = field(default_factory=list)

    @cached_property
    def clause_numbers(self) -> Ints:
        return np.array([piece.clause for piece in self.pieces])

    @cached_property
    def spans(self) -> list[range]:
        """Each clause's pieces."""
        edges = self.clause_numbers.searchsorted(range(len(self.clauses) + 1)).tolist()
        return [range(*edge) for edge in pairwise(edges)]

    def atoms_in(self, piece: Piece) -> list[int]:
        """The atom of each of a piece's spoken characters."""
        if len(piece.atoms) == len(piece.word.said):
            return list(piece.atoms)
        return [atom for atom in piece.atoms for _ in spoken(self.keys[atom])]

    @property
    def is_full(self) -> bool:
        return len(self.keys) == OPENING


def _joins(last: Token, word: Token, gap: str) -> str | None:
    """The tag of the piece, where two words belong in one."""
    if gap.strip() in (".", "．"):
        return word.tag  # after 1. or Dr.
    if word.start != last.end:
        return word.tag if word.start < last.end else None  # both are inside the same marks
    if last.tag == "m" and (word.tag in ("m", "q") or word.said in _CURRENCIES):
        return "m"
    if word.tag == "m" and last.said in connectives.APPROXIMATORS:
        return "m"
    if last.tag in TIME_TAGS and word.tag in TIME_TAGS:
        return "t"
    if last.tag == word.tag == "nr" or last.tag == "h":
        return word.tag
    return "n" if word.tag == "k" else None


def _grouped(text: str, clause: Clause) -> Iterator[Token]:
    enclosed = list(_ENCLOSED.finditer(text, clause.tokens[0].start, clause.tokens[-1].end))
    last: Token | None = None
    for word in clause.words:
        for found in enclosed:
            if found.start() < word.start < found.end():
                kind = ASIDE if found[0][0] in "（(【" else "nz"
                word = Token(found[0], kind, *found.span(), word.said)
        tag = last and _joins(last, word, text[last.end : word.start])
        if last and tag:
            start, end = min(last.start, word.start), max(last.end, word.end)
            last = Token(text[start:end], tag, start, end, last.said + word.said)
            continue
        if last:
            yield last
        last = word
    if last:
        yield last


def opening_of(sentences: Sequence[Sentence], clauses: Sequence[Sequence[Clause]]) -> Opening:
    opening, place = Opening(), 0
    has_news = not all(clause.is_preamble for own in clauses for clause in own)
    for number, (sentence, own) in enumerate(zip(sentences, clauses, strict=True)):
        text, spans = sentence.text, atom_spans(sentence.text)
        keys, starts = atom_keys(text, spans), [start for start, _ in spans]
        for index, clause in enumerate(own):
            if clause.is_lead_in and has_news and not opening.keys:
                place += len(clause.said)
                continue
            words, pieces = list(_grouped(text, clause)), []
            following = [*(word.start for word in words[1:]), clause.tokens[-1].end]
            for word, until in zip(words, following, strict=True):
                first = len(opening.keys)
                opening.keys += keys[
                    bisect_left(starts, word.start) : bisect_left(starts, word.end)
                ]
                if first < len(opening.keys) <= OPENING:
                    atoms, gap = range(first, len(opening.keys)), text[word.end : until]
                    pieces.append(Piece(word, gap, len(opening.clauses), atoms, place))
                place += len(word.said)
            # Part of a clause could lack its negation, so it serves only where there is no other.
            if pieces and (len(opening.keys) <= OPENING or not opening.pieces):
                opening.pieces += pieces
                opening.clauses.append((number, index))
            if len(opening.keys) >= OPENING:
                del opening.keys[OPENING:]
                return opening
    return opening
