"""Which documents have each term, and how often."""

import math
from collections.abc import Sequence

import numpy as np

from jianbao.arrays import Cells, Floats, Ints, cells
from jianbao.collection.terms import Terms, pair_keys

# A product of odds moves to the sum of logs before it can overflow.
_LARGE = 1e200


class Postings:
    """A row for each term of each document, sorted by term and then by document."""

    def __init__(self, documents: Sequence[Terms]) -> None:
        owners = np.repeat(np.arange(len(documents), dtype=np.uint64), list(map(len, documents)))
        codes = np.sort(np.concatenate(documents).astype(np.uint64) << np.uint64(32) | owners)
        firsts = np.flatnonzero(np.concatenate([[len(codes) > 0], codes[1:] != codes[:-1]]))
        self._terms = (codes[firsts] >> np.uint64(32)).astype(np.uint32)
        self._counted = np.append(firsts, len(codes)).astype(np.int32)
        self._before, self.owners = self._counted.data, cells(codes[firsts], np.uint16)

    def bounds(self, terms: Terms) -> Ints:
        """Two rows: where each term's postings start, and where they end."""
        return np.array([self._terms.searchsorted(terms), self._terms.searchsorted(terms, "right")])

    def totals(self, terms: Terms) -> Ints:
        """Two rows: each term's count, and the number of documents that have it."""
        start, end = self.bounds(terms)
        return np.array([self._counted[end] - self._counted[start], end - start])

    def count(self, row: int) -> int:
        count: int = self._before[row + 1] - self._before[row]
        return count

    def reach(self, row: int, end: int, document: int) -> int:
        """The first row from `row` that is not of an earlier document."""
        while row < end and self.owners[row] < document:
            row += 1
        return row


class Index:
    def __init__(self, documents: Sequence[Terms]) -> None:
        self.lengths = np.array([len(terms) for terms in documents])
        self.singles = Postings(documents)
        self.pairs = Postings([pair_keys(terms) for terms in documents])

    def gains(self, terms: Terms, opens: list[bool], shared: Floats, m: Floats) -> Floats:
        """[queries, documents]: Σ log(1 + (m1 P(wj | D) + m3 P(wj | wj-1, D)) / shared j).

        `terms` are the queries in a row, and `opens` marks the first of each. A term costs only
        as much as the documents that have it.
        """
        singles, pairs, pair_weight, query = self.singles, self.pairs, float(m[2]), -1
        odds, logs = (
            np.ones((sum(opens), len(self.lengths))),
            np.zeros((sum(opens), len(self.lengths))),
        )
        odds_at: Cells = odds.data
        logs_at: Cells = logs.data
        weights = (m[0] / np.maximum(self.lengths, 1)).data
        rows, pair_rows = singles.bounds(terms).data, pairs.bounds(pair_keys(terms)).data
        for at, share in enumerate(shared.tolist()):
            pair = pairs_end = last = lasts_end = 0
            if opens[at]:
                query += 1
            else:
                pair, pairs_end = pair_rows[0, at - 1], pair_rows[1, at - 1]
                last, lasts_end = rows[0, at - 1], rows[1, at - 1]
            for row in range(rows[0, at], rows[1, at]):
                document = singles.owners[row]
                own = weights[document] * singles.count(row)
                pair = pairs.reach(pair, pairs_end, document)
                if pair < pairs_end and pairs.owners[pair] == document:
                    last = singles.reach(last, lasts_end, document)
                    if last < lasts_end and singles.owners[last] == document:
                        own += pair_weight * min(pairs.count(pair) / singles.count(last), 1.0)
                odds_at[query, document] *= 1 + own / share
                if odds_at[query, document] > _LARGE:
                    logs_at[query, document] += math.log(odds_at[query, document])
                    odds_at[query, document] = 1
        gains: Floats = logs + np.log(odds)
        return gains
