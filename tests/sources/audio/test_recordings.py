"""Files: decoding, cutting, a real recognizer, a server, and clips."""

import csv
import json
import os
import subprocess
import sys
from difflib import SequenceMatcher

import numpy as np
import pytest

from devtools import broadcast, programme
from devtools.stand_in import Reply, openai_error
from jianbao.base.errors import InputError, ServiceError
from jianbao.base.meter import unmetered
from jianbao.sources.audio import RATE
from jianbao.sources.audio.audio_input import AudioInput
from jianbao.sources.audio.cutting import FRAME_SECONDS, Cutter
from jianbao.sources.audio.decoding import Track
from jianbao.sources.audio.recording import Recorder, Recordings
from jianbao.sources.audio.settings import AudioSettings
from tests.runtime.kafka.site import SPEECH
from tests.runtime.kafka.site import spoken as said
from tests.sources.audio.conftest import form_of, transcription

KEY = "sk-a-secret-key"


def samples_of(path, track=None):
    with Track(str(path), track, 1) as opened:
        return np.concatenate([*opened.samples(60)])


def utterances_of(samples):
    cutter = Cutter()
    pieces = np.array_split(samples, len(samples) // 1000)
    return [*(each for piece in pieces for each in cutter.feed(piece)), *cutter.flush()]


def segments_of(path, names=(), **settings):
    with AudioInput(AudioSettings(**settings), lambda: names, unmetered) as audio:
        return list(audio.open(str(path), "radio").segments)


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("phone.wav", ["-ar", 8000]),
        ("新闻: 第1期.mp3", ["-ar", 44100, "-ac", 2]),
        ("surround.flac", ["-ar", 96000, "-ac", 6]),
        ("radio.opus", []),
        ("video.mp4", ["-f", "lavfi", "-i", "color=size=16x16:rate=1", "-shortest"]),
        ("tuner.ts", ["-ar", 48000]),
    ],
)
def test_any_format_gives_the_same_sound_at_the_same_time(spoken, convert, name, flags):
    first = utterances_of(samples_of(convert(name, *flags)))[0]
    assert first.time_in_run(first.stretches[0][0]) == pytest.approx(spoken[1][0][0], abs=0.3)


def test_tags_in_gbk_are_no_obstacle(short, convert):
    tag = os.fsdecode("title=新闻".encode("gbk"))
    assert samples_of(convert("tagged.mkv", "-metadata", tag, source=short[0])).any()


@pytest.mark.parametrize("right", ["-val(0)", "val(0)*if(gt(t,3),-0.8,1)", "0*val(0)"])
def test_sides_that_cancel_or_are_silent_leave_the_words(short, convert, right):
    flags = ["-af", f"aeval='val(0)|{right}':c=stereo", "-ar", 44100]
    heard, plain = samples_of(convert("x.flac", *flags, source=short[0])), samples_of(short[0])
    for at in range(2 * RATE, 5 * RATE, RATE // 2):
        ours, theirs = (each[at : at + RATE // 2].astype(float) for each in (heard, plain))
        assert ours @ theirs > 0.45 * (theirs @ theirs)


@pytest.mark.parametrize("name", ["late.mp4", "late.mkv", "late.ts"])
def test_sound_that_starts_late_keeps_the_pictures_clock(short, recognizer, tmp_path, name):
    picture = ["-f", "lavfi", "-i", "color=size=16x16:rate=5:duration=14"]
    sound = ["-itsoffset", 4, "-i", short[0], "-c:a", "aac"]
    subprocess.run(broadcast.ffmpeg(*picture, *sound, tmp_path / name), check=True)
    [segment] = segments_of(tmp_path / name, recognizer=recognizer.base)
    assert segment.start == pytest.approx(4 + short[1][0], abs=0.3)


def test_the_chinese_track_is_chosen(convert):
    flags = ["-f", "lavfi", "-i", "anullsrc", "-shortest", "-map", "1:a", "-map", "0:a"]
    path = convert("two.mkv", *flags, "-c:a", "flac", "-metadata:s:a:1", "language=chi")
    assert samples_of(path).any() and not samples_of(path, track=1).any()
    with pytest.raises(InputError, match="no track 3"):
        samples_of(path, track=3)


def test_speech_is_cut_only_in_its_pauses_and_none_is_left_out(spoken):
    path, spans = spoken
    utterances = utterances_of(samples_of(path))
    edges = [(each.time_in_run(0), each.time_in_run(each.seconds)) for each in utterances]
    assert len(edges) > 1 and all(each.seconds <= 30 for each in utterances)
    for start, end in spans:
        assert any(first <= start + 0.1 and end - 0.1 <= last for first, last in edges)


def test_a_voice_is_marked_at_any_level_and_after_any_sound(shared, spoken, tmp_path):
    placed = programme.programme(programme.real_clips(shared / "audio"), tmp_path / "all.wav", 0)
    utterances = utterances_of(samples_of(tmp_path / "all.wav"))
    voiced = np.concatenate([np.array(u.places)[u.voiced] for u in utterances]) * FRAME_SECONDS
    for _, start, end, condition in placed:
        marked = np.count_nonzero((start <= voiced) & (voiced < end)) * FRAME_SECONDS
        assert marked > 0.6 * (end - start), (start, condition)


@pytest.mark.parametrize("source", ["anullsrc", "aevalsrc=sin(440*2*PI*t)/4+sin(554*2*PI*t)/4"])
def test_silence_and_music_are_not_sent(recognizer, spoken, tmp_path, source):
    path = tmp_path / "interval.wav"
    subprocess.run(broadcast.ffmpeg("-f", "lavfi", "-i", source, "-t", 20, path), check=True)
    with pytest.raises(InputError, match="no speech was heard in 20 s"):
        segments_of(path, recognizer=recognizer.base)
    assert recognizer.requests == []


def test_a_real_recognizer_gives_timed_words(whisper, tmp_path):
    """A synthetic voice is hard to understand, so this looks at little but the times."""
    [(start, end)] = broadcast.speak(SPEECH[4:5], tmp_path / "short.wav", pause=2)
    [segment] = segments_of(tmp_path / "short.wav", recognizer=str(whisper))
    assert len(segment.words) > 5 and "".join(w.text for w in segment.words).strip()
    assert start - 0.5 <= segment.start < segment.end <= end + 0.5
    assert [w.start for w in segment.words] == sorted(w.start for w in segment.words)


def test_a_second_speaker_with_no_pause_before_is_heard(whisper, shared, convert):
    first, second = "e5oipIfM49I__20190201_CCTV_104.wav", "BAC009S0764W0121.wav"
    flags = ["-i", shared / "audio" / second, "-filter_complex", "concat=n=2:v=0:a=1"]
    both = convert("both.wav", *flags, source=shared / "audio" / first)
    text = "".join(segment.text for segment in segments_of(both, recognizer=str(whisper)))
    assert text.count("春节") == text.count("情况") == 1


def test_each_real_clip_gives_a_story_with_most_of_its_words(whisper, shared, jianbao):
    with (shared / "audio" / "SOURCES.tsv").open(encoding="utf-8") as table:
        clips = list(csv.DictReader(table, delimiter="\t"))
    files = [shared / "audio" / clip["file"] for clip in clips]
    result = jianbao("run", *files, "--recognizer", whisper, "--json")
    stories = [json.loads(line) for line in result.stdout.splitlines()]
    assert result.returncode == 0
    for clip in clips:
        heard = said(s for s in stories if s["meta"]["recording"] == clip["file"])
        assert SequenceMatcher(None, heard, clip["transcript"].rpartition(": ")[2]).ratio() > 0.5


def test_a_server_gets_what_the_specification_asks_for(recognizer, spoken):
    segments = segments_of(
        spoken[0], ["周明远"], recognizer=recognizer.base, recognizer_key=KEY, hints=True
    )
    request = recognizer.requests[0]
    form = form_of(request)
    assert (form["model"], form["language"]) == (b"whisper-1", b"zh")
    assert "周明远" in form["prompt"].decode() and "timestamp_granularities[]" in form
    assert request.headers["Authorization"] == f"Bearer {KEY}" and len(request.body) < 2**20
    assert [word.text for word in segments[0].words] == ["青云", "大桥", "今天", "通车。"]
    assert segments[-1].end == pytest.approx(spoken[1][-1][1], abs=0.5)


def test_a_reply_with_no_word_times_is_timed_by_its_sound(recognizer, spoken):
    segments = segments_of(spoken[0], recognizer=recognizer.base, recognizer_model="another")
    assert {segment.text for segment in segments} == {"青云大桥今天通车。"}
    assert segments[0].start == pytest.approx(spoken[1][0][0], abs=0.3)
    assert len(recognizer.requests) == len(segments) + 2  # a form is refused only once


def test_429_is_waited_out_and_loses_nothing(recognizer, spoken):
    plain = segments_of(spoken[0], recognizer=recognizer.base)
    recognizer.replies += [openai_error(429, "Rate limit reached", Retry_After="1")]
    assert segments_of(spoken[0], recognizer=recognizer.base) == plain
    throttled, again = recognizer.requests[len(plain) :][:2]
    assert again.received - throttled.received >= 1


def test_an_answer_that_breaks_off_is_asked_for_again(recognizer, short):
    recognizer.replies += [Reply('{"text": "青云', headers={"Content-Length": "1000"})]
    [segment] = segments_of(short[0], recognizer=recognizer.base)
    assert segment.text == "青云大桥今天通车。" and len(recognizer.requests) == 2


@pytest.mark.parametrize(("status", "cause"), [(200, "sends over 1 MB"), (404, "HTTP 404")])
def test_an_answer_of_any_size_is_read_only_so_far(recognizer, short, status, cause):
    # Read to its end, this would be a connection that broke, and be tried again.
    recognizer.answer = lambda _: Reply(" " * 2**21, status, {"Content-Length": str(2**40)})
    with pytest.raises(ServiceError, match=cause):
        segments_of(short[0], recognizer=recognizer.base)
    assert len(recognizer.requests) == 1


def test_a_refused_model_stops_the_run_with_its_cause(recognizer, short):
    recognizer.answer = lambda request: Reply({"detail": "Model 'whisper-1' not found"}, 400)
    with pytest.raises(ServiceError, match=r"not found.*--recognizer-model"):
        segments_of(short[0], recognizer=recognizer.base)


def test_audio_that_alone_is_refused_is_unheard(recognizer, short, caplog):
    refusal = openai_error(400, "The content was flagged")
    recognizer.answer = lambda r: refusal if len(r.body) > 40_000 else transcription(r)
    with AudioInput(AudioSettings(recognizer=recognizer.base), tuple, unmetered) as audio:
        segment = next(iter(audio.open(str(short[0]), "radio").segments))
    assert segment.unheard and "flagged" in caplog.text
    assert (segment.start, segment.end) == pytest.approx(short[1], abs=0.4)


def test_an_empty_answer_is_listed_in_the_story_and_the_log(recognizer, spoken, jianbao):
    recognizer.answer = lambda r: (
        Reply({"text": ""}) if recognizer.requests[1:] else transcription(r)
    )
    result = jianbao("run", spoken[0], "--recognizer", recognizer.base, "--json")
    story = json.loads(result.stdout.splitlines()[-1])
    assert result.returncode == 0 and "gave no words" in result.stderr
    assert "unheard" in story["review"]
    assert story["unheard"][-1]["end"] == pytest.approx(spoken[1][-1][1], abs=0.4)


@pytest.mark.parametrize(
    "answer",
    [
        "language Chinese<asr_text>青云大桥今天通车。",
        "language Chinese<asr_text>青云大桥language Chinese<asr_text>今天通车。",
        "<|zh|><|NEUTRAL|><|Speech|><|withitn|>青云大桥今天通车。",
    ],
)
def test_another_model_gets_no_whisper_prompt_and_its_tags_are_no_speech(recognizer, short, answer):
    recognizer.answer = lambda request: Reply({"text": answer})
    [segment] = segments_of(short[0], recognizer=recognizer.base, recognizer_model="Qwen3-ASR")
    assert segment.text == "青云大桥今天通车。" and "prompt" not in form_of(recognizer.requests[0])


def test_a_wrong_key_is_named_but_not_shown(recognizer, spoken):
    recognizer.replies += [openai_error(401, f"Incorrect API key provided: {KEY}")]
    with pytest.raises(ServiceError, match="JIANBAO_RECOGNIZER_KEY") as error:
        segments_of(spoken[0], recognizer=recognizer.base, recognizer_key=KEY)
    assert KEY not in str(error.value)


@pytest.mark.parametrize("name", ["cut.mp3", "cut.wav"])
def test_bad_files_are_named_and_what_precedes_the_damage_is_told(
    recognizer, convert, jianbao, name
):
    cut = convert(name)
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size // 2])
    mute = convert("mute.mp4", "-f", "lavfi", "-i", "color=size=16x16", "-t", 1, "-map", "1:v")
    (text := cut.with_name("text.m4a")).write_text("这不是录音")
    result = jianbao("run", text, mute, cut, "--recognizer", recognizer.base, "--json")
    assert result.returncode == 2 and "Traceback" not in result.stderr
    for cause in ("text.m4a: this is no sound", "mute.mp4: there is no sound", "cut short at"):
        assert cause in result.stderr
    assert said(map(json.loads, result.stdout.splitlines())) == "青云大桥今天通车"


def test_without_the_extra_a_recording_gets_the_install_command(spoken):
    program = "import sys; sys.modules['av'] = None; from jianbao.cli import main; main()"
    command = [sys.executable, "-c", program, "run", spoken[0]]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 2 and "pip install '.[audio]'" in result.stderr


def test_kept_audio_is_replaced_only_by_a_whole_pass(tmp_path):
    recordings = Recordings(tmp_path, 7)
    kept = recordings.path("radio", "audio-1", 0)

    def record(seconds, stop=lambda: None):
        with Recorder(recordings, "radio", "audio-1") as recorder:
            recorder.write(np.zeros(seconds * RATE, np.int16))
            stop()

    def stop():
        assert len(samples_of(kept)) == 5 * RATE  # all that a kill would leave
        raise KeyboardInterrupt

    record(5)
    with pytest.raises(KeyboardInterrupt):
        record(2, stop)
    assert len(samples_of(kept)) == 5 * RATE and list(kept.parent.iterdir()) == [kept]
    record(6)
    assert len(samples_of(kept)) == 6 * RATE


def test_a_clip_is_the_sound_that_was_recorded_there(spoken, tmp_path):
    sound, recordings = np.tile(samples_of(spoken[0]), 2), Recordings(tmp_path, 7)
    recorder = Recorder(recordings, "../radio", "audio-1")
    recorder.write(sound)
    recorder.close()
    (tmp_path / "clip.mp3").write_bytes(recordings.clip("../radio", "audio-1", 55, 65))
    clip, around = samples_of(tmp_path / "clip.mp3"), sound[54 * RATE : 66 * RATE]
    loudness = [np.abs(each[:: RATE // 500].astype(float)) for each in (around, clip)]
    assert np.correlate(*loudness).argmax() / 500 == pytest.approx(1, abs=0.05)
    kept = sorted(tmp_path.glob("v1/*/*/*.opus"))
    assert sum(path.stat().st_size for path in kept) < sound.nbytes / 8
    os.utime(kept[0], (0, 0))
    Recordings(tmp_path, 7).prune()
    assert [path.exists() for path in kept] == [False, True]
    assert recordings.clip("../radio", "audio-1", 5, 9) is None
