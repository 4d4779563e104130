"""Decides where a channel's stories end, a little after the fact.

Each sentence end waits until a fixed amount of speech has followed it. So the verdict does not
depend on how the text was cut, and the sentences sent meanwhile are carried to the next story.
"""

import logging
from collections.abc import Iterator

from msgspec import Struct

from jianbao.model_folder import ModelFolder
from jianbao.options import Options
from jianbao.stages.sentences import Ended
from jianbao.stages.tape import Tape
from jianbao.stories.seams import LEFT, RIGHT, SeamModel, Sides
from jianbao.stories.verdict import NEAR, Sound, break_odds, by_cue
from jianbao.text.atoms import spoken
from jianbao.text.scripts import fold

# A pause of this many long pauses ends the story, whatever was said.
CERTAIN_PAUSE = 5

_log = logging.getLogger(__name__)


class Seam(Struct, array_like=True):
    """A sentence end that waits. `said` is the sentence. `parts` counts the story's up to it."""

    offset: int
    said: str
    parts: int
    by_network: float | None


class Seams(Struct):
    """`parts` counts the passages of the open story. `left` is the speech before what waits."""

    parts: int = 0
    waiting: list[Seam] = []
    left: str = ""
    story: int = 0
    last_story: int = 0
    pauses_show: bool = False

    def note_removed(self) -> None:
        """What nobody said stays with the sentence before it."""
        self.parts += 1
        if self.waiting:
            self.waiting[-1].parts = self.parts

    def first_offset(self, otherwise: int) -> int:
        return self.waiting[0].offset - 1 if self.waiting else otherwise

    @property
    def unsettled(self) -> int:
        """How many of the last passages may yet go to the next story."""
        return self.parts - self.waiting[0].parts if self.waiting else 0


class BreakFinder:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._model = SeamModel(ModelFolder(options.models)) if options.stories == "auto" else None

    def is_long(self, seconds: float) -> bool:
        return seconds >= self._options.pause_seconds

    def ends_story(self, pause: float) -> bool:
        """For a long pause: whether it needs no other evidence."""
        if self._options.stories == "auto":
            return pause >= CERTAIN_PAUSE * self._options.pause_seconds
        return self._options.stories == "pauses"

    def note_sentence(self, seams: Seams, ended: Ended) -> None:
        if self._model:
            said = fold(spoken(ended.text))
            seams.waiting.append(Seam(ended.speech[1], said, seams.parts, ended.story_end))

    def judge(
        self, seams: Seams, tape: Tape, heard: int, closing: bool
    ) -> Iterator[tuple[str, int]]:
        """Each break that speech before `heard` settles: its cause, and the passages carried."""
        while seams.waiting:
            seam = seams.waiting[0]
            if heard - seam.offset < RIGHT and not closing:
                return
            following = tape.read(seam.offset, min(heard, seam.offset + 10 * RIGHT))
            right = fold(spoken(following)[:RIGHT])
            if len(right) < RIGHT and len(following) < 10 * RIGHT and not closing:
                return
            del seams.waiting[0]
            seams.left = (seams.left + seam.said)[-LEFT:]
            seams.story += len(seam.said)
            if not right:
                continue
            sound = self._sound(tape, seam.offset, seam.offset + len(following), seams.pauses_show)
            seams.pauses_show |= sound.pause >= 1
            if self._is_break(Sides(seams.left, right, seams.story, seams.last_story), seam, sound):
                seams.parts -= seam.parts
                for later in seams.waiting:
                    later.parts -= seam.parts
                seams.story, seams.last_story = 0, seams.story
                yield "pause" if sound.pause >= 1 else "subject", seams.parts

    def _sound(self, tape: Tape, offset: int, heard: int, pauses_show: bool) -> Sound:
        begins = tape.next_speech(offset, heard)
        cues = tape.cues(offset, begins)
        follows = self.is_long(tape.longest_pause(begins, min(begins + NEAR, heard)))
        pause = (cues.pause or 0) / self._options.pause_seconds
        return Sound(pause, pauses_show, cues.speaker_change, follows)

    def _is_break(self, sides: Sides, seam: Seam, sound: Sound) -> bool:
        if (cued := by_cue(sides, sound)) is not None or not self._model:
            return bool(cued)
        try:
            return break_odds(self._model, sides, seam.by_network, sound) > 0
        except Exception:
            _log.exception("the seam model failed; only a long pause ends the story")
            return sound.pause >= 1
