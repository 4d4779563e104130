"""Finds the figure that makes a story: its deaths, or else an amount or a rate in its lead."""

import re
from collections.abc import Sequence
from itertools import accumulate, dropwhile

from jianbao.nlp.summary.clauses import Clause
from jianbao.nlp.summary.connectives import BACKGROUND, CASUALTIES
from jianbao.text.numbers import NUMERALS

_N = rf"[\d{NUMERALS}]"
_PEOPLE = re.compile(f"{_N}[多余]?[万]?[人名死]")
_AMOUNT = re.compile(f"百分之{_N}|{_N}[多余]?[万亿]?(?:元|[美欧日港]元|英镑)|{_N}[万亿]")
# Further in than these characters, a figure is background.
_TOLL_WITHIN, _AMOUNT_WITHIN = 300, 80


def is_toll(clause: Clause) -> bool:
    return bool(clause.phrases & CASUALTIES and _PEOPLE.search(clause.said))


def _is_amount(clause: Clause) -> bool:
    return bool(_AMOUNT.search(clause.said)) or any(w.text[-1] in "%％" for w in clause.words)


def key_figure(clauses: Sequence[Sequence[Clause]]) -> range:
    """The figure's clause, in spoken characters of the story. It is empty where there is none."""
    story = [clause for own in clauses for clause in own]
    past = [c for own in clauses for c in dropwhile(lambda c: not c.phrases & BACKGROUND, own)]
    starts = list(accumulate((len(clause.said) for clause in story), initial=0))
    for has_figure, within in ((is_toll, _TOLL_WITHIN), (_is_amount, _AMOUNT_WITHIN)):
        for start, clause in zip(starts, story, strict=False):
            if start >= within:
                break
            if has_figure(clause) and clause not in past:
                return range(start, start + len(clause.said))
    return range(0)
