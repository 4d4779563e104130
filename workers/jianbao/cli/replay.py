"""`jianbao replay`"""

import sys
import time
from datetime import UTC, datetime
from typing import Annotated

import typer

from jianbao.base.errors import InputError
from jianbao.base.options import Options
from jianbao.base.settings import IDLE_SECONDS, check_idle_seconds
from jianbao.base.times import span_of
from jianbao.cli.flags import with_flags
from jianbao.runtime.kafka.settings import Connection
from jianbao.sinks.formats.console import print_json


@with_flags
def replay(
    connection: Connection,
    options: Options,
    channel: Annotated[
        list[str] | None, typer.Option(help="Only this channel. May be repeated.")
    ] = None,
    since: Annotated[
        str | None, typer.Option(help="Stories that began at this air time or later, or 2h ago.")
    ] = None,
    until: Annotated[str | None, typer.Option(help="Stories that began before this.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the stories as JSON, and send nothing.")
    ] = False,
    idle_seconds: Annotated[
        float, typer.Option(envvar="JIANBAO_IDLE_SECONDS", help="As the workers have it.")
    ] = IDLE_SECONDS,
) -> None:
    """Make stories again, and send them in place of those that were sent."""
    if not (channel or since or until):
        raise InputError("say what to replay, with --channel, --since or --until")
    ends = span_of(since, until, None)
    first, last = (None if at is None else datetime.fromtimestamp(at, UTC) for at in ends)
    check_idle_seconds(idle_seconds)

    from jianbao.runtime.kafka.layout import SEGMENTS, STORIES
    from jianbao.runtime.kafka.publisher import publish
    from jianbao.runtime.kafka.reader import read_records
    from jianbao.runtime.kafka.replay import (
        Replay,
        ReplayRange,
        open_pipeline,
        revised,
        sent_stories,
    )

    span = ReplayRange(frozenset(channel or ()), first, last)
    known = sent_stories(connection, span)
    player = Replay(open_pipeline(connection, options, span), span, idle_seconds, known)
    records = read_records(connection, SEGMENTS, since=span.read_from)
    stories = revised(known, player.stories(records, time.time()))
    if dry_run:
        for story in stories:
            print_json(story)
    else:
        sent = publish(connection, STORIES, stories, lambda story: player.partitions[story.channel])
        print(f"sent {sent:,} stories to {connection.named(STORIES.name)}", file=sys.stderr)
