"""The one interface between the stages and the runners that drive them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from jianbao.base.messages import Alert, Document, Draft, Passage, Story
from jianbao.config import EMPTY_CONFIG, UserConfig
from jianbao.core.events import Notice, Refusal
from jianbao.core.state import State
from jianbao.nlp.collection.snapshot import Snapshot
from jianbao.nlp.punctuation.remembering import Predictions

Output = Passage | Story | Draft | Alert | Document | Refusal | Notice


class Context(NamedTuple):
    """What a step sees of the world. A runner that follows no collection gives no snapshot.

    `predictions` spares `punctuation` the windows that are in it, and gets the others.
    """

    config: UserConfig = EMPTY_CONFIG
    snapshot: Snapshot | None = None
    predictions: Predictions | None = None


class Stage(Protocol):
    """A pure step over one partition's state, with no I/O and no clock."""

    def new_state(self, stored: Mapping[str, bytes] | None = None) -> State[Any]:
        """An empty state, or the one that a checkpoint stored. By default it holds no channel."""
        return State(type(None))

    def step(self, state: State[Any], batch: Sequence[Any], context: Context) -> Sequence[Output]:
        """Changes `state`, and returns what follows. Each Passage goes on to the next stage."""
