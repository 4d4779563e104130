"""Mends what was misheard, from the user's lists and from the rest of the same story.

To be unknown is no sign of being misheard, so no name is taken from anywhere else.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import eq
from typing import NamedTuple

from msgspec.structs import replace

from jianbao.base.messages import Mention, Replacement, Sentence
from jianbao.config import UserConfig
from jianbao.config.homophones import same_syllables, same_tones
from jianbao.config.word_list import WordList
from jianbao.ml.model_folder import ModelFolder, unpack_words
from jianbao.ml.neural.gazetteer import open_gazetteer
from jianbao.text.atoms import is_all_han, spoken, token_spans
from jianbao.text.digits import rewrites
from jianbao.text.edits import Edit, Edited, apart
from jianbao.text.name_keys import in_script_of, name_key
from jianbao.text.sounds import near_key
from jianbao.text.tags import TYPE_OF_TAG

KNOWN_NAMES = "name-counts.npz"
_SHORT, _CHINESE_NAME, _FULL_NAME = 2, 3, 5


class _Heard(NamedTuple):
    """A name as a story has it: its letters in one script, and its type."""

    key: str
    type: str


def _heard(mention: Mention) -> _Heard:
    return _Heard(spoken(name_key(mention.canonical or mention.text)), mention.type)


def _by_clause(sentence: Sentence) -> list[list[_Heard]]:
    clauses: defaultdict[int, list[_Heard]] = defaultdict(list)
    for mention in sentence.mentions:
        clauses[sentence.text.count("，", 0, mention.span[0])].append(_heard(mention))
    return list(clauses.values())


def _is_close(heard: str, name: str) -> bool:
    """Whether a name that is expected here needs no more than its sound to be taken."""
    if len(name) <= _SHORT:
        return same_tones(name, heard)
    return same_syllables(name, heard) or 2 * sum(map(eq, heard, name)) >= len(name)


def _respelled(mention: Mention, name: str, sentence: str) -> str:
    """The mention with the name's characters, in the sentence's script, and with its own dots."""
    letters = iter(in_script_of(sentence, name))
    pairs = ((old, next(letters) if old.isalnum() else old) for old in mention.text)
    return "".join(old if name_key(old) == name_key(new) else new for old, new in pairs)


def _listed_edits(sentence: Sentence, words: WordList) -> list[Edit]:
    """What the word list changes, and the listed words that it keeps from being put in digits."""
    text = sentence.text
    edits = words.replacements(text, token_spans(text, sentence.tokens))
    if figures := rewrites(text):
        # A desk lists a wrong figure as it saw it, in digits.
        shown = Edited(text, figures)
        edits += [(*shown.original_span(a, b), new) for a, b, new in words.replacements(shown.text)]
        edits += [
            (start, end, text[start:end])
            for start, end, _ in words.find(text)
            if any(a < end and start < b for a, b, _ in figures)
        ]
    return sorted(apart(edits))


def _with_listed(sentence: Sentence, words: WordList) -> Sentence:
    """The sentence with the list's replacements. A name that holds one gets `canonical`."""
    if not words or not (edits := _listed_edits(sentence, words)):
        return sentence
    text = Edited(sentence.text, edits)

    def named(mention: Mention) -> Mention:
        start, end = mention.span
        is_cut = any(a < edge < b for a, b, _ in edits for edge in mention.span)
        right = text.part(start, end)
        return mention if is_cut or right == mention.text else replace(mention, canonical=right)

    replacements = [Replacement((start, end), new) for start, end, new in edits]
    return replace(sentence, mentions=[*map(named, sentence.mentions)], replacements=replacements)


class NameMender:
    """Gives sentences their `replacements`, and mentions their `canonical`."""

    def __init__(self, models: ModelFolder) -> None:
        arrays = models.load(KNOWN_NAMES)
        self._names = frozenset(unpack_words(arrays["names"]))
        self._firms = frozenset(unpack_words(arrays["firms"]))
        # The two characters on each side of a dot in a foreign name.
        self._dotted = frozenset(unpack_words(arrays["dotted"]))
        self._gazetteer = open_gazetteer(models)

    def _is_known(self, key: str) -> bool:
        return key in self._names or key in self._gazetteer

    def is_firm(self, key: str) -> bool:
        """Whether a name of two characters is known as an organization's."""
        return key in self._firms or self._gazetteer.is_organization(key)

    def _with_dots(self, name: str) -> str:
        """A foreign person's name as it is printed, with the dots that nobody says."""
        if len(name) < _FULL_NAME or not is_all_han(key := name_key(name)):
            return name
        edges = [0]
        for at in range(2, len(key) - 1):
            if at - edges[-1] >= 2 and key[at - 2 : at + 2] in self._dotted:
                edges.append(at)
        return "·".join(name[a:b] for a, b in pairwise([*edges, len(name)]))

    def mend(self, sentences: Sequence[Sentence], config: UserConfig) -> list[Sentence]:
        """The `wrong -> right` lines come first, then the lists' names, then the story's."""
        sentences = [_with_listed(sentence, config.words) for sentence in sentences]
        together = [names for sentence in sentences for names in _by_clause(sentence)]
        counts = Counter(heard for own in together for heard in own)
        meant = {}
        for heard in counts:
            if len(names := set(self._meant(heard, counts, config))) != 1:
                continue
            # Two in one clause are two names, as of two brothers.
            beside = {other.key for own in together if heard in own for other in own}
            if names.isdisjoint(beside):
                meant[heard] = names.pop()
        return [self._with_names(sentence, meant) for sentence in sentences]

    def _with_names(self, sentence: Sentence, meant: dict[_Heard, str]) -> Sentence:
        mentions, replacements = [], list(sentence.replacements)
        for mention in sentence.mentions:
            start, end = mention.span
            is_free = all(end <= r.span[0] or r.span[1] <= start for r in sentence.replacements)
            if is_free and (name := meant.get(_heard(mention))):
                mention = replace(mention, canonical=_respelled(mention, name, sentence.text))
            elif is_free and mention.type == "PER":
                dotted = self._with_dots(mention.text)
                replacements += [Replacement(mention.span, dotted)] * (dotted != mention.text)
            mentions.append(mention)
        replacements.sort(key=lambda each: each.span)
        return replace(sentence, mentions=mentions, replacements=replacements)

    def _meant(self, heard: _Heard, counts: Counter[_Heard], config: UserConfig) -> list[str]:
        """The names that may have been meant by one that nobody knows."""
        key = heard.key
        if len(key) < _SHORT or not is_all_han(key) or self._is_known(key):
            return []
        if key in config.words or key in config.watch:
            return []
        return [*self._in_lists(heard, config)] or [*self._in_story(heard, counts)]

    @staticmethod
    def _in_lists(heard: _Heard, config: UserConfig) -> Iterator[str]:
        for name in config.names_by_sound(near_key(heard.key)):
            kind = TYPE_OF_TAG.get(config.words.tag_of(name), heard.type)
            # The tagger's type for a long name that it has never seen is a guess.
            if (kind == heard.type or len(name) > _SHORT) and _is_close(heard.key, name):
                yield name

    def _in_story(self, heard: _Heard, counts: Counter[_Heard]) -> Iterator[str]:
        sound = near_key(heard.key)
        for other, count in counts.items():
            if other.type != heard.type or other == heard or near_key(other.key) != sound:
                continue
            # Many people's names are said alike, so to be known is no proof of a Chinese one.
            is_telling = heard.type != "PER" or len(other.key) > _CHINESE_NAME
            is_surer = count + (is_telling and self._is_known(other.key)) > counts[heard]
            if is_surer and _is_close(heard.key, other.key):
                yield other.key
