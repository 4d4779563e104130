"""Repairs Whisper's word times, which it stretches over pauses and over speech that it skips."""

from collections.abc import Sequence
from statistics import median

from jianbao.sources.audio.cutting import Utterance
from jianbao.sources.audio.recognizer import Heard
from jianbao.text.atoms import spoken

_LONGEST_WORD = 4
# A word is stretched if it lasts this many seconds, and this many times as long as is usual.
_STRETCHED_SECONDS, _STRETCHED_TIMES = 1.2, 4


def repaired(utterance: Utterance, heard: Sequence[Heard]) -> list[Heard]:
    """Puts each word inside a stretch that the voice detector marked."""
    stretches, words, reached = utterance.stretches, [], 0.0
    for text, start, end, confidence in _unstretched(heard):
        shared = [min(end, after) - max(start, first) for first, after in stretches]
        # A phrase may span pauses. A word belongs to the stretch that has most of it.
        is_phrase = len(spoken(text)) > _LONGEST_WORD or end - start > _STRETCHED_SECONDS
        own = [s for s, share in zip(stretches, shared, strict=True) if is_phrase and share > 0.2]
        own = own or [stretches[shared.index(max(shared))]]
        start = max(min(max(start, own[0][0]), own[-1][1]), reached)
        reached = max(min(end, own[-1][1]), start)
        words.append(Heard(text, start, reached, confidence))
    return words


def _unstretched(heard: Sequence[Heard]) -> list[Heard]:
    """A stretched word keeps its start if it ends a clause, and otherwise its end."""
    sizes = [max(len(spoken(word.text)), 1) for word in heard]
    paces = [(word.end - word.start) / size for word, size in zip(heard, sizes, strict=True)]
    words, pace = list(heard), median(paces or [0])
    for at, (word, size) in enumerate(zip(heard, sizes, strict=True)):
        usual = pace * size
        longest = max(_STRETCHED_SECONDS, _STRETCHED_TIMES * usual)
        if size <= _LONGEST_WORD and word.end - word.start > longest:
            if at == len(heard) - 1 or not word.text[-1:].isalnum():
                words[at] = word._replace(end=word.start + 2 * usual)
            else:
                words[at] = word._replace(start=word.end - 2 * usual)
    return words
