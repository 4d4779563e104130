"""What a row is given, and what it gives back."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from devtools.cluster import Servers
from devtools.speech import Writer

# Two runs of one program differ by this much.
SAME_MEMORY = 1.05


@dataclass(frozen=True)
class Figure:
    what: str
    measured: str
    target: str
    passes: bool


@dataclass
class Bench:
    """`size` scales the input of every row but `live` and `soak`, which have their own."""

    stack: ExitStack
    folder: Path
    engine: str
    size: float
    audio: str
    channels: int
    minutes: float
    documents: int
    workers: list[str]
    partitions: int
    release: str
    notes: list[str] = field(default_factory=list)

    @cached_property
    def servers(self) -> Servers:
        # The broker's clock then times both a segment's entry and a story's.
        clock = {"log.message.timestamp.type": "LogAppendTime"}
        return Servers.on_loopback(self.stack, self.folder, **clock)

    def scaled(self, amount: int) -> int:
        return max(round(amount * self.size), 1)

    def write(self, name: str, objects: Iterable[object]) -> str:
        path = self.folder / f"{name}.jsonl"
        with path.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(each, ensure_ascii=False) + "\n" for each in objects)
        return str(path)


def speech(channel: str, characters: int, pauses: bool = True) -> Iterator[dict[str, Any]]:
    """A channel's segments, of which the last ends its story."""
    for segment in Writer(channel).segments(channel, pauses):
        characters -= len(segment["text"])
        if characters <= 0:
            yield segment | {"boundary": "story"}
            return
        yield segment


def characters_in(segments: Iterable[dict[str, Any]]) -> int:
    return sum(len(segment["text"]) for segment in segments)


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"
