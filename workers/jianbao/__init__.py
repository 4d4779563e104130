"""Turns Mandarin speech-recognizer output into punctuated, tagged and summarized news stories.

This is the whole Python API. Each name loads on first use, so that the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jianbao.base.errors import InputError, JianbaoError, ModelError
    from jianbao.base.messages import (
        Alert,
        Document,
        Draft,
        Mention,
        Name,
        Segment,
        Sentence,
        Story,
        Word,
    )
    from jianbao.base.options import Options
    from jianbao.core.pipeline import Pipeline
    from jianbao.runtime.reading import ArchiveReader
    from jianbao.sources.transcripts import read_transcript

__all__ = [
    "Alert", "ArchiveReader", "Document", "Draft", "InputError", "JianbaoError", "Mention",
    "ModelError", "Name", "Options", "Pipeline", "Segment", "Sentence", "Story", "Word",
    "read_transcript",
]  # fmt: skip
_HOMES = {
    **dict.fromkeys(__all__, "base.messages"),
    **dict.fromkeys(("InputError", "JianbaoError", "ModelError"), "base.errors"),
    "ArchiveReader": "runtime.reading",
    "Options": "base.options",
    "Pipeline": "core.pipeline",
    "read_transcript": "sources.transcripts",
}


def __dir__() -> list[str]:
    return list(__all__)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'jianbao' has no attribute {name!r}")
    return getattr(import_module(f"jianbao.{_HOMES[name]}"), name)
