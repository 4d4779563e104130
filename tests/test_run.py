"""`jianbao run`, and the Python API."""

import json

import pytest

import jianbao as package
from jianbao.text.atoms import spoken


def stories_in(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_the_public_namespace():
    assert {"Pipeline", "Segment", "Story", "read_transcript"} <= set(package.__all__)
    assert all(getattr(package, name) for name in package.__all__)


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


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.jsonl"], "absent.jsonl"),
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
