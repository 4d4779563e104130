"""The settings that differ from channel to channel."""

import tomllib
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any

import msgspec

from jianbao.base.errors import InputError
from jianbao.base.options import Options
from jianbao.base.settings import with_variables

_FIX = (
    'write a table such as ["news-1"], then stream, headers, track, idle-seconds '
    "and one of ratio, max-chars and sentences"
)


class _Settings(msgspec.Struct, forbid_unknown_fields=True, rename="kebab"):
    ratio: float | None = None
    max_chars: int | None = None
    sentences: int | None = None
    idle_seconds: Annotated[float, msgspec.Meta(gt=0)] | None = None
    stream: str | None = None
    headers: list[str] = []
    track: Annotated[int, msgspec.Meta(ge=1)] | None = None

    def applied_to(self, options: Options) -> Options:
        if (self.ratio, self.max_chars, self.sentences) == (None, None, None):
            return options
        return replace(
            options, ratio=self.ratio, max_chars=self.max_chars, sentences=self.sentences
        )


class ChannelSettings:
    def __init__(self, settings: Mapping[str, _Settings] | None = None) -> None:
        self._settings = settings or {}
        self.idle_seconds = {
            channel: own.idle_seconds for channel, own in self._settings.items() if own.idle_seconds
        }

    def streams(self) -> list[tuple[str, str, int | None, list[str]]]:
        """Each stream's address, channel, track and headers. ${NAME} is a variable's value."""
        return [
            (with_variables(own.stream, "a stream's address"), channel, own.track, own.headers)
            for channel, own in self._settings.items()
            if own.stream
        ]

    def options_for(self, channel: str, options: Options) -> Options:
        own = self._settings.get(channel)
        return own.applied_to(options) if own else options


def parse_channels(text: str, source: str) -> ChannelSettings:
    try:
        tables = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{source}: {error}; {_FIX}") from None
    settings = {name: _checked(table, f"{source}: {name}") for name, table in tables.items()}
    return ChannelSettings(settings)


def _checked(table: Any, place: str) -> _Settings:
    if isinstance(table, dict):
        table = {key.replace("_", "-"): value for key, value in table.items()}
    try:
        settings = msgspec.convert(table, _Settings)
        settings.applied_to(Options())
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    except msgspec.ValidationError as error:
        raise InputError(f"{place}: {error}; {_FIX}") from None
    return settings
