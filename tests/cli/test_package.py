"""`jianbao package`, on invented stories and a tiny video."""

import shutil

import numpy as np
import pysubs2
import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from jianbao.base.errors import InputError
from jianbao.base.options import Options
from jianbao.cli.app import app
from jianbao.runtime.sinks import reteller
from jianbao.sinks.archive.archive import Archive
from jianbao.sources.audio.recording import RATE, Recorder, Recordings
from jianbao.sources.audio.settings import run_of
from tests.sinks import news
from tests.sinks.archive.test_cutting import bulletin
from tests.video import heard, make_video, seen


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return make_video(tmp_path_factory.mktemp("media") / "bulletin.mp4", 42)


@pytest.fixture
def archive(tmp_path):
    archive = Archive(str(tmp_path / "news.db"))
    yield archive
    archive.database.close()


@pytest.fixture
def package(archive, tmp_path, monkeypatch):
    """Runs the command, and gives its result with the `files` of each folder."""
    monkeypatch.setattr("jianbao.base.signals.stop_on_signals", lambda: None)

    def run(*flags):
        to = tmp_path / "items"
        fixed = ["package", "--archive", tmp_path / "news.db", "--to", to, "--time-zone", "+08:00"]
        result = CliRunner().invoke(app, [*map(str, [*fixed, *flags])], catch_exceptions=False)
        result.folders = sorted(to.glob("*"))
        result.files = [sorted(p.name for p in at.glob("[!.]*")) for at in result.folders]
        return result

    return run


def test_a_story_gets_its_text_subtitles_clip_and_cover(archive, package, video):
    heard_in = {"run": run_of(str(video)), "meta": {"recording": video.name}}
    archive.store([news.story("a", news.BRIDGE, **heard_in), news.story("b", news.SNOW, "other")])
    archive.correct("a", [("headline", "", "../大桥: 通车?"), ("name", "周明远", "周铭远")])
    made = package("--media", video.parent)
    [folder] = made.folders
    assert folder.name == "20260302-190000_city_00.00.10_大桥_通车"
    assert made.files == [["clip.mp4", "cover.jpg", "story.srt", "story.txt"]]
    assert "left out: 1" in made.stderr
    text, cues = (folder / "story.txt").read_text("utf-8"), pysubs2.load(folder / "story.srt")
    assert "00:00:10.000–00:00:40.000" in text and "局长周铭远表示" in text
    assert (cues[0].start, cues[-1].end) == (0, 30_000)
    assert all(any(whole in cue.text for cue in cues) for whole in ("周铭远", "82亿元", "3.2公里"))
    for clip in (seen(folder / "clip.mp4"), heard(folder / "clip.mp4")):
        assert clip == pytest.approx((10, 1, 30), abs=0.07)


def test_a_file_is_not_guessed_among_several_inputs(archive, package, video):
    days = [f"2026-03-0{day}T19:00:00+08:00" for day in (2, 3)]
    archive.store([news.story(day, news.SNOW, "bulletin", day) for day in days])
    with pytest.raises(InputError, match="not clear which stories"):
        package("--media", video)
    made = package("--media", video, "--since", "2026-03-03")
    assert "is taken to be" in made.stderr and made.files[0][0] == "clip.mp4"


def test_a_transcripts_video_is_found_by_its_name(archive, package, video):
    archive.store([news.story("a", news.SNOW, "bulletin"), news.story("b", news.TEA, "other")])
    assert package("--media", video.parent).files == [
        ["clip.mp4", "cover.jpg", "story.srt", "story.txt"]
    ]


def test_what_was_recorded_is_the_clip_and_what_is_missing_is_said(archive, package, tmp_path):
    recorder = Recorder(Recordings(tmp_path / "kept", 7), "a", "audio-1")
    recorder.write(np.zeros(41 * RATE, np.int16))
    recorder.close()
    archive.store([news.story(c, news.SNOW, c, run="audio-1") for c in "ab"])
    archive.store([replace(news.story("c", news.TEA, "c"), start=None, end=None)])
    made = package("--record", tmp_path / "kept")
    texts = ["story.srt", "story.txt"]
    assert made.files == [["clip.mp3", *texts], texts, ["story.txt"]]
    assert "no times" in made.stderr and "neither --media nor --record" in made.stderr


def test_packaging_again_replaces_only_what_it_wrote(archive, package):
    archive.store([news.story("a", news.SNOW), news.story("b", news.TEA)])
    for id in "ab":
        archive.correct(id, [("headline", "", "同名")])
    first, twin = package().folders
    assert twin.name == f"{first.name}_2" and package().folders == [first, twin]
    (first / "notes.txt").write_text("mine")
    archive.correct("a", [("headline", "", "大雪")])
    archive.correct("b", [("headline", "", "茶叶")])
    made = package()
    assert [at.name[-2:] for at in made.folders] == ["同名", "大雪", "茶叶"]
    assert made.files[0] == ["notes.txt"]
    shutil.rmtree(first)
    (made.folders[1] / "story.srt").write_text("mine")
    again = package()
    assert again.exit_code == 2 and "changed by hand" in again.stderr
    assert (made.folders[1] / "story.srt").read_text() == "mine"
    archive.drop(archive.loss(["city"], None).scope)
    archive.store([news.story("c", news.BRIDGE)])
    assert package().stderr.count("has no such story") == 2


def test_a_corrected_and_joined_story_takes_the_place_of_its_parts(package, video, tmp_path):
    archive = Archive(str(tmp_path / "news.db"), reteller=reteller(Options(engine="classic")))
    stories = bulletin(news.BRIDGE, news.TEA, news.BRIDGE_AGAIN)
    archive.store([replace(story, run=run_of(str(video))) for story in stories])
    assert len(package().folders) == 3
    archive.correct("b", [("sentence", "1", "茶农收入明显上升，茶叶价格保持稳定，销量也在增加。")])
    archive.join("a", "b")
    joined, last = package("--media", video).folders
    cues = pysubs2.load(joined / "story.srt")
    [cue] = [cue for cue in cues if cue.text.startswith("茶农")]
    assert cue.text == "茶农收入明显上升"
    assert cues[-1].text == "销量也在增加" and cues[-1].duration > 1000
    assert cue.start / 1000 == pytest.approx(stories[1].sentences[1].start, abs=0.01)
    assert seen(joined / "clip.mp4")[2] == pytest.approx(stories[1].end, abs=0.07)
    assert seen(last / "clip.mp4")[0] == int(stories[2].start)
    archive.database.close()
