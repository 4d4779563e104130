"""Cuts atoms into words, as jieba does: the likeliest route, then numbers and new words."""

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np

from jianbao.arrays import cells
from jianbao.text.atoms import ATOM, is_han
from jianbao.text.new_words import guess_words
from jianbao.text.numbers import NUMERALS
from jianbao.text.scripts import fold

_DIGIT = "[零〇一二三四五六七八九]"
_SPELLED = re.compile(
    f"{_DIGIT}{{4}}年"
    f"|(?:十[一二]?|{_DIGIT})月(?:份)?|(?:[二三]?十{_DIGIT}?)日"
    f"|(?:[百千万]分之|第)?[{NUMERALS}0]+(?:点[{NUMERALS}]+)?"
)
_CLASSES = (
    (re.compile(f"{_DIGIT}{{4}}(?=年)"), "0"),
    (re.compile(f"[百千万]分之[{NUMERALS}点]+"), "%"),
    (re.compile(f"[{NUMERALS}][{NUMERALS}点]*[{NUMERALS}]"), "0"),
)
_ANY_NUMERAL = frozenset(NUMERALS)
_OPENS_NUMBER = _ANY_NUMERAL | {"第", "0"}
_ABSENT = math.inf


def shape(keys: Sequence[str]) -> str:
    """One character for each atom: itself, or the kind of number or Latin word that it is."""
    return "".join([
        key if len(key) == 1 and key > "\u3000" else "%" if key[-1] == "%" else
        "0" if key[0].isdigit() else "a"
        for key in keys
    ])  # fmt: skip


def shape_of_word(word: str) -> str:
    """A mark has no atoms, and stands for itself."""
    return shape(ATOM.findall(fold(word))) or word


def word_class(shaped: str) -> str:
    """The same for a number in digits and spelled out."""
    if len(shaped) > 1 and not _ANY_NUMERAL.isdisjoint(shaped):
        for number, name in _CLASSES:
            shaped = number.sub(name, shaped)
    return shaped


class Segmenter:
    def __init__(self, counts: Mapping[str, int], surnames: Sequence[str]) -> None:
        total = sum(counts.values())
        self._surnames = frozenset(surnames)
        self._common = frozenset([word for word, n in counts.items() if n > total / 10_000])
        self._unknown = -math.log(max(total, 1))
        # Log probabilities, and None for what only begins a word.
        self._known: dict[str, float | None] = {
            word[:end]: None for word in counts for end in range(1, len(word))
        }
        self._known |= {word: math.log(n) + self._unknown for word, n in counts.items()}

    def cut(self, shaped: str) -> list[str]:
        ends, size = self._likeliest(shaped), len(shaped)
        words: list[str] = []
        start = singles = 0
        while start < size:
            end = ends[start]
            if shaped[start] in _OPENS_NUMBER and (number := _SPELLED.match(shaped, start)):
                while end < size and ends[end] <= number.end():
                    end = ends[end]
            if end - start > 1 or not is_han(shaped[start]):
                if singles < start:
                    words += self._new_words(shaped[singles:start])
                words.append(shaped[start:end])
                singles = end
            start = end
        return words + self._new_words(shaped[singles:])

    def _likeliest(self, shaped: str) -> list[int]:
        """For each place, the end of the first word on the best route from there."""
        size = len(shaped)
        ends, scores = [0] * size, cells(np.zeros(size + 1), np.float64)
        for start in range(size - 1, -1, -1):
            best, best_end = self._unknown + scores[start + 1], 0
            for end in range(start + 1, size + 1):
                known = self._known.get(shaped[start:end], _ABSENT)
                if known is _ABSENT:
                    break
                if known is not None:
                    score = float(known) + scores[end]
                    if not best_end or score >= best:
                        best, best_end = score, end
            scores[start], ends[start] = best, best_end or start + 1
        return ends

    def _new_words(self, singles: str) -> list[str]:
        """Joins what the dictionary left in single characters."""
        if len(singles) <= 1 or self._known.get(singles) is not None:
            return list(singles)
        words: list[str] = []
        for word in guess_words(singles):
            if len(word) == 3 and word[0] in self._surnames:
                words += (word[0], word[1:])
            elif self._is_phrase(word):
                words += word
            else:
                words.append(word)
        return words

    def _is_phrase(self, word: str) -> bool:
        """Characters that are all common as words of their own are seldom one new word."""
        return self._common.issuperset(word) or (len(word) == 2 and word[0] in self._surnames)
