"""`jianbao tail`"""

import sys
from itertools import islice
from typing import Annotated

import typer

from jianbao.cli.display import print_json, print_story
from jianbao.cli.flags import with_flags
from jianbao.stream.settings import Connection


@with_flags
def tail(
    connection: Connection,
    as_json: Annotated[bool, typer.Option("--json", help="One story a line, as JSON.")] = False,
    full: Annotated[bool, typer.Option("--full", help="Add each story's transcript.")] = False,
    channel: Annotated[str | None, typer.Option(help="Only this channel's stories.")] = None,
    from_start: Annotated[
        bool, typer.Option("--from-start", help="Begin with the oldest story that Kafka keeps.")
    ] = False,
    count: Annotated[int | None, typer.Option(min=1, help="End after this many stories.")] = None,
) -> None:
    """Print stories as the workers finish them."""
    from jianbao.stream.reader import follow_stories

    stories = follow_stories(
        connection, from_start, lambda problem: print(f"jianbao: {problem}", file=sys.stderr)
    )
    try:
        for story in islice((s for s in stories if channel in (None, s.channel)), count):
            if as_json:
                print_json(story)
            else:
                print_story(story, full)
    finally:
        stories.close()
