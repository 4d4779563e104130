"""A tagged draft or transcript as clauses of words, with who acts in each."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from jianbao.base.messages import Sentence
from jianbao.sinks.writer.figures import Figure, figures
from jianbao.sinks.writer.lexicon import AGENT, OBLIQUE, TIMES
from jianbao.text.atoms import token_spans
from jianbao.text.display import shown
from jianbao.text.name_keys import name_key

_BREAK = re.compile(r"[，；：。！？;!?]|[,:](?!\d)|(?<![a-z0-9]) (?![a-z])")
_PRONOUN = re.compile("[他她它我]们?|其|自己|双方|两人|该.*|这[家些]")
_NOUNS, _VERBS = ("n", "j", "s", "l", "N"), ("v", "V")
_DATES = ("year", "month", "day")


class Word(NamedTuple):
    """`name` is PER, ORG or LOC, or empty. `clause` is its clause's number."""

    text: str
    tag: str
    start: int
    end: int
    clause: int
    name: str

    @property
    def is_noun(self) -> bool:
        is_region = self.tag == "f" and self.text[0] in "东西南北"
        return is_region or self.tag.startswith(_NOUNS) or self.tag in ("vn", "an")

    @property
    def is_verb(self) -> bool:
        return self.tag.startswith(_VERBS) and not self.is_noun

    @property
    def is_content(self) -> bool:
        return self.is_noun or self.is_verb or self.tag in ("a", "b", "i", "z")

    @property
    def is_agent(self) -> bool:
        return bool(self.name) or (self.is_noun and bool(AGENT.search(self.text)))


class Clause(NamedTuple):
    start: int
    end: int
    sentence: int
    words: list[Word]


class Time(NamedTuple):
    """A year, a month, a day of the month, or else a `word` such as 昨天."""

    kind: str
    value: str
    start: int
    end: int


class Passage:
    """Sentences as a reader sees them, folded. Offsets count in `text`."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.text, self.clauses = "", list[Clause]()
        for sentence in sentences:
            self._add(sentence)
        self.words = [word for clause in self.clauses for word in clause.words]
        self._clause_at = [n for n, c in enumerate(self.clauses) for _ in range(c.start, c.end)]
        found = [f for f in figures(self.text) if self._is_figure(f)]
        self.amounts = [f for f in found if not self._is_date(f)]
        self.times = [Time(f.kind, str(f.value), *f.span) for f in found if self._is_date(f)]
        self.times += [
            Time("word", group, *f.span()) for group in TIMES for f in re.finditer(group, self.text)
        ]

    def _add(self, sentence: Sentence) -> None:
        seen, zero = shown(sentence), len(self.text)
        text = name_key(seen.text)
        self.text += text
        tagged: list[tuple[int, int, str, str]] = []
        for span, tag in zip(
            token_spans(sentence.text, sentence.tokens), sentence.pos, strict=True
        ):
            within = (m for m in sentence.mentions if m.span[0] < span[1] and span[0] < m.span[1])
            if name := next(within, None):
                span, tag = (min(span[0], name.span[0]), max(span[1], name.span[1])), "n"
            start, end = seen.span(*span)
            if not tagged or start >= tagged[-1][1]:
                tagged.append((start, end, tag, name.type if name else ""))
        number, at = self.clauses[-1].sentence + 1 if self.clauses else 0, 0
        for edge in sorted({found.end() for found in _BREAK.finditer(text)} | {len(text)}):
            words = [
                Word(text[a:b], tag, zero + a, zero + b, len(self.clauses), name)
                for a, b, tag, name in tagged
                if at <= a < edge and text[a:b].strip()
            ]
            self.clauses.append(Clause(zero + at, zero + edge, number, words))
            number, at = number + (text[edge - 1 : edge] in "。！？!? "), edge

    def _is_figure(self, figure: Figure) -> bool:
        """Numerals are also letters of words, and 一 and 两 may only mean "a" and "both"."""
        start, end = figure.span
        is_counted = any(w.start <= start < w.end and w.tag in ("m", "t") for w in self.words)
        is_article = self.text[start:end] in "一两" and figure.kind in ("", "people", "things")
        return not figure.is_spelled or (is_counted and not is_article)

    def _is_date(self, figure: Figure) -> bool:
        return figure.kind in _DATES and (figure.kind != "year" or figure.value > 1000)

    def clause_at(self, offset: int) -> int:
        return self._clause_at[offset]

    def sentence_of(self, clause: int) -> range:
        """The numbers of the clauses of that clause's sentence."""
        same = [
            n for n, c in enumerate(self.clauses) if c.sentence == self.clauses[clause].sentence
        ]
        return range(same[0], same[-1] + 1)

    def nouns_before(self, offset: int) -> list[Word]:
        """The nouns that may be the subject of what is at an offset, in its own clause."""
        nouns, is_oblique = list[Word](), False
        for word in self.clauses[self.clause_at(offset)].words:
            if word.end > offset:
                break
            closes = word.tag == "f" and not self.text.startswith("的", word.end)
            if word.tag in ("p", "v") and OBLIQUE.fullmatch(word.text):
                is_oblique = True
            elif closes or word.is_verb or word.text in ("由", "被"):
                is_oblique = False
            elif not is_oblique and (word.is_noun or _PRONOUN.fullmatch(word.text)):
                nouns.append(word)
        return nouns

    def actors(self, offset: int) -> list[Word]:
        """Who may do what is at an offset: its clause's subject, or one that it takes over."""
        clause, found = self.clause_at(offset), self.nouns_before(offset)
        verbs = (word.start for word in self.clauses[clause].words if word.is_verb)
        opening = self.nouns_before(min(next(verbs, offset), offset))
        is_person = any(word.text[0] in "他她我" for word in found if not word.is_noun)
        is_pointed = any(not word.is_noun for word in opening)
        if not (is_person or is_pointed) and any(
            word.is_noun and word.text[1:] for word in opening
        ):
            return found
        for earlier in range(clause - 1, -1, -1):
            found = self._subject(earlier) + found
            is_known = any(word.name == "PER" if is_person else word.is_agent for word in found)
            if is_known and (is_person or earlier == self.sentence_of(earlier).start):
                break
        return found

    def _subject(self, clause: int) -> list[Word]:
        """The nouns before a clause's last verb."""
        _, end, _, words = self.clauses[clause]
        return self.nouns_before(max((w.start for w in words if w.is_verb), default=end - 1))
