"""What every worker's process has: a log, probes and metrics, and an end that comes in time."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from jianbao.base.errors import InputError, JianbaoError, ModelError
from jianbao.base.signals import stop_signals
from jianbao.runtime.kafka import health
from jianbao.runtime.kafka.layout import SinkLayout, StageLayout
from jianbao.runtime.kafka.logs import start_logging
from jianbao.runtime.kafka.settings import WorkerSettings

log = logging.getLogger(__name__)


@contextmanager
def worker_process(
    stages: Iterable[StageLayout | SinkLayout], settings: WorkerSettings
) -> Iterator[health.Health]:
    for number in stop_signals():
        signal.signal(number, lambda *_: sys.exit(0))
    start_logging(settings)
    try:
        state = health.Health(stages)
        if settings.metrics_port:
            health.serve(settings.metrics_host, settings.metrics_port, state)
        yield state
    except Exception as error:
        if settings.log_format == "text":
            raise
        # The last line is the one that a log's reader most needs to parse.
        log.error("%s", error, exc_info=not isinstance(error, JianbaoError))
        sys.exit(2 if isinstance(error, InputError | ModelError) else 1)


def exit_within(seconds: float, failure: BaseException | None = None) -> None:
    """Ends the process in time, as a client can block on a dead server. That loses nothing."""

    def end() -> None:
        if failure:
            log.error("%s", failure)
        os._exit(1 if failure else 0)

    timer = threading.Timer(seconds, end)
    timer.daemon = True
    timer.start()
