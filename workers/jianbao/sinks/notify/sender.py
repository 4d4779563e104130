"""Delivers one address's messages, within its rate limits, and backs off where it fails."""

import logging
import random
import threading
import time
from collections import deque
from math import inf

from jianbao.base.meter import Meter
from jianbao.base.retry import Retry, backoff
from jianbao.sinks.notify.address import Address, Undelivered
from jianbao.sinks.notify.english import AlertTranslator
from jianbao.sinks.notify.outbox import Outbox, Queued
from jianbao.sinks.notify.wording import Wording

_log = logging.getLogger(__name__)

# A first alert waits this long for others of its event.
HOLD_SECONDS = 5.0
_TRIES_IF_REFUSED = 3
# A message backs off further than its address, so that one bad message does not block the rest.
_LONGEST_WAIT, _LONGEST_PAUSE = 300, 60
_CHECK_SECONDS = 1.0
_PACKED, _LOOKED_AT = 10, 110


class Sender:
    def __init__(self, address: Address, outbox: Outbox, wording: Wording, meter: Meter) -> None:
        self.address, self._outbox, self.wording, self._meter = address, outbox, wording, meter
        # None sends all that is held at once.
        self.hold: float | None = HOLD_SECONDS
        self.wake, self.stopping = threading.Event(), threading.Event()
        # When it last delivered, or will have waited out its own limit.
        self.progressed = time.monotonic()
        self.given_up, self.cause = 0, ""
        self.translator: AlertTranslator | None = None
        self._posts: deque[float] = deque(maxlen=max((n for n, _ in address.limits), default=0))
        self._retry = Retry(address.label, longest=_LONGEST_PAUSE)
        self._resumes, self._counted = 0.0, -inf
        for outcome in ("sent", "retried", "failed"):
            meter("notifications_total", 0, (address.label, outcome))

    def run(self) -> None:
        outbox = Retry(f"the queue of {self.address.label}", sleep=self.stopping.wait)
        while not self.stopping.is_set():
            self.wake.clear()
            wait = outbox.call(lambda: 0 if self.stopping.is_set() else self._step())
            self.wake.wait(min(wait, _CHECK_SECONDS))

    def _step(self) -> float:
        """Makes at most one post. Returns how long there is nothing to do."""
        address, now = self.address, time.monotonic()
        self._outbox.fold(address, self.hold, self.wording.alerts)
        if now - self._counted > _CHECK_SECONDS:
            self._counted, (_, waiting, failed) = now, self._outbox.counts(address)
            self._meter("outbox_messages", waiting, (address.label, "waiting"))
            self._meter("outbox_messages", failed, (address.label, "failed"))
        if now < self._resumes:
            return self._resumes - now
        if not (due := self._outbox.due(address, _LOOKED_AT if address.limits else 1)):
            return _CHECK_SECONDS
        if address.farewell and self._outbox.has_failed(address, address.farewell):
            for each in self._outbox.claim(address, due):
                self._give_up(each, f"not sent, since the address answered {address.farewell}")
            return 0
        if (wait := self._wait_for_limits(now)) > 0:
            self.progressed = self.progressed if self._retry.outage else now + wait
            return wait
        # A backlog that the limit has no room for goes several to a post.
        packed = due[: _PACKED if len(due) > self._room(now) else 1]
        if self.translator:
            packed = [self._translated(each, self.translator) for each in packed]
        count = address.fitting([each.notification for each in packed])
        if claimed := self._outbox.claim(address, packed[:count]):
            self._try(claimed)
        return 0

    def _translated(self, queued: Queued, translator: AlertTranslator) -> Queued:
        translated = queued._replace(notification=translator.translated(queued.notification))
        self.progressed = self.progressed if self._retry.outage else time.monotonic()
        return translated

    def _wait_for_limits(self, now: float) -> float:
        posts = self._posts
        ends = [posts[-n] + seconds for n, seconds in self.address.limits if len(posts) >= n]
        return max(ends, default=now) - now

    def _room(self, now: float) -> int:
        count, seconds = max(self.address.limits, default=(1, 0))
        return count - sum(at > now - seconds for at in self._posts)

    def _try(self, claimed: list[Queued]) -> None:
        try:
            self.address.send([each.notification for each in claimed])
        except Undelivered as failure:
            self._back_off(claimed, failure)
        else:
            self._retry.succeed()
            self.progressed = time.monotonic()
            for each in claimed:
                self._settle(each, "sent")
        finally:
            self._posts.append(time.monotonic())

    def _back_off(self, claimed: list[Queued], failure: Undelivered) -> None:
        self._retry.report(failure)
        address, self.cause = self.address, str(failure)
        if failure.is_passing or failure.wait:
            self._resumes = time.monotonic() + (failure.wait or self._retry.pause)
        is_final = bool(address.farewell and self.cause.startswith(address.farewell))
        is_retried = failure.is_passing or address.retries_refusals
        for each in claimed:
            is_over = not is_retried or time.time() - each.queued > address.retry_seconds
            if is_final or (is_over and each.tries + 1 >= _TRIES_IF_REFUSED):
                self._give_up(each, self.cause)
            else:
                # Messages that failed together should not all come back together.
                wait = backoff(each.tries + 1, _LONGEST_WAIT) * random.uniform(0.8, 1)
                self._settle(each, "waiting", self.cause, wait)

    def _give_up(self, tried: Queued, cause: str) -> None:
        _log.error("%s: gave up a message (%s)", self.address.label, cause)
        self.given_up, self.cause = self.given_up + 1, cause
        self._settle(tried, "failed", cause)

    def _settle(self, tried: Queued, state: str, cause: str = "", wait: float = 0) -> None:
        outcome = "retried" if state == "waiting" else state
        self._meter("notifications_total", 1, (self.address.label, outcome))
        self._outbox.settle(self.address, tried, state, cause, wait)
