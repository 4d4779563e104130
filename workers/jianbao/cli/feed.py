"""`jianbao feed`"""

import logging
import sys
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from jianbao.base import signals
from jianbao.base.errors import InputError
from jianbao.base.options import Options
from jianbao.cli.flags import ZoneFlag, with_flags
from jianbao.cli.progress import Progress
from jianbao.cli.reading import (
    AiredFlag,
    ChannelFlag,
    EncodingFlag,
    ErrorReporter,
    FormatFlag,
    files_argument,
    start_logging,
)
from jianbao.runtime.kafka.settings import Connection, MetricsSettings
from jianbao.sources.audio.settings import AudioSettings

_HINTS = "Names for the recognizer to expect."


@with_flags
def feed(
    connection: Connection,
    audio: AudioSettings,
    exporter: MetricsSettings,
    files: Annotated[list[str] | None, files_argument()] = None,
    channel: ChannelFlag = None,
    speed: Annotated[
        float | None,
        typer.Option(help="1 keeps to the segments' times.  [default: full speed]"),
    ] = None,
    format: FormatFlag = "auto",
    encoding: EncodingFlag = None,
    aired: AiredFlag = None,
    time_zone: ZoneFlag = None,
    channels: Annotated[
        Path | None,
        typer.Option(
            help="With no files: each channel's stream, in TOML.", envvar="JIANBAO_CHANNELS"
        ),
    ] = None,
    word_list: Annotated[Path | None, typer.Option(help=_HINTS, envvar="JIANBAO_WORD_LIST")] = None,
    watch_list: Annotated[
        Path | None, typer.Option(help=_HINTS, envvar="JIANBAO_WATCH_LIST")
    ] = None,
) -> None:
    """Send transcripts, recordings or live streams to the workers."""
    from jianbao.runtime.inputs import Inputs
    from jianbao.runtime.kafka.feeding import paced, send_each, with_endings
    from jianbao.runtime.kafka.layout import SEGMENTS
    from jianbao.runtime.kafka.lists import follow_lists
    from jianbao.runtime.kafka.publisher import Publisher, publish
    from jianbao.sources.audio.settings import is_audio

    if speed is not None and not speed >= 0.001:
        raise InputError(f"speed {speed} is out of range; use 0.001 or more")
    # The workers' variables may name lists that only their machines have.
    lists = {"channels": channels, "word_list": word_list, "watch_list": watch_list}
    needs_lists = not files or format == "audio" or any(map(is_audio, files))
    options = Options(encoding=encoding, **lists if needs_lists else {})  # type: ignore[arg-type]
    progress = Progress()
    errors = ErrorReporter(progress.clear)
    inputs = Inputs(
        files or (), options, audio, exporter, errors.report, channel, format, aired, time_zone
    )
    if not inputs:
        raise InputError("say what to feed: files, addresses, or --channels with a stream in it")
    start_logging(logging.INFO)
    read = (
        progress.follow(source) if source.seconds else source.segments
        for source in inputs.sources(errors.reported)
    )
    segments = chain.from_iterable(with_endings(paced(s, speed) if speed else s) for s in read)
    with inputs:
        if inputs.has_streams:
            signals.stop_on_signals()
            with suppress(KeyboardInterrupt):
                follow_lists(connection, inputs.files)
                sent = send_each(Publisher(connection, SEGMENTS), segments)
                print(
                    f"sent {sent:,} segments to {connection.named(SEGMENTS.name)}", file=sys.stderr
                )
        else:
            sent = publish(connection, SEGMENTS, segments)
            print(f"sent {sent:,} segments to {connection.named(SEGMENTS.name)}", file=sys.stderr)
    errors.exit()
