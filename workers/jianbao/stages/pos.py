"""The second stage: each sentence gets its tokens and their parts of speech."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import pairwise

from msgspec.structs import replace

from jianbao.desk import BARE_DESK, Desk
from jianbao.desk.files import open_desk
from jianbao.desk.words import Listed
from jianbao.messages import Passage, Sentence
from jianbao.options import Options
from jianbao.pos import Tagged, Tagger
from jianbao.stages.annotation import annotated
from jianbao.stages.engines import open_tagger
from jianbao.stages.events import Notice
from jianbao.text.atoms import atom_spans

_SIGN = re.compile(r"(\S)\1*")
_UNKNOWN_TAG = "x"
_OWN_WORD_TAG = "nz"


def _with_words(sentence: Sentence, words: Iterable[Tagged]) -> Sentence:
    """Whatever lies between the words is punctuation."""
    text, tokens, tags, at = sentence.text, [], [], 0
    for start, end, tag in (*words, (len(text), len(text), "")):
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
    tagger: Tagger, text: str, scores: bytes | None, listed: Sequence[Listed]
) -> list[Tagged]:
    """Both taggers end a word at a space, so they see the text with spaces around each entry."""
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


class PosStage:
    name = "pos"

    def __init__(self, options: Options) -> None:
        self.desk_files = open_desk(options)
        self._tagger = open_tagger(options)

    def step(self, batch: Sequence[Passage], desk: Desk = BARE_DESK) -> list[Passage | Notice]:
        return list(annotated(self.name, batch, partial(self.tag, desk=desk), _in_atoms))

    def tag(
        self, sentence: Sentence, scores: bytes | None = None, desk: Desk = BARE_DESK
    ) -> Sentence:
        text = sentence.text
        if listed := desk.words.find(text):
            return _with_words(sentence, _tagged_around(self._tagger, text, scores, listed))
        return _with_words(sentence, self._tagger.words(text, scores))
