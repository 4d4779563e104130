"""`jianbao serve`: the live page."""

import logging
import signal
import sys
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from jianbao.cli.flags import with_flags
from jianbao.options import Options
from jianbao.page.settings import PageSettings
from jianbao.stream.settings import Connection


@with_flags
def serve(
    settings: PageSettings,
    connection: Connection,
    options: Options,
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="Transcripts, or - for a live pipe. With none, it reads the topics."),
    ] = None,
) -> None:
    """Show stories, drafts and alerts on a live page, until Ctrl-C."""
    from jianbao.page.board import Board
    from jianbao.page.server import serving

    # The libraries' own logs repeat ours, with a traceback for each try in an outage.
    logging.basicConfig(format="jianbao: %(message)s", level=logging.CRITICAL)
    logging.getLogger("jianbao").setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    board = Board()
    with suppress(KeyboardInterrupt):
        if files:
            from jianbao.page.files import FileSource

            fill = partial(FileSource(board, options, settings.idle_seconds).read, files)
        else:
            from jianbao.page.topics import follow_topics

            fill = partial(follow_topics, board, connection, settings.hours)
        with serving(board, settings) as address:
            print(f"The page is at {address}", file=sys.stderr, flush=True)
            fill()
            threading.Event().wait()
