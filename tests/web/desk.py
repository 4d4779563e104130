"""A server with an archive, lists and recordings, which is fed through a pipe or its archive."""

from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from jianbao.base.options import Options
from jianbao.runtime.sink_settings import SinkSettings
from jianbao.runtime.sinks import open_archive
from tests.sinks.news import TEA, story
from tests.web.served import Served

FLAGS = ["-", "--engine", "classic", "--stories", "given", "--sentences", 1, "--idle-seconds", 3600]
LISTS = ["--watch-list", "examples/watch-list.txt", "--word-list", "examples/word-list.txt"]


class Desk(Served):
    def __init__(self, folder):
        self.clips, place = folder / "clips", folder / "news.db"
        kept = ["--archive", place, "--record", self.clips, "--time-zone", "Asia/Shanghai"]
        super().__init__(folder, *FLAGS, *LISTS, *kept)
        self.archive = open_archive(SinkSettings(archive=str(place)), Options())

    def say(self, channel, text, **fields):
        """A whole story, through the pipeline."""
        self.hear(channel, text, boundary="story", **fields)

    def store(self, *messages):
        self.archive.store(messages)

    def store_many(self, channel, count, year=2020):
        """Stories four days apart, so that each is an event. The newest is CHANNEL-0."""
        newest, base = datetime(year, 1, 1, tzinfo=UTC), story("", TEA, channel)
        times = ((newest - timedelta(days=4 * n)).isoformat() for n in range(count))
        self.store(*(replace(base, id=f"{channel}-{n}", time=t) for n, t in enumerate(times)))
