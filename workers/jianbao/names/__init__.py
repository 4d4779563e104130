"""Names of people, organizations and places."""

from typing import Protocol

from jianbao.messages import Sentence

# A name's start and end, and its type.
Found = tuple[int, int, str]


class NameFinder(Protocol):
    def names(self, sentence: Sentence, scores: bytes | None) -> list[Found]:
        """In order, in code points of a tagged sentence."""
