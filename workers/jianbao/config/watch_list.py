"""The watch list: names and phrases that raise an alert, under any alias or by their sound."""

import logging
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from operator import eq
from typing import NamedTuple

from jianbao.base.errors import InputError
from jianbao.base.messages import Sentence
from jianbao.config.arrows import arrow_rows
from jianbao.config.homophones import (
    by_near_sound,
    same_syllables,
    same_tones,
    sentence_sounds,
    sound_keys,
)
from jianbao.config.phrase_matcher import PhraseMatcher, atoms_of
from jianbao.config.rows import ADDED, phrase_atoms
from jianbao.config.watch_terms import TermMatcher, refuse_search
from jianbao.config.word_list import WordList, tag_for, type_parted
from jianbao.text.atoms import (
    ATOM,
    Span,
    atom_spans,
    gaps_after,
    is_all_han,
    is_han,
    spoken,
    token_spans,
)
from jianbao.text.display import as_mended
from jianbao.text.edits import Edited
from jianbao.text.marks import CLOSERS, mark_in
from jianbao.text.name_keys import name_key
from jianbao.text.search import searchable
from jianbao.text.sounds import loosely_alike
from jianbao.text.tags import TYPE_OF_TAG
from jianbao.text.terms import Term, is_plain, term_of

# So few characters also meet by chance, at the edge of two words, and have many homophones.
_SHORT = 2
# In a name this long, one syllable may be further off.
_LONG = 5
_ENCLOSING = frozenset([*CLOSERS, *CLOSERS.values()])

_log = logging.getLogger(__name__)


class Spelling(NamedTuple):
    """A watched `name`, or one of its aliases."""

    text: str
    name: str


class WatchHit(NamedTuple):
    name: str
    match: str
    span: Span


def _as_heard(hit: WatchHit, text: Edited) -> WatchHit:
    """A hit in the mended text, placed in the text as it was heard."""
    span = text.original_span(*hit.span)
    is_same = atoms_of(text.original[slice(*span)]) == atoms_of(text.part(*span))
    return hit._replace(match=hit.match if is_same else "sound", span=span)


class _SentenceIndex:
    """A sentence's atoms, and what the taggers made of them."""

    def __init__(self, sentence: Sentence) -> None:
        self.text, self.atoms = sentence.text, atom_spans(sentence.text)
        self.parted = [bool(mark_in(gap)) for gap in gaps_after(self.text, self.atoms)]
        self.edges = {edge for span in token_spans(self.text, sentence.tokens) for edge in span}
        self.names = [mention.span for mention in sentence.mentions]

    def span(self, first: int, after: int) -> Span:
        return self.atoms[first][0], self.atoms[after - 1][1]

    def says(self, first: int, after: int) -> bool:
        """Whether these atoms are a real mention. A long name counts even with a mark inside."""
        start, end = span = self.span(first, after)
        is_parted = any(self.parted[first : after - 1])
        is_parted = is_parted or not _ENCLOSING.isdisjoint(self.text[start:end])
        if after - first > _SHORT + 1 or is_parted:
            return after - first > _SHORT
        # 和服 is not in 生产和服务, though 青川 is in 青川市.
        inner = any(start < edge < end for edge in self.edges)
        is_named = any(a <= start and end <= b for a, b in self.names)
        if after - first > _SHORT:
            is_named = any(a < end and start < b for a, b in self.names)
            return not inner or is_named or self.edges.issuperset(span)
        return self.edges.issuperset(span) or (
            not self.edges.isdisjoint(span) and (not inner or is_named)
        )

    def says_term(self, span: Span) -> bool:
        """The same for a term's span. A figure or a Latin word in it is known to be whole."""
        inside = [n for n, (a, b) in enumerate(self.atoms) if a < span[1] and span[0] < b]
        first, after = inside[0], inside[-1] + 1
        if is_all_han(spoken(self.text[slice(*span)])):
            return self.says(first, after)
        return after - first > _SHORT or not any(self.parted[first : after - 1])

    def sounds_like(self, spelling: Spelling, first: int, after: int) -> bool:
        """Whether these atoms are the name misheard. The shorter it is, the more that takes."""
        start, end = span = self.span(first, after)
        if any(self.parted[first : after - 1]):
            return False
        name, heard = spoken(name_key(spelling.text)), spoken(name_key(self.text[start:end]))
        if after - first <= _SHORT:
            return span in self.names and same_tones(name, heard)
        if not (same_syllables(name, heard) or 2 * sum(map(eq, name, heard)) >= len(name)):
            return False
        if after - first == _SHORT + 1:
            is_named = any(a <= start + 1 < b for a, b in self.names)
            return is_named or (start in self.edges and same_tones(name, heard))
        return True


class WatchList:
    def __init__(
        self, spellings: Iterable[tuple[str, Spelling]] = (), common_words: Container[str] = ()
    ) -> None:
        """`common_words` are the names that the list types as words, which no firm's need be."""
        self.common_words = common_words
        written: dict[str, list[Spelling]] = {}
        said: dict[str, list[Spelling]] = {}
        # A long name with one wrong character still has one half right: its key and its offset.
        halves: dict[str, list[tuple[str, int]]] = {}
        # Those with figures, Latin words or other spellings are found as a search finds them.
        terms: dict[Spelling, Term] = {}
        for key, spelling in spellings:
            written.setdefault(key, []).append(spelling)
            if not is_plain(spelling.text):
                terms[spelling] = term_of(spelling.text)
            atoms = ATOM.findall(spelling.text)
            if sum(map(is_han, atoms)) > 1:
                for sound in sound_keys(atoms):
                    said.setdefault(sound, []).append(spelling)
            if len(key) >= _LONG and is_all_han(key):
                middle = len(key) // 2
                halves.setdefault(key[:middle], []).append((key, 0))
                halves.setdefault(key[middle:], []).append((key, middle))
        self._written, self._spoken = PhraseMatcher(written), PhraseMatcher(said)
        self._halves, self._termed = PhraseMatcher(halves), frozenset(terms)
        self._terms = TermMatcher((term, spelling) for spelling, term in terms.items())

    def __len__(self) -> int:
        return len(self._written.values)

    def __contains__(self, text: str) -> bool:
        return text in self._written

    @cached_property
    def by_sound(self) -> Mapping[str, list[str]]:
        return by_near_sound(self._written.values)

    @cached_property
    def spellings(self) -> Mapping[str, list[str]]:
        """Each watched name, with all the ways in which the list writes it."""
        found: dict[str, list[str]] = {}
        for spellings in self._written.values.values():
            for text, name in spellings:
                found.setdefault(name, []).append(text)
        return found

    def find(
        self, sentence: Sentence, words: WordList, is_wanted: Callable[[WatchHit], bool] = bool
    ) -> list[WatchHit]:
        """Each watched name once, where it is first written, or else where it first sounds."""
        mended, text = as_mended(sentence)
        speech = _SentenceIndex(mended)
        misheard = (*self._by_sound(speech, words), *self._loosely(speech, words))
        found = [_as_heard(hit, text) for hit in (*self._as_written(speech), *misheard)]
        hits: dict[str, WatchHit] = {}
        for hit in filter(is_wanted, sorted(found, key=lambda hit: hit.match == "sound")):
            hits.setdefault(hit.name, hit)
        return sorted(hits.values(), key=lambda hit: hit.span)

    def find_parted(self, before: Sentence, sentence: Sentence) -> list[WatchHit]:
        """The names that a stop fell inside, placed in the two sentences' joined text."""
        text = before.text + sentence.text
        speech = _SentenceIndex(Sentence(text, tokens=before.tokens + sentence.tokens))
        return [s for s in self._as_written(speech) if s.span[0] < len(before.text) < s.span[1]]

    def _as_written(self, speech: _SentenceIndex) -> Iterator[WatchHit]:
        keyed = name_key(speech.text)
        atoms = [keyed[a:b] for a, b in speech.atoms]
        found = [
            (speech.span(first, after), spelling)
            for first, after, spellings in self._written.find(atoms)
            if speech.says(first, after)
            for spelling in spellings
            if spelling not in self._termed
        ]
        found += [each for each in self._terms.find(speech.text) if speech.says_term(each[0])]
        for span, (text, name) in sorted(found, key=lambda each: (each[0][0], -each[0][1])):
            yield WatchHit(name, "name" if text == name else "alias", span)

    def _loosely(self, speech: _SentenceIndex, words: WordList) -> Iterator[WatchHit]:
        """Finds long names in which one character is another that begins with the same sounds."""
        keyed = name_key(speech.text)
        atoms = [keyed[a:b] for a, b in speech.atoms]
        for at, _, names in self._halves.find(atoms) if self._halves else ():
            for key, offset in names:
                first, after = at - offset, at - offset + len(key)
                heard = "".join(atoms[max(first, 0) : after])
                wrong = [pair for pair in zip(key, heard, strict=False) if pair[0] != pair[1]]
                is_whole = (
                    len(heard) == len(key)
                    and first >= 0
                    and not any(speech.parted[first : after - 1])
                )
                if (
                    is_whole
                    and len(wrong) == 1
                    and loosely_alike(*wrong[0])
                    and heard not in words
                    and heard not in self
                ):
                    for spelling in self._written.values[key]:
                        yield WatchHit(spelling.name, "sound", speech.span(first, after))

    def _by_sound(self, speech: _SentenceIndex, words: WordList) -> Iterator[WatchHit]:
        """Finds names under other characters, except where either list has that spelling."""
        if not self._spoken:
            return
        for sounds in sentence_sounds([speech.text[a:b] for a, b in speech.atoms]):
            for first, after, spellings in self._spoken.find(sounds):
                span = speech.span(first, after)
                heard = speech.text[slice(*span)]
                if heard not in words and heard not in self._written:
                    for spelling in spellings:
                        if speech.sounds_like(spelling, first, after):
                            yield WatchHit(spelling.name, "sound", span)


def parse_watch_list(text: str, source: str, added: str = "") -> WatchList:
    names: dict[str, str] = {}
    spellings: dict[tuple[str, str], tuple[str, Spelling]] = {}
    common_words = set()
    for place, wrong, fields in (*arrow_rows(text, source), *arrow_rows(added, ADDED)):
        try:
            refuse_search(fields, place)
        except InputError as error:
            if not place.startswith(ADDED):
                raise
            _log.warning("%s. The line is passed over", error)  # an earlier release saved it
            continue
        name = ""
        for field in (*_without_types(fields), *wrong):
            key = "".join(phrase_atoms(field, place))
            signed = key if field.isalnum() else searchable(field)  # C++ is not C
            name = name or names.setdefault(signed, field)
            spellings.setdefault((signed, name), (key, Spelling(field, name)))
        if any(tag_for(field) not in (None, *TYPE_OF_TAG) for field in type_parted(fields)[1:]):
            common_words.add(name)
    return WatchList(spellings.values(), common_words)


def _without_types(fields: Sequence[str]) -> list[str]:
    """Drops a row's types, so that a word list can be watched as it is."""
    name, *more = type_parted(fields)
    return [name, *(field for field in more if not tag_for(field))]
