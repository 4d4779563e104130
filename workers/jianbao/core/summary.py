"""The last stage: gathers each channel's passages, and publishes a story when it ends.

Alerts leave from here too: this stage has the names and words that tell a true one from a false
one, and an outbox that resends the same bytes even where the watch list has changed since.
"""

from collections.abc import Iterator, Mapping, Sequence

from jianbao.base.messages import UNHEARD, Alert, Passage, StoryAlert
from jianbao.base.options import Options
from jianbao.config import UserConfig
from jianbao.core.alerts import AlertFinder
from jianbao.core.drafts import DueDraft, due_draft, without_stale_drafts
from jianbao.core.events import GAP, Gap, Notice
from jianbao.core.open_story import OpenStory, decode_parts
from jianbao.core.stage import Context, Output, Stage
from jianbao.core.state import State
from jianbao.core.story_builder import StoryBuilder, as_document
from jianbao.core.topic_alerts import sentence_alerts, story_alerts
from jianbao.ml.model_folder import ModelFolder
from jianbao.nlp.names.mending import NameMender


class SummaryStage(Stage):
    def __init__(self, options: Options) -> None:
        mender = NameMender(ModelFolder(options.models))
        self._options, self._builder = options, StoryBuilder(options, mender)
        self._alerts, self._mender = AlertFinder(mender), mender

    def new_state(self, stored: Mapping[str, bytes] | None = None) -> State[OpenStory]:
        return State(OpenStory, stored)

    def step(
        self, state: State[OpenStory], batch: Sequence[Passage | Gap], context: Context
    ) -> list[Output]:
        outputs: list[Output | DueDraft] = []
        for passage in batch:
            # A partition's passages are numbered one by one, so a jump is a loss upstream.
            if isinstance(passage, Gap) or passage.number > state.number + 1:
                outputs += self._close_all(state, context)
            if isinstance(passage, Passage) and passage.number > state.number:
                state.number = passage.number
                story = self._load(state, passage.channel, context.config)
                outputs += self._take(story, passage, context)
                state.put(passage.channel, story if story.parts else None)
        return [
            self._builder.draft(decode_parts(due.parts), due.number, context)
            if isinstance(due, DueDraft)
            else due
            for due in without_stale_drafts(outputs)
        ]

    def _load(self, state: State[OpenStory], name: str, config: UserConfig) -> OpenStory:
        """A channel's open story. An earlier release stored no alerts, so they are found again."""
        stored = state.channels.get(name) or OpenStory()
        if len(stored.alerts) == len(stored.parts):
            return stored
        story = OpenStory(continues=stored.continues, drafts=stored.drafts)
        for passage in decode_parts(stored.parts):
            self._note_parted(story, passage, config)
            self._add(story, passage, config)
        return story

    def _note_parted(self, story: OpenStory, passage: Passage, config: UserConfig) -> list[Alert]:
        alerts = self._alerts.find_parted(story, passage, config)
        for alert in alerts:
            story.alerts[-1].append(alert.id)
        return alerts

    def _add(self, story: OpenStory, passage: Passage, config: UserConfig) -> list[Alert]:
        said, alerts = passage.sentence or passage.removed, self._alerts.find(passage, config)
        story.add(passage, said.text if said else "", [alert.id for alert in alerts])
        return alerts

    def _note_topics(self, story: OpenStory, passage: Passage, config: UserConfig) -> list[Alert]:
        raised = [id for ids in story.alerts for id in ids] if config.topics else []
        alerts = sentence_alerts(passage, raised, config, self._mender)
        story.alerts[-1] += [alert.id for alert in alerts]
        return alerts

    def _close_all(self, state: State[OpenStory], context: Context) -> Iterator[Output]:
        for name in list(state.channels):
            yield from self._publish(self._load(state, name, context.config), 0, GAP, context)
            state.put(name, None)

    def _take(
        self, story: OpenStory, passage: Passage, context: Context
    ) -> Iterator[Output | DueDraft]:
        if said := passage.sentence or passage.removed:
            yield from self._note_parted(story, passage, context.config)
            if not story.has_room(said.text):
                yield from self._publish(story, 0, "limit", context)
            yield from self._add(story, passage, context.config)
            yield from self._note_topics(story, passage, context.config)
        if passage.sentence and self._options.draft_seconds:
            yield from due_draft(story, passage.unsettled, self._options.draft_seconds)
        if passage.closed_by:
            yield from self._publish(story, passage.carried, passage.closed_by, context)
            story.continues = None

    def _publish(
        self, held: OpenStory, carried: int, closed_by: str, context: Context
    ) -> Iterator[Output]:
        if len(held.parts) <= carried:
            return
        parts, alerts = held.take(len(held.parts) - carried)
        story = self._builder.story(parts, closed_by, context)
        story.alerts = alerts
        for sentence, alert in [*story_alerts(story, parts, context.config)]:
            story.alerts.append(StoryAlert(alert.id, sentence))
            yield alert
        story.alerts.sort(key=lambda raised: raised.sentence)
        story.review += [UNHEARD] * bool(story.unheard)
        story.continues, held.continues = held.continues, story.id
        if closed_by == GAP:
            story.degraded.append(GAP)
            yield Notice(GAP)
        yield story
        if "summary" in story.degraded:
            yield Notice("model_failure", "summary")
        if story.kind == "story" and not self._options.freeze_collection:
            yield as_document(story)
