"""Hands briefs to the notifier: a route's daily one, and those that an editor sends."""

from collections.abc import Sequence

import msgspec

from jianbao.base.digests import digest_of
from jianbao.base.errors import InputError
from jianbao.base.times import unix_time
from jianbao.sinks.archive.digest import Digest
from jianbao.sinks.archive.digest_formats import as_html, linked_outline
from jianbao.sinks.archive.paragraphs import title_of
from jianbao.sinks.notify.outbox import Outbox
from jianbao.sinks.notify.routes import Route
from jianbao.sinks.notify.wording import Brief, Wording
from jianbao.text.review import Language


def brief_of(digest: Digest, language: Language = "zh") -> Brief:
    page, content = as_html(digest, language).decode(), msgspec.to_builtins(digest)
    return Brief(title_of(digest, language), linked_outline(digest, language), page, content)


class Courier:
    """Queues a brief in the outbox, from which whichever notifier has that address sends it."""

    def __init__(self, routes: Sequence[Route], outbox: Outbox) -> None:
        self._routes, self._outbox = {route.address.label: route for route in routes}, outbox
        self.labels = [*self._routes]

    def send(self, digest: Digest, labels: Sequence[str], language: Language) -> None:
        if unknown := set(labels) - self._routes.keys():
            known = ", ".join(self.labels)
            raise InputError(f"there is no address {min(unknown)[:40]!r}; there are {known}")
        brief, last = brief_of(digest, language), (unix_time(digest.until) or 0) - 1
        for route in map(self._routes.__getitem__, labels):
            message = Wording(digest.page, route.zone, language).digest(
                digest_of(brief.html), last, brief
            )
            self._outbox.enqueue(route.address, message)
