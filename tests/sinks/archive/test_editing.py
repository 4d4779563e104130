"""What people typed: corrections and lists, their versions, and `drop`."""

from zoneinfo import ZoneInfo

import pytest
import sqlalchemy as sql
from msgspec.structs import replace

from jianbao.base.errors import InputError, Outage
from jianbao.base.messages import Display, EditedList, Mention, Name, Sentence
from jianbao.base.times import unix_time
from jianbao.sinks.archive import schema
from jianbao.sinks.archive.archive import Archive
from jianbao.sinks.archive.search import Filter
from jianbao.text.display import shown
from tests.sinks.news import BRIDGE, SNOW, TEA, alert, story, written


def with_names(id, text, *names):
    """A story of one sentence, in which only the first place of each name is a mention."""
    mentions = [Mention(n, "LOC", (text.index(n), text.index(n) + len(n))) for n in names]
    return story(
        id,
        BRIDGE,
        headline=text[:-1],
        summary=text,
        selected=[0],
        display=Display(text[:-1], text),
        names=[Name(name, "LOC", 1) for name in names],
        sentences=[Sentence(text, mentions=mentions)],
    )


def headline(entry):
    return entry.shown().display.headline


def test_a_correction_keeps_the_original_and_survives_a_replay(archive, found):
    bridge = story("a", BRIDGE, review=["headline", "marks"])
    archive.store([bridge])
    archive.correct("a", [("headline", "", "跨江通道建成"), ("name", "周明远", "周鸣远")])
    archive.store([replace(bridge, revision=1)])
    entry = archive.entry("a")
    assert entry.story == replace(bridge, revision=1)
    assert (headline(entry), entry.shown().review) == ("跨江通道建成", ["marks"])
    assert "周鸣远" in [name.canonical for name in entry.shown().names]
    assert found("跨江通道") == found("周鸣远") == found("周明远") == ["a"]
    assert found(names=["周鸣远"]) == found(review="marks") == ["a"]
    assert found(review="headline") == []
    restored = archive.correct("a", [("headline", "", ""), ("name", "周鸣远", "")])
    assert not restored.is_corrected and len(restored.corrections) == 4
    assert found("跨江通道") == [] and found(review="headline") == ["a"]


def test_an_editors_summary_answers_the_doubts_about_the_summary(archive, found):
    archive.store([story("a", BRIDGE, review=["summary", "marks", "unheard"])])
    assert archive.correct("a", [("summary", "", "大桥通车。")]).shown().review == ["unheard"]
    assert found(review="marks") == []


def test_a_name_that_is_typed_into_a_sentence_is_found_as_a_name(archive, found):
    archive.store([with_names("a", "代表团今天参观了青川的美术馆。", "青川")])
    archive.correct("a", [("sentence", "0", "代表团今天和安娜·贝尔参观了青川的美术馆。")])
    assert found(names=["安娜·贝尔"]) == found(names=["贝尔", "青川"]) == ["a"]
    assert found(names=["美术"]) == []
    archive.correct("a", [("sentence", "0", "")])
    assert found(names=["安娜·贝尔"]) == []


def test_a_bad_correction_changes_nothing(desk):
    for edit, cause in [
        (("name", "无此人", "某人"), "no name"),
        (("name", "", "某人"), "no name"),
        (("summary", "", "长" * 2001), "past"),
    ]:
        with pytest.raises(InputError, match=cause):
            desk.correct("bridge", [("headline", "", "新标题"), edit])
    assert desk.entry("bridge").corrections == [] and desk.correct("absent", []) is None


def test_a_name_is_replaced_where_it_is_mentioned_and_nowhere_else(archive, found):
    said = with_names("a", "美方今天宣布向美术馆捐款5000美元。", "美")
    archive.store([said])
    entry = archive.correct("a", [("name", "美", "美国")])
    right = "美国方今天宣布向美术馆捐款5000美元。"
    assert entry.shown().display == Display(right[:-1], right)
    assert shown(entry.shown().sentences[0]).text == right and found("美国元") == []
    archive.store([written(said, "美方捐5000美元", "捐给美术馆。")])
    assert archive.entry("a").draft() == Display("美国方捐5000美元", "捐给美术馆。")


def test_a_name_that_was_corrected_to_a_later_one_can_be_undone(archive):
    archive.store([with_names("a", "青州的客车开往青川。", "青州", "青川")])
    assert headline(archive.correct("a", [("name", "青州", "青川")])) == "青川的客车开往青川"
    undone = archive.correct("a", [("name", "青川", "")])
    assert headline(undone) == "青州的客车开往青川" and not undone.is_corrected
    swapped = archive.correct("a", [("name", "青州", "青川"), ("name", "青川", "青州")])
    assert headline(swapped) == "青川的客车开往青州"


def test_a_corrected_name_holds_where_a_new_revision_does_not_find_it(archive):
    text = "青州的客车开往青州湾。"
    archive.store([with_names("a", text, "青州", "青州湾")])
    archive.correct("a", [("name", "青州", "沙洲")])
    archive.store([replace(with_names("a", text, "青州湾"), revision=1)])
    assert headline(archive.entry("a")) == "沙洲的客车开往青州湾"
    assert not archive.correct("a", [("name", "沙洲", "")]).is_corrected


def test_the_second_of_two_editors_is_told_of_the_first(desk):
    first = [("headline", "", "甲的标题"), ("name", "周明远", "周鸣远")]
    assert desk.correct("bridge", first, 0).version == 1
    assert desk.correct("bridge", first, 0).version == 1  # a double click
    for edit in [("headline", "", "乙的标题"), ("headline", "", ""), ("name", "周明远", "周名远")]:
        with pytest.raises(InputError, match=r"甲的标题|周鸣远") as refusal:
            desk.correct("bridge", [("summary", "", "乙的摘要"), edit], 0)
        assert refusal.value.reason == "conflict"
    assert desk.entry("bridge").version == 1
    entry = desk.correct("bridge", [("summary", "", "乙的摘要")], 0)
    assert entry.shown().display == Display("甲的标题", "乙的摘要")
    assert headline(desk.correct("bridge", [("headline", "", "乙的标题")], 2)) == "乙的标题"


def test_any_version_of_a_story_can_be_restored(desk):
    versions = [desk.entry("bridge").shown()]
    for edits in [
        [("headline", "", "第一稿"), ("name", "周明远", "周鸣远")],
        [("headline", "", "第二稿"), ("summary", "", "摘要")],
    ]:
        versions.append(desk.correct("bridge", edits).shown())
    for earlier in (1, 0, 2):
        assert desk.restore("bridge", earlier).shown() == versions[earlier]
    history = desk.entry("bridge").corrections
    assert [(c.version, c.was, c.text) for c in history[:2]] == [
        (1, "", "第一稿"),
        (1, "周明远", "周鸣远"),
    ]
    assert history[-1].version == 5
    for earlier, version in [(6, None), (1, 4)]:
        with pytest.raises(InputError):
            desk.restore("bridge", earlier, version)


def test_both_airings_corrections_are_in_a_digest(desk):
    desk.correct("bridge", [("headline", "", "青云大桥今天通车啦"), ("name", "周明远", "周鸣远")])
    desk.correct("again", [("summary", "", "县台编辑写的摘要。")])
    digest = repr(desk.digest(Filter(since=0), None).events)
    assert "青云大桥今天通车啦" in digest and "县台编辑写的摘要。" in digest


def test_every_version_of_a_list_is_kept_and_can_be_restored(archive):
    lists, published = archive.lists, []

    def save(version, text):
        edited = EditedList(name="watch", version=version, text=text, replaces_file=bool(text))
        return lists.save(edited, published.append)

    first = save(1, "周明远")
    assert save(1, "周明远") == first  # a double click
    with pytest.raises(InputError) as refusal:
        save(1, "林晓梅")
    assert refusal.value.reason == "conflict"
    save(2, "")
    assert save(3, lists.history("watch")[-1].text) == replace(first, version=3)
    assert [(s.version, s.text) for s in lists.history("watch")] == [
        (3, "周明远"),
        (2, ""),
        (1, "周明远"),
    ]
    assert [each.version for each in published] == [1, 2, 3]
    assert (lists.latest(), lists.latest({"watch": 3})) == (published[-1:], [])


def test_a_list_that_cannot_be_published_is_not_saved(archive):
    def publish(edited):
        raise Outage("Kafka is down")

    with pytest.raises(Outage):
        archive.lists.save(EditedList(name="words", version=1, text="青川"), publish)
    assert archive.lists.history("words") == []


def test_stories_are_dropped_by_age_and_by_channel(desk, found):
    desk.correct("bridge", [("headline", "", "新标题")])
    loss = desk.loss((), unix_time("2026-03-02T20:00:00+08:00"))
    assert (loss.channels, loss.alerts, loss.corrected, loss.stories_kept) == ({"city": 1}, 1, 1, 3)
    desk.store([story("unseen", SNOW)])
    assert (desk.drop(loss.scope), desk.drop(desk.loss(["county"], None).scope)) == (1, 2)
    assert (found(), found("大桥"), desk.channels()) == (["tea", "unseen"], [], [("city", 2)])
    with desk.database.reading() as connection:
        for table in (schema.alerts, schema.corrections):
            assert connection.execute(sql.select(table)).all() == []


@pytest.mark.parametrize(
    ("flags", "answer", "status", "said"),
    [
        (["--before", "6m", "--yes"], "", 2, "minutes or months"),
        (["--channel", "city", "--before", "", "--yes"], "", 2, "--before is empty"),
        (["--channel", "", "--before", "1d", "--yes"], "", 2, "--channel is empty"),
        (["--channel", "city"], "", 2, "give --yes"),
        (["--channel", "city"], "\n", 1, "stories: 1, which leaves none"),
        (["--channel", "town"], "", 0, "nothing on those channels"),
        (["--channel", "city"], "y\n", 0, "stories dropped: 1"),
    ],
)
def test_drop_deletes_only_what_it_has_shown_and_been_told_to(
    tmp_path, flags, answer, status, said, jianbao
):
    archive = Archive(place := str(tmp_path / "news.db"))
    archive.store([story("a", BRIDGE)])
    result = jianbao("drop", "--archive", place, *flags, stdin=answer)
    assert result.returncode == status and said in result.stdout + result.stderr
    assert bool(archive.entry("a")) == (answer != "y\n")


def test_a_story_that_is_late_for_a_digest_is_in_the_next_and_in_no_other(archive):
    def digest(day):
        since, until = (unix_time(f"2026-03-{d:02}T07:30:00+08:00") for d in (day - 1, day))
        made = archive.next_digest("daily", Filter(since=since, until=until), ZoneInfo("UTC"), 50)
        return sorted(id for e in made.events for id in e.stories), [w.name for w in made.watched]

    on_air = story("on air", TEA, time="2026-03-03T07:29:50+08:00")
    late = story("late", SNOW, "county", "2026-03-01T12:00:00+08:00")
    archive.store([story("in time", BRIDGE), alert(on_air, "云岭县")])
    assert digest(3) == (["in time"], ["云岭县"])
    history = story("history", SNOW, time="2025-03-01T12:00:00+08:00")
    archive.store(
        [on_air, alert(late, "大雪"), late, history, story("in time", BRIDGE, revision=1)]
    )
    for _ in range(2):  # the first may not have reached the outbox
        assert digest(4) == (["late", "on air"], ["大雪"])
    assert digest(5) == ([], [])
