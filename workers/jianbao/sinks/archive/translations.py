"""Keeps the English of a story's texts, and says which of them are still to be translated.

A text's English is filed under its Chinese, so none is ever shown for words that were corrected.
"""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, delete, select

from jianbao.base.database import Database, upsert
from jianbao.base.digests import digest_of
from jianbao.sinks.archive.counters import changing, set_counts
from jianbao.sinks.archive.entries import Entry, key_of, load_entries
from jianbao.sinks.archive.index import index_entries
from jianbao.sinks.archive.schema import changes, counters, translations
from jianbao.text.display import as_displayed, shown

# The `source` of a row which says that a reader has asked for the transcript.
_ASKED = "asked"
_REACHED = "translated"


def lines_tried(entry: Entry) -> int | None:
    """How many of a story's sentences have been tried, or None if no reader has asked."""
    if _ASKED not in entry.english:
        return None
    return sum(digest_of(shown(each).text) in entry.english for each in entry.corrected().sentences)


def _texts(entry: Entry) -> list[dict[str, str]]:
    """What is translated together: headline and summary, and each alert's or asked sentence."""
    story = entry.corrected()
    display, alerted = as_displayed(story), {alert.sentence for alert in story.alerts}
    pair = {"headline": display.headline, "summary": display.summary}
    lines = [
        {"text": shown(sentence).text}
        for number, sentence in enumerate(story.sentences)
        if number in alerted or _ASKED in entry.english
    ]
    return [pair] * all(pair.values()) + lines


def untranslated(entry: Entry) -> list[dict[str, str]]:
    """Less what has been tried, whether or not it passed."""
    return [
        texts
        for texts in _texts(entry)
        if any(digest_of(text) not in entry.english for text in texts.values())
    ]


class Translations:
    def __init__(self, database: Database) -> None:
        self._database = database

    def _reached(self, connection: Connection) -> int | None:
        number: int | None = connection.scalar(select(counters.c.value).filter_by(name=_REACHED))
        return number

    def are_made(self) -> bool:
        """Whether a translator has ever followed this archive."""
        with self._database.reading() as connection:
            return self._reached(connection) is not None

    def begin(self) -> None:
        """A first translator leaves the past alone, which would cost tokens."""
        with self._database.writing() as connection:
            if self._reached(connection) is None:
                last = select(changes.c.number).order_by(changes.c.number.desc()).limit(1)
                set_counts(connection, {_REACHED: connection.scalar(last) or 0})

    def changed(self, limit: int) -> tuple[list[Entry], int | None]:
        """The next stories that have changed, and the number to `reach` once they are done."""
        with self._database.reading() as connection:
            later = changes.c.number > (self._reached(connection) or 0)
            asked = select(*changes.c["number", "story"]).where(later, changes.c.story.is_not(None))
            rows = connection.execute(asked.order_by(changes.c.number).limit(limit)).all()
            return load_entries(connection, [key for _, key in rows]), rows[-1][0] if rows else None

    def reach(self, number: int) -> None:
        with self._database.writing() as connection:
            set_counts(connection, {_REACHED: number})

    def ask(self, id: str) -> Entry | None:
        """Has a story's transcript translated, and what failed before tried again."""
        with changing(self._database) as connection:
            if (key := key_of(connection, id)) is None:
                return None
            connection.execute(delete(translations).filter_by(story=key, text=""))
            return _write(connection, key, [{"source": _ASKED, "text": "", "model": ""}])

    def store(self, key: int, english: Mapping[str, str], model: str) -> Entry | None:
        """Keeps the English of Chinese texts. An empty one notes a failure."""
        with changing(self._database) as connection:
            for entry in load_entries(connection, [key]):
                current = [text for texts in _texts(entry) for text in texts.values()]
                kept = {_ASKED, *map(digest_of, [*current, *entry.watched])}
                rows = [
                    {"source": digest_of(chinese), "text": text, "model": model}
                    for chinese, text in english.items()
                    if digest_of(chinese) in kept
                ]
                outdated = translations.c.source.in_(entry.english.keys() - kept)
                connection.execute(delete(translations).filter_by(story=key).where(outdated))
                return _write(connection, key, rows)
        return None


def _write(connection: Connection, key: int, rows: Sequence[dict[str, str]]) -> Entry | None:
    upsert(connection, translations, [{"story": key, **row} for row in rows])
    entries = load_entries(connection, [key])
    index_entries(connection, entries)
    return next(iter(entries), None)
