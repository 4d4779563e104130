"""The classic engine's names: a 14-state HMM, then rules over POS tags."""

from collections.abc import Sequence

from jianbao.messages import Sentence
from jianbao.model_folder import Arrays
from jianbao.names import Found
from jianbao.names.rules import corrected
from jianbao.names.states import names_in
from jianbao.pos.hmm import TrigramHmm
from jianbao.text.atoms import token_spans
from jianbao.text.words import observation

NAME_HMM = "name-hmm.npz"


class ClassicNameFinder:
    def __init__(self, arrays: Arrays, rules: bool) -> None:
        self._hmm = TrigramHmm(arrays)
        self._rules = rules

    def in_words(self, words: Sequence[str], tags: Sequence[str]) -> list[Found]:
        names = names_in(self._hmm.viterbi(words))
        return corrected(names, words, tags) if self._rules else names

    def names(self, sentence: Sentence, scores: bytes | None) -> list[Found]:
        spans = token_spans(sentence.text, sentence.tokens)
        found = self.in_words([*map(observation, sentence.tokens)], sentence.pos)
        return [(spans[start][0], spans[end - 1][1], kind) for start, end, kind in found]
