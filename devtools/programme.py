"""Builds test sound that is hard to hear: a programme of clips, noise and music, and scraps."""

import csv
import subprocess
import wave
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from devtools import broadcast
from devtools.broadcast import RATE

Sound = NDArray[np.float64]

# Invented.
_SENTENCES = (
    "明天北京将有小雪，气温下降。", "新的大桥今天正式通车。", "今年的粮食产量超过去年。",
    "学校下个星期开始放假。", "医院增加了两百张病床。", "警方提醒市民注意安全。",
)  # fmt: skip
_ROUNDS, _LOUDNESS = 3, 0.08
_LEVELS, _PAUSES = (0, -12, -24), (0, 0, 0, 0.4, 2)
_BELOW_THE_VOICE = -12


class Clip(NamedTuple):
    text: str
    sound: Sound
    is_real: bool


class Placed(NamedTuple):
    clip: Clip
    start: float
    end: float
    condition: str


def at_level(sound: Sound, decibels: float) -> Sound:
    scaled: Sound = sound * (_LOUDNESS * 10 ** (decibels / 20) / np.sqrt(np.mean(sound**2)))
    return scaled


def read(path: Path) -> Sound:
    command = broadcast.ffmpeg("-i", path, "-ar", RATE, "-ac", 1, "-f", "s16le", "-")
    raw = subprocess.run(command, capture_output=True, check=True).stdout
    return np.asarray(np.frombuffer(raw, "<i2") / 32768, np.float64)


def write(path: Path, *sides: Sound) -> Path:
    with wave.open(str(path), "wb") as file:
        file.setparams((len(sides), 2, RATE, 0, "NONE", ""))
        file.writeframes((np.stack(sides, 1).clip(-1, 1) * 32767).astype("<i2").tobytes())
    return path


def real_clips(folder: Path) -> list[Clip]:
    """The clips of a folder's SOURCES.tsv."""
    with (folder / "SOURCES.tsv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    return [Clip(r["transcript"].rpartition(": ")[2], read(folder / r["file"]), True) for r in rows]


def synthetic(text: str, scratch: Path) -> Clip:
    broadcast.speak([text], scratch / "spoken.wav", pause=0)
    return Clip(text, read(scratch / "spoken.wav"), False)


def noise(size: int, random: np.random.Generator) -> Sound:
    """White, pink or brown, and steady or in bursts."""
    spectrum = np.fft.rfft(random.normal(size=size))
    spectrum /= (np.arange(len(spectrum)) + size / 400) ** random.choice([0, 0.5, 1])
    beat = np.sin(np.arange(size) * (2 * np.pi * random.uniform(1, 6) / RATE))
    sound: Sound = np.fft.irfft(spectrum, size) * (1 + random.choice([0, 0.9]) * beat)
    return sound


def music(size: int, random: np.random.Generator) -> Sound:
    """Three parts, in a singer's range and with vibrato."""
    sound, beat = np.zeros(size), round(RATE * random.uniform(0.2, 0.5))
    for lowest, length in ((110, 4 * beat), (220, 2 * beat), (330, beat)):
        seconds = np.arange(length) / RATE
        for at in range(0, size, length):
            pitch = lowest * 2 ** (random.choice([0, 2, 4, 7, 9, 12]) / 12)
            phase = 2 * np.pi * pitch * (seconds + 0.0004 * np.sin(35 * seconds))
            note = sum(np.sin(n * phase) / n for n in range(1, 9)) * np.exp(-3 * seconds)
            sound[at : at + length] += (note * np.minimum(seconds * 100, 1))[: size - at]
    return sound


def programme(clips: Sequence[Clip], path: Path, seed: int) -> list[Placed]:
    """Writes each real clip three times, among espeak-ng's, each at its own level and so on."""
    random, placed = np.random.default_rng(seed), list[Placed]()
    left, right = [np.zeros(RATE)], [np.zeros(RATE)]
    for turn in range(_ROUNDS):
        mixed = [*clips, *(synthetic(text, path.parent) for text in _SENTENCES[turn::_ROUNDS])]
        for clip in (mixed[at] for at in random.permutation(len(mixed))):
            level, pause = random.choice(_LEVELS), np.zeros(round(RATE * random.choice(_PAUSES)))
            voice, under = at_level(clip.sound, level), (None, noise, music)[random.integers(3)]
            bed = at_level(under(len(voice), random), level + _BELOW_THE_VOICE) if under else 0
            side = -1 if len(placed) % 4 == 3 else 1
            start = (sum(map(len, left)) + len(pause)) / RATE
            left += [pause, voice + bed]
            right += [pause, side * voice + bed]
            marks = [f"{level} dB", under and under.__name__, side < 0 and "inverted"]
            condition = ", ".join(str(mark) for mark in marks if mark)
            placed.append(Placed(clip, start, start + len(voice) / RATE, condition))
    write(path, np.concatenate(left), np.concatenate(right))
    return placed


def interlude(seconds: int, seed: int) -> Sound:
    """Noise and music by turns, and both at once, at changing levels."""
    random, size, parts = np.random.default_rng(seed), 10 * RATE, []
    for turn in range(seconds // 10):
        kinds = ([noise], [music], [noise, music])[turn % 3]
        parts.append(sum(at_level(kind(size, random), random.uniform(-20, 3)) for kind in kinds))
    return np.concatenate(parts)


def scraps(clips: Sequence[Clip], count: int, seed: int) -> Iterator[Sound]:
    """0.4 s of a voice, or a second of one backwards, alone or under noise or music."""
    random = np.random.default_rng(seed)
    for turn in range(count):
        sound, size = clips[turn % len(clips)].sound, RATE if turn % 2 else round(0.4 * RATE)
        at = random.integers(len(sound) - size)
        scrap = np.pad(at_level(sound[at : at + size][:: -1 if turn % 2 else 1], 0), RATE)
        under = (None, noise, music)[random.integers(3)]
        yield scrap + (at_level(under(len(scrap), random), -6) if under else 0)
