"""Finds a recognizer's words in its text, which they need not spell."""

import re
from collections.abc import Iterable, Iterator

from jianbao.text.atoms import Span
from jianbao.text.scripts import fold

SPEECH = re.compile(r"[^\W_](?:.*[^\W_])?", re.DOTALL)
# How far past the last word the next one is looked for.
_REACH = 48


def word_spans(text: str, words: Iterable[str]) -> Iterator[Span | None]:
    """Where each word's speech lies, in either script and case."""
    folded, at = fold(text), 0
    for word in words:
        said = SPEECH.search(fold(word))
        if said and (found := folded.find(said[0], at, at + _REACH + len(said[0]))) >= 0:
            at = found + len(said[0])
            yield found, at
        else:
            yield None
