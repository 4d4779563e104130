"""The second stage: each sentence gets its tokens and their parts of speech."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import pairwise

from msgspec.structs import replace

from jianbao.base.messages import Passage, Sentence
from jianbao.base.options import Options
from jianbao.config import EMPTY_CONFIG, UserConfig
from jianbao.config.word_list import WordMatch
from jianbao.core.annotation import annotated
from jianbao.core.engines import open_tagger
from jianbao.core.stage import Context, Output, Stage
from jianbao.nlp.pos import TaggedWord, Tagger
from jianbao.text.atoms import atom_spans
from jianbao.text.literals import literal_spans, widened

_SIGN = re.compile(r"(\S)\1*")
_UNKNOWN_TAG = "x"
_OWN_WORD_TAG = "nz"


def _with_signs(text: str, words: Iterable[TaggedWord]) -> list[TaggedWord]:
    """The words, grown to hold their signs. Those that one sign joins, as in 3+2, become one."""
    signed = [span for span in literal_spans(text) if not text[slice(*span)].isalnum()]
    grown: list[TaggedWord] = []
    for start, end, tag in words:
        start, end = widened((start, end), signed)
        if grown and start < grown[-1][1]:
            start, _, tag = grown.pop()
        grown.append((start, end, tag))
    return grown


def _with_words(sentence: Sentence, words: Iterable[TaggedWord]) -> Sentence:
    """The sentence with these words as tokens. Whatever lies between them is punctuation."""
    text, tokens, tags, at = sentence.text, [], [], 0
    for start, end, tag in (*_with_signs(text, words), (len(text), len(text), "")):
        for sign in _SIGN.finditer(text, at, start) if at < start else ():
            tokens.append(sign[0])
            tags.append("w")
        for piece in text[start:end].split():
            tokens.append(piece)
            tags.append(tag)
        at = end
    return replace(sentence, tokens=tokens, pos=tags)


def _in_atoms(sentence: Sentence) -> Sentence:
    return _with_words(sentence, [(*span, _UNKNOWN_TAG) for span in atom_spans(sentence.text)])


def _tagged_around(
    tagger: Tagger, text: str, scores: bytes | None, listed: Sequence[WordMatch]
) -> list[TaggedWord]:
    """Tags a text with its listed words whole, by showing the tagger spaces around each."""
    cuts = [edge for entry in listed for edge in (entry.start, entry.end)]
    spaced = " ".join(text[start:end] for start, end in pairwise([0, *cuts, len(text)]))
    spaces = [cut + count for count, cut in enumerate(cuts)]
    tags = {
        (start - bisect_left(spaces, start), end - bisect_left(spaces, end)): tag
        for start, end, tag in tagger.words(spaced, scores)
    }
    words = [(a, b, tag or tags.get((a, b), _OWN_WORD_TAG)) for a, b, tag in listed]
    # A word lies inside an entry where an odd number of cuts come before it.
    words += [(a, b, tag) for (a, b), tag in tags.items() if bisect_right(cuts, a) % 2 == 0]
    return sorted(words)


class PosStage(Stage):
    def __init__(self, options: Options) -> None:

        self._tagger = open_tagger(options)

    def step(self, state: object, batch: Sequence[Passage], context: Context) -> list[Output]:
        return list(annotated("pos", batch, partial(self.tag, config=context.config), _in_atoms))

    def tag(
        self, sentence: Sentence, scores: bytes | None = None, config: UserConfig = EMPTY_CONFIG
    ) -> Sentence:
        text = sentence.text
        if listed := config.words.find(text):
            return _with_words(sentence, _tagged_around(self._tagger, text, scores, listed))
        return _with_words(sentence, self._tagger.words(text, scores))
