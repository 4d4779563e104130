"""Live streams on loopback, which FFmpeg airs and the tests cut off."""

import threading
import time
from collections import Counter
from contextlib import contextmanager

import pytest

from devtools import broadcast, services
from devtools.stand_in import openai_error
from jianbao.base.times import unix_time
from jianbao.sources.audio.audio_input import AudioInput
from jianbao.sources.audio.backlog import Backlog, Waiting, default_folder
from jianbao.sources.audio.cutting import Utterance
from jianbao.sources.audio.playlists import Address, Stream
from jianbao.sources.audio.settings import AudioSettings, channel_of_address, shown_address
from tests.runtime.kafka.site import until
from tests.sources.audio.conftest import transcription

PASSWORD = "hunter2secret"


class Figures(Counter):
    def __call__(self, name, amount, labels):
        self[name] = self[name] + amount if name.endswith("_total") else amount


@contextmanager
def listening(address, recognizer, **settings):
    figures, segments = Figures(), []
    settings = AudioSettings(recognizer=recognizer.base, stall_seconds=3, **settings)
    with AudioInput(settings, tuple, figures) as audio:
        audio.streams.add(Stream("radio", (Address(address),)), is_named=True)
        threading.Thread(target=segments.extend, args=(audio.streams,), daemon=True).start()
        yield segments, figures


@pytest.mark.parametrize(
    ("address", "flags"),
    [
        ("http://{}/radio", ["-f", "mp3", "-listen", 1]),
        ("rtmp://{}/live/key", ["-c:a", "aac", "-f", "flv", "-listen", 1]),
        ("udp://{}", ["-f", "mpegts", "-pkt_size", 1316]),
    ],
    ids=["http", "rtmp", "udp"],
)
def test_each_kind_of_stream_is_heard(recognizer, spoken, tmp_path, address, flags):
    address = address.format(f"{services.HOST}:{services.free_port()}")
    command = broadcast.ffmpeg("-readrate", 4, "-stream_loop", -1, "-i", spoken[0], *flags, address)
    with services.Process(command, tmp_path / "log"), listening(address, recognizer) as (heard, _):
        until(lambda: any("青云大桥" in segment.text for segment in heard))


def test_a_stream_that_stalls_closes_its_story_and_comes_back_on_time(
    recognizer, spoken, tmp_path, caplog
):
    encoder = broadcast.hls(spoken[0], tmp_path)
    with broadcast.served(tmp_path) as host, encoder:
        address = f"http://desk:{PASSWORD}@{host}/live.m3u8?key={PASSWORD}"
        with listening(address, recognizer) as (segments, figures):
            until(
                lambda: figures["stream_silence_seconds"] == 0 and (tmp_path / "live3.ts").exists()
            )
            until(lambda: figures["stream_up"])
            encoder.kill()
            until(lambda: segments and segments[-1].boundary)
            assert (figures["stream_up"], figures["stream_gaps_total"]) == (0, 1)
            before, restarted = list(segments), time.time()
            encoder.start()
            after = until(lambda: [s for s in segments[len(before) :] if s.text])[0]
    assert before[0].text and after.run != before[0].run and figures["stream_lost_seconds_total"]
    assert restarted < unix_time(after.time) < time.time()
    assert "the stream is down" in caplog.text and "after a gap" in caplog.text
    assert PASSWORD not in caplog.text + repr(segments)


@pytest.mark.parametrize(
    ("status", "cause"), [(503, "Loading the model"), (400, "Model 'whisper-1' not found")]
)
def test_audio_waits_while_the_recognizer_is_down_or_wrongly_set(
    recognizer, spoken, tmp_path, caplog, status, cause
):
    recognizer.answer = lambda request: openai_error(status, cause)
    address = f"tcp://{services.HOST}:{services.free_port()}"
    command = broadcast.ffmpeg(
        "-readrate", 10, "-i", spoken[0], "-f", "mpegts", f"{address}?listen"
    )
    with (
        services.Process(command, tmp_path / "log"),
        listening(address, recognizer, backlog=tmp_path / "backlog") as (segments, figures),
    ):
        until(lambda: figures["stream_gaps_total"] and figures["audio_backlog_seconds"] > 30)
        assert segments == [] and any((tmp_path / "backlog").glob("*/*"))
        recognizer.answer = transcription
        until(lambda: segments and segments[-1].boundary)
    assert [segment.seq for segment in segments] == list(range(len(segments)))
    assert segments[-2].end == pytest.approx(spoken[1][-1][1], abs=0.5)
    assert figures["audio_skipped_seconds_total"] == figures["audio_unheard_seconds_total"] == 0
    assert cause in caplog.text


def test_waiting_speech_outlasts_a_stop_by_default(recognizer, spoken, tmp_path, caplog):
    recognizer.answer = lambda request: openai_error(503, "Loading the model")
    address = f"tcp://{services.HOST}:{services.free_port()}"
    command = broadcast.ffmpeg(
        "-readrate", 10, "-i", spoken[0], "-f", "mpegts", f"{address}?listen"
    )
    with services.Process(command, tmp_path / "log"), listening(address, recognizer) as (_, seen):
        until(lambda: seen["stream_gaps_total"] and seen["audio_backlog_seconds"] > 30)
    assert "wait for the next start" in caplog.text
    recognizer.answer = transcription
    with listening(address, recognizer) as (segments, _):
        until(lambda: segments and segments[-1].boundary)
    assert segments[-2].end == pytest.approx(spoken[1][-1][1], abs=0.5)


def test_two_who_hear_one_stream_do_not_share_a_folder():
    with default_folder("radio") as first, default_folder("radio") as second:
        assert first != second and not first.parent.stat().st_mode & 0o077
    with default_folder("radio") as again:
        assert again == first


def test_a_backlog_skips_its_oldest_past_the_bound_and_outlasts_a_restart(tmp_path, caplog):
    figures = Figures()
    backlog = Backlog(tmp_path, "radio", 10, figures)
    four_seconds = Utterance(bytes(128_000), list(range(125)), [True] * 125, True)
    for seq in range(5):
        backlog.put(Waiting("run", seq, 0, four_seconds))
    assert (figures["audio_backlog_seconds"], figures["audio_skipped_seconds_total"]) == (8, 12)
    assert "skipped 4 s of speech" in caplog.text and backlog.take().seq == 3
    again = Backlog(tmp_path, "radio", 10, figures)
    assert (again.take().seq, again.done(), again.take().seq) == (3, None, 4)


@pytest.mark.parametrize(
    "address",
    [
        f"rtsp://admin:{PASSWORD}@tuner.example/1",
        f"rtsp://admin:p@/{PASSWORD}@tuner.example/1",
        f"http://tuner.example/live.m3u8?token={PASSWORD}",
        f"rtmp://tuner.example/live/{PASSWORD}",
    ],
)
def test_an_address_is_shown_without_its_password(address):
    assert shown_address(address).endswith("://tuner.example")
    assert PASSWORD not in channel_of_address(address)
