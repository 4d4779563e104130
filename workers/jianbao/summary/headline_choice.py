"""Chooses the headline that is likeliest to be an editor's title, of those that stand alone."""

from collections.abc import Iterator
from itertools import accumulate
from math import fsum
from operator import add

import numpy as np

from jianbao.arrays import Floats
from jianbao.summary.headlines import LONGEST, SHORTEST, Headline, headlines_of, phrase_headline
from jianbao.summary.ranker import Worth
from jianbao.summary.reading import Reading
from jianbao.text.atoms import spoken
from jianbao.text.scripts import fold

SENTENCES_TRIED = 12
_LEAST_SHARE = 0.2  # of the best sentence's worth
# How much doubtful marks count against a headline: 0 is not at all.
CAUTION = 0.4
_TITLE_PAIRS = 30
_EACH_FLAW, _EACH_CLAUSE = 0.5, 0.9
# The first sentence needs no other, which pairs of characters do not show.
_OPENING = 1.3


def _merit(headline: Headline, in_title: dict[str, float]) -> float:
    """Its expected F1 against a title's pairs of characters."""
    said = fold(spoken(headline.text))
    # Summed exactly, since the order of a set differs between processes.
    expected = fsum([in_title.get(pair, 0) for pair in set(map(add, said, said[1:]))])
    form: float = _EACH_FLAW**headline.flaws * _EACH_CLAUSE ** len(headline.clauses)
    return form * 2 * expected / (len(said) - 1 + _TITLE_PAIRS)


def _most_merit(chances: Floats) -> float:
    """Of a flawless headline with a sentence's likeliest pairs. Most sentences need no search."""
    expected = np.sort(chances)[::-1][:LONGEST].cumsum()
    return _EACH_CLAUSE * float(
        (2 * expected / (np.arange(len(expected)) + 1 + _TITLE_PAIRS)).max()
    )


def _judged(reading: Reading, worth: Worth, number: int) -> Iterator[tuple[Headline, float]]:
    """A sentence's headlines, each with the chance that its marks are right."""
    clauses, first = reading.clauses[number], int(worth.pairs.sentence_starts[number])
    edges = list(accumulate((len(clause.said) for clause in clauses), initial=first))
    for headline in headlines_of(number, reading.sentences[number], clauses):
        start, end = edges[headline.clauses.start], edges[headline.clauses.stop]
        yield headline, reading.doubts.soundness(start, end, cuts=[end])


def best_headline(reading: Reading, worth: Worth) -> str:
    said, chances = worth.pairs.said, worth.in_title[worth.pairs.at]
    in_title = dict(zip(map(add, said, said[1:]), chances.tolist(), strict=False))
    starts = worth.pairs.sentence_starts
    sums = np.add.reduceat(chances, starts[:-1])
    likely = np.argsort(-sums, kind="stable")[:SENTENCES_TRIED]
    numbers = sorted(likely[sums[likely] >= _LEAST_SHARE * sums.max()].tolist())
    shortest = SHORTEST if len(said) >= 2 * SHORTEST else 1
    chosen, highest = None, (False, -1.0)
    for number in numbers:
        favour = 1 if number else _OPENING
        if (True, favour * _most_merit(chances[slice(*starts[number : number + 2])])) < highest:
            continue
        for headline, soundness in _judged(reading, worth, number):
            merit = _merit(headline, in_title) * soundness**CAUTION * favour
            rank = (len(headline.text) >= SHORTEST, merit)
            if len(headline.text) >= shortest and rank > highest:
                chosen, highest = headline, rank
    if chosen:
        return chosen.text
    best = int(sums.argmax())
    return phrase_headline(reading.sentences[best], reading.clauses[best])
