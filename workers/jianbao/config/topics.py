"""Topics: named searches, which section a brief and raise alerts."""

import json
import tomllib
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from jianbao.base.errors import InputError
from jianbao.base.escapes import printable
from jianbao.text.name_keys import name_key
from jianbao.text.query import parse_query

MOST_TOPICS, LONGEST_NAME = 100, 64
_FIX = """write a table such as ["芯片"], with its quotes, then search = '芯片 OR 半导体'"""


class Topic(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A named `search`, on some `channels` or on all. With `alerts`, a new story raises one."""

    name: str
    search: str
    channels: tuple[str, ...] = ()
    alerts: bool = True

    def as_toml(self) -> str:
        def written(value: object) -> str:
            return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")

        is_plain = self.search.isprintable() and "'" not in self.search
        search = f"'{self.search}'" if is_plain else written(self.search)
        lines = [f"[{written(self.name)}]", f"search = {search}"]
        lines += [f"channels = {written(self.channels)}"] * bool(self.channels)
        return "\n".join([*lines, *["alerts = false"] * (not self.alerts), ""])


class Topics:
    """In the order of their file. Of two with one name, in either script, the later counts."""

    def __init__(self, topics: Iterable[Topic] = ()) -> None:
        self._by_key = {name_key(topic.name): topic for topic in topics}

    def __iter__(self) -> Iterator[Topic]:
        return iter(self._by_key.values())

    def __len__(self) -> int:
        return len(self._by_key)

    def __contains__(self, name: str) -> bool:
        return name_key(name) in self._by_key

    def named(self, name: str) -> Topic:
        if name not in self:
            known = f"there are {', '.join(t.name for t in self)}" if self else "there are none"
            raise InputError(f"there is no topic {name[:LONGEST_NAME]!r}; {known}", "no_topic")
        return self._by_key[name_key(name)]


def checked_topic(topic: Topic) -> Topic:
    """Raises an InputError for a name or a search that cannot be used."""
    name = topic.name
    if not 0 < len(name) <= LONGEST_NAME or name != printable(name):
        raise InputError(
            f"a topic's name is one line of 1 to {LONGEST_NAME} characters, with no spare spaces",
            "topic_name",
        )
    if not parse_query(topic.search).lit:
        raise InputError("a topic's search needs a word to look for; add one", "query_empty")
    return topic


def parse_topics(text: str, source: str, added: str = "") -> Topics:
    topics = Topics([*_topics(text, source), *_topics(added, "the page's topics")])
    if len(topics) > MOST_TOPICS:
        raise InputError(f"{source}: there are over {MOST_TOPICS} topics; join some", "too_large")
    return topics


def _topics(text: str, source: str) -> Iterator[Topic]:
    try:
        tables = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{source}: {error}; {_FIX}") from None
    for name, table in tables.items():
        try:
            yield checked_topic(_topic(name, table))
        except InputError as error:
            raise InputError(f"{source}: {name[:LONGEST_NAME]}: {error}", error.reason) from None


def _topic(name: str, table: Any) -> Topic:
    if not isinstance(table, dict) or "name" in table:
        raise InputError(_FIX)
    one = {"channels": [table["channels"]]} if isinstance(table.get("channels"), str) else {}
    try:
        return msgspec.convert({**table, **one, "name": name}, Topic)
    except msgspec.ValidationError as error:
        raise InputError(f"{error}; {_FIX}, and any of channels and alerts") from None
