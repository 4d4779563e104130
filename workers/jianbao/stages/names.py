"""The third stage: each sentence gets its mentions of people, organizations and places."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from jianbao.messages import Mention, Passage, Sentence
from jianbao.names import Found
from jianbao.options import Options
from jianbao.stages.annotation import annotated
from jianbao.stages.engines import open_name_finder
from jianbao.stages.events import Notice
from jianbao.text.atoms import NAME_DOTS
from jianbao.text.scripts import fold


def _with_dotted_names_joined(text: str, names: Iterable[Found]) -> list[Found]:
    joined: list[Found] = []
    for start, end, kind in names:
        if joined and kind == joined[-1][2] == "PER" and text[joined[-1][1] : start] in NAME_DOTS:
            start = joined.pop()[0]
        joined.append((start, end, kind))
    return joined


class NamesStage:
    name = "names"

    def __init__(self, options: Options) -> None:
        self._finder = open_name_finder(options)

    def step(self, batch: Sequence[Passage]) -> list[Passage | Notice]:
        outputs = annotated(self.name, batch, self.find, lambda sentence: sentence)
        return [replace(o, scores=None) if isinstance(o, Passage) else o for o in outputs]

    def find(self, sentence: Sentence, scores: bytes | None = None) -> Sentence:
        text = sentence.text
        names = _with_dotted_names_joined(text, self._finder.names(sentence, scores))
        mentions = [Mention(text[a:b], kind, (a, b), fold(text[a:b])) for a, b, kind in names]
        return replace(sentence, mentions=mentions)
