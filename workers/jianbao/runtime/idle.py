"""The rule that a channel has fallen silent, which a runner that is behind must not apply."""

from collections import deque
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import takewhile
from math import inf
from typing import NamedTuple

from jianbao.base.messages import Segment, has_voice

# A worker that has not reached any of this many samples, one a second, has not caught up.
_SAMPLES_KEPT = 10
# A longer wait between samples is an outage, in which no recognizer could be heard.
_OUTAGE_SECONDS = 5


class CaughtUp(NamedTuple):
    """A span of time in which the input was up, and all that came in it has been applied."""

    since: float
    until: float


class EndOffsets:
    """Where a partition ended, at recent times. This works on one that is never idle, too."""

    def __init__(self) -> None:
        self._samples: deque[tuple[float, int]] = deque(maxlen=_SAMPLES_KEPT)
        self._since = 0.0
        self.end = 0

    def add(self, time: float, end: int) -> None:
        if not self._samples or time - self._samples[-1][0] > _OUTAGE_SECONDS:
            self._samples.clear()
            self._since = time
        self._samples.append((time, end))
        self.end = end

    def caught_up(self, position: int) -> CaughtUp | None:
        reached = [time for time, end in self._samples if end <= position]
        return CaughtUp(self._since, reached[-1]) if reached else None


class IdleTimers:
    """When each open channel was last heard, oldest first."""

    def __init__(self, idle_seconds: float, channels: Iterable[str] = (), now: float = 0) -> None:
        self._idle_seconds = idle_seconds
        self._heard = dict.fromkeys(channels, now)

    def hear(self, segment: Segment, now: float) -> None:
        # Some recognizers send blank results all through a silence.
        if has_voice(segment):
            self._heard.pop(segment.channel, None)
        self._heard.setdefault(segment.channel, now)

    def forget(self, channels: Iterable[str]) -> None:
        for channel in channels:
            self._heard.pop(channel, None)

    def is_silent(self, channel: str, caught_up: CaughtUp, own: Mapping[str, float]) -> bool:
        """Whether a channel has been quiet for its idle time, or for the one that `own` gives."""
        quiet = caught_up.until - max(self._heard.get(channel, inf), caught_up.since)
        return quiet >= own.get(channel, self._idle_seconds)

    def silent(self, caught_up: CaughtUp | None, own: Mapping[str, float]) -> list[str]:
        """The silent channels. A runner that is behind finds none."""
        if not caught_up:
            return []
        is_silent = partial(self.is_silent, caught_up=caught_up, own=own)
        usual = takewhile(is_silent, (channel for channel in self._heard if channel not in own))
        return [*usual, *filter(is_silent, own)]
