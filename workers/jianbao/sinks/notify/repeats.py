"""Keeps an address from being told twice of one airing, when that is given again.

A sentence proves nothing, since a stock line is said every day. So an alert that looks like an
earlier one waits for its story, and the stories decide. In doubt, it is sent.
"""

import time
from collections.abc import Mapping
from math import inf
from typing import Any

from msgspec import Struct, json
from msgspec.structs import replace
from sqlalchemy import Connection, select, update

from jianbao.base.database import chunks
from jianbao.base.digests import digest_of
from jianbao.base.escapes import one_line
from jianbao.base.messages import Alert, Story
from jianbao.base.times import unix_time
from jianbao.sinks.notify.schema import alerts
from jianbao.text.airings import MOST, Airing, airing_of, is_same_airing, shared_runs

# How long an alert waits for a story that may never come.
STORY_SECONDS = 300
# Another engine may begin a sentence this much earlier.
_SENTENCE_SECONDS = 60
_COMPARED, _NEARBY = 50, 400


class AlertStory(Struct):
    """What is kept of an alert's story. `at` counts the letters before the alert's sentence."""

    airing: Airing
    at: int
    start: float | None
    seq: tuple[int, int] | None
    review: list[str]


def alert_stories(story: Story) -> dict[str, AlertStory]:
    """A story, for each of its alerts by id."""
    stories = {}
    for alert in story.alerts:
        before = airing_of(replace(story, sentences=story.sentences[: alert.sentence], removed=[]))
        kept = AlertStory(
            airing_of(story), len(before.letters), story.start, story.seq, story.review
        )
        stories[one_line(alert.id)] = kept
    return stories


def subject_of(alert: Alert) -> str:
    return digest_of(alert.channel, alert.name)


def lookalikes(
    connection: Connection, address: str, key: str, alert: Alert, own: str
) -> list[tuple[Alert, AlertStory]]:
    """The earlier alerts that this may repeat. `own` ends the keys of its own input."""
    rows = select(*alerts.c["key", "alert", "story"]).where(alerts.c.story.is_not(None))
    rows = rows.filter_by(address=address, subject=subject_of(alert)).where(alerts.c.key != key)
    rows = rows.where(~alerts.c.key.endswith(own)).order_by(alerts.c.received.desc())
    found, said, aired = [], airing_of(alert).letters, unix_time(alert.time)
    for row in connection.execute(rows.limit(_COMPARED)):
        old = json.decode(row.alert, type=Alert)
        if aired and (then := unix_time(old.time)) and abs(aired - then) > _SENTENCE_SECONDS:
            continue
        was = json.decode(row.story, type=AlertStory)
        shared = shared_runs(was.airing.letters[max(was.at - len(said), 0) :][:_NEARBY], said)
        shortest = min(len(said), len(airing_of(old).letters))
        if sum(run.size for run in shared) >= MOST * shortest:
            found.append((old, was))
    return found


def settle(connection: Connection, stories: Mapping[str, AlertStory], own: str) -> set[str]:
    """Gives alerts their stories. Returns the keys of the repeats, which now count as told."""
    repeats, now = set(), time.time()
    for ids in chunks(list(stories)):
        rows = select(alerts).where(alerts.c.id.in_(ids), alerts.c.story.is_(None))
        # One that a killed run left with no story gets this one, as it has the same id.
        for row in connection.execute(rows.order_by(alerts.c.received)).all():
            alert, story = json.decode(row.alert, type=Alert), stories[row.id]
            values: dict[str, Any] = {"story": json.encode(story)}
            if row.told is None:
                if row.received > now + 1:
                    values["received"] = row.received - STORY_SECONDS
                earlier = lookalikes(connection, row.address, row.key, alert, own)
                if any(_is_repeat(alert, story, *each) for each in earlier):
                    values["told"] = now
                    repeats.add(row.key)
            changed = update(alerts).filter_by(address=row.address, key=row.key)
            connection.execute(changed.values(values))
    return repeats


def _is_repeat(alert: Alert, story: AlertStory, old: Alert, was: AlertStory) -> bool:
    """Whether the stories are one airing, and the names are at the same place in it."""
    ours, theirs = story.airing, was.airing
    # A time that Kafka stamped says little of how long a story lasted.
    is_measured = None in (ours.time, theirs.time) or (ours.seconds and theirs.seconds)
    if not (is_measured or ours.time == theirs.time or alert.time == old.time):
        return False
    if _are_apart(story, was) or not is_same_airing(theirs, ours):
        return False
    at, then = _place(alert, story), _place(old, was)
    runs = shared_runs(theirs.letters, ours.letters)
    shift = next((run.a - run.b for run in reversed(runs) if run.b <= at), then - at)
    return abs(at + shift - then) < max(len(alert.heard), 2)


def _are_apart(one: AlertStory, other: AlertStory) -> bool:
    """Whether they were at different places in their runs, by seconds or by segments."""
    if one.start is not None and other.start is not None:
        later = one.start - other.start
        return not -(one.airing.seconds or inf) < later < (other.airing.seconds or inf)
    return bool(one.seq and other.seq and (one.seq[0] > other.seq[1] or other.seq[0] > one.seq[1]))


def _place(alert: Alert, story: AlertStory) -> int:
    before = replace(alert, sentence=alert.sentence[: alert.span[0]])
    return story.at + len(airing_of(before).letters)
