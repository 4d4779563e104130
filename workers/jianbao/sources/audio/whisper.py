"""Recognizes speech in this process, with faster-whisper."""

import ctypes
import re
import sys
from pathlib import Path

from faster_whisper import WhisperModel
from faster_whisper.utils import _MODELS

from jianbao.base.cores import cores
from jianbao.base.errors import ModelError
from jianbao.sources.audio.cutting import Utterance
from jianbao.sources.audio.local_models import FIX, fetched
from jianbao.sources.audio.prompting import Prompter
from jianbao.sources.audio.recognizer import Heard, text_of
from jianbao.sources.audio.whisper_times import repaired
from jianbao.text.atoms import HAN

_NEEDED, _MORE = ("model.bin", "tokenizer.json"), ("*config.json", "vocabulary.*")
# Less speech than this, after the last word, is not listened to again: words would be invented.
_REST_SECONDS = 0.4
# One more try, and not five: what fails is heard again by itself, which does more good.
_TEMPERATURES = (0, 0.4)
# That try holds a copy of the encoded sound for each sample. Five would set the peak of memory.
_SAMPLES = 2
# Over a short sound, a loop is cut off long before Whisper's own limit.
_TOKENS_A_SECOND, _SPARE_TOKENS, _MOST_TOKENS = 15, 10, 200
# Nobody says more than this many characters a second. Whisper does, over a scrap of noise.
_FASTEST, _SPARE_CHARACTERS = 10, 2
_M_MMAP_THRESHOLD, _LARGE_BYTES = -3, 8 << 20


def _folder_of(name: str) -> Path:
    if Path(name).expanduser().is_dir():
        return Path(name).expanduser()
    repository = _MODELS.get(name, name)
    if repository.count("/") != 1 or repository.startswith((".", "/", "~")):
        names = ", ".join(each for each in _MODELS if "en" not in each and "distil" not in each)
        raise ModelError(
            f"recognizer {name!r} is no folder, nor one of {names}, sensevoice, paraformer; {FIX}"
        )
    return fetched(repository, _NEEDED, _MORE)


def _return_free_memory() -> None:
    """Each utterance's large buffers leave holes in glibc's heap, which would otherwise stay."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _map_large_buffers() -> None:
    """Keeps them out of glibc's heaps, which two threads would slowly fragment. It costs time."""
    if sys.platform == "linux" and (set_option := getattr(ctypes.CDLL(None), "mallopt", None)):
        set_option(_M_MMAP_THRESHOLD, _LARGE_BYTES)


class Whisper:
    """Its threads are shared out among the utterances that it recognizes `at_once`."""

    def __init__(self, name: str, threads: int, prompter: Prompter, at_once: int = 1) -> None:
        folder, self._prompter, threads = _folder_of(name), prompter, threads or cores()
        self.at_once = min(at_once, threads)
        if self.at_once > 1:
            _map_large_buffers()
        if missing := [f for f in _NEEDED if not (folder / f).exists()]:
            raise ModelError(f"{name} has no {missing[0]}; convert it as docs/audio.md says")
        try:
            self._model = WhisperModel(
                str(folder),
                "cpu",
                compute_type="int8",
                cpu_threads=threads // self.at_once,
                num_workers=self.at_once,
            )
        except Exception as error:
            raise ModelError(f"{name} cannot be loaded ({error}); {FIX}") from None
        if not self._model.model.is_multilingual:
            raise ModelError(f"{name} knows only English; {FIX}")

    def recognize(self, utterance: Utterance) -> list[Heard]:
        heard = self._prompter.heard(utterance, self._ask)
        voiced = sum(end - start for start, end in utterance.stretches)
        if len(re.findall(f"[{HAN}]", text_of(heard))) > _FASTEST * voiced + _SPARE_CHARACTERS:
            return []
        return repaired(utterance, heard)

    def _ask(self, utterance: Utterance, prompt: str) -> list[Heard]:
        room = _SPARE_TOKENS + round(_TOKENS_A_SECOND * utterance.seconds)
        phrases, _ = self._model.transcribe(
            utterance.waveform,
            language="zh",
            hotwords=prompt or None,
            temperature=_TEMPERATURES,
            best_of=_SAMPLES,
            max_new_tokens=room if room < _MOST_TOKENS else None,
            word_timestamps=True,
            condition_on_previous_text=False,
        )
        heard, last_voiced = list[Heard](), utterance.stretches[-1][1]
        for phrase in phrases:
            words = [
                Heard(w.word, float(w.start), float(w.end), float(w.probability))
                for w in phrase.words
            ]
            heard += words or [Heard(phrase.text, phrase.start, phrase.end)]
            if heard[-1].end > last_voiced - _REST_SECONDS:
                break
        _return_free_memory()
        return heard
