"""Turns a dataclass of settings into flags, each with a JIANBAO_* variable."""

import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from jianbao.runtime.sink_settings import ZONE_HELP

ZoneFlag = Annotated[str | None, typer.Option(help=ZONE_HELP, envvar="JIANBAO_TIME_ZONE")]
JsonFlag = Annotated[bool, typer.Option("--json", help="One story a line, as JSON.")]
FullFlag = Annotated[bool, typer.Option("--full", help="Add each story's transcript.")]
LineLengthFlag = Annotated[
    int,
    typer.Option(
        min=8, max=80, help="The most characters in a subtitle.", envvar="JIANBAO_LINE_LENGTH"
    ),
]
MediaFlag = Annotated[
    list[Path] | None,
    typer.Option(help="A video or sound file to cut clips from, or a folder. May be repeated."),
]
NumbersFlag = Annotated[
    Literal["auto", "spoken", "digits"],
    typer.Option(
        help="Where 二零二五年 is shown as 2025年: `auto` everywhere but in subtitles, `digits` in "
        "those too, `spoken` nowhere. JSON is never changed."
    ),
]


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Turns each parameter whose type is a dataclass into one flag for each of its fields."""
    parameters = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {
        p.name: p.annotation for p in parameters if is_dataclass(p.annotation)
    }
    flags = [
        inspect.Parameter(
            field.name,
            inspect.Parameter.KEYWORD_ONLY,
            default=field.default,
            annotation=Annotated[
                field.type,
                typer.Option(help=field.metadata["help"], envvar=f"JIANBAO_{field.name.upper()}"),
            ],
        )
        for group in groups.values()
        for field in fields(group)
    ]

    @wraps(command)
    def flagged(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        command(**values)

    kept = [p.replace(kind=p.KEYWORD_ONLY) for p in parameters if p.name not in groups]
    flagged.__signature__ = inspect.Signature(kept + flags)  # type: ignore[attr-defined]
    flagged.__annotations__ = {p.name: p.annotation for p in kept + flags}
    return flagged
