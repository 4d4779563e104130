"""Recognizes speech on a server that has OpenAI's /v1/audio/transcriptions."""

import io
import logging
import re
import time
import wave
from collections.abc import Callable
from random import Random

import httpx
import msgspec

from jianbao.base import http
from jianbao.base.errors import Outage, ServiceError
from jianbao.sources.audio import RATE
from jianbao.sources.audio.cutting import Utterance
from jianbao.sources.audio.prompting import Prompter
from jianbao.sources.audio.recognizer import Heard, aligned
from jianbao.sources.audio.whisper_times import repaired

_log = logging.getLogger(__name__)

# Half a minute of timed words is some tens of kilobytes.
_SECONDS, _MOST_BYTES = 300, 2**20
# The richest reply first. A model that refuses one is asked for the next, from then on.
_FORMS: list[dict[str, str | list[str]]] = [
    {"response_format": "verbose_json", "timestamp_granularities[]": ["word", "segment"]},
    {"response_format": "verbose_json"},
    {"response_format": "json"},
]
_REFUSALS = ("response_format", "verbose_json", "timestamp", "granularit")
# What servers leave in of Qwen3-ASR's and SenseVoice's output.
_TAG = re.compile(r"(?:language [A-Za-z, ]{1,40})?</?asr_text>|^language None$|<\|[^<>|]*\|>")


class _Word(msgspec.Struct):
    word: str
    start: float | None = None
    end: float | None = None
    probability: float | None = None


class _Phrase(msgspec.Struct):
    text: str
    start: float | None = None
    end: float | None = None
    words: list[_Word] | None = None


class _Reply(msgspec.Struct):
    text: str
    words: list[_Word] | None = None
    segments: list[_Phrase] | None = None


class Server:
    """An utterance is under 1 MB, far from OpenAI's limit of 25."""

    def __init__(
        self, base: str, model: str, key: str | None, prompter: Callable[[bool], Prompter]
    ) -> None:
        url = http.checked_url(base, "the recognizer")
        self._url = url.copy_with(path=url.path.rstrip("/") + "/audio/transcriptions")
        self._name, self._model = f"the recognizer at {http.host_of(base)}", model
        self._client, self._secrets = (
            http.client_for(url, _SECONDS, key),
            [key, *http.secrets_in(base)],
        )
        self._form, self._resumes = 0, 0.0
        self._is_whisper = "whisper" in model.lower()
        self._prompter = prompter(self._is_whisper)
        # Sound that it has taken. Until there is some, a second of faint hiss.
        hiss = Random(0).choices(range(64), k=RATE)
        self._good_sound = b"".join(sample.to_bytes(2, "little") for sample in hiss)

    def recognize(self, utterance: Utterance) -> list[Heard]:
        heard = self._prompter.heard(utterance, self._heard)
        return repaired(utterance, heard) if self._is_whisper else heard

    def _heard(self, utterance: Utterance, prompt: str) -> list[Heard]:
        response = self._ask(utterance.sound, prompt)
        cause = "" if response.is_success else http.cause_of(response, *self._secrets)
        # These may be about this sound, or about a setting. Other sound shows which.
        if (
            response.status_code in (400, 413, 422)
            and self._ask(self._good_sound, prompt).is_success
        ):
            _log.warning("%s refused some audio (%s)", self._name, cause)
            return []
        if not response.is_success:
            raise ServiceError(
                f"{self._name} answers {cause}; check that the URL ends in /v1, "
                "and --recognizer-model and JIANBAO_RECOGNIZER_KEY"
            )
        try:
            reply = msgspec.json.decode(response.content, type=_Reply, strict=False)
        except (msgspec.DecodeError, UnicodeError):
            cause = http.cause_of(response, *self._secrets)
            raise ServiceError(f"{self._name} sent no transcription ({cause})") from None
        phrases = reply.segments or []
        words = reply.words or [word for phrase in phrases for word in phrase.words or ()]
        timed = words or [_Word(phrase.text, phrase.start, phrase.end) for phrase in phrases]
        heard = [
            Heard(_TAG.sub("", word.word), word.start, word.end, word.probability)
            for word in timed
            if word.start is not None and word.end is not None
        ]
        self._good_sound = utterance.sound
        return aligned(" ".join(_TAG.sub("", reply.text).split()), heard, utterance)

    def _ask(self, samples: bytes, prompt: str) -> httpx.Response:
        file = io.BytesIO()
        with wave.open(file, "wb") as sound:
            sound.setparams((1, 2, RATE, 0, "NONE", ""))
            sound.writeframes(samples)
        files = {"file": ("speech.wav", file.getvalue(), "audio/wav")}
        fields = {"model": self._model, "language": "zh"} | ({"prompt": prompt} if prompt else {})
        while True:
            time.sleep(max(self._resumes - time.monotonic(), 0))
            form = self._form
            data = fields | _FORMS[form]
            try:
                response, is_whole = http.post_bounded(
                    self._client, self._url, _MOST_BYTES, _SECONDS, data=data, files=files
                )
            except httpx.HTTPError as error:
                cause = http.cause_of(error, *self._secrets)
                raise Outage(f"{self._name} does not answer ({cause})") from None
            if response.is_success and len(response.content) == _MOST_BYTES:
                raise ServiceError(
                    f"{self._name} sends over {_MOST_BYTES >> 20} MB for one utterance; "
                    "check that the URL is a recognizer's"
                )
            if response.is_success and not is_whole:
                raise Outage(f"{self._name} does not finish its answer")
            is_refused = response.status_code in (400, 422, 501) and form + 1 < len(_FORMS)
            if is_refused and any(word in response.text for word in _REFUSALS):
                self._form = form + 1
            elif http.is_passing(response):
                self._resumes = time.monotonic() + (http.retry_after(response) or 0)
                raise Outage(f"{self._name} answers {http.cause_of(response, *self._secrets)}")
            else:
                return response
