"""Decides where a channel's stories end."""

from collections.abc import Iterator

from msgspec import Struct

from jianbao.options import Options
from jianbao.stages.sentences import Ended
from jianbao.stages.tape import Tape


class Seams(Struct):
    """`parts` counts the passages of the open story."""

    parts: int = 0

    def first_offset(self, otherwise: int) -> int:
        return otherwise


class BreakFinder:
    def __init__(self, options: Options) -> None:
        self._options = options

    def is_long(self, seconds: float) -> bool:
        return seconds >= self._options.pause_seconds

    def note_pause(self, seams: Seams, seconds: float) -> bool:
        """Whether the pause alone ends the story."""
        return self._options.stories != "given"

    def note_sentence(self, seams: Seams, ended: Ended) -> None:
        pass

    def judge(
        self, seams: Seams, tape: Tape, heard: int, closing: bool
    ) -> Iterator[tuple[str, int]]:
        yield from ()
