"""A local run that is stopped loses nothing that it has read, and no alert."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from jianbao import Options, Segment, Story
from jianbao.base import signals
from jianbao.runtime.local import LocalRunner
from jianbao.runtime.sink_settings import SinkSettings
from jianbao.runtime.sinks import LocalSinks
from jianbao.sinks.notify.notifier import Notifier
from jianbao.sources.source import Source
from tests.conftest import ROOT
from tests.runtime.kafka.site import JIANBAO, PATIENCE, clean_environment, letters, until
from tests.runtime.test_local import Recorder

WATCHED = ROOT / "examples/watch-list.txt"
LINES = [
    "青云大桥今天上午正式通车。",
    "周明远表示，两地车程将缩短一半。",
    "大桥下周开通公交线路。",
    "沿线居民出行更加方便。",
]


@pytest.fixture
def handled(monkeypatch):
    before = {number: signal.getsignal(number) for number in signals.stop_signals()}
    monkeypatch.setattr(signals, "_request", signals._Request())
    signals.stop_on_signals()
    yield
    for number, handler in before.items():
        signal.signal(number, handler)


@pytest.mark.parametrize("is_live", [False, True], ids=["file", "pipe"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_in_mid_step_waits_for_its_end(handled, number, is_live):
    if number not in signals.stop_signals():
        pytest.skip("this run ignores that signal")
    sink, read = Recorder(Story), []
    runner = LocalRunner(Options(engine="classic", stories="given"), [sink], 60)
    names = runner.pipeline._stages[2]
    step = names.step

    def signalled(*arguments):
        names.step = step
        os.kill(os.getpid(), number)
        os.kill(os.getpid(), number)
        return step(*arguments)

    def speech():
        for text in LINES * 100:
            read.append(f"第{len(read)}条，{text}")
            yield Segment("c", read[-1])

    names.step = signalled
    with pytest.raises(KeyboardInterrupt):
        runner.read(Source("c", "c", speech(), is_live), pytest.fail)
    runner.finish()
    said = "".join(sentence.text for story in sink.messages for sentence in story.sentences)
    assert letters(said) == letters("".join(read)) and len(read) < 400


def test_a_later_signal_ends_a_step_that_hangs(handled, monkeypatch):
    with pytest.raises(KeyboardInterrupt), signals.deferred():
        os.kill(os.getpid(), signal.SIGTERM)
        later = time.monotonic() + 5
        monkeypatch.setattr(signals.time, "monotonic", lambda: later)
        os.kill(os.getpid(), signal.SIGTERM)
        raise SystemExit("it was deferred")
    assert not signals.is_stopping()


def test_nohup_is_heeded(handled):
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    signals.stop_on_signals()
    assert signal.getsignal(signal.SIGHUP) == signal.SIG_IGN


def test_a_closed_terminal_loses_neither_the_open_story_nor_its_alert(jianbao, stand_in, tmp_path):
    archive = tmp_path / "news.db"
    flags = ["--engine", "classic", "--watch-list", WATCHED, "--archive", archive]
    flags += ["--notify", stand_in.url, "--outbox", tmp_path / "outbox.db", "--format", "segments"]
    with subprocess.Popen(
        [*JIANBAO, "run", "-", "--json", *map(str, flags)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=clean_environment(),
        encoding="utf-8",
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as child:
        for segment in (
            {"channel": "open", "text": LINES[1]},
            {"channel": "ended", "text": LINES[0], "boundary": "story"},
        ):
            print(json.dumps(segment), file=child.stdin, flush=True)
        until(lambda: json.loads(child.stdout.readline())["channel"] == "ended")
        child.stdout.close()
        child.send_signal(signal.SIGHUP)
        child.wait(PATIENCE)
    found = jianbao("search", "--archive", archive, "--json").stdout.splitlines()
    assert sorted(json.loads(line)["channel"] for line in found) == ["ended", "open"]
    assert [request.json["name"] for request in stand_in.requests] == ["周明远"]


def server(folder, url):
    """What `serve` runs, without the page."""
    places = {"archive": f"{folder}/news.db", "outbox": f"{folder}/outbox.db"}
    options = Options(engine="classic", watch_list=WATCHED)
    sinks = LocalSinks(SinkSettings(notify=[url], **places), options, shown := Recorder(Story))
    return sinks, shown, sinks.take_posts(0.5)


def post_and_die(folder, url, boundary):
    Notifier.flush = lambda self: time.sleep(PATIENCE)
    *_, post = server(folder, url)
    post([Segment("c", "".join(LINES), boundary=boundary or None)])
    os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.parametrize("boundary", ["story", ""], ids=["ended", "open"])
def test_an_alert_is_sent_though_the_server_is_killed_after_a_post(stand_in, tmp_path, boundary):
    script = "import sys, tests.runtime.test_stopping as t; t.post_and_die(*sys.argv[1:])"
    died = subprocess.run(
        [sys.executable, "-c", script, tmp_path, stand_in.url, boundary], cwd=ROOT
    )
    assert died.returncode == -signal.SIGKILL and not stand_in.requests
    sinks, shown, _ = server(tmp_path, stand_in.url)
    until(lambda: boundary or shown.messages)
    until(lambda: not any("unsent" in field for field in sinks.archive.checkpoint.load()[1]))
    sinks.finish()
    assert [
        [alert["name"] for alert in r.json["alerts"]]
        for r in stand_in.requests
        if r.json["name"] == "周明远"
    ] == [["周明远"]]
