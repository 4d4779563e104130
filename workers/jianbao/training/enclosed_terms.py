"""Counts how often print puts each term in quotes, or each title in 《》."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from jianbao.ml.model_folder import Arrays, pack_words
from jianbao.ml.neural.layout import ENCLOSURES
from jianbao.nlp.punctuation.terms import LEAST_SHARE, LONGEST_TERM, TermFinder
from jianbao.nlp.words.segmenter import shape
from jianbao.text.atoms import ATOM
from jianbao.text.scripts import fold

_KINDS = {"《》": "title", "“”": "quote", "「」": "quote"}
_ENCLOSED = re.compile("[《“「][^《》“”「」，。！？\n]{2,24}[》”」]")
_FEWEST_STORIES = 2


def _shaped(text: str) -> str:
    return shape(ATOM.findall(fold(text)))


def train_enclosed_terms(stories: Sequence[str]) -> Arrays:
    """A story counts once for a term, however often it has it."""
    enclosed = Counter(
        (term, kind)
        for story in stories
        for term, kind in {
            (_shaped(found), _KINDS.get(found[0] + found[-1])) for found in _ENCLOSED.findall(story)
        }
        if kind and 2 <= len(term) <= LONGEST_TERM
    )
    best = {t: (kind, n) for (t, kind), n in enclosed.most_common()[::-1] if n >= _FEWEST_STORIES}
    find = TermFinder(best)
    said = Counter(term for story in stories for term in {term for _, term in find(_shaped(story))})
    shares = {term: n / (max(said[term], n) + 0.7) for term, (_, n) in best.items()}
    terms = sorted(term for term, share in shares.items() if share > LEAST_SHARE)
    return {
        "terms": pack_words(terms),
        "kinds": np.array([ENCLOSURES.index(best[term][0]) for term in terms], np.uint8),
        "shares": np.array([shares[term] for term in terms], np.float16),
    }
