"""The third stage: each sentence gets its mentions of people, organizations and places."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import repeat

from msgspec.structs import replace

from jianbao.base.messages import Mention, Passage, Sentence
from jianbao.base.options import Options
from jianbao.config import EMPTY_CONFIG, UserConfig
from jianbao.config.word_list import WordMatch
from jianbao.core.annotation import annotated
from jianbao.core.engines import open_name_finder
from jianbao.core.stage import Context, Output, Stage
from jianbao.nlp.names import NameSpan
from jianbao.nlp.names.trimming import trimmed
from jianbao.text.atoms import NAME_DOTS
from jianbao.text.literals import literal_spans, widened
from jianbao.text.name_keys import name_key


def _with_dotted_names_joined(text: str, names: Iterable[NameSpan]) -> list[NameSpan]:
    joined: list[NameSpan] = []
    for start, end, kind in names:
        if joined and kind == joined[-1][2] == "PER" and text[joined[-1][1] : start] in NAME_DOTS:
            start = joined.pop()[0]
        joined.append((start, end, kind))
    return joined


def _with_signs(text: str, names: list[NameSpan]) -> list[NameSpan]:
    """The names, grown to hold their signs, as *ST青川 does. One that then overlaps is dropped."""
    whole = literal_spans(text) if names else []
    grown: list[NameSpan] = []
    for start, end, kind in names:
        start, end = widened((start, end), whole)
        if not grown or grown[-1][1] <= start:
            grown.append((start, end, kind))
    return grown


def _gives_way(name: NameSpan, entry: WordMatch) -> bool:
    """Whether a listed word overrules a model's name, which may hold one whole or type it."""
    start, end, _ = name
    if end <= entry.start or entry.end <= start:
        return False
    if (start, end) == (entry.start, entry.end):
        return bool(entry.tag)
    return bool(entry.name_type) or not start <= entry.start < entry.end <= end


def _with_listed(names: list[NameSpan], listed: Sequence[WordMatch]) -> list[NameSpan]:
    kept = [name for name in names if not any(_gives_way(name, entry) for entry in listed)]
    return sorted(kept + [(e.start, e.end, e.name_type) for e in listed if e.name_type])


class NamesStage(Stage):
    def __init__(self, options: Options) -> None:
        self._finder = open_name_finder(options)

    def step(self, state: object, batch: Sequence[Passage], context: Context) -> list[Output]:
        find = partial(self.find, config=context.config)
        outputs = annotated("names", batch, find, lambda sentence: sentence)
        return [replace(o, scores=None) if isinstance(o, Passage) else o for o in outputs]

    def find(
        self, sentence: Sentence, scores: bytes | None = None, config: UserConfig = EMPTY_CONFIG
    ) -> Sentence:
        text = sentence.text
        spans = self._finder.names(sentence, scores)
        found = map(trimmed, repeat(text), spans, [*(start for start, _, _ in spans[1:]), None])
        names = _with_dotted_names_joined(text, found)
        if listed := config.words.find(text):
            names = _with_listed(names, listed)
        names = _with_signs(text, names)
        mentions = [Mention(text[a:b], kind, (a, b), name_key(text[a:b])) for a, b, kind in names]
        return replace(sentence, mentions=mentions)
