"""Every wire type, once. schemas/ is generated from these."""

from datetime import datetime
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field

from jianbao.base import limits
from jianbao.base.errors import InputError

Label = Annotated[str, Meta(max_length=limits.LABEL_CHARACTERS)]
Counter = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]
Seconds = Annotated[float, Meta(ge=-limits.SECONDS, le=limits.SECONDS)]
Speaker = Label | Counter | None
AirTime = Annotated[datetime, Meta(tz=True)]


# The `match` of an alert that a topic raised.
TOPIC_MATCH = "topic"


class Word(Struct, omit_defaults=True):
    """A word as the recognizer timed it."""

    text: str
    start: Seconds | None = None
    end: Seconds | None = None
    confidence: float | None = None
    pitch: float | None = None
    energy: float | None = None


class Segment(Struct, omit_defaults=True):
    """A piece of recognizer output. Its edges need not be a sentence's or a word's.

    One that is `unheard` has no text: from `start` to `end` a voice gave no words.
    """

    channel: Annotated[str, Meta(min_length=1, max_length=limits.LABEL_CHARACTERS)]
    text: str
    seq: Counter | None = None
    run: Label | Counter | None = None
    start: Seconds | None = None
    end: Seconds | None = None
    time: str | None = None
    final: bool | None = True
    meta: dict[str, Any] | None = None
    speaker: Speaker = None
    words: list[Word] | None = None
    boundary: Literal["story"] | None = None
    unheard: bool | None = False


class Mention(Struct, omit_defaults=True):
    """A name in a sentence. `span` is in code points, end exclusive.

    One that was misheard has its right spelling in `canonical`.
    """

    text: str
    type: str
    span: tuple[int, int]
    key: str = ""
    canonical: str | None = None


class Name(Struct, omit_defaults=True):
    """A name in a story. `key` is the same in both scripts."""

    text: str
    type: str
    count: int
    key: str = ""
    canonical: str | None = None


class Replacement(Struct):
    """What a reader should see at a `span` of a sentence, in place of what was heard."""

    span: tuple[int, int]
    text: str


class Sentence(Struct):
    """A punctuated, tagged sentence. `score` compares sentences of one story only."""

    text: str
    start: float | None = None
    end: float | None = None
    speaker: Speaker = None
    score: float = 0.0
    tokens: list[str] = []
    pos: list[str] = []
    mentions: list[Mention] = []
    replacements: list[Replacement] = []


class Removed(Struct):
    """Text that nobody said: a sound note, a recognizer's loop or an invented credit."""

    text: str
    reason: str
    start: float | None = None
    end: float | None = None


class Unheard(Struct):
    """A stretch that had a voice, from which the recognizer got no words."""

    start: float | None
    end: float | None


class Related(Struct):
    """An earlier story on the same event."""

    id: str
    channel: str | None
    headline: str
    score: float


class Display(Struct):
    """The headline and summary as a reader should see them: figures in digits, names mended."""

    headline: str
    summary: str


class StoryAlert(Struct):
    """An alert that a story raised, and the index of its sentence."""

    id: str
    sentence: int


class Story(Struct, kw_only=True, tag_field="schema", tag="jianbao.story.v1"):
    """A finished story. `degraded` names each stage whose model failed on it.

    `review` lists why a person should look before it is published. `replaces` withdraws the
    stories with those ids, whose breaks a replay has moved. `split_from` is the id of the story
    inside which a replay has made this one begin.
    """

    id: str
    revision: int = 0
    channel: str
    run: str | int | None = None
    start: float | None = None
    end: float | None = None
    time: str | None = None
    seq: tuple[int, int] | None = None
    meta: dict[str, Any] | None = None
    kind: str = "story"
    closed_by: str
    continues: str | None = None
    models: str
    headline: str
    summary: str
    selected: list[int]
    keywords: list[str]
    names: list[Name]
    sentences: list[Sentence]
    removed: list[Removed]
    related: list[Related] = []
    degraded: list[str] = []
    display: Display | None = None
    review: list[str] = []
    alerts: list[StoryAlert] = []
    replaces: list[str] = []
    split_from: str | None = None
    unheard: list[Unheard] = []


class Draft(Struct, kw_only=True, tag_field="schema", tag="jianbao.draft.v1"):
    """A story that is still on air, under the id that it will have. A higher `number` is newer."""

    id: str
    number: int
    channel: str
    run: str | int | None = None
    start: float | None = None
    end: float | None = None
    time: str | None = None
    headline: str
    summary: str
    names: list[Name]
    display: Display | None = None
    # The same with its figures as they were said, where that is not `headline` and `summary`.
    display_spoken: Display | None = None


class Alert(Struct, kw_only=True, tag_field="schema", tag="jianbao.alert.v1"):
    """A sentence in which the watch list's `name` was `heard`, at `span` in code points.

    `match` is `name`, `alias`, or `sound` where other characters are said the same. With `topic`,
    `name` is a topic's, and `heard` is the first word of its search that the sentence has.
    """

    id: str
    channel: str
    run: str | int | None = None
    start: float | None = None
    end: float | None = None
    time: str | None = None
    meta: dict[str, Any] | None = None
    speaker: Speaker = None
    name: str
    heard: str
    match: str
    sentence: str
    span: tuple[int, int]
    mentions: list[Mention] = []
    replacements: list[Replacement] = []


class Written(Struct, kw_only=True, tag_field="schema", tag="jianbao.written.v1"):
    """A language model's draft for the story with this `id`, for an editor to accept.

    It passed the check against its transcript. `source` is a digest of that transcript.
    """

    id: str
    revision: int = 0
    channel: str
    source: str
    model: str
    headline: str
    summary: str


class Translation(Struct, kw_only=True, tag_field="schema", tag="jianbao.translation.v1"):
    """A machine's translation of the story with this `id`. No person has read it.

    `source` is the Chinese, with any corrections. `sentences` has one item for each of the
    story's, which is null unless it raised an alert or a reader asked for the transcript.
    """

    id: str
    revision: int = 0
    channel: str
    language: str = "en"
    model: str
    source: Display
    headline: str
    summary: str
    sentences: list[str | None] = []


class Notification(Struct, kw_only=True, tag_field="schema", tag="jianbao.notification.v1"):
    """What a webhook gets. One that comes twice has the same `id`. `text` is what a chat shows.

    An `alert` has the `alerts` of one name on one event, and the first one's sentence and link.
    `review` is that of the first one's story, if it had ended. `translation` is a machine's
    English for the sentence.
    """

    id: str
    kind: Literal["alert", "digest", "test"]
    time: str
    text: str
    link: str
    name: str | None = None
    sentence: str | None = None
    channel: str | None = None
    alerts: list[Alert] = []
    digest: dict[str, Any] | None = None
    html: str | None = None
    review: list[str] = []
    translation: str | None = None


class Change(Struct):
    """A story as it now stands, with its corrections, or else the news that it is `removed`.

    A later change has a higher `sequence`. `aired` is in Unix seconds, and `version` counts
    corrections. `watched` are the watch list's names in it, and `topics` those that alerted.
    """

    id: str
    removed: bool
    sequence: int
    story: Story | None = None
    aired: float | None = None
    event: int | None = None
    version: int | None = None
    written: Written | None = None
    watched: list[str] = []
    topics: list[str] = []
    translation: Translation | None = None


class ChangePage(Struct):
    """`next` is the cursor to go on from, at once if there is `more`, and else after a while."""

    changes: list[Change]
    next: str
    more: bool


class ChangeNotification(Notification, kw_only=True, tag="jianbao.change.v1"):
    """What a webhook gets for each change of the archive, if its route asks for `stories`."""

    kind: Literal["story", "removed"]  # type: ignore[assignment]
    change: Change


class EditedTopics(Struct, kw_only=True):
    """The topics, as saved on the page. They add to the file, or replace it."""

    version: int = 0
    text: str = ""
    replaces_file: bool = False

    @property
    def name(self) -> Literal["topics"]:
        return "topics"


class EditedList(Struct, kw_only=True, tag_field="schema", tag="jianbao.list.v1"):
    """The watch list or word list, as saved on the page. It adds to the file, or replaces it.

    On Kafka, the watch list brings the `topics` with it.
    """

    name: Literal["watch", "words"]
    version: int = 0
    text: str = ""
    replaces_file: bool = False
    topics: EditedTopics | None = None


class Document(Struct, kw_only=True, tag_field="schema", tag="jianbao.document.v1"):
    """A text for the collection. One with the same `id` replaces it; `withdrawn` takes it out.

    A story's has its air `time`, and the `names` of its opening, by which its event is known.
    """

    id: Label
    kind: Literal["story", "news"] = "news"
    title: str = ""
    text: Annotated[str, Meta(max_length=limits.DOCUMENT_CHARACTERS)] = ""
    channel: str | None = None
    withdrawn: bool = False
    time: str | None = None
    names: list[Name] = []


class DeadLetter(Struct, kw_only=True, tag_field="schema", tag="jianbao.dead-letter.v1"):
    """A record that a stage could not take. `size` is its whole length, where `value` is cut."""

    stage: str
    topic: str
    partition: int
    offset: int
    timestamp: float | None
    key: bytes | None
    value: bytes | None
    size: int
    reason: str
    cause: str


class Source(Struct, omit_defaults=True):
    """Where a passage's first character came from."""

    id: str
    seq: tuple[int, int] | None = None
    time: str | None = None
    meta: dict[str, Any] | None = None


# The reason of a passage's `removed` that stands for an unheard stretch.
UNHEARD = "unheard"


class Passage(Struct, omit_defaults=True, tag_field="schema", tag="jianbao.passage.v1"):
    """Internal: a sentence, some removed text, or the close of a story, between two stages."""

    channel: str
    number: int
    run: str | int | None = None
    # When the segment that allowed this decision entered Kafka, in Unix seconds.
    entered: float | None = None
    source: Source | None = None
    sentence: Sentence | None = None
    removed: Removed | None = None
    closed_by: str | None = None
    # A break is found late: this many parts already sent belong to the next story.
    carried: int = 0
    # This many parts, up to this sentence, may yet be carried so.
    unsettled: int = 0
    # The neural engine's scores for each atom, so that its encoder runs only once.
    scores: bytes | None = None
    # How sure the sentence's marks are: see nlp/punctuation/confidence.py.
    confidence: bytes | None = field(default=None, name="doubts")
    degraded: list[str] = []


_SEGMENT_DECODER = msgspec.json.Decoder(Segment)
_FIX = "see the segment's fields in docs/messages.md"


def decode_segment(raw: bytes | str) -> Segment:
    """A checked segment from one JSON object, or an InputError that names the cause."""
    size = len(raw if isinstance(raw, bytes) else raw.encode(errors="replace"))
    if size > limits.SEGMENT_BYTES:
        raise InputError(
            f"the segment has {size:,} bytes, and the limit is {limits.SEGMENT_BYTES:,}; "
            "send it in pieces",
            "too_large",
        )
    try:
        segment = _SEGMENT_DECODER.decode(raw)
    except msgspec.ValidationError as error:
        raise InputError(f"{error}; {_FIX}", "invalid") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"{error}; a segment is one JSON object in UTF-8") from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply; flatten it", "too_large") from None
    _check_values(segment)
    return segment


def checked(segment: Segment) -> Segment:
    """Checks a segment that was built in Python, as if it had come as JSON."""
    try:
        return decode_segment(msgspec.json.encode(segment))
    except (TypeError, UnicodeError, RecursionError, OverflowError) as error:
        raise InputError(f"{error}; {_FIX}", "invalid") from None


def has_voice(segment: Segment) -> bool:
    """Whether somebody spoke, though the words may be unknown."""
    return bool(segment.text.strip() or segment.unheard)


def air_time(text: str) -> datetime:
    try:
        time: datetime = msgspec.convert(text, AirTime)
    except msgspec.ValidationError:
        raise InputError(
            f"time {text[:40]!r} is not RFC 3339; write it as 2026-01-31T19:00:00+08:00", "invalid"
        ) from None
    return time


def _check_values(segment: Segment) -> None:
    if segment.start is not None and segment.end is not None and segment.end < segment.start:
        raise InputError(
            f"end {segment.end} is before start {segment.start}; check the time stamps", "invalid"
        )
    if segment.time is not None:
        air_time(segment.time)
    if segment.meta and (
        _deeper_than(segment.meta, limits.META_DEPTH)
        or len(msgspec.json.encode(segment.meta)) > limits.META_BYTES
    ):
        raise InputError(
            f"meta is past {limits.META_BYTES:,} bytes or {limits.META_DEPTH} levels; "
            "keep it elsewhere and send its address",
            "too_large",
        )


def _deeper_than(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_deeper_than(item, levels - 1) for item in inner)
