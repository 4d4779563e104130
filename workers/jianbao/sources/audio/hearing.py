"""Has recordings and utterances recognized, and reports what was not heard."""

import logging
from collections.abc import Iterator
from contextlib import nullcontext
from functools import cached_property, partial

from jianbao.base.errors import InputError, Outage, ServiceError
from jianbao.base.messages import Segment
from jianbao.base.meter import Meter
from jianbao.base.retry import Retry
from jianbao.base.times import clock
from jianbao.sources.audio import RATE
from jianbao.sources.audio.cutting import Cutter, Utterance
from jianbao.sources.audio.decoding import Track
from jianbao.sources.audio.prompting import Prompter
from jianbao.sources.audio.recognizer import Hints, Recognizer
from jianbao.sources.audio.recording import Recorder, Recordings
from jianbao.sources.audio.server import Server
from jianbao.sources.audio.settings import AudioSettings, is_address
from jianbao.sources.audio.sherpa import Sherpa, is_sherpa
from jianbao.sources.audio.transcriber import Transcriber
from jianbao.sources.audio.whisper import Whisper

_log = logging.getLogger(__name__)

# A file gives up on a recognizer's server after this many tries. A stream never does.
_FILE_TRIES, _LONGEST_WAIT = 7, 20
_HOLE_SECONDS = 3600


def _open_recognizer(settings: AudioSettings, hints: Hints) -> Recognizer:
    name, threads = settings.recognizer, settings.recognizer_threads
    prompter = partial(Prompter, settings.script, hints, settings.hints)
    if is_address(name):
        return Server(name, settings.recognizer_model, settings.recognizer_key, prompter)
    return Sherpa(name, threads) if is_sherpa(name) else Whisper(name, threads, prompter(True))


class Hearing:
    """One recognizer, for every channel. With `waits`, its failures are waited out for ever."""

    def __init__(self, settings: AudioSettings, hints: Hints, meter: Meter) -> None:
        self._settings, self._hints, self._meter = settings, hints, meter
        self.recordings = None
        if settings.record:
            self.recordings = Recordings(settings.record, settings.record_days)
            self.recordings.require_writable()

    @cached_property
    def transcriber(self) -> Transcriber:
        recognizer = _open_recognizer(self._settings, self._hints)
        return Transcriber(recognizer, self._settings.script, self._hints)

    def utterance(self, utterance: Utterance, channel: str, waits: bool) -> list[Segment]:
        segments = Retry(channel, longest=_LONGEST_WAIT).call(
            partial(self.transcriber.segments, utterance, channel),
            on=ServiceError if waits else Outage,
            tries=None if waits else _FILE_TRIES,
        )
        for start, end in ((s.start or 0, s.end or 0) for s in segments if s.unheard):
            _log.warning(
                "%s: %.1f s of voice at %s gave no words, and are listed as unheard",
                channel, end - start, clock(start),
            )  # fmt: skip
            self._meter("audio_unheard_seconds_total", end - start, (channel,))
        return segments

    def recording(self, track: Track, run: str, channel: str, waits: bool) -> Iterator[Segment]:
        """All that can be heard. After that, any damage is an InputError."""
        name = track.name.rpartition("/")[2].encode(errors="replace").decode()
        has_words = False
        for utterance in self._utterances(track, run, channel):
            for segment in self.utterance(utterance, channel, waits):
                segment.run, segment.meta = run, {"recording": name}
                has_words |= bool(segment.text)
                yield segment
        if (at := track.damage) is not None:
            cause = f" ({track.failure})" if track.failure else ""
            raise InputError(
                f"{track.name}: it is damaged or cut short at {clock(at)}{cause}; the rest was read"
            )
        if not has_words:
            raise InputError(
                f"{track.name}: no speech was heard in {track.position / RATE:.0f} s; "
                "check the file, and --track"
            )

    def _utterances(self, track: Track, run: str, channel: str) -> Iterator[Utterance]:
        cutter = Cutter()
        recording = Recorder(self.recordings, channel, run) if self.recordings else nullcontext()
        with track, recording as recorder:
            for samples in track.samples(_HOLE_SECONDS):
                if samples is not None:
                    if recorder:
                        recorder.write(samples)
                    yield from cutter.feed(samples)
        yield from cutter.flush()
