"""Makes again all that follows from the stored messages. Each migration ends with this."""

from msgspec import json
from sqlalchemy import Connection, bindparam, delete, select, update

from jianbao.base.database import chunks
from jianbao.base.messages import Alert
from jianbao.sinks.archive.counters import set_counts
from jianbao.sinks.archive.entries import load_entries, unpacked
from jianbao.sinks.archive.index import alert_text, index_entries
from jianbao.sinks.archive.schema import alerts, blocks, postings, stories, texts
from jianbao.sinks.archive.sketches import sketch_of
from jianbao.text.airings import airing_of

_AT_ONCE = 1_000


def rebuild(connection: Connection) -> None:
    for table in (texts, postings, blocks):
        connection.execute(delete(table))
    set_counts(connection, {"slots": 0})
    in_air_order = select(stories.c.key).order_by(*stories.c["aired", "key"])
    for keys in chunks(connection.scalars(in_air_order).all(), _AT_ONCE):
        entries = load_entries(connection, keys)
        index_entries(connection, entries, are_new=True)
        # A rerun is compared with the stories that came, not with an editor's cuts.
        came = select(*stories.c["key", "message"]).where(stories.c.key.in_(keys))
        said = {
            key: airing_of(unpacked(message)).letters for key, message in connection.execute(came)
        }
        rows = [{"of": key, "letters": len(s), "sketch": sketch_of(s)} for key, s in said.items()]
        connection.execute(update(stories).where(stories.c.key == bindparam("of")), rows)
    for digests in chunks(connection.scalars(select(alerts.c.digest)).all(), _AT_ONCE):
        asked = select(*alerts.c["digest", "message"]).where(alerts.c.digest.in_(digests))
        rows = [
            {"of": digest, "said": alert_text(json.decode(message, type=Alert))}
            for digest, message in connection.execute(asked)
        ]
        connection.execute(update(alerts).where(alerts.c.digest == bindparam("of")), rows)
