"""Alerts for readers of English. The Chinese sentence always stays, below any translation."""

import time
from collections.abc import Callable
from functools import lru_cache
from math import inf

from msgspec.structs import replace

from jianbao.base.errors import Outage
from jianbao.base.messages import Notification
from jianbao.sinks.notify.wording import inert

# Gives a sentence's English, or None if it fails the checks. It may raise an Outage.
Translate = Callable[[str], str | None]

# After a translation that took longer, or an outage, alerts go without one for a while.
SECONDS = 20
_REST_SECONDS, _MOST_CHARACTERS = 60, 1_500


class AlertTranslator:
    """Adds a machine's English to alerts as they are sent. One that is down holds none back."""

    def __init__(self, translate: Translate) -> None:
        self._translate, self._resumes = lru_cache(1_000)(translate), 0.0

    def translated(self, notification: Notification) -> Notification:
        if not notification.sentence or time.monotonic() < self._resumes:
            return notification
        started = time.monotonic()
        try:
            english = self._translate(notification.sentence)
        except Outage:
            english, started = None, -inf
        if time.monotonic() - started > SECONDS:
            self._resumes = time.monotonic() + _REST_SECONDS
        if not english:
            return notification
        title, _, rest = notification.text.partition("\n")
        text = f"{title}\n{inert(english, _MOST_CHARACTERS)} (machine translation)\n{rest}"
        return replace(notification, text=text, translation=english)
