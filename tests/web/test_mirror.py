"""examples/mirror.py, against a real server."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

from devtools.services import ROOT
from jianbao.sinks.archive.archive import Archive
from jianbao.sinks.archive.search import Filter
from tests.runtime.kafka.site import PATIENCE, clean_environment
from tests.sinks import news
from tests.web.served import Served


def test_the_example_stays_equal_through_changes_restarts_and_another_archive(tmp_path):
    def check(name):
        """Starts the server and the mirror afresh."""
        flags = ["-", "--engine", "classic", "--archive", tmp_path / name]
        with Served(tmp_path, *flags) as served:
            command = [sys.executable, "examples/mirror.py", served.url, tmp_path / "copy.db"]
            env = clean_environment() | {"NO_PROXY": "127.0.0.1"}
            subprocess.run([*command, "--once"], cwd=ROOT, env=env, timeout=PATIENCE, check=True)
            pages = served.ask("stories", limit=500)["stories"]
        with closing(sqlite3.connect(tmp_path / "copy.db")) as copy:
            rows = copy.execute("SELECT id, story FROM stories").fetchall()
        assert {id: json.loads(story) for id, story in rows} == {
            each["story"]["id"]: each["story"] for each in pages
        }
        return len(rows)

    archive = Archive(str(tmp_path / "a.db"))
    archive.store([news.story(str(n), news.TEA, f"c{n}") for n in range(120)])
    assert check("a.db") == 120
    archive.store([news.story("late", news.SNOW, time="2020-01-01T07:00:00+08:00")])
    archive.correct("7", [("headline", "", "茶叶增产")])
    archive.drop(archive.loss(["c1", "c2"], None).scope)
    assert check("a.db") == len([*archive.search(Filter())]) == 119
    Archive(str(tmp_path / "b.db")).store([news.story("b", news.BRIDGE)])
    assert check("b.db") == 1
