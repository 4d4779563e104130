"""What the commands that read files share."""

import logging
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any, Literal

import typer

from jianbao.base.errors import InputError
from jianbao.base.escapes import EscapingFormatter
from jianbao.base.messages import Segment
from jianbao.base.options import ENCODING_HELP
from jianbao.sinks.formats.console import print_problem
from jianbao.sources.folders import with_folders_listed

Format = Literal[
    "auto", "segments", "json", "whisper", "funasr", "funasr-online", "sherpa", "sherpa-console",
    "srt", "vtt", "ass", "lrc", "tsv", "ctm", "kaldi", "text", "audio",
]  # fmt: skip
FormatFlag = Annotated[Format, typer.Option(help="The files' layout, if it is misjudged.")]
EncodingFlag = Annotated[str | None, typer.Option(help=ENCODING_HELP, envvar="JIANBAO_ENCODING")]
ChannelFlag = Annotated[str | None, typer.Option(help="Read it all as this channel.")]
AiredFlag = Annotated[
    str | None, typer.Option(help="When a file without air times began, such as 2026-01-31T19:00.")
]


def files_argument(more_help: str = "") -> Any:
    kinds = "Transcripts, recordings, folders of them, streams' addresses, or - for standard input."
    return typer.Argument(
        help=f"{kinds} {more_help}".strip(), callback=lambda names: with_folders_listed(names or ())
    )


def start_logging(level: int) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(EscapingFormatter("jianbao: %(message)s"))
    # The libraries' own logs repeat ours, with a traceback for each try in an outage.
    logging.basicConfig(handlers=[handler], level=logging.CRITICAL)
    logging.getLogger("jianbao").setLevel(level)


class ErrorReporter:
    """Prints bad input at once, so that the rest is still read. Then the command exits 2."""

    def __init__(self, before_printing: Callable[[], None] = lambda: None) -> None:
        self._before_printing, self._any = before_printing, False

    def report(self, error: InputError) -> None:
        self._any = True
        self._before_printing()
        print_problem(error)

    def reported(self, segments: Iterable[Segment]) -> Iterator[Segment]:
        """The segments, up to an error that ends their reading."""
        try:
            yield from segments
        except InputError as error:
            self.report(error)

    def exit(self) -> None:
        if self._any:
            raise typer.Exit(2)
