"""What the boosted classifier sees of a gap: the word triples around it, and their parts."""

from collections.abc import Sequence

import numpy as np

from jianbao.arrays import Keys
from jianbao.hashing import combine, keys_of

_REACH = 3
# Offsets from the word before the gap, in rows of words, first and last characters, and lengths.
_WORD, _FIRST, _LAST, _LENGTH = range(4)
_TEMPLATES = (
    *([(_WORD, offset)] for offset in (0, 1, -1, 2, -2, 3)),
    [(_LAST, 0)], [(_FIRST, 1)], [(_LAST, 0), (_LAST, 1)], [(_LAST, 0), (_LAST, 2)],
    [(_LENGTH, offset) for offset in (-1, 0, 1, 2)],
    *([(_WORD, offset), (_WORD, offset + 1)] for offset in (0, -1, 1)),
    *([(_WORD, offset), (_WORD, offset + 1), (_WORD, offset + 2)] for offset in (-1, 0, -2, 1)),
)  # fmt: skip
TEMPLATES = len(_TEMPLATES)
# The first part of every template, then the second of those that have one, and so on.
_PARTS = [
    np.array([(n, *parts[at]) for n, parts in enumerate(_TEMPLATES) if at < len(parts)]).T
    for at in range(max(map(len, _TEMPLATES)))
]


def word_rows(words: Sequence[str]) -> Keys:
    rows = np.zeros((4, len(words) + 2 * _REACH), dtype=np.uint64)
    inner = rows[:, _REACH:-_REACH]
    inner[_WORD] = keys_of(words)
    inner[_FIRST], inner[_LAST] = [ord(w[0]) for w in words], [ord(w[-1]) for w in words]
    inner[_LENGTH] = [min(len(word), 4) for word in words]
    return rows


def gap_feature(rows: Keys, template: int) -> Keys:
    gaps = rows.shape[1] - 2 * _REACH
    feature = np.full(gaps, template + 1, dtype=np.uint64)
    for row, offset in _TEMPLATES[template]:
        feature = combine(feature, rows[row, _REACH + offset : _REACH + offset + gaps])
    return feature


def gap_features(words: Sequence[str]) -> Keys:
    """[gaps, templates], each as `gap_feature` gives it, but all at once."""
    rows = word_rows(words)
    features = np.arange(1, TEMPLATES + 1, dtype=np.uint64).repeat(len(words))
    features = features.reshape(TEMPLATES, -1)
    gaps = np.arange(_REACH, _REACH + len(words))
    for templates, row, offset in _PARTS:
        parts = rows.take((row * rows.shape[1] + offset)[:, None] + gaps)
        features[templates] = combine(features[templates], parts)
    return features.T
