"""The routes that read the archive, and correct its stories."""

from typing import Annotated, Literal

from litestar import Router, get, post
from litestar.params import FromPath
from msgspec import UNSET, Meta, Struct, UnsetType

from jianbao.base.errors import InputError
from jianbao.base.messages import Alert, Display, Story, Translation, Written
from jianbao.base.times import Zone
from jianbao.sinks.archive.coverage import Event, iso_time
from jianbao.sinks.archive.entries import Correction, Entry
from jianbao.sinks.archive.name_coverage import NameCoverage
from jianbao.sinks.archive.translations import Translations
from jianbao.text.atoms import Span
from jianbao.text.display import as_displayed
from jianbao.text.excerpts import best_sentence
from jianbao.text.query import Query
from jianbao.web.access import JSON, sent_as
from jianbao.web.fields import Fields, TheFields
from jianbao.web.parameters import TheBackend, TheFilter, ThePaging, TheZone


class Result(Struct):
    """A story with its corrections applied. `original` is its `display` as it came.

    `version` rises with each correction, and `corrections` is their history. `excerpt` is the
    index of the sentence that a search found, its text, and the spans that matched.
    """

    story: Story
    aired: str
    event: int | None
    watched: list[str]
    original: Display
    written: Written | None
    corrections: list[Correction]
    excerpt: tuple[int, str, list[Span]] | None
    version: int
    translation: Translation | None


class StoryPage(Struct):
    stories: list[Result]
    next: str | None


class AlertResult(Struct):
    """An alert, and once its story has ended, that story's id and the index of its sentence."""

    alert: Alert
    digest: str
    story: str | None
    sentence: int | None


class AlertPage(Struct):
    alerts: list[AlertResult]
    total: int
    next: str | None


class EventPage(Struct):
    """`is_capped` says that only the newest stories were counted.

    `since` is where the span began, if no filter said.
    """

    events: list[Event]
    total: int
    next: str | None
    is_capped: bool
    since: str | None


class Corrections(Struct, forbid_unknown_fields=True):
    """`names` maps a name as it is shown to its spelling. An empty text restores the original.

    `sentences` maps a sentence's index to its text. `event` is an event's id, `own` to take the
    story out of its event, or empty. With the `version` that it was made from, it overwrites
    no later correction of the same field.
    """

    headline: str | UnsetType = UNSET
    summary: str | UnsetType = UNSET
    names: Annotated[dict[str, str], Meta(max_length=100)] = {}
    sentences: Annotated[dict[str, str], Meta(max_length=100)] = {}
    event: Annotated[int, Meta(ge=0, le=2**62)] | Literal["own", ""] | UnsetType = UNSET
    removed: bool | UnsetType = UNSET
    version: Annotated[int, Meta(ge=0, le=2**30)] | None = None


class Restoration(Struct, forbid_unknown_fields=True):
    """The version `to` bring back, where 0 is the original, and the `version` last seen."""

    to: Annotated[int, Meta(ge=0, le=2**30)]
    version: Annotated[int, Meta(ge=0, le=2**30)] | None = None


class TranslationRequest(Struct, forbid_unknown_fields=True):
    language: Literal["en"] = "en"


def required(entry: Entry | None) -> Entry:
    if entry is None:
        raise InputError("the archive has no such story", "absent")
    return entry


def result_of(entry: Entry, zone: Zone, query: Query | None = None) -> Result:
    story = entry.corrected()
    return Result(
        story=story,
        aired=iso_time(entry.aired, zone),
        event=entry.event,
        watched=entry.watched,
        original=as_displayed(entry.story),
        written=entry.written,
        corrections=entry.corrections,
        excerpt=best_sentence(story, query) if query is not None else None,
        version=entry.version,
        translation=entry.translation(),
    )


@get("/stories", sync_to_thread=True)
def stories(
    backend: TheBackend,
    wanted: TheFilter,
    paging: ThePaging,
    time_zone: TheZone,
    fields: TheFields = "",
) -> StoryPage:
    """Searches the stories, newest first. One that arrives meanwhile shifts no page."""
    kept = Fields(fields, Result)
    hits, query = backend.archive.find(wanted, paging.limit + 1, paging.place)
    entries = backend.archive.entries(hits[: paging.limit])
    results = [kept.of(result_of(entry, time_zone, query)) for entry in entries]
    return StoryPage(results, paging.next_place(hits))


@get("/stories/{id:str}", sync_to_thread=True)
def story(
    backend: TheBackend, id: FromPath[str], time_zone: TheZone, fields: TheFields = ""
) -> Result:
    """Gives one story."""
    kept = Fields(fields, Result)
    result: Result = kept.of(result_of(required(backend.archive.entry(id)), time_zone))
    return result


@post("/stories/{id:str}/corrections", status_code=200, guards=[sent_as(JSON)], sync_to_thread=True)
def correct(
    backend: TheBackend, id: FromPath[str], data: Corrections, time_zone: TheZone
) -> Result:
    """Corrects a story, moves it to an event or removes it. Every earlier version is kept."""
    texts = {"headline": data.headline, "summary": data.summary}
    edits = [(field, "", text) for field, text in texts.items() if isinstance(text, str)]
    edits += [("name", name, text) for name, text in data.names.items()]
    edits += [("sentence", place, text) for place, text in data.sentences.items()]
    if data.event is not UNSET:
        edits.append(("event", "", str(data.event)))
    if data.removed is not UNSET:
        edits.append(("removed", "", "yes" * data.removed))
    return result_of(required(backend.archive.correct(id, edits, data.version)), time_zone)


@post("/stories/{id:str}/restore", status_code=200, guards=[sent_as(JSON)], sync_to_thread=True)
def restore(
    backend: TheBackend, id: FromPath[str], data: Restoration, time_zone: TheZone
) -> Result:
    """Brings back an earlier version of a story, as a new one. That may undo a join or a split."""
    return result_of(required(backend.archive.restore(id, data.to, data.version)), time_zone)


@post("/stories/{id:str}/translation", status_code=200, guards=[sent_as(JSON)], sync_to_thread=True)
def translate(
    backend: TheBackend, id: FromPath[str], data: TranslationRequest, time_zone: TheZone
) -> Result:
    """Asks for a story's transcript in English. Its `translation` fills as that is made."""
    translations = Translations(backend.archive.database)
    if not translations.are_made():
        raise InputError("nothing translates this archive; give --translate en", "absent")
    return result_of(required(translations.ask(id)), time_zone)


@get("/alerts", sync_to_thread=True)
def alerts(backend: TheBackend, wanted: TheFilter, paging: ThePaging) -> AlertPage:
    """Searches the alerts, newest first."""
    found, total = backend.archive.alerts(wanted, paging.limit, paging.offset)
    results = [AlertResult(k.alert, k.digest, k.story, k.sentence) for k in found]
    return AlertPage(results, total, paging.next_offset(total))


@get("/events", sync_to_thread=True)
def events(
    backend: TheBackend, wanted: TheFilter, paging: ThePaging, time_zone: TheZone
) -> EventPage:
    """Lists events by their coverage: of a search, of a span, or else of the last day on air."""
    found = backend.archive.events(wanted, time_zone, paging.limit, paging.offset, backend.digits)
    following = paging.next_offset(found.total)
    return EventPage(found.events, found.total, following, found.is_capped, found.since)


@get("/names/{name:path}", sync_to_thread=True)
def name(
    backend: TheBackend, name: FromPath[str], unnamed: TheFilter, time_zone: TheZone
) -> NameCoverage:
    """Counts a name's stories by day and channel, and the names that it appears with."""
    return backend.archive.name(name.removeprefix("/"), unnamed, time_zone)


router = Router(
    "/", route_handlers=[stories, story, correct, restore, translate, alerts, events, name]
)
