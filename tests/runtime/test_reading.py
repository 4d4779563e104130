"""The Python API's archive, and `jianbao mcp` through the SDK's own client."""

import asyncio
import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date

import pytest
from mcp import Client, StdioServerParameters

from devtools.services import ROOT
from jianbao import ArchiveReader, InputError, JianbaoError, Options
from jianbao.ml.events.scorer import open_event_scorer
from jianbao.runtime.reading import ReadOnlyArchive
from jianbao.sinks.archive.archive import Archive
from tests.runtime.kafka.site import JIANBAO, clean_environment
from tests.sinks import news


def fill(place, folder):
    """Returns the path of a topics file."""
    archive = Archive(place, scorer=open_event_scorer())
    again = news.story("again", news.BRIDGE_AGAIN, "county", "2026-03-03T07:30:00+08:00")
    tea = news.story("tea", news.TEA, time="2026-03-04T12:00:00+08:00")
    archive.store([news.story("bridge", news.BRIDGE, speaker="主播"), again, tea])
    archive.correct("bridge", [("headline", "", "大桥通车了")])
    archive.database.close()
    (folder / "topics.toml").write_text('["农业"]\nsearch = "茶叶"', "utf-8")
    return folder / "topics.toml"


def test_python_searches_an_archive(place, tmp_path):
    topics = fill(place, tmp_path)
    with ArchiveReader(place, time_zone="Asia/Shanghai", topics=topics) as archive:

        def ids(*query, **filters):
            return [story.id for story in archive.search(*query, **filters)]

        assert ids("82亿") == ids(name="周明远") == ["again", "bridge"]
        assert ids("大桥", channel="city") == ids(until=date(2026, 3, 2)) == ["bridge"]
        assert ids(limit=1) == ids(topic="农业") == ids(since="2026-03-04") == ["tea"]
        assert archive.story("bridge").display.headline == "大桥通车了"
        assert archive.story("none") is None
        assert dict(archive.coverage("周明远").channels) == {"city": 1, "county": 1}
        assert [section.name for section in archive.digest().topics] == ["农业"]
        assert [change.id for change in archive.changes().changes][-1] == "bridge"
        for bad in ({"query": "(大桥"}, {"channels": "city"}, {"since": "soon"}, {"limit": -1}):
            with pytest.raises(InputError):
                archive.search(**bad)


def test_the_database_refuses_a_readers_write(place, tmp_path):
    fill(place, tmp_path)
    archive = ReadOnlyArchive(place, None, Options()).archive
    with pytest.raises(JianbaoError):
        archive.correct("tea", [("headline", "", "茶")])
    assert not archive.entry("tea").is_corrected
    archive.database.close()


def test_a_reader_creates_and_migrates_nothing(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        ArchiveReader(tmp_path / "other.db")
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE mine (a)")
    before = (tmp_path / "other.db").read_bytes()
    with pytest.raises(InputError, match="is empty, or an earlier release's"):
        ArchiveReader(tmp_path / "other.db")
    assert (tmp_path / "other.db").read_bytes() == before


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_an_assistant_reads_the_archive(tmp_path, mode):
    topics = fill(place := str(tmp_path / "news.db"), tmp_path)
    flags = ["mcp", "--archive", place, "--topics", str(topics), "--time-zone", "Asia/Shanghai"]
    server = StdioServerParameters(
        command=JIANBAO[0], args=[*JIANBAO[1:], *flags], env=clean_environment(), cwd=ROOT
    )

    async def converse():
        async with Client(server, mode=mode) as client:

            async def ask(tool, is_error=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert result.is_error == is_error, result
                text = result.content[0].text
                assert not result.structured_content or json.loads(text)
                return result.structured_content or text

            tools = (await client.list_tools()).tools
            assert {t.name for t in tools} == {"search", "story", "coverage", "brief", "contents"}
            assert all(tool.annotations.read_only_hint for tool in tools)
            first = await ask("search", query="82亿", limit=1)
            assert "82亿元" in first["stories"][0]["match"]
            second = await ask("search", query="82亿", cursor=first["next"])
            [found] = second["stories"]
            assert (found["headline"], found["corrected"]) == ("大桥通车了", True)
            assert (found["aired"], second["next"]) == ("2026-03-02T19:00:00+08:00", None)
            story = await ask("story", id=found["id"])
            assert story["transcript"][0] == "主播：青云大桥今天上午正式通车。"
            days = (await ask("coverage", name="周明远"))["days"]
            assert days == {"2026-03-02": {"city": 1}, "2026-03-03": {"county": 1}}
            brief = await ask("brief", since="2026-03-01")
            assert "农业" in brief and "?story=tea" in brief and "大桥" not in brief
            assert "大桥通车了" in await ask("brief", query="大桥", since="2026-03-01")
            assert (await ask("contents"))["topics"] == {"农业": "茶叶"}
            assert "not closed" in await ask("search", True, query="(大桥")
            assert "it takes" in await ask("search", True, channel="city")
            assert "no story" in await ask("story", True, id="none")

    with ThreadPoolExecutor(1) as pool:  # a browser's tests may have left a loop on this thread
        pool.submit(asyncio.run, converse()).result()
