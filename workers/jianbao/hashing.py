"""Stable 64-bit keys for words and n-grams, and sorted tables to look them up in bulk."""

from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from jianbao.arrays import Bools, Ints, Keys

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SHIFT = np.uint64(29)


@lru_cache(maxsize=1 << 13)
def key_of(word: str) -> int:
    return int.from_bytes(blake2b(word.encode(), digest_size=8).digest(), "little")


def keys_of(words: Iterable[str]) -> Keys:
    return np.fromiter(map(key_of, words), dtype=np.uint64)


def character_pairs(text: str) -> Keys:
    """Of each character but the last, with the one after it."""
    keys = np.frombuffer(text.encode("utf-32-le"), dtype="<u4").astype(np.uint64)
    return combine(keys[:-1], keys[1:])


def combine(left: Keys, right: Keys) -> Keys:
    """Keys of the ordered pairs."""
    mixed = left * _MULTIPLIER
    keys: Keys = ((mixed ^ (mixed >> _SHIFT)) + right) * _MULTIPLIER
    return keys


def find(table: Keys | Ints, wanted: Keys | Ints) -> tuple[Ints, Bools]:
    """Each wanted key's row in a sorted table, and whether it is there at all."""
    if not len(table):
        return np.zeros(wanted.shape, dtype=np.intp), np.zeros(wanted.shape, dtype=bool)
    order = wanted.argsort(axis=None)  # searches in order stay in the processor's cache
    rows = np.empty(wanted.shape, dtype=np.intp)
    rows.flat[order] = np.minimum(table.searchsorted(wanted.take(order)), len(table) - 1)
    return rows, table[rows] == wanted


def shorten(keys: Keys) -> NDArray[np.uint32]:
    """Stored tables keep 32 bits. With a million rows, one lookup in 4,000 is a false hit."""
    return (keys >> np.uint64(32)).astype(np.uint32)


def pack_sorted(keys: NDArray[np.uint32]) -> NDArray[np.uint8]:
    """Differences, one byte plane after another, which compress to half the size."""
    return np.diff(keys, prepend=np.uint32(0)).astype("<u4").view(np.uint8).reshape(-1, 4).T.copy()


def unpack_sorted(planes: NDArray[np.uint8]) -> NDArray[np.uint32]:
    return np.cumsum(planes.T.copy().view("<u4").ravel(), dtype=np.uint32)
