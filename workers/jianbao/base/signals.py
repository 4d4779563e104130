"""Turns Ctrl-C, SIGTERM and SIGHUP into a KeyboardInterrupt, which never comes in mid-step."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

# A closed terminal, and `timeout`, each send their signal twice.
_SAME_REQUEST_SECONDS = 1


def stop_signals() -> list[signal.Signals]:
    """The signals that end a process. Windows has no SIGHUP, and `nohup` has it ignored."""
    hangup = getattr(signal, "SIGHUP", None)
    heeded = [hangup] if hangup and signal.getsignal(hangup) != signal.SIG_IGN else []
    return [signal.SIGINT, signal.SIGTERM, *heeded]


@dataclass
class _Request:
    made: float | None = None
    is_deferred: bool = False
    is_pending: bool = False


_request = _Request()


def stop_on_signals() -> None:
    """From now on, a signal raises KeyboardInterrupt. A second one is never deferred."""

    def stop(*_: object) -> None:
        if _request.made is None:
            _request.made, _request.is_pending = time.monotonic(), True
            _raise_if_due()
        elif time.monotonic() - _request.made > _SAME_REQUEST_SECONDS:
            _request.is_pending = False
            raise KeyboardInterrupt

    for number in stop_signals():
        signal.signal(number, stop)


def is_stopping() -> bool:
    """Whether a signal waits for the end of a `deferred` block."""
    return _request.is_pending


@contextmanager
def deferred(is_deferred: bool = True) -> Iterator[None]:
    """Keeps a signal until the block has ended. `deferred(False)` lets it through again."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before, _request.is_deferred = _request.is_deferred, is_deferred
    try:
        _raise_if_due()
        yield
    finally:
        _request.is_deferred = before
        _raise_if_due()


def _raise_if_due() -> None:
    if _request.is_pending and not _request.is_deferred:
        _request.is_pending = False
        raise KeyboardInterrupt
