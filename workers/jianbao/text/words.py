"""Cuts atoms into words: jieba's route over our dictionary, then numbers and new words."""

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from jianbao.text.atoms import ATOM, is_han
from jianbao.text.numbers import NUMERALS
from jianbao.text.scripts import fold

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # jieba's source and its pkg_resources import both warn
    import jieba
    from jieba import finalseg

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
_ANY_NUMERAL = re.compile(f"[{NUMERALS}]")


def shape(keys: Sequence[str]) -> str:
    """One character for each atom: itself, or the kind of number or Latin word that it is."""
    return "".join(
        key if len(key) == 1 and key > "\u3000" else "%" if key[-1] == "%" else
        "0" if key[0].isdigit() else "a"
        for key in keys
    )  # fmt: skip


def shape_of_word(word: str) -> str:
    """A mark has no atoms, and stands for itself."""
    return shape(ATOM.findall(fold(word))) or word


def word_class(shaped: str) -> str:
    """The same for a number in digits and spelled out."""
    if len(shaped) > 1 and _ANY_NUMERAL.search(shaped):
        for number, name in _CLASSES:
            shaped = number.sub(name, shaped)
    return shaped


class Segmenter:
    def __init__(self, counts: Mapping[str, int], surnames: Sequence[str]) -> None:
        self._counts = counts
        self._surnames = frozenset(surnames)
        self._jieba = jieba.Tokenizer()
        prefixes = {word[:end]: 0 for word in counts for end in range(1, len(word))}
        self._jieba.FREQ = prefixes | dict(counts)
        self._jieba.total = sum(counts.values())
        self._jieba.initialized = True

    def cut(self, shaped: str) -> list[str]:
        words: list[str] = []
        joined = self._join_numbers(shaped, self._likeliest(shaped))
        for alone, run in groupby(joined, key=lambda word: len(word) == 1 and is_han(word)):
            found = list(run)
            words += self._new_words("".join(found)) if alone else found
        return words

    def _likeliest(self, shaped: str) -> list[int]:
        route: dict[int, tuple[float, int]] = {}
        self._jieba.calc(shaped, self._jieba.get_DAG(shaped), route)
        edges = [0]
        while edges[-1] < len(shaped):
            edges.append(route[edges[-1]][1] + 1)
        return edges

    @staticmethod
    def _join_numbers(shaped: str, edges: list[int]) -> Iterator[str]:
        ends, start = set(edges), 0
        for end in edges:
            if end > start:
                if number := _SPELLED.match(shaped, start):
                    end = max(ends.intersection(range(end, number.end() + 1)), default=end)
                yield shaped[start:end]
                start = end

    def _new_words(self, singles: str) -> Iterator[str]:
        """jieba's character model joins what the dictionary left in single characters."""
        if len(singles) == 1 or singles in self._counts:
            yield from singles
            return
        for word in finalseg.cut(singles):
            if len(word) == 3 and word[0] in self._surnames:
                yield from (word[0], word[1:])
            elif self._is_phrase(word):
                yield from word
            else:
                yield word

    def _is_phrase(self, word: str) -> bool:
        """Characters that are all common as words of their own are seldom one new word."""
        common = self._jieba.total / 10_000
        return all(self._counts.get(character, 0) > common for character in word) or (
            len(word) == 2 and word[0] in self._surnames
        )
