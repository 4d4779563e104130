"""How likely a word is under each tag, in its context. Unknown words go by their characters."""

from array import array
from functools import lru_cache

import numpy as np

from jianbao.arrays import Floats, Ints
from jianbao.model_folder import Arrays, unpack_words

# A tag, and the word's log probability after each tag and before each tag.
Option = tuple[int, "array[float]", "array[float]"]

SPELLING_WEIGHT = 0.4
RARE = 5
SMALLEST_SHARE = 0.002
MOST_OPTIONS = 6
LONGEST_SUFFIX = 2


def character_clues(word: str) -> list[str]:
    places = "S" if len(word) == 1 else "B" + "M" * (len(word) - 2) + "E"
    return [f"L{min(len(word), 5)}", *(p + c for p, c in zip(places, word, strict=True))]


def suffix_clues(word: str) -> list[str]:
    return [f"X{word[-size:]}" for size in range(1, min(len(word), LONGEST_SUFFIX) + 1)]


class _Rows:
    """Rows of (item, tag, neighbouring tag, count), sorted by item."""

    def __init__(self, rows: Ints, items: int, tags: int) -> None:
        self._rows, self._tags = rows, tags
        self._starts = rows[0].searchsorted(np.arange(items + 1))
        pairs = rows[1] * tags + rows[2]
        self.total = np.bincount(pairs, rows[3], tags * tags).reshape(tags, tags)
        self.distinct = np.bincount(pairs, minlength=tags * tags).reshape(tags, tags)

    def counts(self, item: int | None) -> Floats:
        counts = np.zeros((self._tags, self._tags))
        if item is not None:
            _, tag, neighbour, count = self._rows[:, self._starts[item] : self._starts[item + 1]]
            counts[tag, neighbour] = count
        return counts

    def witten_bell(self, counts: Floats, tags: Ints, lower: Floats) -> Floats:
        """P(W | T, neighbour), backed off to P(W | T)."""
        escape = 2 * self.distinct[tags] + 1
        smoothed: Floats = (counts[tags] + escape * lower[:, None]) / (self.total[tags] + escape)
        return smoothed


class Emissions:
    """Plain: P(Wi | Ti Ti-1). Enriched: P(Wi | Ti Ti-1)^½ × P(Wi | Ti Ti+1)^½."""

    def __init__(self, arrays: Arrays, enriched: bool) -> None:
        self._enriched = enriched
        self._words = {word: n for n, word in enumerate(unpack_words(arrays["words"]))}
        self._clues = {clue: n for n, clue in enumerate(unpack_words(arrays["clues"]))}
        tags = len(arrays["trigrams"])
        self._after = _Rows(arrays["after"], len(self._words), tags)
        self._before = _Rows(arrays["before"], len(self._words), tags)
        self._tag_counts = np.maximum(self._after.total.sum(axis=1), 1)
        self._clue_counts = arrays["clue_counts"]
        self._rare_counts = arrays["rare_counts"] + 1e-3 * (self._after.total.sum(axis=1) > 0)
        self.options = lru_cache(maxsize=1 << 12)(self._options)

    def __contains__(self, word: str) -> bool:
        return word in self._words

    def _given_tag(self, clues: list[str]) -> Floats:
        """P(clue | T) among rare words, one row for each clue that training saw."""
        counts = self._clue_counts[[self._clues[clue] for clue in clues if clue in self._clues]]
        overall = counts.sum(axis=1, keepdims=True) / self._rare_counts.sum()
        smoothed: Floats = (counts + 100 * overall) / (self._rare_counts + 100)
        return smoothed

    def guess(self, word: str) -> Floats:
        """P(T | spelling). Enriched: by the geometric mean over characters. Plain: by suffixes."""
        given = self._given_tag(character_clues(word) if self._enriched else suffix_clues(word))
        joint: Floats = self._rare_counts
        if len(given) and self._enriched:
            # Squared, since the mean alone is too faint beside the prior.
            joint = joint * np.exp(2 * np.log(given).mean(axis=0))
        elif len(given):
            joint = joint * (given / given.mean(axis=1, keepdims=True)).mean(axis=0)
        shares: Floats = joint / joint.sum()
        return shares

    def _options(self, word: str) -> list[Option]:
        number = self._words.get(word)
        after = self._after.counts(number)
        counts = after.sum(axis=1)
        if counts.sum() <= RARE:
            counts = counts + SPELLING_WEIGHT * self.guess(word)
        tags = np.argsort(-counts, kind="stable")[:MOST_OPTIONS]
        tags = tags[counts[tags] >= SMALLEST_SHARE * counts.sum()]
        lower = counts[tags] / self._tag_counts[tags]
        left = np.log(self._after.witten_bell(after, tags, lower))
        right = np.zeros_like(left)
        if self._enriched:
            right = np.log(self._before.witten_bell(self._before.counts(number), tags, lower)) / 2
            left /= 2
        return [
            (tag, array("f", a.tobytes()), array("f", b.tobytes()))
            for tag, a, b in zip(
                tags.tolist(), left.astype(np.float32), right.astype(np.float32), strict=True
            )
        ]
