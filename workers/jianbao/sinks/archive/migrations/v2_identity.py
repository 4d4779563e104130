"""Lets a story be replaced or cut, gives it its alerts, and keeps every version of a list.

Sketches, the index and the feed of changes are made afterwards, by the release that runs this.
"""

import json
import zlib
from collections import Counter, defaultdict
from typing import Any

import sqlalchemy as sql
from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, LargeBinary, Text

revision, down_revision = "2", "1"
_PAGE = 1_000


def upgrade() -> None:
    for table, name, kind, default in (
        ("stories", "sent_revision", BigInteger, "0"),
        ("stories", "is_timed", Boolean, sql.false()),
        ("stories", "arrived", BigInteger, "0"),
        ("stories", "delivery", Text, ""),
        ("stories", "letters", Integer, "0"),
        ("stories", "sketch", LargeBinary, ""),
        ("stories", "first", Integer, "0"),
        ("stories", "is_removed", Boolean, sql.false()),
        ("alerts", "id", Text, ""),
        ("alerts", "arrived", BigInteger, "0"),
        ("alerts", "delivery", Text, ""),
        ("alerts", "is_topic", Boolean, sql.false()),
    ):
        op.add_column(
            f"jianbao_{table}", Column(name, kind, nullable=False, server_default=default)
        )
    op.add_column("jianbao_alerts", Column("sentence", Integer))
    for name in ("own_event", "host", "source"):
        op.add_column("jianbao_stories", Column(name, BigInteger))
    op.add_column("jianbao_stories", Column("recut", LargeBinary))
    op.create_table(
        "jianbao_parts",
        Column("story", BigInteger, primary_key=True),
        Column("number", Integer, primary_key=True),
        Column("source", BigInteger, nullable=False, index=True),
        Column("first", Integer, nullable=False),
        Column("after", Integer, nullable=False),
    )
    op.create_table(
        "jianbao_awaited",
        Column("alert", Text, primary_key=True),
        Column("story", BigInteger, nullable=False, index=True),
        Column("sentence", Integer, nullable=False),
    )
    op.create_table(
        "jianbao_replaced",
        Column("id", Text, primary_key=True),
        Column("story", BigInteger, nullable=False, index=True),
        Column("sent_revision", BigInteger, nullable=False),
        Column("name", Text, nullable=False),
    )
    op.create_table(
        "jianbao_changes",
        Column(
            "number",
            BigInteger().with_variant(Integer, "sqlite"),
            primary_key=True,
            autoincrement=False,
        ),
        Column("made", BigInteger, nullable=False),
        Column("id", Text, index=True),
        Column("story", BigInteger, index=True),
    )
    op.create_table(
        "jianbao_translations",
        Column("story", BigInteger, primary_key=True),
        Column("source", Text, primary_key=True),
        Column("text", Text, nullable=False),
        Column("model", Text, nullable=False),
    )
    op.create_table(
        "jianbao_digests",
        Column("series", Text, primary_key=True),
        Column("until", Double, primary_key=True),
        Column("changes", BigInteger, nullable=False),
    )
    op.create_table(
        "jianbao_list_versions",
        Column("name", Text, primary_key=True),
        Column("version", Integer, primary_key=True, autoincrement=False),
        Column("text", Text, nullable=False),
        Column("replaces_file", Boolean, nullable=False),
        Column("saved", Double),
    )
    fields = "name, version, text, replaces_file"
    op.execute(f"INSERT INTO jianbao_list_versions ({fields}) SELECT {fields} FROM jianbao_lists")
    op.drop_table("jianbao_lists")
    # It held sums of words. An event is its stories, and they keep its key.
    op.drop_table("jianbao_events")
    _name_alerts(op.get_bind())
    _describe_stories(op.get_bind())
    op.create_index("ix_jianbao_alerts_id", "jianbao_alerts", ["id"])
    for name in ("delivery", "host", "is_removed"):
        op.create_index(f"ix_jianbao_stories_{name}", "jianbao_stories", [name])
    op.create_index(
        "jianbao_stories_by_timing", "jianbao_stories", ["channel", "is_timed", "aired"]
    )


def _name_alerts(connection: sql.Connection) -> None:
    page = sql.text(
        "SELECT digest, message FROM jianbao_alerts WHERE digest > :after "
        "ORDER BY digest LIMIT :most"
    )
    named, after = sql.text("UPDATE jianbao_alerts SET id = :id WHERE digest = :digest"), ""
    while rows := connection.execute(page, {"after": after, "most": _PAGE}).all():
        connection.execute(named, [{"digest": d, "id": json.loads(m)["id"]} for d, m in rows])
        after = rows[-1].digest


def _describe_stories(connection: sql.Connection) -> None:
    page = sql.text(
        "SELECT key, channel, message FROM jianbao_stories WHERE key > :after "
        "ORDER BY key LIMIT :most"
    )
    linked = sql.text(
        "SELECT story, digest, message FROM jianbao_alerts WHERE story > :after AND story <= :last"
    )
    described = sql.text(
        "UPDATE jianbao_stories SET sent_revision = revision, is_timed = :is_timed, "
        "own_event = event, delivery = :delivery, message = :message WHERE key = :key"
    )
    placed = sql.text("UPDATE jianbao_alerts SET sentence = :sentence WHERE digest = :digest")
    after, inputs = -1, Counter[str]()
    while rows := connection.execute(page, {"after": after, "most": _PAGE}).all():
        heard = defaultdict(list)
        for key, digest, message in connection.execute(
            linked, {"after": after, "last": rows[-1].key}
        ):
            heard[key].append((digest, json.loads(message)))
        stories, places = [], []
        for key, channel, message in rows:
            story = json.loads(zlib.decompress(message))
            found = sorted((_sentence(story, a), a["id"], digest) for digest, a in heard[key])
            if found:
                story["alerts"] = [{"id": id, "sentence": n} for n, id, _ in found]
                message = zlib.compress(json.dumps(story, ensure_ascii=False).encode(), 1)
                places += [{"digest": digest, "sentence": n} for n, _, digest in found]
            # Only a local input ends. The rest is as a stream's run would be filed.
            is_timed = story.get("time") is not None
            delivery = f"run {story.get('run')!r}" if is_timed else f"{channel} {inputs[channel]}"
            inputs[channel] += story["closed_by"] == "end"
            stories.append(
                {"key": key, "is_timed": is_timed, "delivery": delivery, "message": message}
            )
        connection.execute(described, stories)
        if places:
            connection.execute(placed, places)
        after = rows[-1].key


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _sentence(story: dict[str, Any], alert: dict[str, Any]) -> int:
    """The index of the sentence in which an alert's name begins. It may have been said twice."""
    said = [_letters(sentence["text"]) for sentence in story["sentences"]]
    owners = [n for n, letters in enumerate(said) for _ in letters]
    whole, wanted = "".join(said), _letters(alert["sentence"])
    lead = len(_letters(alert["sentence"][: alert["span"][0]]))
    starts = [at for at in range(len(whole) - lead) if whole.startswith(wanted, at)]
    if not starts:
        return next((n for n, letters in enumerate(said) if _letters(alert["heard"]) in letters), 0)

    def unlikeness(at: int) -> tuple[bool, bool]:
        first = owners[at]
        return story["sentences"][first].get("start") != alert.get("start"), said[first] != wanted

    return owners[min(starts, key=unlikeness) + lead]
