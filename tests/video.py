"""Tiny videos whose brightness and pitch say which second it is, and the reading of both."""

import subprocess

import av
import numpy as np


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True)


def make_video(path, seconds, *flags):
    picture = "color=s=64x48:r=25,format=yuv420p,geq=lum='20+5*floor(T)':cb=128:cr=128"
    sound = "aevalsrc='0.5*sin(2*PI*(400+100*floor(t))*t)':s=16000"
    lavfi = ["-f", "lavfi", "-i"]
    ffmpeg(*lavfi, picture, *lavfi, sound, "-t", seconds, "-ar", 48_000, *flags, path)
    return path


def _summary(seconds, step):
    """The second that it opens in, when that changes, and its length."""
    change = next(n for n, second in enumerate(seconds) if second == seconds[0] + 1)
    return seconds[0], change * step, len(seconds) * step


def seen(path):
    with av.open(path) as clip:
        planes = [frame.to_ndarray()[: frame.height] for frame in clip.decode(video=0)]
        step = float(1 / clip.streams.video[0].average_rate)
    return _summary([round((plane.mean() - 20) / 5) for plane in planes], step)


def heard(path):
    with av.open(path) as clip:
        sound = np.concatenate([frame.to_ndarray()[0] for frame in clip.decode(audio=0)])
    windows = sound[: len(sound) // 960 * 960].reshape(-1, 960)
    pitches = 50 * abs(np.fft.rfft(windows)).argmax(axis=1)
    seconds = [round((pitch - 400) / 100) for pitch in pitches]
    # An encoder's first samples may be silence.
    return _summary([seconds[3]] * 3 + seconds[3:], 0.02)
