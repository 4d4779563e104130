"""The archive's tables. A change needs a new step in migrations/, and a new version here."""

from pathlib import Path

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

from jianbao.base.database import Schema

SCHEMA = Schema("archive", "2", Path(__file__).with_name("migrations"))
METADATA = MetaData()
# Only a key of this type is SQLite's own row number.
_Key = BigInteger().with_variant(Integer, "sqlite")

# `aired` is the Unix air time, or else when the story was stored. `message` is JSON under zlib.
# `revision` also rises when a rerun replaces a story, and so may be past the `sent_revision`.
# `arrived` numbers the change that first brought its airing. See reruns.py for `delivery`.
# `own_event` is its event but for corrections. One that an editor split off begins at sentence
# `first` of a `source`. See cuts.py for `recut` and `host`.
stories = Table(
    "jianbao_stories",
    METADATA,
    Column("key", _Key, primary_key=True, autoincrement=False),
    Column("id", Text, nullable=False, unique=True),
    Column("revision", BigInteger, nullable=False),
    Column("digest", Text, nullable=False, index=True),
    Column("channel", Text, nullable=False),
    Column("aired", Double, nullable=False, index=True),
    Column("event", BigInteger, index=True),
    Column("message", LargeBinary, nullable=False),
    Column("sent_revision", BigInteger, nullable=False),
    Column("is_timed", Boolean, nullable=False),
    Column("arrived", BigInteger, nullable=False),
    Column("delivery", Text, nullable=False, index=True),
    Column("letters", Integer, nullable=False),
    Column("sketch", LargeBinary, nullable=False),
    Column("own_event", BigInteger),
    Column("recut", LargeBinary),
    Column("host", BigInteger, index=True),
    Column("source", BigInteger),
    Column("first", Integer, nullable=False, default=0),
    Column("is_removed", Boolean, nullable=False, default=False, index=True),
    Index("jianbao_stories_by_channel", "channel", "aired"),
    Index("jianbao_stories_by_timing", "channel", "is_timed", "aired"),
)
# The sentences of each story that an editor has cut, as runs of those of the stories that came.
parts = Table(
    "jianbao_parts",
    METADATA,
    Column("story", BigInteger, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("source", BigInteger, nullable=False, index=True),
    Column("first", Integer, nullable=False),
    Column("after", Integer, nullable=False),
)
# What has gone, and the story in its place. `id` is a story's, or the digest of a `name`'s alert.
replaced = Table(
    "jianbao_replaced",
    METADATA,
    Column("id", Text, primary_key=True),
    Column("story", BigInteger, nullable=False, index=True),
    Column("sent_revision", BigInteger, nullable=False),
    Column("name", Text, nullable=False),
)
# What a search reads of each story. A story that changes gets a new slot.
texts = Table(
    "jianbao_texts",
    METADATA,
    Column("slot", _Key, primary_key=True, autoincrement=False),
    Column("story", BigInteger, nullable=False, unique=True),
    Column("aired", Double, nullable=False),
    Column("labels", Text, nullable=False),
    Column("said", Text, nullable=False),
    Column("names", LargeBinary, nullable=False),
    Index("jianbao_texts_by_time", "aired", "story"),
)
# The feed. A row with no `story` is a removal, and one with no `id` has been outdated by a later
# one. `made` is in Unix microseconds.
changes = Table(
    "jianbao_changes",
    METADATA,
    Column("number", _Key, primary_key=True, autoincrement=False),
    Column("made", BigInteger, nullable=False),
    Column("id", Text, index=True),
    Column("story", BigInteger, index=True),
)
blocks = Table(
    "jianbao_blocks",
    METADATA,
    Column("block", Integer, primary_key=True, autoincrement=False),
    Column("earliest", Double, nullable=False),
    Column("latest", Double, nullable=False),
)
postings = Table(
    "jianbao_postings",
    METADATA,
    Column("block", Integer, primary_key=True),
    Column("bucket", Integer, primary_key=True),
    Column("entries", LargeBinary, nullable=False),
)
# Where to look for a story's event, which is only a key that its stories share.
event_terms = Table(
    "jianbao_event_terms",
    METADATA,
    Column("day", Integer, primary_key=True),
    Column("term", BigInteger, primary_key=True),
    Column("event", BigInteger, primary_key=True),
    sqlite_with_rowid=False,
)
alerts = Table(
    "jianbao_alerts",
    METADATA,
    Column("digest", Text, primary_key=True),
    Column("channel", Text, nullable=False),
    Column("aired", Double, nullable=False, index=True),
    Column("story", BigInteger, index=True),
    Column("name", Text, nullable=False),
    Column("said", Text, nullable=False),
    Column("message", LargeBinary, nullable=False),
    Column("id", Text, nullable=False, index=True),
    Column("arrived", BigInteger, nullable=False),
    Column("delivery", Text, nullable=False),
    Column("sentence", Integer),
    Column("is_topic", Boolean, nullable=False),
    Index("jianbao_alerts_by_channel", "channel", "aired"),
)
# The ids of alerts that a story has named, and that have not come yet.
awaited = Table(
    "jianbao_awaited",
    METADATA,
    Column("alert", Text, primary_key=True),
    Column("story", BigInteger, nullable=False, index=True),
    Column("sentence", Integer, nullable=False),
)
aliases = Table(
    "jianbao_aliases",
    METADATA,
    Column("heard", Text, primary_key=True),
    Column("name", Text, primary_key=True),
)
# It may come before its story, whose digest is its `source`.
written = Table(
    "jianbao_written",
    METADATA,
    Column("source", Text, primary_key=True),
    Column("message", LargeBinary, nullable=False),
)
# A machine's English, by the digest of the Chinese text. One that failed is empty.
translations = Table(
    "jianbao_translations",
    METADATA,
    Column("story", BigInteger, primary_key=True),
    Column("source", Text, primary_key=True),
    Column("text", Text, nullable=False),
    Column("model", Text, nullable=False),
)
# A story's history. The last of a field and a name counts, and an empty text withdraws it.
corrections = Table(
    "jianbao_corrections",
    METADATA,
    Column("key", _Key, primary_key=True, autoincrement=False),
    Column("story", BigInteger, nullable=False, index=True),
    Column("field", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("made", Double, nullable=False),
)
channels = Table(
    "jianbao_channels",
    METADATA,
    Column("channel", Text, primary_key=True),
    Column("stories", BigInteger, nullable=False),
)
lists = Table(
    "jianbao_list_versions",
    METADATA,
    Column("name", Text, primary_key=True),
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("text", Text, nullable=False),
    Column("replaces_file", Boolean, nullable=False),
    Column("saved", Double),
)
# How many changes there had been when each of a series' last digests was made.
digests = Table(
    "jianbao_digests",
    METADATA,
    Column("series", Text, primary_key=True),
    Column("until", Double, primary_key=True),
    Column("changes", BigInteger, nullable=False),
)
# The next slot, a count of changes, and the offset reached in each partition of each topic.
counters = Table(
    "jianbao_counters",
    METADATA,
    Column("name", Text, primary_key=True),
    Column("value", BigInteger, nullable=False),
)
# The open stories of segments that were posted to a server with no Kafka.
checkpoint = Table(
    "jianbao_checkpoint",
    METADATA,
    Column("field", LargeBinary, primary_key=True),
    Column("value", LargeBinary, nullable=False),
)
