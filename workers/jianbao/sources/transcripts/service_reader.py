"""Reads a service's reply by its row in the table."""

from collections.abc import Iterator
from math import isfinite
from typing import Any

from jianbao.base.errors import InputError
from jianbao.base.messages import Segment, Speaker, Word
from jianbao.sources.transcripts.partials import Reply, has_speech
from jianbao.sources.transcripts.paths import find, first, is_empty_list
from jianbao.sources.transcripts.phrases import UNNAMED, joined, phrases
from jianbao.sources.transcripts.plain import timed_line
from jianbao.sources.transcripts.services import SERVICES, Fields, Service
from jianbao.text.atoms import spoken

Times = tuple[float | None, float | None]


def service_replies(record: dict[str, Any]) -> list[Reply] | None:
    """The reply's final and partial results, or None if no row knows it."""
    silent: list[Reply] | None = None
    for service in SERVICES:
        if error := first(record, service.error):
            raise InputError(f"{service.name} reports {str(error)[:200]!r}; run the job again")
        if batch := _batch(service, record):
            return batch
        fields = service.phrases
        items = [item for item in find(record, fields.items) if isinstance(item, dict)]
        if any(_is_phrase(service, item) for item in items):
            silent = replies = [*_replies(service, items)]
            if any(has_speech(reply.segments) for reply in replies):
                return replies
        elif is_empty_list(record, fields.items) or find(record, service.status):
            silent = silent or []
    return silent


def _batch(service: Service, record: dict[str, Any]) -> list[Reply]:
    """The recordings of a batch, in turn. Each is timed from its own start, and ends a story."""
    replies: list[Reply] = []
    for result in find(record, service.recordings):
        if first(result, "error.code"):
            error = str(first(result, "error.message"))
            raise InputError(f"{service.name} reports {error[:200]!r}; run the job again")
        items = [item for item in find(result, service.phrases.items) if isinstance(item, dict)]
        if any(_is_phrase(service, item) for item in items):
            if replies and replies[-1].segments:
                replies[-1].segments[-1].boundary = "story"
            replies += _replies(service, items)
    return replies


def _is_phrase(service: Service, item: dict[str, Any]) -> bool:
    is_known = find(item, service.known_by or service.phrases.start)
    return bool(is_known) and isinstance(first(item, service.phrases.text), str)


def _is_partial(service: Service, item: dict[str, Any]) -> bool:
    path, values = service.partial or (None, ())
    return any(value in values or not values for value in find(item, path))


def _replies(service: Service, items: list[dict[str, Any]]) -> Iterator[Reply]:
    for final in (True, False):
        if chosen := [item for item in items if _is_partial(service, item) != final]:
            segments = [*_segments(service, chosen)]
            yield Reply(_merged(segments) if service.lists_tracks_in_turn else segments, final)


def _segments(service: Service, items: list[dict[str, Any]]) -> Iterator[Segment]:
    fields = service.phrases
    spans = [_times(service, fields, item) for item in items]
    heard = [[*_words(service, item, span[0])] for item, span in zip(items, spans, strict=True)]
    # With diarization, Google's last result lists every word again, and only there with speakers.
    speakers = {_key(word): who for words in heard for word, who in words if who is not None}
    taken: set[tuple[str, float | None]] = set()
    reached = 0.0 if len(items) > 1 else None
    for item, (start, end), timed in zip(items, spans, heard, strict=True):
        text = joined(piece.strip() for piece in _texts(item, fields))
        words = [word for word, _ in timed if _key(word) not in taken]
        taken.update(map(_key, words))
        if not _fill(words, text, (start, end)):
            words = []  # they would squeeze the phrase into their own time
        if start is None and words and text:
            yield from phrases(text, words, [speakers.get(_key(word)) for word in words])
        elif start is None and end is None:
            for line in text.split("\n"):  # Tencent prints a phrase's times before it
                yield timed_line(line.strip()) or Segment(UNNAMED, line + "\n")
        elif text:
            if start is None and end is not None and reached is not None and reached <= end:
                start = reached
            if end is None and words and (words[-1].end or 0) >= (start or 0):
                end = words[-1].end
            # Words may touch across a phrase's edge, so a line end stands for that pause.
            text, who = text + ("\n" if words else ""), _speaker(item, fields)
            yield Segment(UNNAMED, text, start=start, end=end, speaker=who, words=words or None)
        reached = end


def _fill(words: list[Word], text: str, times: Times) -> bool:
    """Whether words cover at least half of their phrase's text, and of its time."""
    if not words or 2 * len(spoken("".join(word.text for word in words))) < len(spoken(text)):
        return False
    start, end = times
    covered = (words[-1].end or 0) - (words[0].start or 0)
    return start is None or end is None or 2 * covered >= end - start


def _key(word: Word) -> tuple[str, float | None]:
    return word.text, word.end


def _texts(item: Any, fields: Fields) -> list[str]:
    return [text for text in find(item, fields.text) if isinstance(text, str)]


def _words(service: Service, item: Any, start: float | None) -> Iterator[tuple[Word, Speaker]]:
    if fields := service.words:
        zero = start or 0 if service.words_count_from_phrase else 0
        for given in find(item, fields.items):
            begins, ends = _times(service, fields, given, zero)
            if spoken(text := "".join(_texts(given, fields))) and ends is not None:
                # Google leaves out a time of zero.
                word = Word(text, begins or zero, ends, _number(first(given, fields.confidence)))
                yield word, _speaker(given, fields)


def _speaker(item: Any, fields: Fields) -> Speaker:
    speaker = first(item, fields.speaker)
    return speaker if type(speaker) in (str, int) and speaker != "" else None


def _times(service: Service, fields: Fields, item: Any, zero: float = 0) -> Times:
    start, end, length = (
        _number(first(item, p)) for p in (fields.start, fields.end, fields.length)
    )
    if start is not None and length is not None:
        end = start + length
    if start is not None and end is not None and end < start:
        end = None  # as where Whisper's window ends inside a chunk
    start, end = (t and t / service.units_per_second for t in (start, end))
    return None if start is None else round(zero + start, 3), end and round(zero + end, 3)


def _number(value: Any) -> float | None:
    """A number, which may be written as a string, or as protobuf's `1.5s` or seconds and nanos."""
    if value is None or value == "":
        return None
    try:
        if isinstance(value, dict):
            number = float(value.get("seconds", 0)) + float(value.get("nanos", 0)) / 1e9
        else:
            number = float(value.removesuffix("s") if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{str(value)[:40]!r} is no number; check the times", "invalid") from None
    return number if isfinite(number) else None


def _merged(segments: list[Segment]) -> list[Segment]:
    """Puts a recording's tracks in order of time. What both sides of a stereo heard comes once."""
    if any(segment.start is None for segment in segments):
        return segments
    merged: list[Segment] = []
    for segment in sorted(segments, key=lambda each: each.start or 0):
        last = merged[-1] if merged else None
        if not (last and last.text == segment.text and (segment.start or 0) < (last.end or 0)):
            merged.append(segment)
    return merged
