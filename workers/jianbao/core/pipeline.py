"""The four stages, chained in one process."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any, Unpack, cast

from jianbao.base.errors import InputError
from jianbao.base.messages import Alert, Document, Draft, Passage, Segment, Story, checked
from jianbao.base.options import Options, OptionValues
from jianbao.config import UserConfig
from jianbao.config.files import open_config
from jianbao.core.events import Arrival, Close, Refusal
from jianbao.core.names import NamesStage
from jianbao.core.origins import Origins
from jianbao.core.pos import PosStage
from jianbao.core.punctuation import PunctuationStage
from jianbao.core.stage import Context, Output, Stage
from jianbao.core.state import State
from jianbao.core.summary import SummaryStage
from jianbao.nlp.collection.store import Collection
from jianbao.nlp.punctuation.remembering import Predictions

STAGES: dict[str, Callable[[Options], Stage]] = {
    "punctuation": PunctuationStage,
    "pos": PosStage,
    "names": NamesStage,
    "summary": SummaryStage,
}
_DOCUMENTS_AT_ONCE = 500


class Pipeline:
    """Turns segments into stories, with no services. Keyword arguments are those of Options.

    `on_draft` is called with each draft of a story that is still open, and `on_alert` with
    each sentence that has a name of the `watch_list`. A list is read again when its file changes.
    """

    def __init__(
        self,
        *,
        on_draft: Callable[[Draft], None] | None = None,
        on_alert: Callable[[Alert], None] | None = None,
        **options: Unpack[OptionValues],
    ) -> None:
        self.options = Options(**cast(Any, options))
        self._on_draft, self._on_alert = on_draft, on_alert
        self._config_files = open_config(self.options)
        own = self.options if on_draft else replace(self.options, draft_seconds=0)
        self._stages = [new_stage(own) for new_stage in STAGES.values()]
        self._states = [stage.new_state() for stage in self._stages]
        self._collection = Collection(self.options)
        self._origins = Origins()
        self.predictions: Predictions | None = None

    def add_documents(self, documents: Iterable[Document]) -> None:
        """Adds news to the collection, which summaries are judged against."""
        remaining = iter(documents)
        while some := list(islice(remaining, _DOCUMENTS_AT_ONCE)):
            self._collection.apply(some)

    def feed(self, segment: Segment) -> list[Story]:
        """The stories that this segment ends. A bad one raises InputError, and changes nothing."""
        segment = checked(segment)
        return list(self.take(Arrival(segment, self._origins.of(segment))))

    def flush(self, channel: str | None = None) -> list[Story]:
        """Ends the open story of one channel, or of all."""
        names = list(self.open_channels) if channel is None else [channel]
        return [story for name in names for story in self.take(Close(name, "end"))]

    @property
    def open_channels(self) -> Mapping[str, object]:
        return self._states[0].channels

    def idle_seconds(self) -> Mapping[str, float]:
        """The idle time of each channel that has its own, for a live runner."""
        return self._config_files.reloaded().channels.idle_seconds

    def predict(self, segments: Iterable[Segment], channel: str) -> Iterator[Predictions]:
        """The `predictions` for each of a file's segments, and for its end. Any thread may read."""
        stage = self._stages[0]
        assert isinstance(stage, PunctuationStage)
        events: list[Arrival | Close] = [Arrival(segment, "") for segment in segments]
        return stage.predict([*events, Close(channel, "end")], self._config_files.reloaded())

    def take(self, event: Arrival | Close) -> Iterator[Story]:
        """Feeds a segment whose origin the runner knows, as a replay does, or closes a channel."""
        for output in self._step(0, event, self._config_files.reloaded()):
            if isinstance(output, Story):
                yield output
            elif isinstance(output, Document):
                self._collection.apply([output])
            elif isinstance(output, Draft) and self._on_draft:
                self._on_draft(output)
            elif isinstance(output, Alert) and self._on_alert:
                self._on_alert(output)
            elif isinstance(output, Refusal):
                raise InputError(output.cause, output.reason)

    def _step(self, number: int, message: object, config: UserConfig) -> Iterator[Output]:
        """Steps a stage and those after it. Passages go singly, so each sees the last story."""
        state = self._states[number]
        context = Context(config, self._collection.snapshot(), self.predictions)
        outputs = self._stages[number].step(state, [message], context)
        self._after_step(state)
        for output in outputs:
            if isinstance(output, Passage):
                yield from self._step(number + 1, output, config)
            else:
                yield output

    def _after_step(self, state: State[Any]) -> None:
        state.discard_changes()


class CheckpointedPipeline(Pipeline):
    """A pipeline whose state is saved and restored, as fields that are named for their stage."""

    def restore(self, stored: Mapping[str, bytes]) -> None:
        self._states = [
            stage.new_state(
                {f.partition("/")[2]: v for f, v in stored.items() if f.startswith(f"{name}/")}
            )
            for name, stage in zip(STAGES, self._stages, strict=True)
        ]

    def take_changes(self) -> dict[str, bytes | None]:
        return {
            f"{name}/{field}": value
            for name, state in zip(STAGES, self._states, strict=True)
            for field, value in state.take_changes().items()
        }

    def _after_step(self, state: State[Any]) -> None:
        """Keeps the changes, until they are taken."""
