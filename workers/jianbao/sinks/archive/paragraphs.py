"""A digest as paragraphs, which each of its formats lays out in its own way."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Literal, NamedTuple
from urllib.parse import urlencode

from msgspec.structs import replace

from jianbao.sinks.archive.coverage import Airings, Event
from jianbao.sinks.archive.digest import Digest
from jianbao.sinks.archive.search import Filters
from jianbao.sinks.archive.sections import Section
from jianbao.sinks.archive.watched import WatchedName
from jianbao.sinks.archive.wording import Wording
from jianbao.text.review import Language, review_note

_TIMES_SHOWN, _CHANNELS_SHOWN = 3, 12
# A brief by topic is for sending, and says less of each event.
_CHANNELS_IN_BRIEF, _HEADLINES_IN_BRIEF = 4, 2
_RELATIVE_DAY = re.compile("[今昨明][天日早晨晚夜]|[前后後]天")


class Link(NamedTuple):
    text: str
    address: str


class Paragraph(NamedTuple):
    """A `link` follows the text. A heading's `mark` says why its item needs a look."""

    style: Literal["title", "section", "heading", "body", "quote", "review", "note"]
    text: str
    link: Link | None = None
    mark: str = ""


class Overview(NamedTuple):
    """A table with a row for each topic, and a chart that has each one's `counts` by `steps`."""

    columns: list[str]
    rows: list[list[str]]
    title: str
    steps: list[str]
    counts: list[list[int]]


def title_of(digest: Digest, language: Language) -> str:
    return digest.title or Wording(language)("brief" if digest.topics else "title")


def story_address(digest: Digest, story: str | None) -> str:
    return f"{digest.page}?{urlencode({'story': story})}" if digest.page and story else ""


def _sourced(text: str, digest: Digest, story: str | None, say: Wording) -> Paragraph:
    if address := story_address(digest, story):
        return Paragraph("note", text + say("|"), Link(say("open"), address))
    return Paragraph("note", text)


def _airings(airings: Airings, first: str | None, say: Wording) -> str:
    """A channel's times. `first` is the time to mark as the first of all."""
    times = dict[str, str]()
    for iso in airings.times:
        time = say.time(iso)
        times.setdefault(time, say("aside", time, say("first")) if iso == first else time)
    listed = [*times.values()][:_TIMES_SHOWN]
    more = say("times", airings.count) if airings.count > len(listed) else ""
    return f"{airings.channel} {say(',').join(listed)}{more}"


def _coverage(event: Event, most: int, say: Wording) -> str:
    channels = event.channels
    has_first = any(c.channel == event.first and c.times[0] == event.time for c in channels)
    first = event.time if has_first and len(channels) > 1 else None
    listed = [_airings(each, first, say) for each in channels[:most]]
    if len(channels) > most:
        listed.append(say("more channels", len(channels) - most))
    notes = [say(";").join(listed)]
    if len(channels) > 1:
        notes = [say("pair", say("coverage", len(channels), event.airings), notes[0])]
    if not has_first:
        notes.append(say("pair", say("first aired"), f"{event.first} {say.time(event.time)}"))
    fields = {"headline": event.headline_by, "summary": event.summary_by}
    for writer in ("model", "editor"):
        if written := [say(field) for field, author in fields.items() if author == writer]:
            notes.append(say(f"by {writer}", say("and").join(written)))
    return say("|").join(notes)


def opening(digest: Digest, say: Wording) -> Iterator[Paragraph]:
    """The span and the filters."""
    zone = say("beijing") if digest.zone == "Asia/Shanghai" else digest.zone
    span = say("aside", say.span(digest.since, digest.until), zone)
    counts = say("counts", digest.stories, len(digest.events) + digest.more_events)
    yield Paragraph("note", span + say("|") + counts)
    if filters := say.filters(digest.filters):
        yield Paragraph("note", say("|").join(filters))


def change_of(section: Section, say: Wording) -> str:
    if section.before is None:
        return say("unknown change")
    change = section.stories - section.before
    return say("change", change, section.before) if change else say("no change")


def _overview(digest: Digest, say: Wording) -> Iterator[Paragraph | Overview]:
    is_compared = any(section.before is not None for section in digest.topics)
    columns = ["topic", "stories column", "events column", *["change column"] * is_compared]
    rows = [
        [
            s.name,
            str(s.stories),
            str(len(s.events) + s.elsewhere + s.more_events),
            *[change_of(s, say)] * is_compared,
        ]
        for s in digest.topics
    ]
    steps = [*map(datetime.fromisoformat, digest.steps)]
    is_hourly = len(steps) < 2 or f"{steps[-1]:%H%M}" != "0000" or (steps[-1] - steps[0]).days < 2
    yield Paragraph("section", say("overview"))
    yield Overview(
        [*map(say, columns)],
        rows,
        say("chart"),
        [f"{at:%H:%M}" if is_hourly else f"{at.month}/{at.day}" for at in steps],
        [section.counts for section in digest.topics],
    )
    if is_compared:
        yield Paragraph("note", say("before"))


def _watched(digest: Digest, watched: WatchedName, say: Wording) -> Iterator[Paragraph]:
    is_english = say.language == "en"
    name = " ".join(filter(None, [watched.translation if is_english else "", watched.name]))
    yield Paragraph("heading", say("aside", name, say("mentions", watched.mentions)))
    for quote in watched.quotes:
        repeats = say("|") + say("repeats", quote.count - 1) if quote.count > 1 else ""
        if is_english and quote.translation:
            yield Paragraph("quote", quote.translation)
            yield Paragraph("note", say("chinese", quote.sentence))
        else:
            yield Paragraph("quote", quote.sentence)
        yield _sourced(f"{quote.channel} {say.time(quote.time)}{repeats}", digest, quote.story, say)
    if unquoted := watched.mentions - sum(quote.count for quote in watched.quotes):
        yield Paragraph("note", say("unquoted", unquoted))


def _in_english(event: Event) -> Event:
    def english(text: str) -> str:
        return event.translations.get(text, text)

    return replace(
        event,
        headline=english(event.headline),
        summary=english(event.summary),
        excerpt=english(event.excerpt),
        other_headlines=[*map(english, event.other_headlines)],
        other_summaries=[*map(english, event.other_summaries)],
    )


def _dated(summary: str, digest: Digest, event: Event, say: Wording) -> str:
    """In a brief of several days, a summary that says 今天 begins with the day that it aired."""
    since, until = map(datetime.fromisoformat, (digest.since, digest.until))
    if (until - since).days < 2 or not _RELATIVE_DAY.search(event.summary):
        return summary
    times = sorted(datetime.fromisoformat(at) for each in event.channels for at in each.times)
    # An editor's summary may be of another airing, and not every time of a long run is listed.
    if event.summary_by != "extract" or len(times) != len(event.stories):
        return summary
    return say("dateline", say("day", times[event.stories.index(event.story)]), summary)


def _events(digest: Digest, events: list[Event], say: Wording) -> Iterator[Paragraph]:
    channels = _CHANNELS_IN_BRIEF if digest.topics else _CHANNELS_SHOWN
    for number, chinese in enumerate(events, 1):
        event = _in_english(chinese) if say.language == "en" else chinese
        mark = review_note(event.review, say.language)
        yield Paragraph("heading", say("numbered", number, event.headline), mark=mark)
        source = _coverage(event, channels, say)
        if mark and digest.topics:  # its reader is not the one who must look
            source += say("|") + mark
        elif mark:
            yield Paragraph("review", mark)
        if event.summary.rstrip("。.") != event.headline.rstrip("。."):
            rest = event.summary.removeprefix(f"{event.headline}。")
            yield Paragraph("body", _dated(rest, digest, chinese, say))
        for summary in event.other_summaries:
            yield Paragraph("body", say("pair", say("edited"), summary))
        if event.excerpt:
            yield Paragraph("quote", event.excerpt)
        if event != chinese:
            yield Paragraph("note", say("chinese", chinese.headline))
        yield _sourced(source, digest, event.story, say)
        if others := event.other_headlines:
            listed = others[:_HEADLINES_IN_BRIEF] if digest.topics else others
            more = say("more headlines", len(others)) if listed != others else ""
            yield Paragraph("note", say("pair", say("related"), say(";").join(listed) + more))


def _section(digest: Digest, section: Section, say: Wording) -> Iterator[Paragraph]:
    yield Paragraph("section", section.name)
    yield Paragraph("note", say("|").join(say.filters(Filters(section.search, section.channels))))
    yield from _events(digest, section.events, say)
    left = {"elsewhere": section.elsewhere, "more events": section.more_events}
    if not section.stories:
        yield Paragraph("body", say("no topic news"))
    elif notes := [say(key, count) for key, count in left.items() if count]:
        yield Paragraph("note", " ".join(notes))


def closing(digest: Digest, say: Wording) -> Iterator[Paragraph]:
    """What is left out. Under topics, each section says that itself."""
    if digest.topics:
        return
    if digest.more_events:
        yield Paragraph("body", say("more events", digest.more_events))
    elif not digest.events:
        yield Paragraph("body", say("no match" if say.filters(digest.filters) else "no news"))
    if digest.other_stories:
        yield Paragraph("note", say("not news", digest.other_stories))


def paragraphs(digest: Digest, language: Language = "zh") -> Iterator[Paragraph | Overview]:
    say = Wording(language)
    yield Paragraph("title", title_of(digest, language))
    yield from opening(digest, say)
    yield Paragraph("note", say("automatic"))
    if digest.topics:
        yield from _overview(digest, say)
    for section in digest.topics:
        yield from _section(digest, section, say)
    if digest.watched:
        yield Paragraph("section", say("watched"))
    for watched in digest.watched:
        yield from _watched(digest, watched, say)
    if not digest.topics:
        yield Paragraph("section", say("events"))
        yield from _events(digest, digest.events, say)
    yield from closing(digest, say)
