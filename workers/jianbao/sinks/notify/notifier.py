"""The notifier as a sink. A flush fills the outbox, and a thread for each address empties it."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from uuid import uuid4

from jianbao.base.digests import alert_digest, digest_of
from jianbao.base.errors import Outage, ServiceError
from jianbao.base.messages import Alert, Story
from jianbao.base.meter import Meter, unmetered
from jianbao.ml.events.scorer import EventScorer, open_event_scorer
from jianbao.sinks import Message, Sink, Status
from jianbao.sinks.notify.changes import ChangeFollower, ReadChanges
from jianbao.sinks.notify.english import AlertTranslator, Translate
from jianbao.sinks.notify.folding import AlertGrouper
from jianbao.sinks.notify.outbox import Outbox, Routed
from jianbao.sinks.notify.repeats import AlertStory, alert_stories
from jianbao.sinks.notify.routes import Route
from jianbao.sinks.notify.sender import HOLD_SECONDS, Sender
from jianbao.sinks.notify.wording import Brief, Wording

_log = logging.getLogger(__name__)

# A route's digest, from one Unix time to another.
MakeBrief = Callable[[Route, float, float], Brief]

# A new address gets the digest whose time has only just passed. A known one gets any it missed.
_LATE_SECONDS = 3600
# A file is no breaking news, so its alerts can wait for the rest of their story.
_READING_SECONDS = 30
_CHANGE_SECONDS = 1
_EARLY_STORIES = 1_000
_DIGEST_SECONDS, _PRUNE_SECONDS, _POLL_SECONDS = 5, 3600, 0.05


class Notifier(Sink):
    """An alert of an airing that an address has been told of is dropped."""

    kinds = (Story, Alert)

    def __init__(
        self,
        routes: Sequence[Route],
        outbox: Outbox,
        page: str,
        make_brief: MakeBrief | None = None,
        meter: Meter = unmetered,
        scorer: EventScorer | None = None,
    ) -> None:
        self.routes, self._outbox, self.page = routes, outbox, page
        self._make_brief, self._input = make_brief, uuid4().hex
        self._grouper = AlertGrouper(scorer or open_event_scorer())
        self._stopping = threading.Event()
        self._routed: list[Routed] = []
        self._moved: dict[str, str] = {}
        # Stories by their alerts' ids: those to be stored, and those read before their alerts.
        self._stories: dict[str, AlertStory] = {}
        self._early: dict[str, AlertStory] = {}
        self._repeats = 0
        self._followers: list[ChangeFollower] = []
        self._failure: Exception | None = None
        self._senders = {
            route.address.key: Sender(
                route.address, outbox, Wording(page, route.zone, route.language), meter
            )
            for route in reversed(routes)
        }

    def translate_with(self, translate: Translate) -> None:
        """Has the alerts of those who read English translated."""
        for sender in self._senders.values():
            if sender.wording.language == "en":
                sender.translator = AlertTranslator(translate)

    def start(self) -> None:
        for job in (self._keep_time, *(sender.run for sender in self._senders.values())):
            threading.Thread(target=self._guarded, args=(job,), name="notify", daemon=True).start()

    def follow(self, read: ReadChanges) -> None:
        """Sends the archive's changes to the routes that ask for `stories`."""
        self._followers = [ChangeFollower(r, self._outbox, read) for r in self.routes if r.stories]
        self._queue_changes()  # before this process has stored anything

        def poll() -> None:
            while not self._stopping.wait(_CHANGE_SECONDS):
                self._queue_changes()

        threading.Thread(target=self._guarded, args=(poll,), name="changes", daemon=True).start()

    def _queue_changes(self) -> None:
        for follower in self._followers:
            with suppress(Outage):
                follower.catch_up(self._senders[follower.address.key].wording.page)

    def stop(self) -> None:
        self._stopping.set()
        for sender in self._senders.values():
            sender.stopping.set()

    def _guarded(self, job: Callable[[], None]) -> None:
        try:
            job()
        except Exception as error:
            self._failure = error

    def link_to(self, page: str) -> None:
        self.page = page
        for sender in self._senders.values():
            sender.wording = sender.wording._replace(page=page)

    def set_status(self, status: Status) -> None:
        if status != "finished":
            self._input = uuid4().hex
        self.hold(_READING_SECONDS if status == "reading" else HOLD_SECONDS)

    def hold(self, seconds: float | None) -> None:
        """Sets how long a first alert waits for others of its event. None sends repeats too."""
        for sender in self._senders.values():
            sender.hold = seconds
            sender.wake.set()

    def write(self, message: Message) -> None:
        if isinstance(message, Story):
            self._moved |= self._grouper.end(message)
            self._stories |= (stories := alert_stories(message))
            self._early |= stories if message.time else {}
            while len(self._early) > _EARLY_STORIES:
                del self._early[next(iter(self._early))]
        elif isinstance(message, Alert):
            # With no air time, the same words at the same place may be another day's.
            key = alert_digest(message) + ("" if message.time else self._input)
            if message.id in self._early:
                self._stories[message.id] = self._early[message.id]
            if addresses := {r.address.key for r in self.routes if r.takes(message)}:
                event = self._grouper.event_of(key, message)
                self._routed += [Routed(address, key, event, message) for address in addresses]

    def flush(self) -> None:
        if self._failure:
            raise self._failure
        if self._routed or self._moved or self._stories:
            self._repeats += self._outbox.add(self._routed, self._moved, self._stories, self._input)
            self._routed, self._moved, self._stories = [], {}, {}

    def _keep_time(self) -> None:
        pruned = -float(_PRUNE_SECONDS)
        while not self._stopping.is_set():
            for route in self.routes:
                with suppress(Outage):
                    self.queue_digest(route, time.time())
            if time.monotonic() - pruned >= _PRUNE_SECONDS:
                with suppress(Outage):
                    self._outbox.prune()
                pruned = time.monotonic()
            self._stopping.wait(_DIGEST_SECONDS)

    def queue_digest(self, route: Route, now: float) -> None:
        """Queues a route's latest digest, unless that has been done."""
        if route.digest is None or not self._make_brief:
            return
        (since, until), known = route.digest_span(now), self._outbox.digests(route.address)
        id = digest_of("digest", until, sorted(route.names), route.channels)
        if id not in known and (known or now - until < _LATE_SECONDS):
            brief = self._make_brief(route, since, until)
            wording = Wording(self.page, route.zone, route.language)
            self._outbox.enqueue(route.address, wording.digest(id, until, brief))

    def finish(self, seconds: float) -> None:
        """Sends all that is held. It waits until no address has taken anything for this long."""
        started, senders = time.monotonic(), list(self._senders.values())
        self.hold(None)
        while True:
            self.flush()
            self._queue_changes()
            left = {s: sum(self._outbox.counts(s.address)[:2]) for s in senders}
            busy = [max(s.progressed, started) for s in senders if left[s]]
            if not busy or time.monotonic() > max(busy) + seconds:
                break
            time.sleep(_POLL_SECONDS)
        self.stop()
        if self._repeats:
            _log.warning(
                "alerts that were sent before are not sent again: %d; "
                "to send them, give another --outbox",
                self._repeats,
            )
        missed = [
            f"{s.address.label} has not had {count:,} ({s.cause or 'no time was left'})"
            for s in senders
            if (count := left[s] + s.given_up)
        ]
        if missed:
            raise ServiceError(
                f"messages are undelivered: {'; '.join(missed)}. They are kept: list them with "
                "`jianbao notify --failed`, and send them with `jianbao notify --retry`"
            )
