"""`jianbao tail`"""

from contextlib import closing
from itertools import islice
from typing import Annotated, Literal

import typer

from jianbao.base.errors import InputError
from jianbao.base.messages import Alert, Draft, Story
from jianbao.cli.flags import FullFlag, JsonFlag, NumbersFlag, with_flags
from jianbao.runtime.kafka.settings import Connection
from jianbao.sinks.formats import open_output
from jianbao.sinks.formats.console import print_problem


@with_flags
def tail(
    connection: Connection,
    as_json: JsonFlag = False,
    output: Annotated[
        Literal["text", "markdown"], typer.Option(help="The form of each story.")
    ] = "text",
    numbers: NumbersFlag = "auto",
    full: FullFlag = False,
    drafts: Annotated[
        bool, typer.Option("--drafts", help="Print the drafts of open stories instead.")
    ] = False,
    alerts: Annotated[
        bool, typer.Option("--alerts", help="Print the watch list's alerts instead.")
    ] = False,
    channel: Annotated[str | None, typer.Option(help="Only this channel's stories.")] = None,
    from_start: Annotated[
        bool, typer.Option("--from-start", help="Begin with the oldest story that Kafka keeps.")
    ] = False,
    count: Annotated[int | None, typer.Option(min=1, help="End after this many stories.")] = None,
) -> None:
    """Print stories as the workers finish them."""
    from jianbao.runtime.kafka.reader import follow

    if drafts + alerts + (output != "text") > 1:
        raise InputError("--drafts, --alerts and --output each say what to print; give only one")
    kind: type[Story | Draft | Alert] = Draft if drafts else Alert if alerts else Story
    sink = open_output(output, as_json, numbers, full, kind)
    messages = follow(connection, kind, print_problem, from_start)
    with closing(messages):
        for message in islice((m for m in messages if channel in (None, m.channel)), count):
            sink.write(message)
