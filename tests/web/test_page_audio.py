"""Recorded audio on the page, in a real Chromium."""

import subprocess

import numpy as np
from playwright.sync_api import expect

from devtools import broadcast
from jianbao.sources.audio.recording import RATE, Recorder, Recordings
from tests.runtime.kafka.site import SPEECH, until
from tests.web.served import Served

LONG = "".join(f"第{n}场比赛在下午开始，双方打得十分激烈，观众不断为他们加油。" for n in range(30))


def test_a_phone_follows_the_spoken_line_and_a_clip_is_named_for_its_story(desk, visit):
    recorder = Recorder(Recordings(desk.clips, 7), "radio", "audio-1")
    recorder.write(np.zeros(31 * RATE, np.int16))
    recorder.close()
    desk.say("radio", LONG, run="audio-1", start=0, end=30, time="2026-03-02T17:00:00Z")
    page = visit(desk.url + "?channel=radio", width=360)
    play = page.locator(".actions .play")
    play.press("Enter")
    expect(page.locator("li.spoken")).to_be_in_viewport()
    page.locator("audio").evaluate("audio => { audio.pause(); audio.currentTime = 25.5; }")
    spoken = page.locator("li.spoken", has_text="第2")
    expect(spoken).to_be_in_viewport(ratio=1)
    box = spoken.bounding_box()
    assert box["y"] + box["height"] <= page.locator("#player").bounding_box()["y"]
    with page.expect_download() as download:
        page.locator("#save-clip").click()
    headline = page.locator(".story h3").inner_text()
    assert download.value.suggested_filename == f"2026-03-03 radio 00.00 {headline}.mp3"
    page.locator("#stop").press("Enter")
    expect(play).to_be_focused()


def test_an_unheard_stretch_is_shown_and_plays(desk, visit):
    recorder = Recorder(Recordings(desk.clips, 7), "deaf", "audio-3")
    recorder.write(np.zeros(12 * RATE, np.int16))
    recorder.close()
    desk.hear("deaf", "青云大桥今天正式通车。", run="audio-3", start=0, end=4)
    desk.say("deaf", "", run="audio-3", start=4, end=9, unheard=True)
    page = visit(desk.url + "?channel=deaf")
    expect(page.locator(".story .review")).to_contain_text("some speech was not recognized")
    with page.expect_response("**/api/audio*start=3.85&end=9.5") as response:
        page.locator(".unheard").get_by_text("00:04–00:09").click()
    assert response.value.ok


def test_a_clip_that_cannot_be_saved_says_why(desk, visit):
    desk.say("unrecorded", "今天停水。", run="audio-2", start=0, end=3)
    page = visit(desk.url + "?channel=unrecorded")
    page.locator(".story").get_by_text("Save clip").click()
    expect(page.locator("#playing")).to_have_text("This was not recorded, or is no longer kept.")


def test_a_live_stream_that_stops_and_starts_reaches_the_page_and_plays(whisper, tmp_path, visit):
    broadcast.speak(SPEECH[4:5], tmp_path / "news.wav", pause=3)
    encoder = broadcast.hls(tmp_path / "news.wav", tmp_path)
    flags = ["--recognizer", whisper, "--record", tmp_path / "clips", "--stall-seconds", 3]
    flags += ["--archive", tmp_path / "news.db", "--stories", "given"]
    with (
        broadcast.served(tmp_path) as host,
        Served(tmp_path, f"http://desk:hunter2@{host}/live.m3u8", *flags) as served,
    ):
        page = visit(served.url)
        until(lambda: "the stream is down" in served.log())
        for stories in (1, 2):
            with encoder:
                expect(page.locator(".on-air .words")).not_to_be_empty()
            expect(page.locator(".story")).to_have_count(stories)
            expect(page.locator(".on-air")).to_have_count(0)
        page.locator(".story summary").first.click()
        with page.expect_response("**/api/audio*") as response:
            page.locator(".transcript li .play").first.click()
        expect(page.locator("li.spoken")).to_have_count(1)
        assert "hunter2" not in served.log() + page.content()
        clip = page.request.get(response.value.url).body()
    decode = broadcast.ffmpeg("-i", "-", "-ar", 1000, "-f", "s16le", "-")
    sound = np.frombuffer(subprocess.run(decode, input=clip, capture_output=True).stdout, "<i2")
    milliseconds_of_silence = np.flatnonzero(np.abs(sound) > 200)[0]
    assert 0 < milliseconds_of_silence < 500
