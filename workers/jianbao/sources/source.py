"""A source of segments."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from jianbao.base.messages import Segment
from jianbao.sources.transcripts import channel_of, read_transcript
from jianbao.sources.transcripts.lines import OnError


@dataclass
class Source:
    """Segments, read lazily. Its end closes `channel`, and silence does too if it `is_live`."""

    name: str
    channel: str
    segments: Iterable[Segment]
    is_live: bool
    # A recording's length, which is infinite if it is not known.
    seconds: float | None = None


def is_piped(name: Path | str) -> bool:
    """Whether a transcript is no plain file, so that more may come at any time."""
    return not os.path.isfile(name)  # noqa: PTH113 (Path raises for a name that is too long)


def open_transcript(
    name: Path | str,
    channel: str | None,
    on_error: OnError,
    format: str,
    encoding: str | None = None,
) -> Source:
    segments = read_transcript(name, channel, on_error, format, encoding)
    return Source(str(name), channel or channel_of(name), segments, is_piped(name))
