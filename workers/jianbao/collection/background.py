"""Shipped statistics of news terms, which stand in for a collection that is empty or small."""

import numpy as np

from jianbao.arrays import Floats
from jianbao.collection.terms import Terms, Unit
from jianbao.hashing import find, unpack_sorted
from jianbao.model_folder import Arrays

BACKGROUND = "background.npz"
_UNSEEN_COUNT = 0.5


class Background:
    def __init__(self, arrays: Arrays, unit: Unit) -> None:
        self._terms = unpack_sorted(arrays[f"{unit}.terms"])
        self._counts, self._documents = arrays[f"{unit}.counts"]
        self._all_terms, self._all_documents = arrays[f"{unit}.totals"].tolist()

    def shares(self, terms: Terms) -> tuple[Floats, Floats]:
        """Each term's share of all terms, and the share of documents that have it."""
        rows, found = find(self._terms, terms)
        if not found.any():
            counts = documents = np.full(len(terms), _UNSEEN_COUNT)
        else:
            counts = np.where(found, self._counts[rows], _UNSEEN_COUNT)
            documents = np.where(found, self._documents[rows], _UNSEEN_COUNT)
        return counts / self._all_terms, documents / self._all_documents
