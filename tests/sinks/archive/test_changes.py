"""A mirror that follows the feed of changes equals the archive."""

import random
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from jianbao.base.errors import InputError
from jianbao.sinks.archive import storing
from jianbao.sinks.archive.archive import Archive
from jianbao.sinks.archive.counters import changing
from jianbao.sinks.archive.cuts import Tools
from jianbao.sinks.archive.search import Filter
from tests.sinks import news


class Mirror:
    def __init__(self, archive, cursor=""):
        self.archive, self.cursor, self.stories, self.sequence = archive, cursor, {}, 0

    def step(self, limit=100):
        page = self.archive.changes(self.cursor, limit)
        for change in page.changes:
            assert change.sequence > self.sequence
            self.sequence = change.sequence
            self.stories.pop(change.id, None)
            if not change.removed:
                self.stories[change.id] = change.story, change.event, change.written
        self.cursor, self.more = page.next, page.more
        return [("-" if change.removed else "+") + change.id for change in page.changes]

    def is_exact(self):
        while self.step(3) and self.more:
            pass
        found = self.archive.search(Filter())
        return self.stories == {e.story.id: (e.corrected(), e.event, e.written) for e, _ in found}


def drop(archive, channel):
    archive.drop(archive.loss([channel], None).scope)


def test_each_kind_of_change_comes_once_and_in_order(desk):
    mirror = Mirror(desk)
    assert sorted(mirror.step()) == ["+again", "+bridge", "+snow", "+tea"]
    assert mirror.step() == []
    late = news.story("late", news.TEA, "radio", "2020-01-01T07:00:00+08:00")
    desk.store([late])
    desk.correct("snow", [("headline", "", "大雪")])
    desk.correct("bridge", [("name", "周明远", "周铭远")])
    desk.correct("snow", [("headline", "", "今晚大雪")])
    assert mirror.step() == ["+late", "+bridge", "+snow"]
    assert mirror.stories["snow"][0].display.headline == "今晚大雪"
    desk.store([late])
    assert mirror.step() == []
    desk.store([news.written(late, "茶叶增产", "茶叶增产。")])
    assert mirror.step() == ["+late"]
    desk.store([news.story("new", news.SNOW, "radio", revision=1, replaces=["late"])])
    assert mirror.step() == ["-late", "+new"]
    drop(desk, "county")
    assert sorted(mirror.step()) == ["-again", "-snow"]
    assert mirror.is_exact()


def test_a_new_mirror_is_not_told_of_old_removals_and_now_skips_all(desk):
    drop(desk, "county")
    assert sorted(Mirror(desk).step()) == ["+bridge", "+tea"]
    mirror = Mirror(desk, "now")
    assert mirror.step() == []
    desk.correct("tea", [("headline", "", "茶")])
    assert mirror.step() == ["+tea"]


def test_a_story_that_goes_during_the_first_copy_is_removed(desk):
    mirror = Mirror(desk)
    assert len(mirror.step(2)) == 2 and mirror.more
    drop(desk, "city")
    drop(desk, "county")
    assert mirror.is_exact() and mirror.stories == {}


def test_a_slow_commit_is_not_passed(archive, place):
    mirror, other = Mirror(archive), Archive(place)
    other.count()
    quick = threading.Thread(target=other.store, args=[[news.story("quick", news.TEA, "b")]])
    with changing(archive.database) as connection:
        storing.store(connection, [news.story("slow", news.SNOW, "a")], Tools(None, None))
        quick.start()
        quick.join(0.5)
        assert mirror.step() == []
    quick.join()
    other.database.close()
    assert mirror.step() == ["+slow", "+quick"]


def test_a_mirror_stays_exact_beside_several_writers(archive, place):
    texts, mirror = [news.BRIDGE, news.SNOW, news.TEA], Mirror(archive)
    mirror.step()

    def write(seed):
        chance, own = random.Random(seed), Archive(place)
        with closing(own.database):
            for n in range(15):
                id, aired = f"{seed}-{n}", f"2026-03-{chance.randint(1, 28):02}T{n:02}:00:00Z"
                gone = [f"{seed}-{n - 1}"] * (n % 4 == 3)
                said = chance.choice(texts)
                own.store([news.story(id, said, f"c{seed}", aired, revision=1, replaces=gone)])
                own.correct(f"{chance.randrange(4)}-{n // 2}", [("headline", "", id)])
                if n == 5:
                    drop(own, f"c{(seed + 1) % 4}")

    for text in texts:
        news.story("", text)
    with ThreadPoolExecutor(4) as pool:
        writers, seen = [pool.submit(write, seed) for seed in range(4)], []
        while not all(writer.done() for writer in writers):
            seen += mirror.step(5)
            time.sleep(0.01)
    assert [writer.result() for writer in writers] == [None] * 4
    assert seen and mirror.is_exact() and mirror.stories


def test_a_cursor_past_a_restored_backup_is_refused_even_once_it_has_caught_up(tmp_path):
    first = Archive(str(tmp_path / "a.db"))
    first.store([news.story("snow", news.SNOW)])
    early = first.changes().next
    first.database.close()
    shutil.copy(tmp_path / "a.db", tmp_path / "b.db")
    first.store([news.story("tea", news.TEA, "b")])
    restored = Archive(str(tmp_path / "b.db"))
    for channel in "cd":
        with pytest.raises(InputError, match="begin again"):
            restored.changes(first.changes().next)
        restored.store([news.story(channel, news.BRIDGE, channel)])
    assert Mirror(restored, early).step() == ["+c", "+d"]
    with pytest.raises(InputError, match="damaged"):
        restored.changes("12")


def test_old_removals_are_forgotten_and_so_are_the_cursors_that_need_them(desk, monkeypatch):
    behind, level = Mirror(desk), Mirror(desk)
    behind.step()
    drop(desk, "county")
    level.step()
    later = time.time() + 91 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    drop(desk, "nothing")
    with pytest.raises(InputError, match="90 days"):
        behind.step()
    assert level.is_exact()
    fresh = Mirror(desk)
    assert sorted(fresh.step(1) + fresh.step(1)) == ["+bridge", "+tea"]
