"""Sends written text through an engine as bare speech, so that models learn from its errors."""

import re

from jianbao.base.messages import Passage, Segment
from jianbao.base.options import Options
from jianbao.core.events import Arrival
from jianbao.core.pipeline import STAGES
from jianbao.core.stage import Context
from jianbao.training.noise import unpunctuated

# A name's original spelling, or a photographer's credit, is not read out.
_ASIDE = re.compile("[（(][^（）()]*[）)]")


def as_said(text: str) -> str:
    """Written text as bare speech."""
    return unpunctuated(_ASIDE.sub("", text))


class Transcriber:
    """The stages before the summary, for one story at a time."""

    def __init__(self, options: Options) -> None:
        self._stages = [new(options) for name, new in STAGES.items() if name != "summary"]

    def __call__(self, said: str) -> list[Passage]:
        """The passages that hold the tagged sentences of bare speech."""
        arrival = Arrival(Segment("corpus", said, boundary="story"), "0")
        passages: list[Passage] = []
        for stage in self._stages:
            outputs = stage.step(stage.new_state(), passages or [arrival], Context())
            passages = [o for o in outputs if isinstance(o, Passage) and o.sentence]
            if not passages:
                break
        return passages
