"""Cuts a sentence into cues as broadcasters do: one short line, ending where a phrase does."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from jianbao.base.limits import LINE_CHARACTERS
from jianbao.base.messages import Sentence
from jianbao.sinks.formats.timeline import Times
from jianbao.text.atoms import Span, atom_spans, spoken, token_spans
from jianbao.text.edits import Edit, Edited
from jianbao.text.literals import inner_offsets, literal_spans
from jianbao.text.marks import MARK_OF_SIGN, closing_length, mark_in
from jianbao.text.numbers import NUMERALS
from jianbao.text.scripts import fold

LONGEST_SECONDS = 7.0
_NARROW = 5
_PAUSE_SECONDS, _SILENCE_SECONDS = 0.3, 1.5

# A cue costs 1. These are what a break costs beyond that, by its place.
_AT_PAUSE, _BETWEEN_WORDS, _IN_PHRASE, _IN_TERM, _IN_WORD = 1.0, 4.0, 8.0, 12.0, 30.0
_BEFORE_PARTICLE = 6.0
# Only a name, a figure or a date that no line can hold is cut.
_IN_WHOLE, _TOO_WIDE = 1e3, 1e6
_TOO_NARROW, _TOO_LONG, _TWO_CLAUSES = 2.0, 20.0, 0.6
# By the first letter of a PKU tag: a particle or a suffix leans back, a preposition forward.
_LEANS_BACK, _LEANS_FORWARD, _OPENS_PHRASE = "uykfqn", "pcmdh", "pcd"
_TITLE = re.compile("《[^》]{1,40}》")
_TERM = re.compile("|".join(f"{a}[^{b}，。]{{1,12}}{b}" for a, b in ("“”", "「」", "（）")))
_NUMBER = rf"[\d{NUMERALS}]+(?:[.点][\d{NUMERALS}]+)?"
_DATE = re.compile(
    rf"(?:[\d{NUMERALS}]+(?:年|月份?|[日号]))+"
    rf"|(?:凌晨|[早晚]上|[上中下]午)?(?:[\d{NUMERALS}]+[点时分秒][半整钟]?)+"
)
_FIGURE = re.compile(
    rf"第?{_NUMBER}(?:[多余]?[万亿]+)?[多余]?"
    r"(?:个百分点|[美欧日港]?元|英镑|(?:平方|立方)?(?:公里|[千厘毫]?米)|公[斤顷]|千瓦时?|摄氏度"
    r"|小时|分钟|周年|人次|[人名个家吨亩岁度倍天次届])?"
)
# A quote or a bracket stays, since its other half does.
_LAST_MARKS = re.compile(rf"[{re.escape(''.join(MARK_OF_SIGN))}—\s]+(?=[”’」』）)》〉】\"]*\Z)")


@dataclass
class Cue:
    text: str
    start: float
    end: float


@dataclass
class _Piece(Cue):
    """An atom with its marks, or a whole number. `cost` is that of a break before it."""

    cost: float


def _line(pieces: Sequence[_Piece]) -> str:
    return _LAST_MARKS.sub("", "".join(piece.text for piece in pieces)).strip()


def _inside(spans: Sequence[Span]) -> set[int]:
    return {at for start, end in spans for at in range(start + 1, end)}


def _word_costs(sentence: Sentence, seen: Edited) -> dict[int, tuple[float, bool]]:
    """For each word's start in the shown text, its cost and whether it is a figure's unit."""
    spans, costs = token_spans(sentence.text, sentence.tokens), {}
    for span, (before, tag) in zip(spans[1:], pairwise(sentence.pos), strict=False):
        leans = tag[:1] in _LEANS_BACK or before[:1] in _LEANS_FORWARD or before == tag == "v"
        cost = _IN_PHRASE if leans else _BETWEEN_WORDS - (tag[:1] in _OPENS_PHRASE)
        cost += _BEFORE_PARTICLE * tag.startswith("u")
        costs[seen.span(*span)[0]] = cost, (before, tag) == ("m", "q")
    return costs


def _wholes(sentence: Sentence, seen: Edited) -> list[set[int]]:
    """The offsets inside names, titles, dates and figures. One may lie inside another."""
    text = fold(seen.text)
    found = [[m.span() for m in pattern.finditer(text)] for pattern in (_TITLE, _DATE, _FIGURE)]
    names = [seen.span(*name.span) for name in sentence.mentions]
    return [inner_offsets(text), *map(_inside, [names, *found])]


def _breaks(sentence: Sentence, seen: Edited, paused: set[int]) -> dict[int, float]:
    """Where the shown text can be cut, and at what cost."""
    text, words, wholes = seen.text, _word_costs(sentence, seen), _wholes(sentence, seen)
    literals, breaks = _inside(literal_spans(text)), {0: 0.0}
    terms = _inside([found.span() for found in _TERM.finditer(text)])
    for (start, end), (following, after) in pairwise(atom_spans(text)):
        gap = text[end:following]
        at = end + closing_length(text[start:end], gap, text[following:after])
        # A straight quote opens where an odd number of them has been written.
        at -= at > end and text[at - 1] == '"' and text.count('"', 0, at) % 2
        if at in literals:
            continue
        cost, is_unit = words.get(at, words.get(following, (_IN_WORD, False)))
        cost = 0.0 if mark_in(gap) else cost
        cost = min(cost, _AT_PAUSE) if following in paused and cost < _IN_WORD else cost
        cost = max(cost, _IN_TERM) if at in terms else cost
        breaks[at] = cost + _IN_WHOLE * (is_unit + sum(at in inside for inside in wholes))
    return breaks


def _shown_times(seen: Edited, times: Sequence[Times]) -> list[Times]:
    """The times of each shown character. Those of an edit share the time of what it replaces."""
    counts = [0, *accumulate(map(str.isalnum, seen.original))]

    def span(start: int, end: int) -> Times:
        if counts[start] == counts[end]:  # nothing was said here
            at = times[counts[start] - 1][1] if counts[start] else times[0][0]
            return at, at
        return times[counts[start]][0], times[counts[end] - 1][1]

    shown = [span(at, at + 1) for at in range(len(seen.original))]
    for start, end, new in reversed(seen.edits):
        first, last = span(start, end)
        edges = [first + (last - first) * n / max(len(new), 1) for n in range(len(new) + 1)]
        shown[start:end] = pairwise(edges)
    return shown


def _pieces(sentence: Sentence, seen: Edited, times: Sequence[Times]) -> Iterator[_Piece]:
    text, shown = seen.text, _shown_times(seen, times)
    said = [at for at, character in enumerate(text) if character.isalnum()]
    paused = {b for a, b in pairwise(said) if shown[b][0] - shown[a][1] >= _PAUSE_SECONDS}
    breaks = _breaks(sentence, seen, paused)
    for start, end in pairwise([*breaks, len(text)]):
        own = [shown[at] for at in range(start, end) if text[at].isalnum()] or shown[start:end]
        yield _Piece(text[start:end], own[0][0], own[-1][1], breaks[start])


def _cheapest_starts(pieces: Sequence[_Piece], most: int) -> list[int]:
    """For each count of pieces, where the last cue starts in their cheapest cutting."""
    totals, starts = [0.0], [0]
    for end in range(1, len(pieces) + 1):
        choices, silences, marks = [], 0, 0
        for start in range(end - 1, -1, -1):
            wide = len(_line(pieces[start:end]))
            if start < end - 1:
                silences += pieces[start + 1].start - pieces[start].end > _SILENCE_SECONDS
                marks += pieces[start].text.endswith(("，", "；", "。"))
            is_long = pieces[end - 1].end - pieces[start].start > LONGEST_SECONDS
            cost = 1 + pieces[start].cost + (wide / most) ** 2 + _TOO_NARROW * (wide < _NARROW)
            cost += _TOO_LONG * (is_long + silences) + _TWO_CLAUSES * marks
            choices.append((totals[start] + cost + _TOO_WIDE * max(wide - most, 0), start))
            if wide > most:
                break
        totals.append(min(choices)[0])
        starts.append(min(choices)[1])
    return starts


def cues_of(
    sentence: Sentence,
    times: Sequence[Times],
    edits: Sequence[Edit] = (),
    most: int = LINE_CHARACTERS,
) -> list[Cue]:
    """Makes the `edits`, and cuts a sentence into cues by its spoken characters' `times`."""
    seen = Edited(sentence.text, edits)
    pieces = list(_pieces(sentence, seen, times)) if times and spoken(seen.text) else []
    starts, end, cues = _cheapest_starts(pieces, most), len(pieces), []
    while end:
        held, end = pieces[starts[end] : end], starts[end]
        cues.append(Cue(_line(held), held[0].start, held[-1].end))
    return cues[::-1]
