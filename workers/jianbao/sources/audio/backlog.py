"""The utterances of one stream that wait on disk for the recognizer, a file each."""

import logging
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from platformdirs import user_state_path

from jianbao.base.errors import InputError
from jianbao.base.meter import Meter
from jianbao.sources.audio import RATE
from jianbao.sources.audio.cutting import Utterance

_log = logging.getLogger(__name__)

_SUFFIX = ".v1"


class Waiting(msgspec.Struct):
    """An utterance, or with none the end of its run. `zero` is when the run's clock began."""

    run: str
    seq: int
    zero: float
    utterance: Utterance | None


@contextmanager
def default_folder(name: str) -> Iterator[Path]:
    """A stream's folder in the user's state. Processes that hear one stream each get their own."""
    try:
        root = user_state_path("jianbao", ensure_exists=True) / "backlog"
        root.mkdir(0o700, exist_ok=True)
        unfinished = {int(f.parent.name.split("-")[1]) for f in root.glob(f"{name}-*/*{_SUFFIX}")}
        for number in chain(sorted(unfinished), count()):
            lock = FileLock(root / f"{name}-{number}.lock", blocking=False, thread_local=False)
            with suppress(Timeout):
                lock.acquire()
                break
    except OSError as error:
        raise InputError(
            f"{error.filename}: {error.strerror}; name a folder with --backlog"
        ) from None
    try:
        yield root / f"{name}-{number}"
    finally:
        lock.release()


class Backlog:
    """First in, first out. Past its bound the oldest is skipped, so that stories stay current."""

    def __init__(self, folder: Path, channel: str, most_seconds: float, meter: Meter) -> None:
        self._folder, self._channel, self._most, self._meter = folder, channel, most_seconds, meter
        try:
            folder.mkdir(parents=True, exist_ok=True)
            left = sorted(folder.glob(f"{'[0-9]' * 12}{_SUFFIX}"))
        except OSError as error:
            raise InputError(f"{folder}: {error.strerror}; check --backlog") from None
        self._files = deque((path, path.stat().st_size / (2 * RATE)) for path in left)
        self._number = int(left[-1].stem) + 1 if left else 0
        self._taken: tuple[Path, float] | None = None
        self._changed = threading.Condition()
        self._report(0)

    def __len__(self) -> int:
        """The utterances that wait, less the one that is being recognized."""
        return len(self._files)

    @property
    def seconds(self) -> float:
        with self._changed:
            return sum(seconds for _, seconds in filter(None, (*self._files, self._taken)))

    def put(self, waiting: Waiting) -> None:
        path, skipped = self._folder / f"{self._number:012}{_SUFFIX}", 0.0
        seconds = waiting.utterance.seconds if waiting.utterance else 0
        self._number += 1
        with self._changed:
            try:
                path.write_bytes(msgspec.msgpack.encode(waiting))
                self._files.append((path, seconds))
            except OSError as error:
                _log.error("%s: its backlog cannot be written (%s)", self._channel, error.strerror)
                skipped = seconds
                with suppress(OSError):
                    path.unlink()
            while len(self._files) > 1 and self.seconds > self._most:
                oldest, seconds = self._files.popleft()
                oldest.unlink(missing_ok=True)
                skipped += seconds
            self._changed.notify_all()
        self.skip(skipped, "its backlog is full")

    def skip(self, seconds: float, why: str) -> None:
        if seconds:
            _log.warning("%s: skipped %.0f s of speech, since %s", self._channel, seconds, why)
        self._report(seconds)

    def take(self) -> Waiting:
        """Waits for the next. It stays on disk until `done`."""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._files)
                self._taken = path, seconds = self._files.popleft()
            try:
                return msgspec.msgpack.decode(path.read_bytes(), type=Waiting)
            except (OSError, msgspec.DecodeError):
                self.done()
                self.skip(seconds, "its file is damaged")

    def done(self) -> None:
        with self._changed:
            if self._taken:
                self._taken[0].unlink(missing_ok=True)
            self._taken = None
            self._changed.notify_all()
        self._report(0)

    def join(self) -> None:
        """Waits until all is done."""
        with self._changed:
            self._changed.wait_for(lambda: not (self._files or self._taken))

    def _report(self, skipped: float) -> None:
        self._meter("audio_backlog_seconds", self.seconds, (self._channel,))
        self._meter("audio_skipped_seconds_total", skipped, (self._channel,))
