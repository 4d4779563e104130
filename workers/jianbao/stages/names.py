"""The third stage: each sentence gets its mentions of people, organizations and places."""

from collections.abc import Iterable, Sequence
from functools import partial

from msgspec.structs import replace

from jianbao.desk import BARE_DESK, Desk
from jianbao.desk.files import open_desk
from jianbao.desk.words import Listed
from jianbao.messages import Mention, Passage, Sentence
from jianbao.names import Found
from jianbao.options import Options
from jianbao.stages.annotation import annotated
from jianbao.stages.engines import open_name_finder
from jianbao.stages.events import Notice
from jianbao.text.atoms import NAME_DOTS
from jianbao.text.keys import name_key


def _with_dotted_names_joined(text: str, names: Iterable[Found]) -> list[Found]:
    joined: list[Found] = []
    for start, end, kind in names:
        if joined and kind == joined[-1][2] == "PER" and text[joined[-1][1] : start] in NAME_DOTS:
            start = joined.pop()[0]
        joined.append((start, end, kind))
    return joined


def _gives_way(name: Found, entry: Listed) -> bool:
    """A model's name may hold a listed word whole, and be one that the list gives no type."""
    start, end, _ = name
    if end <= entry.start or entry.end <= start:
        return False
    if (start, end) == (entry.start, entry.end):
        return bool(entry.tag)
    return bool(entry.name_type) or not start <= entry.start < entry.end <= end


def _with_listed(names: list[Found], listed: Sequence[Listed]) -> list[Found]:
    kept = [name for name in names if not any(_gives_way(name, entry) for entry in listed)]
    return sorted(kept + [(e.start, e.end, e.name_type) for e in listed if e.name_type])


class NamesStage:
    name = "names"

    def __init__(self, options: Options) -> None:
        self.desk_files = open_desk(options)
        self._finder = open_name_finder(options)

    def step(self, batch: Sequence[Passage], desk: Desk = BARE_DESK) -> list[Passage | Notice]:
        find = partial(self.find, desk=desk)
        outputs = annotated(self.name, batch, find, lambda sentence: sentence)
        return [replace(o, scores=None) if isinstance(o, Passage) else o for o in outputs]

    def find(
        self, sentence: Sentence, scores: bytes | None = None, desk: Desk = BARE_DESK
    ) -> Sentence:
        text = sentence.text
        names = _with_dotted_names_joined(text, self._finder.names(sentence, scores))
        if listed := desk.words.find(text):
            names = _with_listed(names, listed)
        mentions = [Mention(text[a:b], kind, (a, b), name_key(text[a:b])) for a, b, kind in names]
        return replace(sentence, mentions=mentions)
