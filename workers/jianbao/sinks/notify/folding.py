"""Decides which alerts of one name are about one event, before their stories have ended."""

import time
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from jianbao.base.messages import Alert, Story
from jianbao.base.times import unix_time
from jianbao.ml.events.report import Report, report_of
from jianbao.ml.events.scorer import SAME_EVENT, EventScorer

_HEARD, _STORIES = 5_000, 2_000
# How long an event is remembered, and how far apart two sentences of an open story may be.
_EVENT_SECONDS, _STORY_SECONDS = 6 * 3600, 300
_COMPARED = 50


class _Ended(NamedTuple):
    """A story that raised alerts. Each is known by its channel and id."""

    id: str
    continues: str | None
    alerts: frozenset[tuple[str, str]]
    report: Report


@dataclass
class _Heard:
    key: str
    alert: Alert
    sentence: Report
    received: float
    story: _Ended | None
    event: str = ""

    def shares_story(self, earlier: "_Heard") -> bool:
        ours, theirs = self.alert, earlier.alert
        if (ours.channel, ours.run) != (theirs.channel, theirs.run):
            return False
        if self.story and earlier.story:
            return self.story is earlier.story or self.story.continues == earlier.story.id
        seconds = abs((ours.start or 0) - (theirs.start or 0))
        is_near = max(seconds, self.received - earlier.received) < _STORY_SECONDS
        return is_near and not (self.story or earlier.story)


class AlertGrouper:
    """Alerts are compared by their stories where those have ended, and else by their sentences."""

    def __init__(self, scorer: EventScorer) -> None:
        self._scorer = scorer
        self._heard: dict[str, _Heard] = {}
        self._stories: deque[_Ended] = deque(maxlen=_STORIES)

    def event_of(self, key: str, alert: Alert) -> str:
        if key in self._heard:
            return self._heard[key].event
        # On Kafka, a story may be read before its alerts.
        ended = (s for s in reversed(self._stories) if (alert.channel, alert.id) in s.alerts)
        sentence = Report.of(alert.sentence, alert.mentions, unix_time(alert.time), alert.channel)
        heard = _Heard(key, alert, sentence, time.time(), next(ended, None))
        heard.event = self._joined(heard, list(self._heard.values()))
        self._heard[key] = heard
        if len(self._heard) > _HEARD:
            del self._heard[next(iter(self._heard))]
        return heard.event

    def _joined(self, heard: _Heard, earlier: list[_Heard]) -> str:
        since, name = heard.received - _EVENT_SECONDS, heard.alert.name
        same = [h for h in reversed(earlier) if h.alert.name == name and h.received > since]
        if found := next((h for h in same if heard.shares_story(h)), None):
            return found.event
        events = defaultdict(list)
        for other in same[:_COMPARED]:
            events[other.event].append(other)
        scores = {event: self._score(heard, members) for event, members in events.items()}
        joined = (event for event, score in scores.items() if score >= SAME_EVENT)
        return max(joined, key=scores.__getitem__, default=heard.key)

    def _score(self, heard: _Heard, event: Sequence[_Heard]) -> float:
        if heard.story and (ended := dict.fromkeys(h.story.report for h in event if h.story)):
            return self._scorer.score_with_all(heard.story.report, ended)
        return self._scorer.score_with_all(heard.sentence, (h.sentence for h in event))

    def end(self, story: Story) -> dict[str, str]:
        """The new event of each alert that this story shows to have been misplaced.

        A break is found late, so the next story's first alerts may have come already.
        """
        alerts = frozenset((story.channel, alert.id) for alert in story.alerts)
        if not alerts:
            return {}
        ended = _Ended(story.id, story.continues, alerts, report_of(story))
        # With no air time, a later file's alert may have the same id.
        self._stories += [ended] if story.time else []
        everything, moved = list(self._heard.values()), {}
        for at, heard in enumerate(everything):
            if heard.story or heard.alert.channel != story.channel:
                continue
            heard.story = ended if (story.channel, heard.alert.id) in alerts else None
            if (event := self._joined(heard, everything[:at])) != heard.event:
                heard.event = moved[heard.key] = event
        return moved
