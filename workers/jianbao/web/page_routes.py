"""The page's own routes, which may change with any release."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from litestar import Router, get
from litestar.params import FromPath, FromQuery
from msgspec import Struct

from jianbao.base.errors import InputError
from jianbao.base.messages import Name
from jianbao.runtime.briefs import current_lists
from jianbao.sinks.archive.alert_search import KeptAlert
from jianbao.sinks.archive.entries import Correction, Entry
from jianbao.sinks.archive.search import Filter, Hit
from jianbao.sinks.archive.translations import Translations
from jianbao.text.display import as_displayed
from jianbao.text.query import Query
from jianbao.text.review import REASONS
from jianbao.web.backend import Backend
from jianbao.web.cards import (
    AlertCard,
    Card,
    ChannelOnAir,
    Fix,
    Line,
    alert_card,
    card_of,
    channel_on_air,
    lines_of,
    name_fixes,
)
from jianbao.web.parameters import TheBackend, TheFilter, ThePaging
from jianbao.web.story_routes import required

# Stories that match are counted up to this many.
_COUNTED = 1_000
_CHANNELS_ON_AIR, _CHANNELS_LISTED, _NAMES_LISTED = 60, 200, 20


class Features(Struct):
    """What this server has. `reasons` words each value of `review`, in each language.

    A brief can be sent to the `addresses`. With `media`, a transcript's story may have sound too.
    """

    audio: bool
    is_temporary: bool
    zone: str | None
    reasons: dict[str, dict[str, str]]
    addresses: list[str]
    media: bool


class CardPage(Struct):
    """If it `is_capped`, there are more than `total`."""

    items: list[Card]
    total: int
    is_capped: bool
    next: str | None


class Neighbour(Struct):
    id: str
    headline: str


class OpenedStory(Struct):
    """It can be joined to the story `before` or `after` it. `fixes` are those of its names."""

    card: Card
    lines: list[Line]
    corrections: list[Correction]
    fixes: list[Fix]
    before: Neighbour | None
    after: Neighbour | None
    can_translate: bool


class AlertCardPage(Struct):
    items: list[AlertCard]
    total: int
    next: str | None


class Choices(Struct):
    """How many stories each channel or name would give. A capped count is of the newest only."""

    channels: list[tuple[str, int]]
    are_channels_capped: bool
    names: list[Name]
    are_names_capped: bool
    topics: list[str]
    watched: list[str]


class Live(Struct):
    channels: list[ChannelOnAir]
    total: int


@get("/features", sync_to_thread=False)
def features(backend: TheBackend) -> Features:
    """Says what this server has."""
    reasons = {reason: dict[str, str](**words) for reason, words in REASONS.items()}
    addresses = backend.courier.labels if backend.courier else []
    audio, media = bool(backend.recordings), bool(backend.media)
    return Features(audio, backend.is_temporary, backend.zone, reasons, addresses, media)


def _cards(backend: Backend, entries: Sequence[Entry], query: Query) -> list[Card]:
    airings = backend.archive.airings(entries)
    return [
        card_of(entry, query, 1 if entry.event is None else airings[entry.event], backend.digits)
        for entry in entries
    ]


def _has_only_channels(wanted: Filter) -> bool:
    return not wanted.is_of_content and wanted.since is None and wanted.until is None


@get("/stories", sync_to_thread=True)
def story_cards(backend: TheBackend, wanted: TheFilter, paging: ThePaging) -> CardPage:
    """Gives a page of a search, as cards."""
    archive = backend.archive
    hits, query = archive.find(wanted, paging.limit + 1, paging.place)
    if _has_only_channels(wanted):
        counts = archive.channels()
        total = sum(n for name, n in counts if name in wanted.channels or not wanted.channels)
        is_capped = False
    else:
        is_whole = not paging.cursor and len(hits) <= paging.limit
        found = len(hits if is_whole else archive.find(wanted, _COUNTED + 1)[0])
        total, is_capped = min(found, _COUNTED), found > _COUNTED
    cards = _cards(backend, archive.entries(hits[: paging.limit]), query)
    return CardPage(cards, total, is_capped, paging.next_place(hits))


@get("/stories/{id:str}", sync_to_thread=True)
def opened_story(backend: TheBackend, id: FromPath[str]) -> OpenedStory:
    """Gives a story's card, its transcript and the history of its corrections."""
    entry = required(backend.archive.entry(id))
    [card] = _cards(backend, [entry], Query())
    can_translate = Translations(backend.archive.database).are_made()
    words = current_lists(backend.archive, backend.files).words
    before, after = (
        Neighbour(other.story.id, as_displayed(other.shown(backend.digits)).headline)
        if other
        else None
        for other in backend.archive.neighbours(entry)
    )
    lines, fixes = lines_of(entry, backend.digits, words), name_fixes(entry, words)
    return OpenedStory(card, lines, entry.corrections, fixes, before, after, can_translate)


def _alert_cards(backend: Backend, found: Sequence[KeptAlert]) -> list[AlertCard]:
    hits = {kept.key: Hit(kept.aired, kept.key) for kept in found if kept.key is not None}
    entries = {entry.story.id: entry for entry in backend.archive.entries([*hits.values()])}
    return [alert_card(kept, entries.get(kept.story or ""), backend.digits) for kept in found]


@get("/alerts", sync_to_thread=True)
def alert_cards(backend: TheBackend, wanted: TheFilter, paging: ThePaging) -> AlertCardPage:
    """Gives a page of alerts, as cards."""
    found, total = backend.archive.alerts(wanted, paging.limit, paging.offset)
    return AlertCardPage(_alert_cards(backend, found), total, paging.next_offset(total))


@get("/alerts/{id:str}", sync_to_thread=True)
def linked_alert(backend: TheBackend, id: FromPath[str]) -> AlertCard:
    """Gives the alert that a notification links to."""
    if not (kept := backend.archive.alert(id)):
        raise InputError("the archive has no such alert", "absent")
    return _alert_cards(backend, [kept])[0]


@get("/choices", sync_to_thread=True)
def choices(backend: TheBackend, wanted: TheFilter) -> Choices:
    """Gives the channels and the commonest names, under the other filters."""
    archive, everywhere = backend.archive, replace(wanted, channels=[])
    named = archive.tally(replace(wanted, names=[]), _COUNTED)
    if _has_only_channels(wanted):
        counts, is_capped = archive.channels(), False
    else:
        is_same = not (wanted.channels or wanted.names)
        found = named if is_same else archive.tally(everywhere, _COUNTED)
        counts, is_capped = found.channels, found.is_capped
    listed = Counter(dict(counts)).most_common(_CHANNELS_LISTED)
    # A channel can be chosen before its first story has ended.
    speaking = {speech.channel: 0 for speech in backend.on_air.speech()[:_CHANNELS_ON_AIR]}
    channels = sorted((speaking | dict(listed)).items())
    lists, names = current_lists(archive, backend.files), named.alongside[:_NAMES_LISTED]
    topics, watched = [topic.name for topic in lists.topics], [*lists.watch.spellings]
    return Choices(channels, is_capped, names, named.is_capped, topics, watched[-_NAMES_LISTED:])


@get("/on-air", sync_to_thread=True)
def on_air(
    backend: TheBackend,
    channel: FromQuery[str] = "",
    name: FromQuery[str] = "",
    search: FromQuery[str] = "",
) -> Live:
    """Gives the latest words and the draft of each channel that is in mid-story."""
    # The archive knows the aliases. With no filter, the words show though it is down.
    searched, named = (
        backend.archive.find(wanted, 0)[1] if wanted.is_of_content else Query()
        for wanted in (Filter(search=search), Filter(names=[name] if name else []))
    )
    found = [
        speech
        for speech in backend.on_air.speech()
        if channel in ("", speech.channel)
        and searched.matches(speech.text + speech.partial)
        and (not name or named.spans(speech.text + speech.partial))
    ]
    lit = Query(lit=searched.lit + named.lit)
    cards = [channel_on_air(speech, lit, backend.digits) for speech in found[:_CHANNELS_ON_AIR]]
    return Live(cards, len(found))


router = Router(
    "/page",
    route_handlers=[
        features,
        story_cards,
        opened_story,
        alert_cards,
        linked_alert,
        choices,
        on_air,
    ],
)
