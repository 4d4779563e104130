"""The outbox's tables. A change needs a new step in migrations/, and a new version here."""

from pathlib import Path

from sqlalchemy import Column, Double, Index, Integer, LargeBinary, MetaData, Table, Text

from jianbao.base.database import Schema

SCHEMA = Schema("outbox", "2", Path(__file__).with_name("migrations"))
METADATA = MetaData()

# `address` is a digest of the URL, which is never stored. `told` is when a message took it in.
# `received` lies ahead while it waits for its `story`. `subject` is its channel and name.
alerts = Table(
    "jianbao_outbox_alerts",
    METADATA,
    Column("address", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("event", Text, nullable=False),
    Column("received", Double, nullable=False),
    Column("told", Double),
    Column("alert", LargeBinary, nullable=False),
    Column("id", Text),
    Column("subject", Text),
    Column("story", LargeBinary),
    Index("jianbao_outbox_alerts_by_id", "id"),
    Index("jianbao_outbox_alerts_by_subject", "address", "subject"),
    Index("jianbao_outbox_alerts_untold", "address", "told"),
    Index("jianbao_outbox_alerts_by_event", "address", "event"),
)
# `state` is waiting, sent or failed.
messages = Table(
    "jianbao_outbox_messages",
    METADATA,
    Column("address", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("label", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("queued", Double, nullable=False),
    Column("due", Double, nullable=False),
    Column("tries", Integer, nullable=False),
    Column("cause", Text, nullable=False),
    Column("message", LargeBinary, nullable=False),
    Index("jianbao_outbox_messages_due", "address", "state", "due"),
)
# How far each route that asks for `stories` has come in the archive's feed.
cursors = Table(
    "jianbao_outbox_cursors",
    METADATA,
    Column("route", Text, primary_key=True),
    Column("cursor", Text, nullable=False),
)
