"""Fills the board from transcripts or a pipe, with no services."""

import logging
import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

from jianbao.errors import InputError
from jianbao.messages import Segment, Story
from jianbao.options import Options
from jianbao.page.board import Board
from jianbao.stages.pipeline import Pipeline
from jianbao.transcripts import read_transcript

_TICK_SECONDS = 0.25

_log = logging.getLogger(__name__)


class FileSource:
    def __init__(self, board: Board, options: Options, idle_seconds: float) -> None:
        self._board, self._idle_seconds = board, idle_seconds
        self._pipeline = Pipeline(on_draft=board.add, on_alert=board.add, **asdict(options))
        self._heard: dict[str, float] = {}
        self._lock = threading.Lock()

    def read(self, paths: Sequence[Path]) -> None:
        """A bad line is logged. A file that cannot be read is an InputError."""
        for path in paths:
            segments = read_transcript(path, on_error=lambda error: _log.warning("%s", error))
            if path.is_file():
                self._board.set_status("reading")
                for segment in segments:
                    self._feed(segment, path)
            else:
                self._board.set_status("live")
                self._listen(segments, path)
        self._show(self._pipeline.flush())
        self._board.set_status("finished")

    def _show(self, stories: Iterable[Story]) -> None:
        for story in stories:
            self._board.add(story)

    def _feed(self, segment: Segment, path: Path) -> None:
        try:
            self._show(self._pipeline.feed(segment))
        except InputError as error:
            _log.warning("%s: channel %r: %s", path, segment.channel, error)

    def _listen(self, segments: Iterable[Segment], path: Path) -> None:
        """While this thread waits for a line, another closes the channels that fall silent."""
        ended = threading.Event()
        closer = threading.Thread(target=self._close_silent, args=(ended,), daemon=True)
        closer.start()
        try:
            for segment in segments:
                with self._lock:
                    self._feed(segment, path)
                    if segment.text.strip():
                        self._heard[segment.channel] = time.monotonic()
        finally:
            ended.set()
            closer.join()

    def _close_silent(self, ended: threading.Event) -> None:
        while not ended.wait(_TICK_SECONDS):
            with self._lock:
                now, own = time.monotonic(), self._pipeline.idle_seconds()
                for channel, heard in list(self._heard.items()):
                    if now - heard >= own.get(channel, self._idle_seconds):
                        del self._heard[channel]
                        self._show(self._pipeline.flush(channel))
