"""What comes out of sound that is hard to hear: the figures of docs/audio.md.

`programme` counts the clips that come out, `interlude` the alerts on noise and music, and `hints`
what hints gain and cost. Give a folder of clips with a SOURCES.tsv, and a recognizer.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np

from devtools import programme
from devtools.programme import Clip
from jianbao import Pipeline
from jianbao.base.errors import InputError
from jianbao.base.messages import Alert, Segment
from jianbao.base.meter import unmetered
from jianbao.sources.audio.audio_input import AudioInput
from jianbao.sources.audio.settings import AudioSettings
from jianbao.text.atoms import spoken
from jianbao.text.sounds import near_key

# Invented, and each said once. The last three are in the real clips.
_NAMES = ("周明远", "林晓梅", "青川大学", "陈思雨", "青云大桥", "赵立新", "华东医院", "孙海燕")
_FORMS = ("记者今天采访了{}。", "{}发布了最新的消息。")
_IN_THE_CLIPS = ("家长里短", "新闻联播", "上半年")
_SCRAPS, _INTERLUDE_SECONDS, _SLACK_SECONDS = 24, 600, 0.5


def _opened(model: str, names: Sequence[str] = (), hints: bool = False) -> AudioInput:
    return AudioInput(AudioSettings(recognizer=model, hints=hints), lambda: names, unmetered)


def _heard(audio: AudioInput, path: Path) -> list[Segment]:
    segments: list[Segment] = []
    with suppress(InputError):  # no speech
        for segment in audio.open(str(path), "test").segments:
            segments.append(segment)
    return segments


def _watcher(names: Sequence[str], scratch: Path) -> Callable[[Iterable[Segment]], list[Alert]]:
    (scratch / "watch.txt").write_text("\n".join(names), encoding="utf-8")
    raised: list[Alert] = []
    pipeline = Pipeline(watch_list=scratch / "watch.txt", on_alert=raised.append)

    def alerts(segments: Iterable[Segment]) -> list[Alert]:
        raised.clear()
        for segment in segments:
            pipeline.feed(segment)
        pipeline.flush()
        return raised.copy()

    return alerts


def score_programme(clips: list[Clip], model: str, scratch: Path, seed: int) -> None:
    """A clip comes out if half of its syllables are heard, in order, during its time."""
    placed = programme.programme(clips, scratch / "programme.wav", seed)
    with _opened(model) as audio:
        segments = _heard(audio, scratch / "programme.wav")
    words, fates = [word for s in segments for word in s.words or ()], Counter[str]()
    for clip, start, end, condition in placed:
        first, last = start - _SLACK_SECONDS, end + _SLACK_SECONDS
        heard = "".join(w.text for w in words if first <= (w.start or 0) <= last)
        said = near_key(spoken(clip.text))
        runs = SequenceMatcher(None, said, near_key(spoken(heard))).get_matching_blocks()
        is_listed = any(
            s.unheard and (s.start or 0) < end and start < (s.end or 0) for s in segments
        )
        inside = sum(len(spoken(w.text)) for w in words if start <= (w.start or 0) <= end)
        fate = "unheard" if is_listed else "misheard" if 2 * inside >= len(said) else "lost"
        fate = "out" if 2 * sum(run.size for run in runs) >= len(said) else fate
        fates[f"{'real' if clip.is_real else 'espeak-ng'} {fate}"] += 1
        print(f"{start:6.1f} {fate:8} {condition:24} {clip.text[:12]} | {heard}")
    print(f"{len(placed)} clips in {placed[-1].end:.0f} s: {dict(sorted(fates.items()))}")


def score_interlude(clips: list[Clip], model: str, scratch: Path, seed: int) -> None:
    path = programme.write(scratch / "noise.wav", programme.interlude(_INTERLUDE_SECONDS, seed))
    with _opened(model, _NAMES) as audio:
        segments = _heard(audio, path)
    alerts, said = _watcher(_NAMES, scratch)(segments), "".join(s.text for s in segments)
    for segment in (each for each in segments if each.text):
        print(f"{segment.start or 0:6.1f} {segment.text}")
    unheard = sum(bool(segment.unheard) for segment in segments)
    print(f"{len(alerts)} alerts, {len(said)} characters and {unheard} unheard stretches")


def score_hints(clips: list[Clip], model: str, scratch: Path, seed: int) -> None:
    names, random = (*_NAMES, *_IN_THE_CLIPS), np.random.default_rng(seed)
    texts = [_FORMS[random.integers(2)].format(name) for name in _NAMES]
    saying = [programme.synthetic(text, scratch) for text in texts]
    saying += [clip for clip in clips if any(name in clip.text for name in names)]
    scraps = [Clip("", sound, True) for sound in programme.scraps(clips, _SCRAPS, seed)]
    alerts = _watcher(names, scratch)
    for hints in (False, True):
        counts = Counter[str]()
        with _opened(model, names, hints) as audio:
            for clip in (*saying, *scraps):
                segments = _heard(audio, programme.write(scratch / "clip.wav", clip.sound))
                for alert in alerts(segments):
                    counts["found" if alert.name in clip.text else "false"] += 1
                    counts["spelled"] += alert.name in clip.text and alert.heard == alert.name
                print(f"  {clip.text[:14] or 'a scrap'} | {''.join(s.text for s in segments)}")
        print(
            f"hints {'on' if hints else 'off'}: of {len(saying)} names, {counts['found']} alert "
            f"and {counts['spelled']} are spelled right; {counts['false']} false alerts"
        )


def main() -> None:
    scorers = {"programme": score_programme, "interlude": score_interlude, "hints": score_hints}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("test", choices=scorers)
    parser.add_argument("clips", type=Path)
    parser.add_argument("recognizer")
    parser.add_argument("--seed", type=int, default=1, help="0 is for development")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        clips = programme.real_clips(given.clips)
        scorers[given.test](clips, given.recognizer, Path(scratch), given.seed)


if __name__ == "__main__":
    main()
