"""The same airing, given to a local run again, replaces what it gave before."""

import json
from functools import cache
from typing import NamedTuple

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from devtools.services import ROOT
from jianbao import Pipeline, Segment
from jianbao.base.errors import Outage
from jianbao.core.events import Arrival
from jianbao.core.origins import Origins
from jianbao.sinks.archive import storing
from jianbao.sinks.archive.archive import Archive
from jianbao.sinks.archive.search import Filter
from jianbao.sinks.archive.sink import LocalArchiveSink

HELLO = "各位观众晚上好，这里是周明远为您播报。"
BRIDGE = (
    "青云大桥今天上午正式通车。",
    "大桥全长三点二公里，总投资八十二亿元。",
    "交通运输局局长周明远表示，两地车程将缩短一半。",
)
RICE = ("青川大学培育出耐盐碱水稻。", "陈思雨教授说，明年可以在沿海推广。", "试验田已经收割完毕。")
TEA = ("云岭县茶叶产量同比增长。", "茶农收入没有下降，价格保持稳定。", "周局长到茶园走访了农户。")
PORT = ("沙洲码头下个月投入使用。", "届时货轮可以直达出海口，运费随之下降。", "陈思雨参加了验收。")
WEATHER = ("明天白天晴转多云，最高气温{}度。", "夜间有零星小雨，最低气温{}度，请注意添衣。")


class Input(NamedTuple):
    """A file of lines. A story ends after each line whose number is in `breaks`."""

    lines: tuple[str, ...]
    breaks: tuple[int, ...] = (3, 6)
    channel: str = "news"
    day: int | None = None
    is_watched: bool = True

    def but(self, old, new):
        return self._replace(lines=tuple(line.replace(old, new) for line in self.lines))


def weather(*degrees):
    return tuple(line.format(degree) for line, degree in zip(WEATHER, degrees, strict=True))


MONDAY = Input((HELLO, *BRIDGE, *RICE, *weather("十八", "七")))
TUESDAY = Input((HELLO, *TEA, *PORT, *weather("二十", "九")))


@cache
def _pipeline(is_watched):
    made, lists = [], {"word_list": ROOT / "examples" / "word-list.txt"}
    lists |= {"watch_list": ROOT / "examples" / "watch-list.txt"} if is_watched else {}
    options = {"engine": "classic", "stories": "given", "freeze_collection": True, **lists}
    return Pipeline(on_alert=made.append, **options), made


@cache
def messages(file, stop=None):
    """The alerts and stories of a run that is stopped after so many lines."""
    pipeline, made = _pipeline(file.is_watched)
    made.clear()
    origins = Origins()
    for n, line in enumerate(file.lines[:stop], 1):
        segment = Segment(file.channel, line, boundary="story" if n in file.breaks else None)
        if file.day:
            segment.start, segment.end = 5 * n, 5 * n + 4
            segment.time = f"2026-03-{file.day:02}T19:{n // 12:02}:{5 * n % 60:02}+08:00"
        for story in pipeline.take(Arrival(segment, origins.of(segment))):
            made.append(story)
    made.extend(pipeline.flush())
    return tuple(made)


def run(archive, file, stop=None, kill=None, batch=1):
    """A run may be stopped by a signal after some lines, or killed after some messages."""
    sink = LocalArchiveSink(archive)
    for n, message in enumerate(messages(file, stop)[:kill], 1):
        sink.write(message)
        if n % batch == 0:
            sink.flush()
    if kill is None:
        sink.set_status("finished")
        sink.flush()


def entries(archive):
    return [entry for entry, _ in archive.search(Filter())][::-1]


def said(story):
    return "".join(sentence.text for sentence in story.sentences)


def contents(archive):
    """Each story with its alerts, and each alert with its story."""
    stories = {entry.story.id: entry.story for entry in entries(archive)}
    assert sum(count for _, count in archive.channels()) == len(stories)
    kept = archive.alerts(Filter(), 999)[0]
    return (
        sorted(
            (s.channel, s.time or "", said(s), s.headline, len(s.alerts)) for s in stories.values()
        ),
        sorted(
            (
                k.alert.name,
                k.alert.sentence,
                said(stories[k.story]) if k.story else "",
                k.sentence or 0,
            )
            for k in kept
        ),
    )


@cache
def clean(*files):
    """What the pipeline gives for these files, in the form of `contents`."""
    stories, alerts = [], []
    for made in map(messages, files):
        heard = {m.id: m for m in made if hasattr(m, "heard")}
        for s in (m for m in made if not hasattr(m, "heard")):
            stories.append((s.channel, s.time or "", said(s), s.headline, len(s.alerts)))
            alerts += [
                (heard[a.id].name, heard[a.id].sentence, said(s), a.sentence) for a in s.alerts
            ]
    assert alerts or not files[0].is_watched
    return sorted(stories), sorted(alerts)


CHANGES = {
    "a slip": lambda file: file.but("全长", "全场"),
    "a slip in the first line": lambda file: file.but("观众", "官中"),
    "a slip in an alert": lambda file: file.but("两地车程", "两弟车程"),
    "a slip in the last word": lambda file: file.but("添衣", "天一"),
    "a line more": lambda file: file._replace(lines=("嗯，开始了。", *file.lines), breaks=(4, 7)),
    "no watch list": lambda file: file._replace(is_watched=False),
    "later breaks": lambda file: file._replace(breaks=(4, 7)),
    "more breaks": lambda file: file._replace(breaks=tuple(range(1, 10))),
    "no breaks": lambda file: file._replace(breaks=()),
}


@pytest.fixture
def file_archive(tmp_path):
    return Archive(str(tmp_path / "news.db"))


@pytest.mark.parametrize("day", [None, 2])
@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_run_replaces_the_one_before(file_archive, change, day):
    first = MONDAY._replace(day=day)
    for file, batch in [
        (first, 1),
        (CHANGES[change](first), 1),
        (first, 1),
        (CHANGES[change](first), 99),
        (first, 99),
    ]:
        run(file_archive, file, batch=batch)
        assert contents(file_archive) == clean(file)
        assert "".join(said(e.story) for e in entries(file_archive)) == "".join(file.lines)


def test_the_revision_rises_only_where_something_changed(archive):
    for file, revisions in [
        (MONDAY, [0, 0, 0]),
        (MONDAY, [0, 0, 0]),
        (MONDAY.but("全长", "全场"), [1, 0, 0]),
    ]:
        run(archive, file)
        assert [entry.story.revision for entry in entries(archive)] == revisions
    assert [e.story.id for e in entries(archive)] == [
        m.id for m in messages(file) if hasattr(m, "headline")
    ]


def test_corrections_and_links_follow_their_words(archive):
    run(archive, MONDAY._replace(breaks=()))
    [whole], [old, *_] = entries(archive), archive.alerts(Filter("车程"), 9)[0]
    edits = [("headline", "", "耐盐碱水稻明年推广"), ("name", "周明远", "周鸣远")]
    archive.correct(whole.story.id, edits)
    run(archive, MONDAY.but("观众", "官中").but("两地", "两弟"))
    first, second, third = entries(archive)
    assert second.shown().display.headline == "耐盐碱水稻明年推广"
    assert [e.author_of("headline") for e in (first, third)] == ["extract"] * 2
    assert [[*e.spellings.values()] for e in (first, second, third)] == [["周鸣远"], ["周鸣远"], []]
    assert {e.story.revision for e in (first, second, third)} == {1}
    assert archive.entry(whole.story.id) and "两弟" in archive.alert(old.digest).alert.sentence

    archive.correct(third.story.id, [("headline", "", "撤回的标题")])
    archive.correct(third.story.id, [("headline", "", "")])
    run(archive, MONDAY._replace(breaks=()))
    [whole] = entries(archive)
    assert whole.shown().display.headline == "耐盐碱水稻明年推广"
    assert "撤回的标题" in [each.text for each in whole.corrections]


@pytest.mark.parametrize(
    "other",
    [
        TUESDAY,
        MONDAY._replace(channel="radio"),
        Input((*TEA, *RICE[:2], *PORT, *weather("五", "二")), (3, 5, 8)),
    ],
    ids=["the next day", "another channel", "a story is repeated"],
)
def test_another_airing_is_kept_beside(archive, other):
    for file in (MONDAY, other, MONDAY, other):
        run(archive, file)
    assert contents(archive) == clean(MONDAY, other)
    assert {len(entry.story.id) for entry in entries(archive)} == {24}


def test_two_days_weather_is_two_stories(file_archive):
    files = [Input(weather(*degrees), is_watched=False) for degrees in [("八", "七"), ("九", "三")]]
    for file in files:
        run(file_archive, file)
    assert contents(file_archive) == clean(*files)


def test_air_times_tell_airings_apart_where_they_are_given(archive):
    second, third = MONDAY._replace(day=2), MONDAY._replace(day=3)
    for file in (MONDAY, second, third, second):
        run(archive, file)
    assert contents(archive) == clean(second, third)
    run(archive, MONDAY)
    assert len(entries(archive)) == 6 and all(entry.story.time for entry in entries(archive))


def test_a_story_that_an_input_has_twice_is_kept_twice(archive):
    twice = Input((*BRIDGE, *RICE, *BRIDGE))
    shifted = twice._replace(lines=(HELLO, *twice.lines), breaks=(4, 7))
    for file in (twice, twice, shifted, twice):
        run(archive, file)
        assert contents(archive) == clean(file)


@pytest.mark.parametrize("breaks", [(3, 6), (4, 7), (2,), ()])
def test_a_stopped_rerun_loses_no_word(file_archive, breaks):
    for stop in range(1, len(MONDAY.lines)):
        run(file_archive, MONDAY)
        run(file_archive, MONDAY._replace(breaks=breaks), stop)
        assert "".join(said(e.story) for e in entries(file_archive)) == "".join(MONDAY.lines)


def test_an_outage_while_a_story_waits_loses_nothing(file_archive, monkeypatch):
    run(file_archive, MONDAY)
    moved, sink, store = (
        MONDAY._replace(breaks=(4, 7)),
        LocalArchiveSink(file_archive),
        storing.store,
    )

    def fail(*arguments):
        store(*arguments)
        raise Outage("the disk is full")

    for message in messages(moved):
        sink.write(message)
        with monkeypatch.context() as patch, pytest.raises(Outage):
            patch.setattr(storing, "store", fail)
            sink.flush()
        sink.flush()
    assert contents(file_archive) == clean(moved)


FILES = [
    MONDAY,
    TUESDAY,
    Input((*PORT, *RICE, *PORT), channel="radio"),
    MONDAY._replace(channel="timed", day=2),
    MONDAY._replace(channel="timed", day=3),
]
ATTEMPTS = st.tuples(
    st.sampled_from(FILES),
    st.sampled_from([None, *CHANGES]),
    st.none() | st.integers(1, 9),
    st.none() | st.integers(0, 6),
    st.sampled_from([1, 2, 99]),
)


@settings(max_examples=15, phases=[Phase.generate])  # shrinking would take minutes
@given(st.lists(ATTEMPTS, max_size=6), st.permutations(FILES), st.data())
def test_any_runs_end_with_the_archive_of_one_clean_run(tmp_path_factory, attempts, order, data):
    archive = Archive(str(tmp_path_factory.mktemp("runs") / "news.db"))
    for file, change, stop, kill, batch in attempts:
        run(archive, CHANGES[change](file) if change else file, stop, kill, batch)
    for file in order:
        run(archive, file, batch=data.draw(st.sampled_from([1, 99])))
    for file, _, stop, kill, batch in attempts:
        run(archive, file, stop, kill, batch)
    assert contents(archive) == clean(*FILES)
    archive.database.close()


def test_the_command_replaces_a_file_after_another_engine_and_among_other_files(jianbao, tmp_path):
    place, other = tmp_path / "news.db", tmp_path / "other.txt"
    other.write_text("".join(PORT), "utf-8")
    flags = ["--json", "--archive", place, "--watch-list", "examples/watch-list.txt"]
    assert jianbao("run", "examples/newscast.jsonl", "--engine", "classic", *flags).returncode == 0
    done = jianbao("run", other, "examples/newscast.jsonl", *flags)
    printed, archive = [*map(json.loads, done.stdout.splitlines())], Archive(str(place))
    assert done.returncode == 0 and "the input ends inside" not in done.stderr
    assert sorted(e.story.id for e in entries(archive)) == sorted(s["id"] for s in printed)
    assert sorted((k.story, k.alert.id) for k in archive.alerts(Filter(), 99)[0]) == sorted(
        (story["id"], raised["id"]) for story in printed for raised in story["alerts"]
    )
