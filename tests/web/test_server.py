"""`jianbao serve`, as a program sees it."""

import httpx
import pytest

from jianbao.runtime.temporary_archive import trim
from jianbao.sinks.archive.archive import Archive
from jianbao.sinks.archive.search import Filter
from tests.runtime.kafka.site import until
from tests.sinks.news import TEA, story
from tests.web.served import Served


def test_a_file_is_served_with_its_alerts_and_only_under_a_loopback_name(tmp_path):
    lists = ["--watch-list", "examples/watch-list.txt", "--word-list", "examples/word-list.txt"]
    flags, env = ["--engine", "classic", *lists], {"TMPDIR": str(tmp_path)}
    with Served(tmp_path, "examples/newscast.jsonl", *flags, env=env) as served:
        until(lambda: served.status() == "finished")
        found = served.ask("stories", search="青雲大橋")["stories"][0]["story"]
        assert any("周明远" in sentence["text"] for sentence in found["sentences"])
        assert served.ask("page/on-air")["channels"] == []
        alerts = served.ask("alerts")["alerts"]
        assert len(alerts) == 4 and all(raised["story"] for raised in alerts)

        status, headers, _ = served.get("/", Host=f"localhost:{served.port}")
        assert status == 200 and "default-src 'none'" in headers["Content-Security-Policy"]
        for host in ("news.example", "127.0.0.1.example", "localhost.example:80"):
            assert served.get("/api/stories", Host=host)[0] == 403
        assert served.get("/api/stories?limit=many")[0] == 400
        assert served.get("/api/stories/gone")[0] == served.get("/absent.js")[0] == 404

        # A temporary archive is no safe place for segments, and goes with the server.
        segment = {"channel": "posted", "text": "今天停水"}
        answer = httpx.post(f"{served.url}api/segments", json=segment, trust_env=False)
        assert answer.status_code == 404 and "--archive" in answer.text
        assert len(list(tmp_path.glob("jianbao-*/archive.db"))) == 1

        with pytest.raises(AssertionError, match=r"already in use.*--port"):
            (tmp_path / "second").mkdir()
            Served(tmp_path / "second", "-", "--engine", "classic", port=served.port).__enter__()
        assert served.stop() == 0 and "Traceback" not in served.log()
        assert list(tmp_path.glob("jianbao-*")) == []


def test_a_temporary_archive_keeps_the_newest_stories(tmp_path):
    archive = Archive(str(tmp_path / "news.db"))
    archive.store([story(f"{day}", TEA, time=f"2026-03-0{day}T19:00:00Z") for day in range(1, 6)])
    trim(archive, 3)
    assert [entry.story.id for entry, _ in archive.search(Filter())] == ["5", "4", "3"]


def test_a_silent_pipe_has_its_story_closed_and_a_bad_line_is_named(tmp_path):
    channels = tmp_path / "channels.toml"
    channels.write_text("[quick]\nidle-seconds = 0.2")
    flags = ["--engine", "classic", "--idle-seconds", 3600, "--channels", channels]
    with Served(tmp_path, "-", *flags) as served:
        served.hear("slow", "图书馆今天开放")
        served.hear("quick", "检修", start=5, end=3)
        served.hear("quick", "今天停水")
        stories = until(lambda: served.ask("stories")["stories"])
        assert [each["story"]["summary"] for each in stories] == ["今天停水。"]
        assert ":2: end 3.0 is before start 5.0" in served.log()
        assert served.stop() == 0 and "Traceback" not in served.log()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--host", "0.0.0.0"], "needs a token"),
        (["--token", "abc"], "too short"),
        (["--port", "0", "--engine", "classic"], "absent.jsonl: No such file"),
    ],
)
def test_bad_arguments_exit_2_with_the_cause(jianbao, arguments, cause):
    result = jianbao("serve", "absent.jsonl", *arguments)
    assert result.returncode == 2 and cause in result.stderr and "Traceback" not in result.stderr
