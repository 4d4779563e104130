"""An inverted index over a run of documents. It never changes, so snapshots can share it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from jianbao.arrays import Ints, ranges
from jianbao.collection.terms import Terms, Unit, pair_keys

# Small enough that building one again, when a document leaves, takes a fraction of a second.
BLOCK_DOCUMENTS = 2048


@dataclass(frozen=True, eq=False, slots=True)
class Entry:
    """What the collection keeps of a document."""

    id: str
    kind: str
    title: str
    channel: str | None
    digest: bytes
    terms: Mapping[Unit, Terms]


class Postings:
    def __init__(self, documents: Sequence[Terms]) -> None:
        owners = np.repeat(np.arange(len(documents), dtype=np.uint64), list(map(len, documents)))
        codes = np.sort(np.concatenate(documents).astype(np.uint64) << np.uint64(32) | owners)
        firsts = np.flatnonzero(np.concatenate([[len(codes) > 0], codes[1:] != codes[:-1]]))
        self._terms = (codes[firsts] >> np.uint64(32)).astype(np.uint32)
        self._owners = codes[firsts].astype(np.uint16)
        self._before = np.append(firsts, len(codes)).astype(np.int32)

    def _bounds(self, terms: Terms) -> tuple[Ints, Ints]:
        return self._terms.searchsorted(terms), self._terms.searchsorted(terms, side="right")

    def totals(self, terms: Terms) -> Ints:
        """Two rows: each term's count, and the number of documents that have it."""
        start, end = self._bounds(terms)
        return np.stack([self._before[end] - self._before[start], end - start])

    def occurrences(self, terms: Terms) -> tuple[Ints, Ints, Ints]:
        """Parallel arrays: a place in `terms`, a document, and the count in that document."""
        start, end = self._bounds(terms)
        rows = ranges(start, end - start)
        places = np.repeat(np.arange(len(terms)), end - start)
        return places, self._owners[rows], self._before[rows + 1] - self._before[rows]


class Index:
    def __init__(self, documents: Sequence[Terms]) -> None:
        self.lengths = np.array([len(terms) for terms in documents])
        self.singles = Postings(documents)
        self.pairs = Postings([pair_keys(terms) for terms in documents])


class Block:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        self.digests = b"".join(entry.digest for entry in entries)
        self.indexes = {unit: Index([e.terms[unit] for e in entries]) for unit in entries[0].terms}
