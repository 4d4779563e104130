"""A channel's name and its speech stay text, wherever they are printed."""

import json
import logging
import re
import sys

import pytest

from jianbao.base.escapes import EscapingFormatter
from jianbao.runtime.kafka.logs import JsonFormatter

STEERING = "\x1b]0;x\x07\x9b2J\x7f\u202e\u2066"
RAW = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
CHANNEL = f"一台{STEERING}\r\n[二台]"
SEGMENT = {"channel": CHANNEL, "text": f"大桥{STEERING}今天通车", "start": 0, "end": 3}


@pytest.fixture
def file(tmp_path):
    (file := tmp_path / "a\u202e\x1b.jsonl").write_text(json.dumps(SEGMENT) + '\n{"channel": 5}\n')
    return file


@pytest.mark.parametrize(("output", "escape"), [("text", "\\u202e"), ("srt", "＼u202e")])
def test_a_story_and_an_error_show_the_escapes(jianbao, file, output, escape):
    result = jianbao("run", file, "--engine", "classic", "--full", "--output", output)
    assert not RAW.search(result.stdout + result.stderr)
    assert escape in result.stdout and "a\\u202e\\u001b.jsonl:2" in result.stderr
    assert "\n[二台]" not in result.stdout


def test_json_keeps_its_value(jianbao, file):
    printed = jianbao("run", file, "--engine", "classic", "--json").stdout
    assert not RAW.search(printed)
    assert json.loads(printed)["channel"] == CHANNEL


@pytest.mark.parametrize("formatter", [EscapingFormatter(), JsonFormatter()], ids=["text", "json"])
def test_a_log_shows_them_in_a_message_and_in_a_traceback(formatter):
    try:
        raise ValueError(STEERING)
    except ValueError:
        record = logging.LogRecord("x", logging.ERROR, "", 0, "%s!", (CHANNEL,), sys.exc_info())
    logged = formatter.format(record)
    assert not RAW.search(logged)
    assert "[二台]!" in logged.splitlines()[0] and logged.count("\\u202e") == 2
