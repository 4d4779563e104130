"""Reads corpora: JSON Lines, plain or xz, in the layouts that docs/training.md describes."""

import lzma
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from jianbao.base.errors import InputError
from jianbao.base.messages import Segment, Speaker, Word

Name = tuple[int, int, str]

# Scripts give the date after 今天 for readers; nobody says it.
_UNREAD_ASIDE = re.compile(r"（\d+月\d+日）")


class TimedText(Struct):
    """A segment with its true marks."""

    text: str
    start: float | None = None
    end: float | None = None
    speaker: Speaker = None
    words: list[Word] | None = None

    def as_segment(self) -> Segment:
        return Segment("corpus", **msgspec.structs.asdict(self))


class Record(Struct, omit_defaults=True):
    """One line of a corpus. What a line leaves out is unknown."""

    text: str = ""
    doc: str | None = None
    date: Any = None  # read only where `events` name the line
    title: str | None = None
    summaries: list[str] = []
    words: list[str] | None = None
    pos: list[str] | None = None
    names: list[Name] | None = None
    stories: list["Record"] = []
    brief: bool = False
    segments: list[TimedText] = []
    type: Literal["PER", "ORG", "LOC"] | None = None  # of a gazetteer's entry
    events: list[list[str]] = []  # other lines' references, by the event that they report

    def __post_init__(self) -> None:
        if not (self.text or self.stories or self.segments or self.events):
            raise ValueError("the line has no `text`, `stories`, `segments` or `events`")
        if not all(self.events):
            raise ValueError("an event in `events` has no article")
        if self.words is not None and ("".join(self.words) != self.text or "" in self.words):
            raise ValueError("`words` do not join to `text`, or one is empty")
        if self.pos is not None and len(self.pos) != len(self.words or ()):
            raise ValueError(f"{len(self.pos)} tags in `pos` for {len(self.words or ())} `words`")
        for start, end, kind in self.names or ():
            if not 0 <= start < end <= len(self.text) or kind not in ("PER", "ORG", "LOC"):
                raise ValueError(f"name {[start, end, kind]} is not a PER, ORG or LOC in `text`")
        if self.words is None and self.names is None:
            self.text = self.text or "".join(segment.text for segment in self.segments)
            self.text = _UNREAD_ASIDE.sub("", self.text)


def read_corpus(path: Path) -> list[Record]:
    decoder, records = msgspec.json.Decoder(Record), []
    opener = lzma.open if path.suffix == ".xz" else open
    number = 0
    try:
        with opener(path, "rt", encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):  # noqa: B007  (the handler names the line)
                if line.strip():
                    records.append(decoder.decode(line))
    except msgspec.DecodeError as error:
        raise InputError(f"{path}:{number}: {error}; mend the line or take it out") from None
    except (OSError, EOFError, UnicodeError, lzma.LZMAError) as error:
        raise InputError(f"{path}: {error}; a corpus is UTF-8 JSON Lines, plain or xz") from None
    if not records:
        raise InputError(f"{path}: the corpus is empty")
    return records


def articles(records: Iterable[Record]) -> list[Record]:
    """A newscast's stories one by one, and other texts as they are."""
    texts = (record for record in records if not record.events)
    return [article for record in texts for article in record.stories or [record]]


def documents(records: Iterable[Record]) -> Iterator[list[Record]]:
    """Runs of lines that belong together: a newscast's stories, or the lines of one `doc`."""
    for _, lines in groupby(records, key=lambda record: record.doc or id(record)):
        yield articles(lines)


def read_corpora(paths: Iterable[Path]) -> dict[str, list[Record]]:
    """Reads corpora by name, which is the file's up to its first dot."""
    corpora: dict[str, list[Record]] = {}
    for path in paths:
        corpora.setdefault(path.name.partition(".")[0], []).extend(read_corpus(path))
    return corpora
