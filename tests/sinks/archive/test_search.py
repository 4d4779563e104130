"""Search, on the index and past it."""

import random

import pytest
from msgspec.structs import replace

from jianbao import Mention, Name, Sentence
from jianbao.base.errors import InputError
from jianbao.base.times import unix_time
from jianbao.sinks.archive.index import BLOCK
from jianbao.sinks.archive.search import Filter
from jianbao.text.excerpts import best_sentence
from tests.sinks.news import BRIDGE, TEA, alert, story

BOTH = ["again", "bridge"]
SEARCHES = {
    "": ["tea", "snow", "again", "bridge"],
    "桥": BOTH,
    "大橋": BOTH,
    "停课": ["snow"],
    "云大": BOTH,
    "通车大桥全长": ["bridge"],
    "82亿": BOTH,
    "８２亿": BOTH,
    "八十二億": BOTH,
    "3.2公里": ["bridge"],
    "32公里": [],
    "12%": ["tea"],
    "大桥 全长": ["bridge"],
    "大桥　全长": ["bridge"],
    "大雪 OR 茶叶": ["tea", "snow"],
    "云岭 大雪 OR 大桥": ["snow"],
    "大桥 -全长": ["again"],
    "-大桥": ["tea", "snow"],
    '"正式 通车"': BOTH,
    "“通车 正式”": [],
    '"全长': ["bridge"],
}
SIGNS = [
    "%",
    "_",
    "*",
    "'; DROP TABLE stories; --",
    "a:b NEAR(x) ^y",
    "\\",
    "\0",
    "x & !y",
    "\ud800",
]


def test_what_a_search_finds(desk, found):
    assert {search: found(search) for search in SEARCHES} == SEARCHES


def test_what_is_typed_stays_text(desk, found):
    for text in SIGNS:
        assert found(f'"无{text}无"') == found(channels=[text]) == found(speaker=text) == []
        assert found(names=[f"无{text}"]) == [] and desk.entry(text) is None
    assert len(found()) == 4


@pytest.mark.parametrize(
    "wanted", [Filter("(大桥"), Filter(names=["%"]), Filter(review="soon"), Filter(story="gone")]
)
def test_every_reader_refuses_what_cannot_be_applied(desk, wanted):
    for read in (
        lambda: desk.search(wanted),
        lambda: desk.alerts(wanted, 1),
        lambda: desk.events(wanted, None, 1),
        lambda: desk.name("周明远", wanted, None),
        lambda: desk.digest(wanted, None),
    ):
        with pytest.raises(InputError):
            read()


def test_filters(desk, found):
    noon = unix_time("2026-03-03T12:00:00+08:00")
    assert found(channels=["county"]) == ["snow", "again"]
    assert found("大桥", channels=["county", "absent"]) == ["again"]
    assert found(names=["周明遠"]) == BOTH and found(names=["周明"]) == []
    assert found(speaker="主播") == ["bridge"]
    assert (found(since=noon), found("云岭", until=noon)) == (["tea"], ["snow"])


def test_a_hit_shows_its_sentence_lit(desk):
    for search, lit in [("82亿 全长", ["全长", "82亿"]), ("停课", ["停課"])]:
        [(entry, parsed)] = desk.search(Filter(search), 5)
        excerpt = best_sentence(entry.shown(), parsed)
        assert [excerpt.text[a:b] for a, b in excerpt.spans] == lit


def test_a_mended_name_and_an_alias_are_found_under_both_spellings(archive, found):
    mention = Mention("林晓梅", "PER", (0, 3), "林小梅", "林小梅")
    mended = replace(
        story("mended", TEA),
        sentences=[Sentence("林晓梅说今年丰收。", mentions=[mention])],
        names=[Name("林晓梅", "PER", 1, "林小梅", "林小梅")],
    )
    titled = story("titled", "周局长今天到云岭县调研。")
    archive.store([mended, titled, alert(titled, "周明远", "周局长"), story("named", BRIDGE)])
    assert found("林晓梅") == found("林小梅") == found(names=["林小梅"]) == ["mended"]
    assert {*found("周明远")} == {*found("周局长")} == {"titled", "named"}


def test_the_index_finds_what_reading_every_story_finds(archive, found):
    chance, blank = random.Random(0), replace(story("", TEA), names=[], kind="greeting")
    blank = replace(blank, headline="", summary="", display=None)
    count = 3 * BLOCK + 300  # the blocks are looked up in two batches
    texts = {f"s{n}": "".join(chance.choices("甲乙丙丁戊己庚辛", k=12)) for n in range(count)}
    days = {id: chance.randint(10, 28) for id in texts}

    def of(id, revision=0):
        time = f"2026-03-{days[id]}T12:00:00Z"
        return replace(blank, id=id, revision=revision, time=time, sentences=[Sentence(texts[id])])

    archive.store([of(id) for id in texts])
    texts["s7"] = "壬癸甲乙丙"
    archive.store([of("s7", revision=1)])
    newest = sorted(texts, key=lambda id: (days[id], int(id[1:])), reverse=True)
    for run in ["壬", "癸甲", *("".join(chance.choices("甲乙丙丁", k=n)) for n in range(1, 6))]:
        expected = [id for id in newest if run in texts[id]]
        assert found(run) == expected
        first, _ = archive.find(Filter(run), 3)
        second, _ = archive.find(Filter(run), 3, first[-1]) if first else ([], None)
        assert [entry.story.id for entry in archive.entries(first + second)] == expected[:6]
    either = [id for id in newest if "甲乙丙" in texts[id] or "壬" in texts[id]]
    assert found("甲乙丙 OR 壬 丁戊") == [id for id in either if "丁戊" in texts[id]] != []
