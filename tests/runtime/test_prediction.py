"""Predicting the next files in other threads changes nothing but the time."""

import json
import threading
from itertools import islice

import pytest

from devtools.speech import Writer
from jianbao import Options, Segment, Story
from jianbao.nlp.punctuation.neural import NeuralPunctuator
from jianbao.runtime import prediction
from jianbao.runtime.local import LocalRunner
from jianbao.runtime.prediction import Predictor
from jianbao.sinks import Sink
from jianbao.sources.source import Source


class Kept(Sink):
    kinds = (Story,)

    def __init__(self):
        self.stories = []

    def write(self, message):
        self.stories.append(message)


def file(name, channel=None, skip=0, count=25):
    said = islice(Writer(channel or name).segments(channel or name), skip, skip + count)
    return Source(name, name, (Segment(**fields) for fields in said), is_live=False)


def run(files, threads):
    runner = LocalRunner(Options(), [kept := Kept()], 60)
    with Predictor(runner.pipeline, threads or 1) as predictor:
        for source in predictor.ahead(files) if threads else files:
            runner.read(source, pytest.fail)
    runner.finish()
    return kept.stories


@pytest.fixture
def predicting(monkeypatch):
    """The thread of each window that the network is run on."""
    threads, predict = [], NeuralPunctuator.predict

    def noted(*arguments):
        threads.append(threading.current_thread())
        return predict(*arguments)

    monkeypatch.setattr(NeuralPunctuator, "predict", noted)
    return threads


def test_each_window_is_predicted_once_and_in_another_thread(predicting):
    alone = run(map(file, "abcd"), 0)
    windows = len(predicting)
    assert run(map(file, "abcd"), 2) == alone and len(alone) >= 4
    assert len(predicting) == 2 * windows and threading.main_thread() not in predicting[windows:]


def test_a_channel_may_go_on_in_the_next_file_or_be_sent_again():
    def files():
        return [file("a", "one"), file("b", "one", skip=25), file("c", "one"), file("d", count=0)]

    assert run(files(), 2) == run(files(), 0)


def test_a_file_may_be_longer_than_what_is_read_ahead(monkeypatch, predicting):
    monkeypatch.setattr(prediction, "AHEAD_CHARACTERS", 200)
    ahead = run(map(file, "ab"), 2)
    assert threading.main_thread() in predicting and len(set(predicting)) > 1
    assert ahead == run(map(file, "ab"), 0)


def test_leaving_stops_the_threads(predicting):
    runner = LocalRunner(Options(), [], 60)
    with Predictor(runner.pipeline, 2) as predictor:
        next(predictor.ahead(file(name, count=2000) for name in "ab"))
    assert not any(thread.is_alive() for thread in predicting)
    assert len(predicting) < 400  # of over 900


def test_a_folder_is_read_as_its_files_in_order(jianbao, tmp_path):
    said = {
        "2/b.txt": "明天恢复供水",
        "1.txt": "今天停水检修",
        ".hidden.txt": "不该读到",
        "3.jsonl": json.dumps({"channel": "c"}),
        "10.txt": "请市民提前储水",
    }
    for name, text in said.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    result = jianbao("run", tmp_path, "--json")
    assert [json.loads(line)["channel"] for line in result.stdout.splitlines()] == ["1", "b", "10"]
    assert result.returncode == 2 and "3.jsonl" in result.stderr


def test_an_empty_folder_is_refused(jianbao, tmp_path):
    result = jianbao("run", tmp_path)
    assert result.returncode == 2 and "the folder has no file" in result.stderr
