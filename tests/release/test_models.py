"""A model folder that a release trained still works, and every part of it counts."""

import json
import shutil
import subprocess

import pytest
from msgspec.structs import replace

from devtools.services import ROOT
from jianbao import Document, Pipeline, Segment, read_transcript
from tests.release.corpus import RECORDINGS, STORIES
from tests.release.installation import read_json, write_json
from tests.runtime.kafka.site import letters, spoken

PARTS = {
    "words": ["dictionary.npz"],
    "marks": ["mark-lm.npz"],
    "marks-classifier": ["mark-stumps.npz"],
    "prosody": ["prosody.npz"],
    "pos": ["pos-hmm.npz", "pos-reranker.npz"],
    "names": ["name-hmm.npz"],
    "background": ["background.npz"],
    "retrieval": ["retrieval.npz"],
    "breaks": ["seams.npz", "subjects.npz"],
    "ranker": ["ranker.npz"],
}
TAUGHT = [story["text"] for story in STORIES]


def stories_with(models):
    # A long pause would end the story, whatever the models say.
    pipeline = Pipeline(models=models, engine="classic", tagger="reranked", pause_seconds=5)
    pipeline.add_documents(Document(id=str(n), text=text) for n, text in enumerate(TAUGHT))
    segments = [Segment("taught", letters(text)) for text in TAUGHT[:6]]
    for timed in RECORDINGS[0]["segments"]:
        segments.append(Segment("timed", **timed | {"text": letters(timed["text"])}))
    segments += read_transcript(ROOT / "examples" / "newscast.jsonl")
    found = [story for segment in segments for story in pipeline.feed(segment)] + pipeline.flush()
    assert not any(story.degraded for story in found)
    return [replace(story, models="") for story in found]


def folder_with(files, release, folder):
    manifest = read_json(release / "models" / "manifest.json")
    manifest["parts"] = {file: manifest["parts"][file] for file in files}
    write_json(folder / "manifest.json", manifest)
    for file in files:
        shutil.copy(release / "models" / file, folder)
    return folder


@pytest.fixture(scope="module")
def as_shipped():
    return stories_with(None)


def test_run_does_as_the_folder_was_taught(release, jianbao):
    speech = letters("".join(TAUGHT))
    done = jianbao("run", "-", "--json", "--models", release / "models", stdin=speech)
    assert done.returncode == 0, done.stderr
    stories = [json.loads(line) for line in done.stdout.splitlines()]
    assert spoken(stories) == speech
    assert all(s["models"].startswith("classic/") and not s["degraded"] for s in stories)
    # In training, every break had speech on both sides.
    texts = ["".join(sentence["text"] for sentence in story["sentences"]) for story in stories]
    assert set(TAUGHT[10:20]) <= set(texts)
    story = stories[texts.index(TAUGHT[14])]
    sentence = story["sentences"][2]
    assert sentence["tokens"] == ["今天", "，", "林", "晓梅", "在", "云岭", "举行", "嘟噜咪", "。"]
    assert sentence["pos"] == ["t", "w", "nr", "nr", "p", "ns", "v", "nz", "w"]
    names = [(mention["text"], mention["type"]) for mention in sentence["mentions"]]
    assert names == [("林晓梅", "PER"), ("云岭", "LOC"), ("嘟噜咪", "ORG")]
    assert max(story["sentences"], key=lambda each: each["score"]) is sentence


def test_the_folder_serves_the_neural_engine_too(release, jianbao):
    flags = ["--json", "--engine", "neural", "--models", release / "models"]
    done = jianbao("run", "-", *flags, stdin=letters(TAUGHT[0]))
    assert done.returncode == 0, done.stderr
    stories = [json.loads(line) for line in done.stdout.splitlines()]
    assert spoken(stories) == letters(TAUGHT[0])
    assert all(s["models"].startswith("neural/") and not s["degraded"] for s in stories)


def test_a_network_that_the_release_trained_still_runs(release, jianbao, tmp_path):
    """Such a folder has the release's encoder, which is too big to keep twice, and a like head."""
    parts = ("encoder.onnx", "head.onnx", "tokens.npz")
    for part in parts:
        command = ["git", "show", f"{release.name}:workers/jianbao/models/{part}"]
        shown = subprocess.run(command, cwd=ROOT, capture_output=True)
        if shown.returncode:
            pytest.skip("the release's weights are not in this checkout's history")
        (tmp_path / part).write_bytes(shown.stdout)
    write_json(tmp_path / "manifest.json", {"format": 1, "parts": dict.fromkeys(parts, "0")})
    done = jianbao("run", "examples/newscast.jsonl", "--json", "--models", tmp_path)
    stories = [json.loads(line) for line in done.stdout.splitlines()]
    assert [story["kind"] for story in stories] == ["greeting", *["story"] * 4, "sign-off"]
    assert all(s["models"].startswith("neural/") and not s["degraded"] for s in stories)
    assert "青云大桥" in stories[1]["headline"]
    assert {"text": "周明远", "type": "PER", "count": 1, "key": "周明远"} in stories[1]["names"]


def test_a_neural_folder_keeps_its_own_encoder_and_head(release, jianbao):
    if not (release / "neural").is_dir():
        pytest.skip("this release froze no neural folder")
    done = jianbao("run", "-", "--json", "--models", release / "neural", stdin="青云大桥今天通车")
    story = json.loads(done.stdout)
    assert story["models"].startswith("neural/") and not story["degraded"]
    assert story["sentences"][0]["tokens"] == [*"青云大桥今天通车。"]


def test_the_folder_holds_every_part(release):
    held = read_json(release / "models" / "manifest.json")["parts"]
    assert held.keys() >= {file for files in PARTS.values() for file in files}


def test_a_folder_with_no_part_changes_nothing(release, as_shipped, tmp_path):
    assert stories_with(folder_with([], release, tmp_path)) == as_shipped


@pytest.mark.parametrize("part", PARTS)
def test_each_part_alone_changes_the_stories(release, as_shipped, part, tmp_path):
    assert stories_with(folder_with(PARTS[part], release, tmp_path)) != as_shipped
