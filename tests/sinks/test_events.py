"""The archive and the notifier group stories by one rule. The news is invented."""

import pytest

from jianbao.ml.events.scorer import open_event_scorer
from jianbao.sinks.archive.archive import Archive
from jianbao.sinks.notify.folding import AlertGrouper
from tests.sinks.news import BRIDGE, BRIDGE_AGAIN, alert, story

MEETING = (
    "青川市市长周明远今天在市政府会见{}。周明远表示，愿深化经贸、文旅等领域合作，实现互利共赢。"
)
# Each story, and its event.
NEWS = [
    (BRIDGE, 0),
    (MEETING.format("德国客商施密特"), 1),
    (MEETING.format("日本总领事山田一郎"), 2),
    (MEETING.format("法国议员杜邦"), 3),
    ("周明远昨天到云岭县看望了受灾的茶农。", 4),
    ("周明远主持召开防汛工作会议。", 5),
    ("周明远今天为新建的图书馆揭牌。", 6),
    (BRIDGE_AGAIN, 0),
    (MEETING.format("日本总领事山田一郎"), 2),
]


def aired():
    return [story(str(n), text, f"channel {n}") for n, (text, _) in enumerate(NEWS)]


def assert_grouped(events):
    assert [events.index(event) for event in events] == [event for _, event in NEWS]


@pytest.mark.parametrize("at_once", [1, len(NEWS)])
def test_the_archive_parts_meetings_and_stories_that_share_a_name(tmp_path, at_once):
    archive, stories = Archive(str(tmp_path / "news.db"), scorer=open_event_scorer()), aired()
    for at in range(0, len(stories), at_once):
        archive.store(stories[at : at + at_once])
    assert_grouped([archive.entry(each.id).event for each in stories])


@pytest.mark.parametrize("is_story_first", [False, True])
def test_the_notifier_does_so_too(is_story_first):
    grouper, events = AlertGrouper(open_event_scorer()), {}
    for each in aired():
        heard = alert(each, "周明远")
        if is_story_first:
            grouper.end(each)
        events[each.id] = grouper.event_of(each.id, heard)
        if not is_story_first:
            events |= grouper.end(each)
    assert_grouped([*events.values()])
