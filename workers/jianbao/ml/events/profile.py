"""A report in the form that is compared: weighted terms, names, figures and days."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from jianbao.ml.arrays import Floats
from jianbao.ml.events.days import days_said, nearest_date
from jianbao.ml.events.report import Report
from jianbao.ml.events.terms import TermKeys, TermTable, character_keys, letters, pair_keys
from jianbao.text.digits import in_digits
from jianbao.text.name_keys import name_key
from jianbao.text.sounds import near_key

_MARKS = re.compile(r"[^\w.%]+")
# A figure, with the two characters before it and the one after.
_FIGURE = re.compile(r"(\D\D)(\d+(?:\.\d+)?)(?=(\D))")
_KIND_OF_PLACE = re.compile("(?<=..)[省市县区州镇村]$")
# The places in a story at which a character, a pair, and a name count for half.
_HALF_CHARACTER, _HALF_PAIR, _HALF_NAME = 200, 60, 40
_FACTS = 260  # the characters in which figures and days are looked for


class Vector(NamedTuple):
    """Sorted keys, and weights of unit length."""

    keys: TermKeys
    weights: Floats

    @classmethod
    def of(cls, keys: TermKeys, weights: Floats) -> "Vector":
        distinct, places = np.unique(keys, return_inverse=True)
        squares = np.bincount(places, weights**2, len(distinct))
        return cls(distinct, np.sqrt(squares / (squares.sum() or 1)))

    def cosine(self, other: "Vector") -> float:
        _, ours, theirs = np.intersect1d(self.keys, other.keys, True, return_indices=True)
        return float(self.weights[ours] @ other.weights[theirs])


class LeadName(NamedTuple):
    """`weight` falls from 1 with its place in the story."""

    text: str
    type: str
    weight: float


class Profile:
    """`figures` are filed under the words around them, and `dated` is the first day said."""

    def __init__(self, report: Report, table: TermTable) -> None:
        said = _MARKS.sub("", name_key(in_digits(report.text)))
        self.text = text = letters(said)
        self.sounds, self.aired, self.channel = near_key(text), report.aired, report.channel
        self.names: list[LeadName] = []
        is_unnamed = np.ones(len(text))
        for name, kind in report.names:
            if len(key := letters(name_key(name))) > 1 and (at := text.find(key)) >= 0:
                short = _KIND_OF_PLACE.sub("", key) if kind == "LOC" else key
                self.names.append(LeadName(short, kind, 1 / (1 + (at / _HALF_NAME) ** 2)))
                for found in re.finditer(re.escape(key), text):
                    is_unnamed[found.start() : found.end()] = 0
        places, characters, pairs = np.arange(len(text)), character_keys(text), pair_keys(text)
        earliness, weights = 1 / (1 + places / _HALF_CHARACTER), table.weights(characters)
        self.characters = Vector.of(characters, weights * earliness)
        self.unnamed_characters = Vector.of(characters, weights * earliness * is_unnamed)
        self._pair_weights = table.weights(pairs) / (1 + places[:-1] / _HALF_PAIR)
        self.pairs = Vector.of(pairs, self._pair_weights)
        self.rarity = table.rarity(self.pairs.keys)
        said = said[:_FACTS]
        self.figures: dict[str, set[str]] = defaultdict(set)
        for before, figure, after in _FIGURE.findall(said):
            self.figures[before + after].add(figure)
        self.days, self.dated = days_said(said, report.aired), None
        if self.days and report.aired is not None:
            self.dated = nearest_date(self.days[0], report.aired)

    def heaviest_pairs(self) -> list[str]:
        """The distinct pairs of characters, the most telling first."""
        order = np.argsort(-self._pair_weights, kind="stable").tolist()
        return list(dict.fromkeys(self.text[at : at + 2] for at in order))
