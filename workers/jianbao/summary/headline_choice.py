"""Chooses the headline that is likeliest to be an editor's title, of those that stand alone."""

import numpy as np

from jianbao.summary.headlines import SHORTEST, Headline, headlines_of, phrase_headline
from jianbao.summary.ranker import Worth, pair_keys
from jianbao.summary.reading import Reading
from jianbao.text.atoms import spoken
from jianbao.text.scripts import fold

SENTENCES_TRIED = 12
_TITLE_PAIRS = 20
_EACH_FLAW = 0.4


def _merit(headline: Headline, in_title: dict[int, float]) -> float:
    """Its expected F1 against a title's pairs of characters."""
    keys = pair_keys(fold(spoken(headline.text)))[:-1].tolist()
    expected = sum(in_title.get(key, 0) for key in set(keys))
    return 2 * expected / (len(keys) + _TITLE_PAIRS) * _EACH_FLAW**headline.flaws


def best_headline(reading: Reading, worth: Worth) -> str:
    in_title = dict(zip(worth.pairs.keys.tolist(), worth.in_title.tolist(), strict=True))
    sums = np.add.reduceat(worth.in_title[worth.pairs.at], worth.pairs.sentence_starts[:-1])
    numbers = sorted(np.argsort(-sums, kind="stable")[:SENTENCES_TRIED].tolist())
    sentences, clauses = reading.sentences, reading.clauses
    found = [
        h for number in numbers for h in headlines_of(number, sentences[number], clauses[number])
    ]
    found = [headline for headline in found if len(headline.text) >= SHORTEST] or found
    if found and (len(found[0].text) >= SHORTEST or len(worth.pairs.said) < 2 * SHORTEST):
        return max(found, key=lambda headline: _merit(headline, in_title)).text
    best = int(sums.argmax())
    return phrase_headline(sentences[best], clauses[best])
