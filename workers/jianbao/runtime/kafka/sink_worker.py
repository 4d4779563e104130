"""The process of a sink's worker: `jianbao worker archive`, `notify` or `writer`."""

import logging
import signal

from jianbao.base.errors import InputError
from jianbao.base.options import Options
from jianbao.base.signals import stop_signals
from jianbao.config.files import open_config
from jianbao.runtime import sinks
from jianbao.runtime.kafka import layout, metrics
from jianbao.runtime.kafka.lists import follow_lists
from jianbao.runtime.kafka.process import exit_within, worker_process
from jianbao.runtime.kafka.publisher import Publisher
from jianbao.runtime.kafka.settings import Connection, WorkerSettings
from jianbao.runtime.kafka.sink_consumer import SinkConsumer
from jianbao.runtime.sink_settings import SinkSettings
from jianbao.sinks.archive.sink import ArchiveSink

log = logging.getLogger(__name__)

_FINISH_SECONDS = 8


def run_sink_worker(
    place: layout.SinkLayout,
    given: SinkSettings,
    options: Options,
    connection: Connection,
    settings: WorkerSettings,
) -> None:
    with worker_process([place], settings) as state:
        metrics.start_sink_at_zero(place)
        consumer = sink_consumer(place, given, options, connection)
        consumer.beat = state.beat
        state.watch(place, consumer.readiness_error)

        def stop(*_: object) -> None:
            consumer.stopping.set()
            exit_within(_FINISH_SECONDS)

        for number in stop_signals():
            signal.signal(number, stop)
        consumer.run()
        log.info("stopped")


def sink_consumer(
    place: layout.SinkLayout, given: SinkSettings, options: Options, connection: Connection
) -> SinkConsumer:
    """A member of a sink's group, with the sink that the settings name."""
    if place is layout.WRITER:
        return _writer_consumer(given, options, connection)
    archive = sinks.open_archive(given, options)
    if place is layout.NOTIFY:
        from jianbao.runtime.notifying import open_notifier

        notifier = open_notifier(given, archive, options, metrics.report)
        return SinkConsumer(place, connection, notifier)
    if not archive:
        raise InputError("the archive's worker needs --archive, or JIANBAO_ARCHIVE")
    return SinkConsumer(place, connection, ArchiveSink(archive))


def _start_translating(given: SinkSettings, options: Options) -> None:
    from jianbao.runtime.translating import start_translating

    if not (archive := sinks.open_archive(given, options)):
        raise InputError("translations are kept in the archive; give --archive, or JIANBAO_ARCHIVE")
    files = open_config(options)
    sinks.follow_saved_lists(archive, files)
    start_translating(given, archive, files.reloaded, meter=metrics.report)


def _writer_consumer(given: SinkSettings, options: Options, connection: Connection) -> SinkConsumer:
    from jianbao.runtime.writing import open_writer

    if not given.writer:
        raise InputError("the writer's worker needs --writer and --writer-model")
    files, publisher = open_config(options), Publisher(connection, layout.WRITTEN)
    if given.writer_watched:
        follow_lists(connection, files)
    if given.translate != "off":
        _start_translating(given, options)
    writer = open_writer(
        given, options, files.reloaded, lambda written: publisher.send([written]), metrics.report
    )
    consumer = SinkConsumer(layout.WRITER, connection, writer)
    writer.beat = lambda: consumer.beat()
    return consumer
