"""The large engine, on the real pretrained weights. The news is invented."""

import json
import os
import subprocess
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from safetensors.numpy import save_file

from devtools.services import ROOT
from jianbao.ml.model_folder import ModelFolder
from jianbao.text.atoms import spoken
from tests.runtime.kafka.site import skip_or_fail

PRETRAINED = ModelFolder().large_encoder.model
SAID = "青川市交通运输局局长周明远今天表示青云大桥下个月通车两地车程将缩短一半"


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("HF_ASSETS_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def pretrained():
    try:
        files = [hf_hub_download(PRETRAINED, name) for name in ("vocab.txt", "model.safetensors")]
    except OSError as error:
        if os.environ.get("CI") == "true":
            raise
        pytest.skip(f"{PRETRAINED} cannot be fetched: {error}")
    return Path(files[0]).parent


def test_the_encoder_is_built_once_and_then_needs_no_network(jianbao, pretrained, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    arguments = ("run", "-", "--json", "--engine", "large")
    first = jianbao(*arguments, "--encoder", pretrained, stdin=SAID)
    again = jianbao(*arguments, stdin=SAID)
    assert "building" in first.stderr and (again.stderr, again.stdout) == ("", first.stdout)
    story = json.loads(first.stdout)
    assert story["models"].startswith("large/") and not story["degraded"]
    assert "表示，青云大桥" in story["sentences"][0]["text"]
    assert spoken("".join(sentence["text"] for sentence in story["sentences"])) == SAID
    assert ("周明远", "PER") in {(name["text"], name["type"]) for name in story["names"]}


@pytest.mark.parametrize(
    ("is_empty", "cause"), [(True, "cannot be read"), (False, "another model")]
)
def test_a_folder_without_the_right_weights_is_refused(jianbao, tmp_path, is_empty, cause):
    if not is_empty:
        (tmp_path / "vocab.txt").write_text("[CLS]\n")
        tables = (f"embeddings.{t}_embeddings.weight" for t in ("word", "position", "token_type"))
        save_file({name: np.zeros((2, 2), "f") for name in tables}, tmp_path / "model.safetensors")
    done = jianbao("run", "-", "--engine", "large", "--encoder", tmp_path, stdin=SAID)
    assert done.returncode == 2 and cause in done.stderr and "Traceback" not in done.stderr


def test_a_large_head_of_format_1_keeps_the_frozen_encoder(jianbao, pretrained, tmp_path):
    command = ["git", "show", "4000a49:workers/jianbao/models/large-head.onnx"]
    if (shown := subprocess.run(command, cwd=ROOT, capture_output=True)).returncode:
        pytest.skip("the release's weights are not in this checkout's history")
    (tmp_path / "large-head.onnx").write_bytes(shown.stdout)
    (tmp_path / "manifest.json").write_text('{"format": 1, "parts": {"large-head.onnx": "0"}}')
    assert ModelFolder().large_encoder.adapters and not ModelFolder(tmp_path).large_encoder.adapters
    flags = ("--engine", "large", "--models", tmp_path, "--encoder", pretrained)
    story = json.loads(jianbao("run", "-", "--json", *flags, stdin=SAID).stdout)
    assert "表示，青云大桥" in story["sentences"][0]["text"] and not story["degraded"]


def test_one_command_trains_both_engines_end_to_end(jianbao, pretrained, tmp_path):
    if not find_spec("torch"):
        skip_or_fail("training needs the `train` extra")
    line = {"title": "青云大桥下月通车", "text": "周明远表示，青云大桥下月通车，车程将缩短一半。"}
    (tmp_path / "own.jsonl").write_text((json.dumps(line) + "\n") * 3)
    flags = ("--models", tmp_path / "models", "--encoder", pretrained)
    done = jianbao("train", tmp_path / "own.jsonl", *flags, "--engine", "neural", "--whole")
    assert done.returncode == 0, done.stderr
    own, shipped = ModelFolder(tmp_path / "models"), ModelFolder()
    for part in ("encoder.onnx", "head.onnx", "large-adapters.npz", "large-headline.onnx"):
        assert own.digest_of(part) != shipped.digest_of(part)
    for engine in ("neural", "large"):
        said = spoken(line["text"])
        story = json.loads(
            jianbao("run", "-", "--json", "--engine", engine, *flags, stdin=said).stdout
        )
        assert [sentence["text"] for sentence in story["sentences"]] == [line["text"]]
