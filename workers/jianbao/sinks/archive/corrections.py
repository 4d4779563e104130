"""Adds editors' corrections to a story's history. None is ever changed or taken out."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import inf, nextafter

from msgspec.structs import replace
from sqlalchemy import Connection, delete, select

from jianbao.base import limits
from jianbao.base.database import chunks
from jianbao.base.errors import InputError
from jianbao.base.escapes import printable
from jianbao.base.messages import Story
from jianbao.sinks.archive.counters import take_numbers
from jianbao.sinks.archive.entries import (
    EVENT,
    Correction,
    Entry,
    key_of_name,
    load_entries,
    standing,
)
from jianbao.sinks.archive.schema import corrections, stories
from jianbao.sinks.archive.visibility import refresh
from jianbao.text.airings import airing_of
from jianbao.text.atoms import spoken
from jianbao.text.display import shown
from jianbao.text.name_keys import name_key
from jianbao.text.retyping import carried, sentence_keys

# A field, the name as it is shown or the sentence's index or key, and a text. An empty text undoes.
Edit = tuple[str, str, str]
# The texts that are to stand, by field and key.
Wanted = dict[tuple[str, str], str]
LONGEST = {"headline": 200, "summary": 2_000, "name": 64, "sentence": limits.HELD_CHARACTERS}
# As the text of an `event`, it takes a story out of the one that it is in.
OWN_EVENT = "own"


def correct(
    connection: Connection, entry: Entry, edits: Sequence[Edit], version: int | None
) -> None:
    """Saves edits that were made while looking at a `version`, or at the latest."""
    seen, wanted = at_version(entry, version), Wanted()
    for field, name, given in edits:
        if len(text := printable(given)) > LONGEST.get(field, 20):
            raise InputError(f"the {field} is past {LONGEST[field]:,} characters; shorten it")
        if field == "sentence":
            wanted |= _sentence(entry, name, text)
        elif field == "name":
            wanted |= {(field, key): text for key in _names_meant(seen, name, is_undo=not text)}
        else:
            wanted[field, ""] = _event(connection, entry, text) if field == "event" else text
    save(connection, entry, seen, wanted)


def at_version(entry: Entry, version: int | None) -> Entry:
    """The entry with its corrections up to a version, or with all."""
    if version is None:
        return entry
    if not 0 <= version <= entry.version:
        raise InputError(f"the story has no version {version}; load it again", "conflict")
    return replace(entry, corrections=[c for c in entry.corrections if c.version <= version])


def _sentence(entry: Entry, name: str, text: str) -> Wanted:
    keys = sentence_keys(entry.story.sentences)
    numbers = {each: n for n, key in enumerate(keys) for each in (key, str(n))}
    if name not in numbers:
        raise InputError(
            f"the story has no sentence {name[:40]!r}; it has {len(keys)}, counted from 0",
            "no_sentence",
        )
    if text and not spoken(text):
        raise InputError("a sentence needs a letter or a digit", "empty_sentence")
    is_undo = text == shown(entry.respelled().sentences[numbers[name]]).text
    return {("sentence", keys[numbers[name]]): "" if is_undo else text}


def _event(connection: Connection, entry: Entry, text: str) -> str:
    """An event's id, or nothing for the story's own. Taken out of one, it gets a new id."""
    others = select(stories.c.key).where(stories.c.key != entry.key).limit(1)
    if text == OWN_EVENT:
        if entry.event is None or connection.scalar(others.filter_by(event=entry.event)) is None:
            return standing(entry.corrections).get(EVENT, "")
        return str(take_numbers(connection, "stories")[0])
    own = connection.scalar(select(stories.c.own_event).filter_by(key=entry.key))
    if not text or int(text) == own:
        return ""
    if int(text) != entry.event and connection.scalar(others.filter_by(event=int(text))) is None:
        raise InputError(f"the archive has no event {text}; check the id", "absent")
    return text


def _names_meant(entry: Entry, name: str, is_undo: bool) -> set[str]:
    """The keys of the names that are shown so. Failing that, of those that once were."""
    asked, spellings = name_key(printable(name)), entry.spellings
    original = {key_of_name(each) for each in entry.retyped().names} | spellings.keys()
    corrected = {key for key, text in spellings.items() if name_key(text) == asked}
    untouched = {asked} & (original - spellings.keys())
    earlier = {c.name for c in entry.corrections if c.field == "name" and name_key(c.text) == asked}
    seen = corrected if is_undo else corrected | untouched
    if not asked or not (meant := seen or {asked} & original or earlier):
        raise InputError(f"the story has no name {name[:40]!r}; give it as the page shows it")
    return meant


def changed(entry: Entry, seen: Entry, wanted: Wanted) -> Wanted:
    """What differs from the latest version. None of it may have changed since it was `seen`."""
    now, then = standing(entry.corrections), standing(seen.corrections)
    changes = {place: text for place, text in wanted.items() if text != now.get(place, "")}
    for field, name in changes:
        if (theirs := now.get((field, name), "")) != then.get((field, name), ""):
            done = f"changed the {field} to {theirs[:200]!r}" if theirs else f"restored the {field}"
            raise InputError(f"somebody else has {done}; look at it, and save again", "conflict")
    return changes


def save(connection: Connection, entry: Entry, seen: Entry, wanted: Wanted) -> None:
    if changes := changed(entry, seen, wanted):
        note(connection, entry, changes)
        refresh(connection, [entry.key])


def note(connection: Connection, entry: Entry, wanted: Wanted) -> None:
    """Adds what differs to the history, as one version."""
    # One save is one time, and a later save a later time, even if the clock is set back.
    latest = max((each.made for each in entry.corrections), default=0)
    made, changes = max(time.time(), nextafter(latest, inf)), changed(entry, entry, wanted)
    _append(connection, entry.key, [Correction(*at, text, made) for at, text in changes.items()])


def _append(connection: Connection, story: int, added: Sequence[Correction]) -> None:
    keys = take_numbers(connection, "corrections", len(added))
    rows = [
        {
            "key": key,
            "story": story,
            "field": c.field,
            "name": c.name,
            "text": c.text,
            "made": c.made,
        }
        for key, c in zip(keys, added, strict=True)
    ]
    if rows:
        connection.execute(corrections.insert(), rows)


def carry_over(connection: Connection, heirs: Mapping[int, Sequence[Entry]]) -> None:
    """Moves the histories of replaced stories to their heirs, the likeliest of which is first."""
    histories: dict[tuple[int, str, str], list[Correction]] = defaultdict(list)
    for some in chunks([*heirs]):
        asked = select(*corrections.c["story", "field", "name", "text", "made"])
        asked = asked.where(corrections.c.story.in_(some)).order_by(corrections.c.key)
        for story, field, name, text, made in connection.execute(asked):
            histories[story, field, name].append(Correction(field, name, text, made))
        connection.execute(delete(corrections).where(corrections.c.story.in_(some)))
    inherited: dict[int, list[list[Correction]]] = defaultdict(list)
    for (story, _, _), history in histories.items():
        for heir in _heirs_of(history, heirs[story]):
            inherited[heir.key].append(history)
    for key, parts in inherited.items():
        merged = sorted(
            {c for part in parts for c in part}, key=lambda c: (c.made, c.field, c.name)
        )
        # Where two stories became one, an undo in one does not undo the other's correction.
        kept, made = standing(merged), merged[-1].made
        for last in sorted((part[-1] for part in parts), key=lambda c: -c.made):
            if last.text and (last.field, last.name) not in kept:
                kept[last.field, last.name] = last.text
                merged.append(replace(last, made=nextafter(made, inf)))
        _append(connection, key, merged)


def _heirs_of(history: Sequence[Correction], heirs: Sequence[Entry]) -> Sequence[Entry]:
    """A name goes to each story that says it, and a headline or summary to the one it is about."""
    field, name = history[0].field, history[0].name
    if field == "name":
        return [heir for heir in heirs if says(heir.story, name)] or heirs[:1]
    if field == "sentence":
        return [next((h for h in heirs if name in sentence_keys(h.story.sentences)), heirs[0])]
    if field not in ("headline", "summary"):
        return heirs[:1]
    text = next((each.text for each in reversed(history) if each.text), "")
    return [max(heirs, key=lambda heir: likeness(text, heir.story))]


def carry_sentences(
    connection: Connection, replaced: Sequence[Entry], heirs: Mapping[int, Sequence[Entry]]
) -> None:
    """Makes again the corrections of those `replaced` stories' sentences that no heir has whole."""
    for old in (old for old in replaced if old.typed):
        keys, entries = (
            sentence_keys(old.story.sentences),
            load_entries(connection, [h.key for h in heirs[old.key]]),
        )
        kept = {key for entry in entries for key in sentence_keys(entry.story.sentences)}
        lost = [
            (old.story.sentences[n], text) for n, text in old.typed.items() if keys[n] not in kept
        ]
        for entry in entries if lost else ():
            own, typed = sentence_keys(entry.story.sentences), entry.typed
            found = carried(lost, entry.story.sentences).items()
            note(
                connection,
                entry,
                {("sentence", own[n]): text for n, text in found if n not in typed},
            )


def likeness(text: str, story: Story) -> int:
    """How many of a text's pairs of characters a story says."""
    keyed, said = name_key(text), airing_of(story).letters
    return sum(pair in said for pair in {keyed[at : at + 2] for at in range(len(keyed) - 1)})


def says(story: Story, name: str) -> bool:
    return name in map(key_of_name, story.names) or name in airing_of(story).letters
