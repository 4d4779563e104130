"""Tells a segment that was sent twice from the greeting of a recognizer that has restarted.

A recognizer that names no run counts from the start again, and may open with the same words. So
repeats of a count's first segments are held until what follows shows which they are.
"""

from collections.abc import Iterator, Sequence
from hashlib import blake2b

from msgspec import Struct, json

from jianbao.base import limits
from jianbao.base.messages import Segment, has_voice
from jianbao.core.events import Arrival, Notice
from jianbao.core.state import Fingerprints


class HeldRepeat(Struct, array_like=True):
    """A repeat that may be new speech. The segment stays JSON, for the sake of its `meta`."""

    segment: bytes
    origin: str
    is_stamped: bool

    def arrival(self) -> Arrival:
        return Arrival(json.decode(self.segment, type=Segment), self.origin, None, self.is_stamped)


def _given_time(arrival: Arrival) -> str | None:
    return None if arrival.is_stamped else arrival.segment.time


class RepeatFilter:
    """One channel's filter, over its partition's fingerprints. The caller stores `held`."""

    def __init__(self, seen: Fingerprints, channel: str, held: Sequence[HeldRepeat] = ()) -> None:
        self._seen, self._channel = seen, channel
        self.held = list(held)

    def take(self, arrival: Arrival) -> Iterator[Arrival | Notice]:
        """The arrivals that are now known to be new, and a notice for each that is dropped."""
        segment = arrival.segment
        if segment.seq is None:
            if has_voice(segment) or segment.boundary:
                yield from self.release()
            yield arrival
        elif not self._has(self._words(segment)):
            yield from self._take_new(arrival, segment.seq)
        elif self._is_first(segment) and self._has_other_times(arrival):
            yield from self.release()
            self._restart()
            yield self._remember(arrival)
        elif segment.run is None:
            yield from self._take_repeat(arrival, segment.seq)
        else:
            yield Notice("repeat")

    def release(self) -> Iterator[Arrival]:
        """Lets through what is held, as the opening of a new count."""
        held, self.held = self.held, []
        if held:
            self._restart()
        for repeat in held:
            yield self._remember(repeat.arrival())

    def is_resend(self, segment: Segment) -> bool:
        """Whether `take` would surely drop this segment, with nothing held before it."""
        is_seen = segment.seq is not None and self._has(self._words(segment))
        return is_seen and not self._is_first(segment)

    def _take_new(self, arrival: Arrival, seq: int) -> Iterator[Arrival | Notice]:
        segment = arrival.segment
        # Other words under a number that was used: the count has begun again.
        if segment.run is not None or (self.held and self._was_used(seq)):
            yield from self.release()
        elif self._is_first(segment) and self._was_used(seq) and self._was_used(seq + 1):
            self._restart()
        yield from self._drop()
        yield self._remember(arrival)

    def _take_repeat(self, arrival: Arrival, seq: int) -> Iterator[Notice]:
        held = [repeat.arrival().segment for repeat in self.held]
        if all(segment.seq != seq for segment in held):
            follows = held[-1].seq == seq - 1 if held else self._is_first(arrival.segment)
            size = sum(len(segment.text) for segment in (*held, arrival.segment))
            # A resend ends where the count had got to, and has the same air time.
            may_be_new = self._was_used(seq + 1) and _given_time(arrival) is None
            if follows and may_be_new and size <= limits.HELD_CHARACTERS:
                encoded = json.encode(arrival.segment)
                self.held.append(HeldRepeat(encoded, arrival.origin, arrival.is_stamped))
                return
            yield from self._drop()
        yield Notice("repeat")

    def _drop(self) -> list[Notice]:
        held, self.held = self.held, []
        return [Notice("repeat") for _ in held]

    def _remember(self, arrival: Arrival) -> Arrival:
        segment = arrival.segment
        if self._is_first(segment):
            self._seen.add(self._times(arrival))
        if segment.run is None and segment.seq in range(limits.GREETING_SEGMENTS + 1):
            self._seen.add(self._fingerprint(segment.seq))
        self._seen.add(self._words(segment))
        return arrival

    def _restart(self) -> None:
        """Leaves a mark, before which none of the channel's fingerprints count."""
        self._seen.add(self._fingerprint())

    def _is_first(self, segment: Segment) -> bool:
        """Whether a segment with no run opens its count, which may start at 0 or at 1."""
        is_lowest = segment.seq == 0 or (segment.seq == 1 and not self._was_used(0))
        return segment.run is None and is_lowest

    def _was_used(self, seq: int | None) -> bool:
        """Whether the count had this number. Only those of a greeting are remembered."""
        return self._has(self._fingerprint(seq))

    def _has_other_times(self, arrival: Arrival) -> bool:
        """Whether its times differ. They are remembered only where its number is."""
        return self._was_used(arrival.segment.seq) and not self._has(self._times(arrival))

    def _has(self, fingerprint: int) -> bool:
        return self._seen.has_since(fingerprint, self._fingerprint())

    def _words(self, segment: Segment) -> int:
        return self._fingerprint(segment.run, segment.seq, segment.text)

    def _times(self, arrival: Arrival) -> int:
        segment = arrival.segment
        return self._fingerprint(segment.seq, segment.start, segment.end, _given_time(arrival))

    def _fingerprint(self, *fields: object) -> int:
        digest = blake2b(json.encode([self._channel, *fields]), digest_size=8).digest()
        return int.from_bytes(digest)
