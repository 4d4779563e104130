"""Runs the network on the next files in other threads, while the pipeline is at an earlier one.

The pipeline still takes each segment in order. It only finds most of its windows predicted, so
its output is the same on any number of cores.
"""

import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from queue import SimpleQueue

from jianbao.base.cores import cores
from jianbao.base.messages import Segment
from jianbao.base.options import Options
from jianbao.core.engines import engine_of
from jianbao.core.pipeline import Pipeline
from jianbao.nlp.punctuation.remembering import Predictions
from jianbao.sources.source import Source

# So much of a file is read ahead. Its predictions take about 25 MB.
AHEAD_CHARACTERS = 100_000
# With more, the pipeline's own thread is the limit.
_MOST_THREADS = 4
# A thread that returns from the network would wait 5 ms for the interpreter, with its core idle.
_SWITCH_SECONDS = 0.00005


def spare_threads(options: Options) -> int:
    """How many threads would gain. None would on one core, or for an engine with no network."""
    threads = min(cores() // options.threads, _MOST_THREADS)
    return threads if threads > 1 and engine_of(options) != "classic" else 0


class Predictor(ExitStack):
    """Leaving it stops its threads."""

    def __init__(self, pipeline: Pipeline, threads: int) -> None:
        super().__init__()
        self._pipeline, self._threads, self._stopped = pipeline, threads, threading.Event()
        self._pool = self.enter_context(ThreadPoolExecutor(threads))
        self.callback(self._stopped.set)
        self.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(_SWITCH_SECONDS)

    def ahead(self, files: Iterable[Source]) -> Iterator[Source]:
        """The same files. Each is begun a few turns before its own."""
        begun: deque[Source] = deque()
        for file in files:
            begun.append(self._begin(file))
            if len(begun) > self._threads:
                yield begun.popleft()
        while begun:
            yield begun.popleft()

    def _begin(self, file: Source) -> Source:
        rest, first, size = iter(file.segments), [], 0
        for segment in rest:
            first.append(segment)
            # Blank segments take room too.
            if (size := size + len(segment.text) + 1) > AHEAD_CHARACTERS:
                break
        made: SimpleQueue[Predictions | None] = SimpleQueue()
        job = self._pool.submit(self._fill, made, self._pipeline.predict(first, file.channel))
        job.add_done_callback(lambda _: made.put(None))
        return replace(file, segments=self._predicted(chain(first, rest), iter(made.get, None)))

    def _fill(self, made: SimpleQueue[Predictions | None], steps: Iterable[Predictions]) -> None:
        for predictions in steps:
            if self._stopped.is_set():
                return
            made.put(predictions)

    def _predicted(
        self, segments: Iterable[Segment], made: Iterator[Predictions]
    ) -> Iterator[Segment]:
        for segment in segments:
            self._pipeline.predictions = next(made, None)
            yield segment
        self._pipeline.predictions = next(made, None)
