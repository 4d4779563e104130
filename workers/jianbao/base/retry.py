"""The one policy for waiting and trying again, which says so without filling the log."""

import logging
import time
from collections.abc import Awaitable, Callable
from math import inf
from typing import Any, TypeVar

import tenacity

from jianbao.base.errors import Outage

T = TypeVar("T")

_log = logging.getLogger(__name__)

_FIRST_SECONDS = 0.5
# An outage is logged again after this many of the longest pauses.
_PAUSES_A_REPORT = 15


def backoff(failures: int, longest: float, first: float = _FIRST_SECONDS) -> float:
    """The pause after so many failures in a row. It doubles, from `first` to `longest`."""
    return min(first * 2.0 ** min(failures - 1, 30), longest)


class Retry:
    """Calls a job until it raises no Outage. `outage` is the cause for which it now waits.

    A job that runs for ever calls `succeed` whenever it gets on, so that the pauses begin anew.
    """

    def __init__(
        self,
        name: str,
        *,
        first: float = _FIRST_SECONDS,
        longest: float = 2,
        sleep: Callable[[float], Any] = time.sleep,
    ) -> None:
        self._name, self._first, self._longest, self._sleep = name, first, longest, sleep
        self.outage: str | None = None
        self.failures, self._reported = 0, -inf

    @property
    def pause(self) -> float:
        return backoff(self.failures, self._longest, self._first)

    def call(
        self,
        job: Callable[[], T],
        on: type[Exception] | tuple[type[Exception], ...] = Outage,
        tries: int | None = None,
    ) -> T:
        """The job's result. After `tries` failures, the last is raised."""
        stop = tenacity.stop_after_attempt(tries) if tries else tenacity.stop_never
        result = tenacity.Retrying(sleep=self._sleep, stop=stop, **self._policy(on))(job)
        self.succeed()
        return result

    async def call_async(self, job: Callable[[], Awaitable[T]]) -> T:
        result: T = await tenacity.AsyncRetrying(**self._policy(Outage))(job)
        self.succeed()
        return result

    def _policy(self, on: type[Exception] | tuple[type[Exception], ...]) -> dict[str, Any]:
        return {
            "retry": tenacity.retry_if_exception_type(on),
            "after": lambda state: self.report(state.outcome.exception()),
            "wait": lambda state: self.pause,
            "reraise": True,
        }

    def report(self, failure: Exception) -> None:
        """Counts a failure. Only a caller that keeps its own time needs to call this."""
        self.outage, self.failures, now = str(failure), self.failures + 1, time.monotonic()
        if now - self._reported > _PAUSES_A_REPORT * self._longest:
            _log.warning("%s is waiting: %s", self._name, failure)
            self._reported = now

    def succeed(self) -> None:
        if self.failures:
            _log.info("%s goes on", self._name)
            self.outage, self.failures, self._reported = None, 0, -inf
