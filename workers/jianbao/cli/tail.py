"""`jianbao tail`"""

import sys
from contextlib import closing
from itertools import islice
from typing import Annotated

import typer

from jianbao.cli.display import print_draft, print_json, print_story
from jianbao.cli.flags import with_flags
from jianbao.stream.settings import Connection


@with_flags
def tail(
    connection: Connection,
    as_json: Annotated[bool, typer.Option("--json", help="One story a line, as JSON.")] = False,
    full: Annotated[bool, typer.Option("--full", help="Add each story's transcript.")] = False,
    drafts: Annotated[
        bool, typer.Option("--drafts", help="Print the drafts of open stories instead.")
    ] = False,
    channel: Annotated[str | None, typer.Option(help="Only this channel's stories.")] = None,
    from_start: Annotated[
        bool, typer.Option("--from-start", help="Begin with the oldest story that Kafka keeps.")
    ] = False,
    count: Annotated[int | None, typer.Option(min=1, help="End after this many stories.")] = None,
) -> None:
    """Print stories as the workers finish them."""
    from jianbao.stream.layout import DRAFTS, STORIES
    from jianbao.stream.reader import follow

    messages = follow(
        connection,
        DRAFTS if drafts else STORIES,
        from_start,
        lambda problem: print(f"jianbao: {problem}", file=sys.stderr),
    )
    with closing(messages):
        for message in islice((m for m in messages if channel in (None, m.channel)), count):
            if as_json:
                print_json(message)
            elif drafts:
                print_draft(message)
            else:
                print_story(message, full)
