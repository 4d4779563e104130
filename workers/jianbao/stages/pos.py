"""The second stage: each sentence gets its tokens and their parts of speech."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from jianbao.messages import Passage, Sentence
from jianbao.options import Options
from jianbao.pos import Tagged
from jianbao.stages.annotation import annotated
from jianbao.stages.engines import open_tagger
from jianbao.stages.events import Notice
from jianbao.text.atoms import atom_spans

_SIGN = re.compile(r"(\S)\1*")
_UNKNOWN_TAG = "x"


def _with_words(sentence: Sentence, words: Iterable[Tagged]) -> Sentence:
    """Whatever lies between the words is punctuation."""
    text, tokens, at = sentence.text, [], 0
    for start, end, tag in (*words, (len(text), len(text), "")):
        if at < start:
            tokens += [(sign[0], "w") for sign in _SIGN.finditer(text, at, start)]
        tokens += [(piece, tag) for piece in text[start:end].split()]
        at = end
    return replace(sentence, tokens=[t for t, _ in tokens], pos=[tag for _, tag in tokens])


def _in_atoms(sentence: Sentence) -> Sentence:
    return _with_words(sentence, [(*span, _UNKNOWN_TAG) for span in atom_spans(sentence.text)])


class PosStage:
    name = "pos"

    def __init__(self, options: Options) -> None:
        self._tagger = open_tagger(options)

    def step(self, batch: Sequence[Passage]) -> list[Passage | Notice]:
        return list(annotated(self.name, batch, self.tag, _in_atoms))

    def tag(self, sentence: Sentence, scores: bytes | None = None) -> Sentence:
        return _with_words(sentence, self._tagger.words(sentence.text, scores))
