"""Reads our model-labelled data, which refers to the corpora and holds none of their text."""

import lzma
from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from pathlib import Path

import msgspec
from msgspec import Struct

from jianbao.text.atoms import Span, spoken
from jianbao.training.corpus import Record, articles

LABELS = Path(__file__).parent / "labels" / "stories.jsonl.xz"
# No label reaches further into a story.
LABELLED_CHARACTERS = 420


class StoryLabels(Struct, omit_defaults=True):
    """The labels of the story that has this `number` in its corpus, and this `digest`.

    `written` is a headline made by deletion, as spans of spoken characters. `headlines` and
    `summaries` map a candidate's digest to its grade: P, C, F or M, and T after it if it is thin.
    """

    corpus: str
    number: int
    digest: str
    written: list[Span] = []
    headlines: dict[str, str] = {}
    summaries: dict[str, str] = {}


def digest_of(text: str) -> str:
    return blake2b(text.encode(), digest_size=4).hexdigest()


def as_published(story: Record) -> str:
    """A story's opening sentences, after its introduction if it has one."""
    text = "\n".join([*story.summaries[:1], story.text])
    return text[: text.rfind("。", 0, LABELLED_CHARACTERS) + 1 or LABELLED_CHARACTERS]


def labelled_stories(corpora: Mapping[str, Sequence[Record]]) -> Iterator[tuple[str, StoryLabels]]:
    """The text of each labelled story that these corpora have."""
    stories = {name: articles(records) for name, records in corpora.items()}
    decoder = msgspec.json.Decoder(StoryLabels)
    for labels in decoder.decode_lines(lzma.decompress(LABELS.read_bytes())):
        for story in stories.get(labels.corpus, [])[labels.number : labels.number + 1]:
            if digest_of(text := as_published(story)) == labels.digest:
                yield text, labels


def with_written_headlines(corpora: Mapping[str, Sequence[Record]]) -> list[Record]:
    """The stories that have a written headline, each with that as its title."""
    return [
        Record(text, title="".join(spoken(text)[start:end] for start, end in labels.written))
        for text, labels in labelled_stories(corpora)
        if labels.written
    ]
