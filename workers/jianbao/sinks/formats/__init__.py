"""The forms that stories are printed in."""

from jianbao.base.errors import InputError
from jianbao.base.limits import LINE_CHARACTERS
from jianbao.sinks import Message, Sink


def open_output(
    form: str,
    as_json: bool,
    numbers: str,
    full: bool,
    *kinds: type[Message],
    line_length: int = LINE_CHARACTERS,
) -> Sink:
    from jianbao.sinks.formats.text import Json, Markdown, Text  # late, so that --help is quick

    if as_json and form != "text":
        raise InputError(f"--json and --output {form} each set the form; give only one")
    if form in ("srt", "vtt"):
        from jianbao.sinks.formats.subtitles import Subtitles

        return Subtitles(form, kinds, numbers, line_length)
    return (Json if as_json else Markdown if form == "markdown" else Text)(kinds, numbers, full)
