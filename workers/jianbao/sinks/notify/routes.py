"""The routes file: who gets which alerts, and who gets the digest, and when."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any

import msgspec

from jianbao.base.errors import InputError
from jianbao.base.messages import Alert
from jianbao.base.settings import with_variables
from jianbao.base.times import Zone, local_time, zone_named
from jianbao.sinks.notify.address import Address
from jianbao.sinks.notify.webhook import Webhook
from jianbao.text.encoding import read_text
from jianbao.text.name_keys import name_key
from jianbao.text.review import Language

_FIX = (
    'write [[route]], then to = "ADDRESS", '
    "and any of names, channels, alerts, stories, digest, time-zone, language"
)


class _Table(msgspec.Struct, forbid_unknown_fields=True, rename="kebab"):
    to: str | list[str]
    names: str | list[str] = []
    channels: str | list[str] = []
    alerts: bool = True
    digest: str | None = None
    stories: bool = False
    time_zone: str | None = None
    language: Language | None = None


@dataclass(frozen=True)
class Route:
    """With no `names` or `channels`, it takes them all."""

    address: Address
    zone: Zone
    names: frozenset[str] = frozenset()
    channels: tuple[str, ...] = ()
    alerts: bool = True
    digest: time | None = None
    stories: bool = False
    language: Language = "zh"

    def has_name(self, name: str) -> bool:
        return not self.names or name_key(name) in self.names

    def takes(self, alert: Alert) -> bool:
        has_channel = not self.channels or alert.channel in self.channels
        return self.alerts and has_channel and self.has_name(alert.name)

    def digest_span(self, now: float) -> tuple[float, float]:
        """The day that the latest digest covers. Where clocks change, it is not 24 hours."""
        assert self.digest is not None
        today = local_time(now, self.zone).date()
        days = (today - timedelta(days=ago) for ago in (2, 1, 0))
        ends = [datetime.combine(day, self.digest, self.zone).timestamp() for day in days]
        *_, since, until = (end for end in ends if end <= now)
        return since, until


def read_routes(
    path: Path,
    encoding: str | None,
    zone: Zone,
    open_address: Callable[[str], Address],
    language: Language = "zh",
) -> list[Route]:
    try:
        document = tomllib.loads(read_text(path, encoding))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: {error}; {_FIX}") from None
    tables = document.pop("route", None)
    if document or not tables:
        raise InputError(f"{path}: it must hold routes, and nothing else; {_FIX}")
    routes = []
    for number, table in enumerate(tables if isinstance(tables, list) else [tables], 1):
        try:
            routes += _routes(table, zone, open_address, language)
        except InputError as error:
            raise InputError(f"{path}: route {number}: {error}") from None
    return routes


def _listed(value: str | list[str]) -> list[str]:
    return [each.strip() for each in ([value] if isinstance(value, str) else value)]


def _routes(
    table: Any, zone: Zone, open_address: Callable[[str], Address], language: Language
) -> list[Route]:
    if isinstance(table, dict):
        table = {
            key.replace("_", "-"): f"{value:%H:%M}" if isinstance(value, time) else value
            for key, value in table.items()
        }
    try:
        given = msgspec.convert(table, _Table)
    except msgspec.ValidationError as error:
        raise InputError(f"{error}; {_FIX}") from None
    at = re.fullmatch(r"([01]?\d|2[0-3])[:：]([0-5]\d)", (given.digest or "").strip())
    if given.digest is not None and not at:
        raise InputError(f'digest {given.digest[:20]!r} is no time of day; write it as "07:30"')
    if not given.to or not (given.alerts or given.stories or at):
        raise InputError(
            "it would send nothing; give it an address, and alerts, stories or a digest"
        )
    routes = [
        Route(
            open_address(with_variables(url, "an address")),
            zone_named(given.time_zone) or zone,
            frozenset(map(name_key, _listed(given.names))),
            tuple(_listed(given.channels)),
            given.alerts,
            time(int(at[1]), int(at[2])) if at else None,
            given.stories,
            given.language or language,
        )
        for url in _listed(given.to)
    ]
    if given.stories and not all(isinstance(route.address, Webhook) for route in routes):
        raise InputError("stories go only to a JSON webhook; give the others a route of their own")
    return routes
