"""The ways out, behind one protocol that both runners drive."""

from collections.abc import Mapping
from typing import Literal, Protocol, runtime_checkable

from jianbao.base.messages import Alert, Draft, Segment, Story, Translation, Written

Message = Story | Draft | Alert | Written | Translation
Status = Literal["live", "waiting", "reading", "finished", "archive"]

# An older draft's story has ended unseen, or its workers have stopped.
DRAFT_SECONDS = 600


class Sink(Protocol):
    """Takes messages of its `kinds`. Only `write` is needed. Each topic calls it from a thread."""

    kinds: tuple[type[Message], ...] = (Story, Draft, Alert)

    def write(self, message: Message) -> None:
        """Takes one message. It may come twice, and the kinds in any order."""

    def write_segment(self, segment: Segment) -> None:
        """Takes each segment, before the stories that it ends. On Kafka, only the page does."""
        return

    def set_status(self, status: Status) -> None:
        """Learns how the input stands. It is `waiting` in an outage of Kafka."""
        return

    def flush(self) -> None:
        """Delivers what is held back: after each event of a live source, and at the end.

        Once it returns, all that was written is safe. After an Outage, it is called again.
        """
        return


@runtime_checkable
class OffsetKeeper(Protocol):
    """A sink that stores how far each partition has been read, along with the messages."""

    def offset(self, partition: str) -> int:
        """The stored offset, or 0."""

    def keep_offsets(self, offsets: Mapping[str, int]) -> None:
        """Takes the offsets that hold once the next flush is done."""
