"""A story's candidate headlines: statements from its opening, less phrases that can go."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from jianbao.ml.arrays import Floats
from jianbao.nlp.summary.clauses import TIME_TAGS
from jianbao.nlp.summary.features import StoryFeatures
from jianbao.nlp.summary.omissions import Kind, Omission, best_omissions, omissions_of
from jianbao.nlp.summary.opening import Piece
from jianbao.nlp.summary.statements import Form, SentenceStatements, Statement
from jianbao.text.marks import balanced

SHORTEST, LONGEST = 6, 42
MOST_CANDIDATES = 12
# At each level, a phrase goes where its words are less likely than this to be kept.
_LEVELS = (0.0, 0.15, 0.35, 0.6, 0.9)
_CUT_COST = 0.1
_MONTH_OR_YEAR = re.compile("(?<!今)年|月(?!.*[日号])")
_EACH_CHARACTER_OVER, _USUAL = 0.01, 30


@dataclass(frozen=True)
class Candidate:
    """`kept` numbers the opening's pieces. `omitted` has the kind of each phrase that went."""

    text: str
    form: Form
    kept: tuple[int, ...]
    omitted: tuple[Kind, ...]
    is_main: bool


def _omitted_by_level(
    pieces: Sequence[Piece], chances: Floats, scale: float
) -> list[list[Omission]]:
    """What a clause loses: only asides, and then more at each level."""
    omissions = omissions_of([piece.word for piece in pieces])
    sizes = np.array([len(piece.atoms) for piece in pieces])
    shares = np.minimum(chances / scale, 1)
    atoms, kept = ([0, *values.cumsum().tolist()] for values in (sizes, sizes * shares))
    levels = [[each for each in omissions if each.kind == "aside"]]
    for level in _LEVELS:
        gains = [
            level * (atoms[end] - atoms[start]) - (kept[end] - kept[start]) - _CUT_COST
            for start, end, _ in omissions
        ]
        # A phrase gains what is sure to go inside it, too.
        sure = [o for o in omissions if o.kind == "aside" or (o.kind == "day" and not level)]
        for at, (start, end, _) in enumerate(omissions):
            gains[at] += 100 * sum(start <= o.start and o.end <= end for o in sure)
        levels.append(best_omissions(omissions, gains))
    return levels


class _Writer:
    """Writes a sentence's statements. `spans` are its clauses, as ranges of the pieces."""

    def __init__(self, pieces: Sequence[Piece], spans: list[range], chances: Floats) -> None:
        self._pieces, self._spans = pieces, spans
        most = chances[spans[0].start : spans[-1].stop].max()
        self._omitted = [
            # A clause that is unlikely as a whole is still cut by what is likeliest in it.
            _omitted_by_level(pieces[a:b], chances[a:b], (chances[a:b].max() + most / 3) * 0.75)
            for a, b in ((span.start, span.stop) for span in spans)
        ]

    def candidates(self, statement: Statement, is_main: bool) -> Iterator[Candidate]:
        last: list[int] = []
        for level in range(1 + len(_LEVELS)):
            kept, kinds = list[int](), list[Kind]()
            for clause, start, end in statement.parts:
                gone = [o for o in self._omitted[clause][level] if start <= o.start < o.end <= end]
                inside = {at for o in gone for at in range(o.start, o.end)}
                kept += [self._spans[clause][at] for at in range(start, end) if at not in inside]
                kinds += [omission.kind for omission in gone]
            if kept and kept != last:
                text = self._written(last := kept, statement)
                yield Candidate(text, statement.form, (*kept,), (*kinds,), is_main and not level)

    def _written(self, kept: list[int], statement: Statement) -> str:
        pieces = self._pieces
        text, opening = pieces[kept[0]].word.text, self._spans[statement.parts[0].clause]
        for left, right in pairwise(kept):
            before, after = pieces[left], pieces[right]
            if before.clause == after.clause:
                gap = before.gap if right == left + 1 else ""
            elif statement.form != "plain" and left in opening:
                gap = "：" if statement.form == "quoted" else ""
            else:
                gap = "：" if "：" in before.gap else "，"
            is_run_together = not gap and (text[-1] + after.word.text[0]).isascii()
            text += (" " if is_run_together and right > left + 1 else gap) + after.word.text
        return balanced(text)


def _is_past(piece: Piece) -> bool:
    return piece.word.tag in TIME_TAGS and bool(_MONTH_OR_YEAR.search(piece.word.said))


def all_candidates(features: StoryFeatures, chances: Floats) -> Iterator[Candidate]:
    opening, has_main = features.opening, False
    placed = zip(opening.clauses, opening.spans, strict=True)
    for number, own in groupby(placed, key=lambda pair: pair[0][0]):
        places, spans = map(list, zip(*own, strict=True))
        clauses = features.clauses[number][places[0][1] :]
        words = [[opening.pieces[at].word for at in span] for span in spans]
        statements = SentenceStatements(clauses, words)
        writer = _Writer(opening.pieces, spans, chances)
        is_later = has_main
        if not has_main and (number == opening.clauses[-1][0] or any(c.stands for c in clauses)):
            has_main = True
            yield from writer.candidates(statements.main(), is_main=True)
        # After the lead, a month or a year marks background, which must not read as news.
        dates = [at for span in spans for at in span if is_later and _is_past(opening.pieces[at])]
        for statement in statements:
            for candidate in writer.candidates(statement, is_main=False):
                if all(at in candidate.kept or at > candidate.kept[-1] for at in dates):
                    yield candidate


def headline_candidates(features: StoryFeatures, chances: Floats) -> list[Candidate]:
    """The lead's main clause, uncut, and then the candidates that best fit each piece's chance."""
    found: dict[str, Candidate] = {}
    for candidate in all_candidates(features, chances):
        if candidate.is_main or SHORTEST <= len(candidate.text) <= LONGEST:
            found[candidate.text] = (
                candidate if candidate.is_main else found.get(candidate.text, candidate)
            )
    sizes = [len(piece.atoms) for piece in features.opening.pieces]
    expected = (chances * sizes).tolist()
    total = sum(expected)

    def fit(candidate: Candidate) -> float:
        shared, size = (sum(map(of.__getitem__, candidate.kept)) for of in (expected, sizes))
        over = _EACH_CHARACTER_OVER * max(len(candidate.text) - _USUAL, 0)
        return 2 * shared / (size + total) - over + 10 * candidate.is_main

    return sorted(found.values(), key=fit, reverse=True)[:MOST_CANDIDATES]
