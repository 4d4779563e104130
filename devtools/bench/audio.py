"""The audio row: a recording through `jianbao run`, and through faster-whisper alone."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from devtools import broadcast, services
from devtools.bench.figures import Bench, Figure
from devtools.bench.local import cost_of, same_memory

# With the voice detector and word times that we use, and with a thread for each core.
# faster-whisper's own decoding fails on av 19.
_ALONE = """
import os, sys
import av, numpy
from faster_whisper import WhisperModel
resampler = av.AudioResampler("flt", "mono", 16_000)
frames = (each for frame in av.open(sys.argv[2]).decode() for each in resampler.resample(frame))
sound = numpy.concatenate([frame.to_ndarray()[0] for frame in frames])
cores = len(os.sched_getaffinity(0))
model = WhisperModel(sys.argv[1], "cpu", compute_type="int8", cpu_threads=cores)
options = {"language": "zh", "vad_filter": True, "word_timestamps": True}
for phrase in model.transcribe(sound, condition_on_previous_text=False, **options)[0]:
    print(phrase.text)
"""
_SECONDS, _SENTENCES = 90, ["另据气象部门消息，受冷空气影响，北京明天将有小雪。"]


def _speech(bench: Bench) -> Path:
    """Real speech where it is given. A synthetic voice makes Whisper try again at random."""
    path = bench.folder / "speech.wav"
    if clips := sorted(Path(bench.audio).glob("*.wav")):
        inputs = [part for clip in clips for part in ("-i", clip)]
        padded = "".join(f"[{n}]apad=pad_dur=0.7[p{n}];" for n in range(len(clips)))
        joined = f"{padded}{''.join(f'[p{n}]' for n in range(len(clips)))}concat={len(clips)}:0:1"
        subprocess.run(broadcast.ffmpeg(*inputs, "-filter_complex", joined, path), check=True)
    else:
        bench.notes.append(
            f"{bench.audio} has no WAV files, so the audio row has espeak-ng's voice."
        )
        broadcast.speak(_SENTENCES, path)
    return path


def audio(bench: Bench) -> Iterator[Figure]:
    model, speech, seconds = (
        str(services.speech_model("base")),
        _speech(bench),
        bench.scaled(_SECONDS),
    )
    short, long = (str(bench.folder / f"{n}.mp3") for n in (1, 10))
    for path, length in ((short, seconds), (long, 10 * seconds)):
        looped = broadcast.ffmpeg("-stream_loop", -1, "-i", speech, "-t", length, path)
        subprocess.run(looped, check=True)
    flags = ("--json", "--recognizer", model, "--engine", bench.engine)
    small, large = (cost_of("run", path, *flags) for path in (short, long))
    alone = cost_of(model, long, program=(sys.executable, "-c", _ALONE))
    ratio = large.seconds / alone.seconds
    yield Figure(
        f"a recording of {seconds / 6:.0f} min ÷ faster-whisper alone",
        f"{ratio:.2f} ({large.seconds:.0f} s ÷ {alone.seconds:.0f} s)",
        "1.15",
        ratio <= 1.15,
    )
    yield same_memory("a recording ten times as long: memory", small, large)
