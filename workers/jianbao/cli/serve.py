"""`jianbao serve`: the page and the HTTP API."""

import logging
import os
import re
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from jianbao.base import signals
from jianbao.base.options import Options
from jianbao.cli.flags import MediaFlag, NumbersFlag, with_flags
from jianbao.cli.reading import (
    AiredFlag,
    ChannelFlag,
    ErrorReporter,
    FormatFlag,
    files_argument,
    start_logging,
)
from jianbao.runtime.kafka.settings import Connection, MetricsSettings
from jianbao.runtime.sink_settings import SinkSettings
from jianbao.sources.audio.settings import AudioSettings, is_audio, require_extra
from jianbao.web.settings import PageSettings

if TYPE_CHECKING:
    from jianbao.runtime.inputs import Inputs
    from jianbao.sinks.on_air import OnAir
    from jianbao.web.backend import Backend


@with_flags
def serve(
    settings: PageSettings,
    connection: Connection,
    options: Options,
    sinks: SinkSettings,
    audio: AudioSettings,
    exporter: MetricsSettings,
    files: Annotated[list[str] | None, files_argument("With none, it reads the topics.")] = None,
    format: FormatFlag = "auto",
    numbers: NumbersFlag = "auto",
    channel: ChannelFlag = None,
    aired: AiredFlag = None,
    media: MediaFlag = None,
) -> None:
    """Show stories, drafts and alerts on a live page, with an HTTP API, until Ctrl-C."""
    from jianbao.config.files import open_config
    from jianbao.runtime.inputs import Inputs
    from jianbao.runtime.media_files import MediaFiles
    from jianbao.runtime.temporary_archive import temporary_archive
    from jianbao.sinks.on_air import OnAir
    from jianbao.web.backend import Backend

    start_logging(logging.INFO)
    signals.stop_on_signals()
    on_air, recordings = OnAir(settings.idle_seconds), None
    if audio.record:
        require_extra()
        from jianbao.sources.audio.recording import Recordings

        recordings = Recordings(audio.record, audio.record_days)
    heard = [path for path in map(Path, filter(is_audio, files or ())) if path.is_file()]
    backend_of = partial(
        Backend,
        is_temporary=not sinks.archive,
        on_air=on_air,
        files=open_config(options),
        zone=sinks.time_zone,
        digits=numbers != "spoken",
        recordings=recordings,
        media=MediaFiles([*(media or ()), *heard]),
        track=audio.track,
    )
    if sinks.page_url or sinks.notifies:
        from jianbao.runtime.courier import Courier
        from jianbao.runtime.notifying import open_outbox, page_of, routes_of

        backend_of = partial(backend_of, page_url=page_of(sinks) if sinks.page_url else "")
        if sinks.notifies:
            courier = Courier(routes_of(sinks, options.encoding), open_outbox(sinks))
            backend_of = partial(backend_of, courier=courier)
    is_alone = files or (sinks.archive and not _has_kafka(connection))
    place = nullcontext(sinks.archive) if sinks.archive else temporary_archive()
    with suppress(KeyboardInterrupt), place as archive:
        sinks, report = replace(sinks, archive=archive), ErrorReporter().report
        if is_alone:
            zone = sinks.time_zone
            inputs = Inputs(
                files or (), options, audio, exporter, report, channel, format, aired, zone
            )
            _serve_alone(backend_of, on_air, settings, sinks, options, inputs)
        else:
            _serve_topics(backend_of, settings, sinks, options, connection)


def _has_kafka(connection: Connection) -> bool:
    """Whether a broker was named, or one listens at the default address."""
    if connection != Connection() or os.environ.get("JIANBAO_KAFKA"):
        return True
    host, _, port = connection.kafka.rpartition(":")
    with suppress(OSError), socket.create_connection((host, int(port)), 1):
        return True
    return False


def _for_others(address: str) -> str:
    """The page's address, where "every interface" is this machine's name."""
    return re.sub(r"0\.0\.0\.0|\[::\]", socket.gethostname(), address)


def _serve_alone(
    backend_of: Callable[..., "Backend"],
    on_air: "OnAir",
    settings: PageSettings,
    sinks: SinkSettings,
    options: Options,
    inputs: "Inputs",
) -> None:
    from jianbao.runtime.local import LocalRunner
    from jianbao.runtime.sinks import LocalSinks
    from jianbao.web.server import serving

    slow = LocalSinks(sinks, options, on_air)
    backend = backend_of(archive=slow.archive)
    if not backend.is_temporary:
        backend.post = slow.take_posts(settings.idle_seconds)
    runner = LocalRunner(options, [on_air, *slow.all], settings.idle_seconds) if inputs else None
    with serving(backend, settings) as address:
        if slow.notifier and not sinks.page_url:
            slow.notifier.link_to(_for_others(address))
        print(f"The page is at {address}", file=sys.stderr, flush=True)
        try:
            if runner:
                # A bad line is named and passed over. A file that cannot be read ends the command.
                with inputs:
                    for source in inputs.sources():
                        runner.read(source, ErrorReporter().report)
                runner.finish(slow.once_stored)
            else:
                print("jianbao: no Kafka was found, so it shows the archive alone", file=sys.stderr)
                on_air.set_status("archive")
            slow.once_stored(slow.check_topics)
            threading.Event().wait()
        finally:
            if runner:
                runner.finish()
            slow.finish(is_hurried=True)


def _serve_topics(
    backend_of: Callable[..., "Backend"],
    settings: PageSettings,
    sinks: SinkSettings,
    options: Options,
    connection: Connection,
) -> None:
    from jianbao.runtime.kafka import layout
    from jianbao.runtime.kafka.publisher import Publisher
    from jianbao.runtime.kafka.sink_consumer import SinkConsumer
    from jianbao.runtime.kafka.sink_worker import sink_consumer
    from jianbao.runtime.kafka.sinks import drive_sink
    from jianbao.runtime.sinks import follow_saved_lists, open_archive
    from jianbao.sinks import DRAFT_SECONDS
    from jianbao.sinks.archive.sink import ArchiveSink
    from jianbao.web.server import serving

    if replace(options, watch_list=None, word_list=None, topics=None) != Options():
        print("jianbao: on the topics, lists and models are the workers'", file=sys.stderr)
    lists, beside = Publisher(connection, layout.LISTS), []
    backend = backend_of(archive=open_archive(sinks, options))
    backend.post = Publisher(connection, layout.SEGMENTS).send
    # A temporary archive does not know the workers' lists, and could not bring them back.
    backend.publish = None if backend.is_temporary else lambda edited: lists.send([edited])
    follow_saved_lists(backend.archive, backend.files)
    if backend.is_temporary or settings.fill_archive:
        sink, hours = ArchiveSink(backend.archive), settings.hours if backend.is_temporary else None
        beside.append(
            SinkConsumer(layout.ARCHIVE, connection, sink, in_group=False, hours=hours).run
        )
    with serving(backend, settings) as address:
        linked = replace(sinks, page_url=sinks.page_url or _for_others(address))
        for place, is_named in ((layout.NOTIFY, sinks.notifies), (layout.WRITER, sinks.writer)):
            if is_named:
                beside.append(sink_consumer(place, linked, options, connection).run)
        print(f"The page is at {address}", file=sys.stderr, flush=True)
        drive_sink(backend.on_air, "the page", connection, DRAFT_SECONDS / 3600, beside)
