"""Recognizes a recording's next utterances while an earlier one is still being recognized."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor

from jianbao.base.messages import Segment
from jianbao.sources.audio.cutting import Utterance
from jianbao.sources.audio.recognizer import Heard, Recognizer
from jianbao.sources.audio.transcriber import Transcriber


class _Stoppable:
    """An utterance may take many passes, and an interrupted run waits only for the current one."""

    def __init__(self, recognizer: Recognizer) -> None:
        self._recognizer, self.is_stopped = recognizer, False

    def recognize(self, utterance: Utterance) -> list[Heard]:
        if self.is_stopped:
            raise CancelledError
        return self._recognizer.recognize(utterance)


def transcribed(
    utterances: Iterable[Utterance],
    channel: str,
    recognizer: Recognizer,
    new_transcriber: Callable[[Recognizer], Transcriber],
    at_once: int,
) -> Iterator[list[Segment]]:
    """Each utterance's segments, in order."""
    transcriber = new_transcriber(stoppable := _Stoppable(recognizer))
    pool, begun = ThreadPoolExecutor(at_once), deque[Future[list[Segment]]]()
    try:
        for utterance in utterances:
            begun.append(pool.submit(transcriber.segments, utterance, channel))
            # Some wait their turn, so that a slow one leaves no core idle.
            while begun and (begun[0].done() or len(begun) > 2 * at_once):
                yield begun.popleft().result()
        yield from (job.result() for job in begun)
    finally:
        stoppable.is_stopped = True
        pool.shutdown(wait=False, cancel_futures=True)
