"""Keeps the state of posted channels in the archive, so that a local server may be killed."""

from collections.abc import Mapping, Sequence
from functools import partial

from msgspec import json

from jianbao.base.errors import ServiceError
from jianbao.base.messages import Alert, Draft
from jianbao.core.state import STATE_VERSION
from jianbao.runtime.background import BackgroundSink
from jianbao.sinks import Message
from jianbao.sinks.archive.archive import Archive

_UNSENT = "unsent/"


class Checkpoint:
    """A step's state and messages go into the archive in one transaction.

    Its alerts also stay in the state until the notifier's outbox has them.
    """

    def __init__(self, archive: Archive, notifying: BackgroundSink | None) -> None:
        self._archive, self._notifying = archive, notifying
        self._step = 0
        # After a failure, or another server's step, the caller's state is not the stored one.
        self.is_stale = True
        self.sent: set[str] = set()

    def has_work(self) -> bool:
        """Whether the last server left a story open, or an alert unsent."""
        _, stored = self._archive.checkpoint.load()
        return any("/channel:" in field or field.startswith(_UNSENT) for field in stored)

    def load(self) -> dict[str, bytes]:
        self._step, stored = self._archive.checkpoint.load()
        if int(stored.get("version", 0)) > STATE_VERSION:
            raise ServiceError("a later release has saved open stories here; upgrade Jianbao")
        for field, value in stored.items():
            if field.startswith(_UNSENT):
                self._notify(field, json.decode(value, type=list[Alert]))
        return stored

    def save(self, changes: Mapping[str, bytes | None], made: Sequence[Message]) -> bool:
        """Saves a step, unless another server has saved one since."""
        sent, unsent = self.sent.copy(), f"{_UNSENT}{self._step}"
        fields = {**changes, **dict.fromkeys(sent), "version": b"%d" % STATE_VERSION}
        alerts = [message for message in made if isinstance(message, Alert)]
        if alerts and self._notifying:
            fields[unsent] = json.encode(alerts)
        kept = [message for message in made if not isinstance(message, Draft)]
        if not self._archive.checkpoint.save(self._step, fields, kept):
            return False
        self._step += 1
        self.sent -= sent
        self._notify(unsent, alerts)
        return True

    def _notify(self, field: str, alerts: Sequence[Alert]) -> None:
        """The outbox drops an alert that it has had."""
        if alerts and self._notifying:
            for alert in alerts:
                self._notifying.write(alert)
            self._notifying.then(partial(self.sent.add, field))
