"""The watch list, the word list and the topics as saved on the page, with every earlier version."""

import time
from collections.abc import Callable, Mapping
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Connection, func, select

from jianbao.base.database import Database
from jianbao.base.errors import InputError
from jianbao.base.messages import EditedList, EditedTopics
from jianbao.sinks.archive.counters import changing
from jianbao.sinks.archive.schema import lists

ListName = Literal["watch", "words", "topics"]
Edited = EditedList | EditedTopics
_FIELDS = ("name", "version", "text", "replaces_file")


class SavedList(Struct):
    """A version of a list, and the Unix time at which it was `saved`, if that is known."""

    version: int
    text: str
    replaces_file: bool
    saved: float | None


def edited_list(
    name: ListName, version: int = 0, text: str = "", replaces_file: bool = False
) -> Edited:
    if name == "topics":
        return EditedTopics(version=version, text=text, replaces_file=replaces_file)
    return EditedList(name=name, version=version, text=text, replaces_file=replaces_file)


def _message(connection: Connection, name: ListName) -> EditedList:
    """A list as the workers are sent it."""
    own = saved_list(connection, "watch" if name == "topics" else name)
    topics = saved_list(connection, "topics")
    assert isinstance(own, EditedList) and isinstance(topics, EditedTopics)
    return replace(own, topics=topics) if own.name == "watch" and topics.version else own


def saved_list(connection: Connection, name: ListName) -> Edited:
    """The latest version. Version 0 is no edit at all."""
    asked = select(*lists.c[_FIELDS]).filter_by(name=name)
    row = connection.execute(asked.order_by(lists.c.version.desc()).limit(1)).mappings().first()
    return edited_list(**row) if row else edited_list(name)


class SavedLists:
    def __init__(self, database: Database) -> None:
        self._database = database

    def latest(self, known: Mapping[str, int] | None = None) -> list[Edited]:
        """Each list that has been saved, less those whose version is known."""
        with self._database.reading() as connection:
            asked = select(lists.c.name, func.max(lists.c.version)).group_by(lists.c.name)
            return [
                saved_list(connection, name)
                for name, version in sorted(map(tuple, connection.execute(asked)))
                if (known or {}).get(name) != version
            ]

    def history(self, name: ListName) -> list[SavedList]:
        """Newest first."""
        asked = select(*lists.c["version", "text", "replaces_file", "saved"]).filter_by(name=name)
        with self._database.reading() as connection:
            rows = connection.execute(asked.order_by(lists.c.version.desc()))
            return [SavedList(*row) for row in rows]

    def save(self, edited: Edited, publish: Callable[[EditedList], None]) -> Edited:
        """Saves the version after the stored one, unless it cannot be published.

        Returns the list as it stands. The text that was just saved may come again: a double click.
        """
        with changing(self._database) as connection:
            stored = saved_list(connection, edited.name)
            if stored.version != edited.version - 1:
                if (stored.text, stored.replaces_file) == (edited.text, edited.replaces_file):
                    return stored
                raise InputError("somebody else has changed the list; load it again", "conflict")
            row = {name: getattr(edited, name) for name in _FIELDS}
            connection.execute(lists.insert().values(**row, saved=time.time()))
            publish(_message(connection, edited.name))
        return edited
