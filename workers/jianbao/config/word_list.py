"""The word list: the user's own words and names, and the spellings that stand for them."""

import re
import unicodedata
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from jianbao.base.errors import InputError
from jianbao.config.arrows import arrow_rows
from jianbao.config.homophones import by_near_sound
from jianbao.config.phrase_matcher import LONGEST_PHRASE, PhraseMatcher, atoms_of
from jianbao.config.rows import ADDED, phrase_atoms
from jianbao.text.atoms import HAN, Span, atom_spans
from jianbao.text.edits import Edit, apart
from jianbao.text.literals import literal_spans
from jianbao.text.name_keys import in_script_of, name_key
from jianbao.text.scripts import fold
from jianbao.text.tags import PKU_TAGS, TYPE_OF_TAG

_TYPE_NAMES = {
    "nr": "per person people name 人名 人物 人 姓名",
    "nt": "org organization organisation company 机构 机构名 组织 单位 公司",
    "ns": "loc location place gpe 地名 地点 地区",
    "nz": "word term product brand misc other 词 词语 术语 专名 产品 品牌 其他",
}
_TAG_OF_TYPE = {name: tag for tag, names in _TYPE_NAMES.items() for name in names.split()}
_SPACED_TYPES = {"per", "org", "loc", "person", "location", "nr", "ns", "nt", "nz", "nx", "n"}
_FIX = (
    "write one word a line, then PER, ORG, LOC, a PKU tag or nothing; "
    'put "quotes" around a word with a space or a comma; and list a misspelling as `wrong -> right`'
)
_SIGN = re.compile(r"[^\w\s\u0300-\u036f·.'’\-‐–]")
_NARROW = str.maketrans("＋－＊＃＄", "+-*#$")
_HAN = re.compile(f"[{HAN}]")
_COUNT = re.compile(r"\d+(?:\.\d+)?")
# The punctuation stage sees this far ahead of a gap, and may see no more.
_OPENING = LONGEST_PHRASE // 2


class WordEntry(NamedTuple):
    """A listed word's tag, empty if it has no type, and the signs that stand inside it."""

    tag: str
    signs: str


class Misspelling(NamedTuple):
    """A `wrong -> right` line, and its place in the list."""

    wrong: str
    right: str
    place: str


class WordMatch(NamedTuple):
    """An entry, where it stands in a sentence."""

    start: int
    end: int
    tag: str

    @property
    def name_type(self) -> str | None:
        return TYPE_OF_TAG.get(self.tag)


class WordList:
    def __init__(
        self,
        entries: Mapping[str, WordEntry] | None = None,
        misspellings: Mapping[str, Sequence[Misspelling]] | None = None,
        openings: Sequence[str] = (),
        english: Mapping[str, str] | None = None,
    ) -> None:
        """`english` has the English forms of entries, by their keys."""
        self.english = english or {}
        self._entries = PhraseMatcher(entries := entries or {})
        self._misspellings = PhraseMatcher(misspellings := misspellings or {})
        # The stages treat a misspelling as its right form. One character is in too many words.
        wrong = {
            key: WordEntry(entries[_key(line.right)].tag, _inner_signs(line.wrong))
            for key, (line, *_) in misspellings.items()
            if len(key) > 1 and not _edge_signs(line.wrong)[1]
        }
        self._heard = PhraseMatcher({**wrong, **entries}) if wrong else self._entries
        self._openings = PhraseMatcher(dict.fromkeys(openings))

    def __len__(self) -> int:
        return len(self._entries.values)

    def __contains__(self, text: str) -> bool:
        return text in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries.values)

    def tag_of(self, key: str) -> str:
        """An entry's tag. It is empty for one with no type, and for what is not listed."""
        return entry.tag if (entry := self._entries.values.get(key)) else ""

    @cached_property
    def by_sound(self) -> Mapping[str, list[str]]:
        return by_near_sound(self._entries.values)

    def bound_atoms(self, atoms: Sequence[str]) -> Iterator[int]:
        """Each atom that no mark may follow. A long entry's opening counts before it is whole."""
        keys = [name_key(atom) for atom in atoms]
        for phrases in (self._heard, self._openings):
            for first, after, _ in phrases.find(keys):
                yield from range(first, after - 1)

    def find(self, text: str) -> list[WordMatch]:
        """The listed words in order. Of two that overlap, the longer wins, then the earlier."""
        if not self._entries:
            return []
        keyed, spans = name_key(text), atom_spans(text)
        found = self._heard.find([keyed[start:end] for start, end in spans])
        listed, taken = [], set[int]()
        for first, after, entry in sorted(found, key=lambda f: (f[0] - f[1], f[0])):
            start, end = spans[first][0], spans[after - 1][1]
            signs = _signs(keyed[start:end])
            if signs in ("", entry.signs) and taken.isdisjoint(range(first, after)):
                taken.update(range(first, after))
                listed.append(WordMatch(start, end, entry.tag))
        return sorted(listed)

    def replacements(self, text: str, words: Container[Span] = ()) -> list[Edit]:
        """The listed misspellings of a text, each with its right form, in order.

        One stays inside a longer entry, and one of a single character unless it is among `words`.
        """
        if not self._misspellings:
            return []
        keyed, spans = _plain(text), atom_spans(text)
        found = [
            (*span, in_script_of(text, line.right))
            for first, after, lines in self._misspellings.find([keyed[a:b] for a, b in spans])
            for line in lines
            if (span := _with_edge_signs(keyed, (spans[first][0], spans[after - 1][1]), line.wrong))
        ]
        wholes = [*literal_spans(text), *(entry[:2] for entry in self.find(text))] if found else []
        kept = [
            (start, end, right)
            for start, end, right in sorted(found, key=lambda edit: (edit[0] - edit[1], edit[0]))
            if end - start > 1 or text[start].isascii() or (start, end) in words
            if not any(a <= start and end <= b and b - a > end - start for a, b in wholes)
            if not _is_inside(keyed, (start, end), _plain(right))
        ]
        return sorted(apart(kept))


def _plain(text: str) -> str:
    """A copy of the same length in one script, with narrow signs."""
    return name_key(text).translate(_NARROW)


def _key(word: str) -> str:
    return "".join(atoms_of(word))


def _edge_signs(word: str) -> tuple[str, str]:
    """The signs that are part of a word's first and last atoms, as in *ST and C++."""
    spans = atom_spans(word)
    start, end = spans[0][0], spans[-1][1]
    for first, after in literal_spans(word):
        start, end = min(start, first), max(end, after)
    return _plain(word[start : spans[0][0]]), _plain(word[spans[-1][1] : end])


def _with_edge_signs(keyed: str, span: Span, word: str) -> Span | None:
    """The span of a word whose atoms are at `span`, if the text has the word's signs."""
    (start, end), (before, after) = span, _edge_signs(word)
    is_same = _signs(keyed[start:end]) in ("", _inner_signs(word))
    if is_same and keyed.endswith(before, 0, start) and keyed.startswith(after, end):
        return start - len(before), end + len(after)
    return None


def _is_inside(keyed: str, span: Span, right: str) -> bool:
    """Whether the text around a span already reads as the longer `right`."""
    start, end = span
    reach = max(end - len(right), 0), start + len(right)
    return len(right) > end - start and right in keyed[slice(*reach)]


def _signs(keyed: str) -> str:
    return unicodedata.normalize("NFKC", "".join(_SIGN.findall(keyed)))


def tag_for(kind: str) -> str | None:
    """The PKU tag for a type as a list may write it."""
    return kind if kind in PKU_TAGS else _TAG_OF_TYPE.get(fold(kind))


def parse_word_list(text: str, source: str, added: str = "") -> WordList:
    entries: dict[str, WordEntry] = {}
    places: dict[str, str] = {}
    misspellings: dict[str, list[Misspelling]] = {}
    openings, english = [], {}
    for place, wrong, fields in (*arrow_rows(text, source), *arrow_rows(added, ADDED)):
        fields, form = _english_parted(fields)
        word, tag = _word_and_tag(fields, place)
        atoms = phrase_atoms(word, place)
        key = "".join(atoms)
        earlier = entries[key].tag if key in entries else ""
        overrules = place.startswith(ADDED) and not places.get(key, "").startswith(ADDED)
        if earlier and tag and earlier != tag and not overrules:
            raise InputError(f"{place}: {word} has another type at {places[key]}; keep only one")
        entries[key], places[key] = WordEntry(tag or earlier, _inner_signs(word)), place
        if form:
            english[key] = form
        if len(atoms) > _OPENING:
            openings.append("".join(atoms[:_OPENING]))
        for spelling in wrong[:1] + [
            each for each in wrong[1:] if each not in TYPE_OF_TAG.values()
        ]:
            atoms = phrase_atoms(spelling, place)
            _add(Misspelling(spelling, word, place), misspellings.setdefault("".join(atoms), []))
            if len(atoms) > _OPENING:
                openings.append("".join(atoms[:_OPENING]))
    return WordList(entries, misspellings, openings, english)


def _add(line: Misspelling, alike: list[Misspelling]) -> None:
    """Adds a line to those with the same atoms. The page's line overrules the file's."""
    for earlier in [each for each in alike if _edge_signs(each.wrong) == _edge_signs(line.wrong)]:
        overrules = line.place.startswith(ADDED) and not earlier.place.startswith(ADDED)
        if name_key(earlier.right) != name_key(line.right) and not overrules:
            raise InputError(
                f"{line.place}: {line.wrong} has another right form at {earlier.place}; "
                "keep only one"
            )
        alike.remove(earlier)
    alike.append(line)


def _inner_signs(word: str) -> str:
    if word.isalnum():
        return ""
    spans = atom_spans(word)
    return _signs(name_key(word[spans[0][0] : spans[-1][1]]))


def type_parted(fields: Sequence[str]) -> list[str]:
    """Splits off a type that follows a space, as in `New York LOC` but not `Vitamin c`."""
    word, _, last = fields[0].rpartition(" ")
    if word and len(fields) == 1 and last.lower() in _SPACED_TYPES and tag_for(last):
        return [word.strip(), last]
    return list(fields)


def _english_parted(fields: list[str]) -> tuple[list[str], str]:
    """Splits off a Chinese entry's English form, which begins with a capital."""
    if len(fields) < 2 or not _HAN.search(fields[0]):
        return fields, ""
    words = " ".join(fields[1:]).split()
    kinds = [word for word in words[:1] if tag_for(word)]
    rest = words[len(kinds) :]
    if not kinds and len(rest) > 1 and rest[-1] in TYPE_OF_TAG.values():
        kinds, rest = rest[-1:], rest[:-1]
    form = " ".join(takewhile(lambda word: not _HAN.search(word), rest))
    # With no type before it, PRE is likelier a slip than a name.
    is_form = form[:1].isupper() and (kinds or not (form.isupper() and len(form) <= 3))
    if not is_form or form.split()[0] in TYPE_OF_TAG.values() or (not kinds and tag_for(form)):
        return fields, ""
    return [fields[0], *kinds], form


def _word_and_tag(fields: Sequence[str], place: str) -> tuple[str, str]:
    """A row's word and tag, in either order. Counts, as jieba's lists have, and notes go."""
    word, *more = type_parted(fields)
    if more and tag_for(word) in TYPE_OF_TAG and not (tag_for(more[0]) or more[0].isdigit()):
        word, more = more[0], [word, *more[1:]]
    kinds = [kind for field in more for kind in field.split() if not _COUNT.fullmatch(kind)]
    if not kinds:
        return word, ""
    if not (tag := tag_for(kinds[0])):
        raise InputError(f"{place}: {kinds[0][:40]!r} is not a type; {_FIX}")
    if any(kind in TYPE_OF_TAG.values() for kind in kinds[1:]):
        raise InputError(f"{place}: the line has two types; {_FIX}")
    return word, tag
