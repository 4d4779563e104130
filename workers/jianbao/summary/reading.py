"""A story as the summarizers see it: its terms, beside the collection's. Each is found once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jianbao.arrays import Floats, Ints
from jianbao.collection.retrieval import RETRIEVAL, Retrieved, retrieve
from jianbao.collection.snapshot import Snapshot
from jianbao.collection.terms import UNITS, Terms, Unit, WordCutter, terms_in, units_of
from jianbao.messages import Sentence
from jianbao.model_folder import ModelFolder
from jianbao.options import Options
from jianbao.punctuation.doubts import Doubts
from jianbao.summary.clauses import Clause, clauses_of


@dataclass(frozen=True)
class Bag:
    """`counts` is [sentences, vocabulary]."""

    sequences: list[Terms]
    vocabulary: Terms
    counts: Ints

    @classmethod
    def of(cls, sequences: list[Terms]) -> "Bag":
        vocabulary, columns = np.unique(np.concatenate(sequences), return_inverse=True)
        rows = np.repeat(np.arange(len(sequences)), [*map(len, sequences)])
        counts = np.zeros((len(sequences), len(vocabulary)), dtype=np.uint16)
        np.add.at(counts.ravel(), rows * len(vocabulary) + columns, np.uint16(1))
        return cls(sequences, vocabulary, counts)


class Reading:
    def __init__(
        self,
        sentences: Sequence[Sentence],
        words: Sequence[Sequence[str]],
        snapshot: Snapshot,
        options: Options,
        retrieval_weights: Mapping[str, Floats],
        doubts: Sequence[bytes | None] = (),
    ) -> None:
        self.sentences, self.words = sentences, words
        self.snapshot, self.options = snapshot, options
        self._doubts = doubts or [None] * len(sentences)
        self._retrieval_weights = retrieval_weights
        self._bags: dict[Unit, Bag] = {}

    def bag(self, unit: Unit) -> Bag:
        if unit not in self._bags:
            sequences = [terms_in(words, unit) for words in self.words]
            self._bags[unit] = Bag.of(sequences)
        return self._bags[unit]

    @cached_property
    def clauses(self) -> list[list[Clause]]:
        return [clauses_of(sentence) for sentence in self.sentences]

    @cached_property
    def doubts(self) -> Doubts:
        sizes = [sum(len(clause.said) for clause in clauses) for clauses in self.clauses]
        return Doubts(self._doubts, sizes)

    @cached_property
    def idf(self) -> Floats:
        """Of the vocabulary of words."""
        return self.snapshot.idf("words", self.bag("words").vocabulary)

    @cached_property
    def retrieved(self) -> Retrieved:
        """Each sentence is a query."""
        queries = {u: self.bag(u).sequences for u in units_of(self.options.retrieval_terms)}
        return retrieve(self.snapshot, queries, self._retrieval_weights, self.options.retrieved)


class Reader:
    def __init__(self, options: Options) -> None:
        self._options, self._cut = options, WordCutter()
        trained = ModelFolder(options.models).load(RETRIEVAL)
        self._weights: dict[str, Floats] = {
            unit: trained[f"{unit}.{options.retrieval_weights}"] for unit in UNITS
        }

    def read(
        self, sentences: Sequence[Sentence], snapshot: Snapshot, doubts: Sequence[bytes | None] = ()
    ) -> Reading:
        words = [self._cut(sentence.text) for sentence in sentences]
        return Reading(sentences, words, snapshot, self._options, self._weights, doubts)
