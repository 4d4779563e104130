"""The forms that stories are printed in."""

from typing import Annotated, Literal

import typer

from jianbao.cli.outputs.digests import Json, Markdown, Output, Text
from jianbao.errors import InputError

JsonFlag = Annotated[bool, typer.Option("--json", help="One story a line, as JSON.")]
FullFlag = Annotated[bool, typer.Option("--full", help="Add each story's transcript.")]
NumbersFlag = Annotated[
    Literal["spoken", "digits"],
    typer.Option(help="`digits` shows 二零二五年 as 2025年. JSON is never changed."),
]


def open_output(form: str, as_json: bool, numbers: str, full: bool) -> Output:
    if as_json and form != "text":
        raise InputError(f"--json and --output {form} each set the form; give only one")
    digits = numbers == "digits"
    if form in ("srt", "vtt"):
        from jianbao.cli.outputs.subtitles import Subtitles

        return Subtitles(form, digits)
    return (Json if as_json else Markdown if form == "markdown" else Text)(digits, full)
