"""`jianbao run`, and the Python API."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from threading import Timer
from typing import get_type_hints

import pytest

import jianbao as package
from jianbao.base.options import OptionValues
from jianbao.text.atoms import spoken


def stories_in(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_the_public_namespace():
    assert {"Pipeline", "Segment", "Story", "read_transcript"} <= set(package.__all__)
    assert all(getattr(package, name) for name in package.__all__)
    assert {"Options", "Sentence", "Mention", "Name"} <= set(package.__all__)
    assert dir(package) == sorted(package.__all__)


def test_the_pipelines_typed_keywords_are_the_options():
    expected = get_type_hints(package.Options)
    expected |= {name: kind | str for name, kind in expected.items() if kind == Path | None}
    assert get_type_hints(OptionValues) == expected


def test_the_demo_prints_stories_for_a_person(jianbao):
    brief, full = (jianbao("run", "examples/newscast.jsonl", *more) for more in ([], ["--full"]))
    assert brief.returncode == 0
    assert (
        "青云大桥" in brief.stdout and "人物：周明远" in brief.stdout and "00:00:05" in brief.stdout
    )
    assert "三条公交线路" in full.stdout and len(full.stdout) > len(brief.stdout)


def test_a_bad_line_is_named_and_the_rest_comes_out(jianbao, tmp_path):
    path = tmp_path / "talk.jsonl"
    lines = [
        '{"channel": "a", "text": "今天停水"}',
        '{"channel": "a", "text": ',
        '{"channel": "a", "text": "检修", "start": 5.2, "end": 3.0}',
        '{"text": "没有频道"}',
        '{"channel": "a", "text": "明天恢复"}',
    ]
    path.write_text("\n".join(lines), "utf-8")
    result = jianbao("run", path, "--json")
    assert result.returncode == 2 and "Traceback" not in result.stderr
    assert (
        f"{path}:2:" in result.stderr and f"{path}:3: end 3.0 is before start 5.2" in result.stderr
    )
    assert f"{path}:4:" in result.stderr and "channel" in result.stderr
    assert spoken("".join(story["summary"] for story in stories_in(result))) == "今天停水明天恢复"


def test_plain_text_is_one_channel_named_after_the_file(jianbao, tmp_path):
    (tmp_path / "radio.txt").write_text("社区食堂下个月开业\n老人吃饭可以打八折\n", "utf-8")
    (story,) = stories_in(jianbao("run", tmp_path / "radio.txt", "--json"))
    assert (story["schema"], story["channel"], story["start"]) == (
        "jianbao.story.v1",
        "radio",
        None,
    )


def test_standard_input(jianbao):
    (story,) = stories_in(jianbao("run", "-", "--json", stdin="门已经锁好了\n"))
    assert story["summary"] == "门已经锁好了。"


def test_files_of_one_name_are_separate_stories(jianbao, tmp_path):
    (tmp_path / "talk.txt").write_text("OK 门 已 经 锁 好 了", "utf-8")
    (tmp_path / "talk.log").write_text("灯也关了", "gbk")
    files = [tmp_path / "talk.txt", tmp_path / "talk.log"]
    found = stories_in(jianbao("run", *files, "--format", "text", "--json", "--engine", "classic"))
    assert [spoken(story["summary"]) for story in found] == ["OK门已经锁好了", "灯也关了"]


@contextmanager
def piped(*flags):
    """`run -`, with a pipe that stays open. Only a failing test waits for the timer."""
    command = [sys.executable, "-m", "jianbao", "run", "-", "--json", "--engine", "classic", *flags]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)

    def heed_ctrl_c():  # a shell has its background jobs ignore it
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, bufsize=0, preexec_fn=heed_ctrl_c, **pipes) as process:
        (timer := Timer(120, process.kill)).start()
        try:
            yield process
        finally:
            timer.cancel()
            process.kill()


def test_a_pipe_is_read_line_by_line_and_ctrl_c_loses_nothing():
    with piped() as process:
        lines = [{"channel": "b", "text": "灯也关了"}]
        lines += [{"channel": "a", "text": "门锁好了", "boundary": "story"}]
        process.stdin.write("".join(json.dumps(line) + "\n" for line in lines).encode())
        assert json.loads(process.stdout.readline())["channel"] == "a"
        process.send_signal(signal.SIGINT)
        assert spoken(json.loads(process.stdout.readline())["summary"]) == "灯也关了"
        assert process.wait() == 130 and b"Traceback" not in process.stderr.read()


def test_silence_on_a_pipe_closes_the_story_and_alerts_stay_out_of_the_json(tmp_path):
    (tmp_path / "watch.txt").write_text("青云大桥\n", "utf-8")
    with piped("--idle-seconds", "0.3", "--watch-list", tmp_path / "watch.txt") as process:
        for text in ("青云大桥今天通车", "车程缩短了一半"):
            process.stdin.write(f"{text}\n".encode("gbk"))
            story = json.loads(process.stdout.readline())
            assert (spoken(story["summary"]), story["closed_by"]) == (text, "silence")
        stdout, stderr = process.communicate()
        assert (process.returncode, stdout) == (0, b"") and "关注：青云大桥" in stderr.decode()


def test_an_alert_is_shown_before_its_story(jianbao, tmp_path):
    (tmp_path / "watch.txt").write_text("青云大桥\n", "utf-8")
    flags = ["--watch-list", tmp_path / "watch.txt", "--engine", "classic"]
    shown = jianbao("run", "-", *flags, stdin="青云大桥今天通车").stdout
    assert shown.startswith("[stdin] (alert)\n关注：青云大桥\n") and "【" in shown


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.jsonl"], "absent.jsonl"),
        (["-", "--collection", "-"], "standard input can be read only once"),
        (["examples/whisper.json", "--collection", "schemas"], "schemas/"),
        (["examples/newscast.jsonl", "--ratio", "2"], "ratio 2.0 is out of range"),
        (["examples/newscast.jsonl", "--ratio", "0.5", "--sentences", "2"], "give only one"),
        (["examples/newscast.jsonl", "--models", "examples"], "examples is not a model folder"),
    ],
)
def test_bad_arguments_exit_2_with_the_cause(jianbao, arguments, cause):
    result = jianbao("run", *arguments)
    assert result.returncode == 2 and cause in result.stderr and "Traceback" not in result.stderr


def test_a_real_newscast_keeps_every_spoken_character(jianbao, shared):
    path = shared / "transcripts/newscast_segments.jsonl"
    heard = "".join(json.loads(line)["text"] for line in path.read_text("utf-8").splitlines())
    found = stories_in(jianbao("run", path, "--json"))
    assert spoken("".join(s["text"] for story in found for s in story["sentences"])) == spoken(
        heard
    )
    assert 10 <= len(found) <= 40


def test_the_version_is_printed(jianbao):
    result = jianbao("--version")
    assert (result.returncode, result.stdout) == (0, f"jianbao {version('jianbao')}\n")
