"""Every test of the archive runs on SQLite and on PostgreSQL."""

import pytest

from jianbao.ml.events.scorer import open_event_scorer
from jianbao.sinks.archive.archive import Archive
from jianbao.sinks.archive.search import Filter
from tests.sinks import news


@pytest.fixture
def archive(place):
    archive = Archive(place, scorer=open_event_scorer())
    yield archive
    archive.database.close()


@pytest.fixture
def desk(archive):
    """The archive, with three days of two channels in it."""
    bridge = news.story("bridge", news.BRIDGE, speaker="主播")
    again = news.story("again", news.BRIDGE_AGAIN, "county", "2026-03-02T20:30:00+08:00")
    snow = news.story("snow", news.SNOW, "county", "2026-03-03T07:00:00+08:00")
    tea = news.story("tea", news.TEA, "city", "2026-03-04T12:00:00+08:00")
    early, late = news.alert(bridge, "周明远"), news.alert(again, "周明远")
    archive.store([early, bridge, again, snow, tea])
    archive.store([late])
    return archive


@pytest.fixture
def found(archive):
    def ids(search="", **filters):
        return [entry.story.id for entry, _ in archive.search(Filter(search, **filters), 20_000)]

    return ids
