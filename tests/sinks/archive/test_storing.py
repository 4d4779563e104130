"""What a stream stores, and the schema's version."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sql
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from msgspec.structs import replace

from jianbao.base.database import Database
from jianbao.base.errors import InputError, Outage
from jianbao.base.messages import Display
from jianbao.sinks.archive import schema
from jianbao.sinks.archive.archive import Archive
from jianbao.sinks.archive.search import Filter
from jianbao.sinks.archive.sink import ArchiveSink
from jianbao.sinks.notify import schema as outbox_schema
from tests.sinks.news import BRIDGE, BRIDGE_AGAIN, SNOW, TEA, alert, story, written


@pytest.mark.parametrize("tables", [schema, outbox_schema], ids=["archive", "outbox"])
def test_the_migrations_make_the_tables_that_the_code_expects(place, tables):
    database = Database(place, tables.SCHEMA)
    version_table = f"jianbao_{tables.SCHEMA.name}_version"
    with database.writing() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": version_table})
        assert compare_metadata(context, tables.alerts.metadata) == []
        connection.execute(sql.text(f"UPDATE {version_table} SET version_num = '99'"))
    with pytest.raises(InputError, match=r"has version 99.*upgrade Jianbao"):
        Database(place, tables.SCHEMA).migrate()


def test_a_story_comes_back_whole_and_once(archive, place, found):
    bridge = story("a", BRIDGE, meta={"note": "a\0b 𠮷"})
    archive.store([bridge, bridge])
    archive.store([bridge])
    assert found() == ["a"] and archive.channels() == [("city", 1)]
    assert Archive(place).entry("a").story == bridge


@pytest.mark.parametrize("order", [1, -1])
def test_the_highest_revision_wins(archive, found, order):
    for version in [story("a", BRIDGE), story("a", TEA, revision=1)][::order]:
        archive.store([version])
    assert (found("茶叶"), found("大桥"), archive.entry("a").story.revision) == (["a"], [], 1)


def test_two_stories_that_come_with_one_id_are_both_kept(archive, found):
    for _ in range(2):
        archive.store([story("a", BRIDGE), story("a", SNOW)])
    assert len(found()) == 2 and found("大桥") == ["a"]


def test_writers_at_once_store_each_story_once(place, found):
    stories = [story(f"s{n}", TEA) for n in range(40)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: Archive(place).store(stories[n * 5 :]), range(4)))
    assert sorted(found("茶叶")) == sorted(each.id for each in stories)


def test_a_replay_withdraws_the_stories_whose_breaks_have_moved(archive, found):
    first, second = story("a", BRIDGE), story("b", TEA)
    raised = [alert(first, "周明远"), alert(second, "云岭县")]
    archive.store([*raised, first, second])
    archive.correct("b", [("headline", "", "茶叶增产")])
    joined = story("a", BRIDGE + TEA, revision=1, replaces=["b"])
    alert(joined, "周明远")
    # A second writer is behind, and gives the old ones again.
    for messages in ([joined], [*raised, first, second], [joined]):
        archive.store(messages)
        assert (found(), archive.channels()) == (["a"], [("city", 1)])
        entry = archive.entry("b")
        assert (entry.story, entry.shown().display.headline) == (joined, "茶叶增产")
        assert [kept.story for kept in archive.alerts(Filter(), 9)[0]] == ["a", "a"]
    archive.store([replace(first, revision=2), replace(second, revision=1)])
    assert sorted(found()) == ["a", "b"] and archive.entry("b").watched == ["云岭县"]
    assert [archive.entry(id).is_corrected for id in "ab"] == [False, True]


@pytest.mark.parametrize("at_once", [1, 3])
def test_the_parts_of_a_split_story_get_their_corrections_in_any_batches(archive, found, at_once):
    archive.store([story("a", BRIDGE + SNOW + TEA + BRIDGE_AGAIN)])
    archive.correct("a", [("headline", "", "茶叶产量大增"), ("name", "周明远", "周鸣远")])
    later = {"revision": 1, "split_from": "a"}
    parts = [
        story("a", BRIDGE, revision=1),
        story("b", SNOW, time="2026-03-02T19:00:10+08:00", **later),
        story("c", TEA + BRIDGE_AGAIN, time="2026-03-02T19:00:20+08:00", **later),
    ]
    for at in range(0, len(parts), at_once):
        archive.store(parts[at : at + at_once])
    assert (found("大增"), found("周鸣远")) == (["c"], ["c", "a"])
    assert [len(archive.entry(id).corrections) for id in "abc"] == [1, 0, 2]


def test_a_withdrawal_may_come_before_its_story(archive, found):
    archive.store([story("a", BRIDGE + TEA, revision=1, replaces=["b"]), story("b", TEA)])
    assert found() == ["a"]


def test_a_stream_replaces_only_another_runs_story_of_the_same_air_time(archive, found):
    slip = BRIDGE.replace("通车", "同车")
    archive.store([story("a", slip, run="first"), story("twice", TEA), story("said", TEA)])
    archive.store([story("later", BRIDGE, time="2026-03-02T19:00:30+08:00", run="second")])
    archive.store([story("elsewhere", BRIDGE, "county", run="second")])
    assert len(found()) == 5
    archive.store([story("b", BRIDGE, run="third")])
    archive.store([story("a", slip, run="first")])
    assert sorted(found()) == ["b", "elsewhere", "later", "said", "twice"]
    assert archive.entry("a").story.revision == 1


@pytest.mark.parametrize("order", [1, -1])
def test_an_alert_is_linked_by_its_story_alone(archive, order):
    bridge, rerun = story("a", BRIDGE), story("b", BRIDGE)
    raised, unnamed = alert(rerun, "周明远"), alert(story("c", BRIDGE), "青云大桥")
    for message in [raised, unnamed, bridge, rerun][::order]:
        archive.store([message])
    links = {
        kept.alert.name: (kept.story, kept.sentence) for kept in archive.alerts(Filter(), 9)[0]
    }
    assert links == {"周明远": ("b", 2), "青云大桥": (None, None)}
    assert [archive.entry(id).watched for id in "ab"] == [[], ["周明远"]]


@pytest.mark.parametrize("order", [1, -1])
def test_a_models_draft_is_shown_and_found_only_once_it_is_accepted(archive, found, order):
    bridge = story("a", BRIDGE)
    for message in [bridge, written(bridge, "模型的标题", "模型的摘要")][::order]:
        archive.store([message])
    entry = archive.entry("a")
    assert (entry.shown().display, found("模型")) == (bridge.display, [])
    assert entry.draft() == Display("模型的标题", "模型的摘要") and not entry.is_by_model
    entry = archive.correct("a", [("headline", "", "编辑的标题"), ("summary", "", "模型的摘要")])
    assert (entry.shown().display, found("模型")) == (Display("编辑的标题", "模型的摘要"), ["a"])
    assert [*map(entry.author_of, ("headline", "summary"))] == ["editor", "model"]
    assert archive.restore("a", 0).shown().display == entry.story.display == bridge.display


def test_a_full_disk_is_an_outage_that_loses_nothing(tmp_path):
    archive = Archive(str(tmp_path / "news.db"))
    sink = ArchiveSink(archive)

    def allow(pages):
        with archive.database.reading() as connection:
            connection.exec_driver_sql(f"PRAGMA max_page_count = {pages}")

    allow(1)
    for n in range(30):
        sink.write(story(f"s{n}", BRIDGE))
    sink.keep_offsets({"partition": 30})
    with pytest.raises(Outage, match="check the disk"):
        sink.flush()
    assert (sink.offset("partition"), archive.channels()) == (0, [])
    allow(10**6)
    sink.flush()
    assert (sink.offset("partition"), archive.channels()) == (30, [("city", 30)])


def test_the_manuals_backup_of_a_file_in_use_is_whole(tmp_path):
    archive = Archive(str(tmp_path / "news.db"))
    archive.store([story("a", BRIDGE)])
    sqlite3.connect(tmp_path / "news.db").execute(f"VACUUM INTO '{tmp_path / 'copy.db'}'")
    assert Archive(str(tmp_path / "copy.db")).entry("a") == archive.entry("a")


def test_a_bad_place_is_named_without_its_password(jianbao, tmp_path, postgres):
    (tmp_path / "notes.db").write_text("这不是数据库" * 100)
    absent = postgres.url("absent").replace("jianbao@", "jianbao:hunter2secret@")
    for place, cause in [
        (tmp_path / "absent.db", "does not exist"),
        (tmp_path / "notes.db", "not a database"),
        ("mysql://desk:hunter2secret@127.0.0.1/news", "neither"),
        (absent, "does not exist"),
    ]:
        result = jianbao("search", "--archive", place)
        assert result.returncode and cause in result.stderr
        assert "hunter2" not in result.stderr and "Traceback" not in result.stderr
