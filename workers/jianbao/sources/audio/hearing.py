"""Has recordings and utterances recognized, and reports what was not heard."""

import logging
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from itertools import chain

from jianbao.base.errors import InputError, Outage, ServiceError
from jianbao.base.messages import Segment
from jianbao.base.meter import Meter
from jianbao.base.retry import Retry
from jianbao.base.times import clock
from jianbao.sources.audio import RATE
from jianbao.sources.audio.cutting import Cutter, Utterance
from jianbao.sources.audio.decoding import Track
from jianbao.sources.audio.parallel import transcribed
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
# Whisper gains more from a second utterance than from twice the threads.
_AT_ONCE, _LONG_SECONDS = 2, 60


class Hearing:
    """One recognizer, for every channel. With `waits`, its failures are waited out for ever.

    With `may_stream`, each utterance gets all the cores, since a stream has only one at a time.
    """

    def __init__(
        self, settings: AudioSettings, hints: Hints, meter: Meter, may_stream: bool
    ) -> None:
        self._settings, self._hints, self._meter = settings, hints, meter
        self._may_stream = may_stream
        self._recognizer: Recognizer | None = None
        self._transcriber = partial(Transcriber, script=settings.script, hints=hints)
        self.recordings = None
        if settings.record:
            self.recordings = Recordings(settings.record, settings.record_days)
            self.recordings.require_writable()

    def recognizer(self, is_long: bool = False) -> Recognizer:
        """Loaded at first use, to suit the recording that is then heard."""
        settings = self._settings
        name, threads = settings.recognizer, settings.recognizer_threads
        prompter = partial(Prompter, settings.script, self._hints, settings.hints)
        if not self._recognizer:
            if is_address(name):
                model, key = settings.recognizer_model, settings.recognizer_key
                self._recognizer = Server(name, model, key, prompter)
            elif is_sherpa(name):
                self._recognizer = Sherpa(name, threads)
            else:
                at_once = _AT_ONCE if is_long and not self._may_stream else 1
                self._recognizer = Whisper(name, threads, prompter(True), at_once)
        return self._recognizer

    def utterance(self, utterance: Utterance, channel: str, waits: bool) -> list[Segment]:
        segments = Retry(channel, longest=_LONGEST_WAIT).call(
            partial(self._transcriber(self.recognizer()).segments, utterance, channel),
            on=ServiceError if waits else Outage,
            tries=None if waits else _FILE_TRIES,
        )
        return self._reported(segments, channel)

    def _reported(self, segments: list[Segment], channel: str) -> list[Segment]:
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
        for segments in self._heard(track, run, channel, waits):
            for segment in segments:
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

    def _heard(self, track: Track, run: str, channel: str, waits: bool) -> Iterator[list[Segment]]:
        utterances = self._utterances(track, run, channel)
        # The model is loaded only once there is speech.
        if not (first := next(utterances, None)):
            return
        whole, seconds = chain([first], utterances), track.seconds or 0
        recognizer = self.recognizer(seconds > _LONG_SECONDS)
        # A pipe has no length, and its next utterance may be long in coming.
        if seconds and isinstance(recognizer, Whisper) and recognizer.at_once > 1:
            heard = transcribed(whole, channel, recognizer, self._transcriber, recognizer.at_once)
            yield from (self._reported(segments, channel) for segments in heard)
        else:
            yield from (self.utterance(each, channel, waits) for each in whole)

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
