"""What runners and stages tell each other, beside the messages on topics."""

from dataclasses import dataclass

from jianbao.base.messages import Segment

# The `closed_by` of a story that a Gap cut short.
GAP = "gap"


@dataclass(frozen=True, slots=True)
class Arrival:
    """A checked segment. `origin` names its record for good, since story ids follow from it.

    It `is_stamped` if its `time` is the record's, which a resend does not share.
    """

    segment: Segment
    origin: str
    entered: float | None = None
    is_stamped: bool = False


@dataclass(frozen=True, slots=True)
class Close:
    """The runner's word that a channel has ended: by `silence`, or by the `end` of its file."""

    channel: str
    closed_by: str
    entered: float | None = None


@dataclass(frozen=True, slots=True)
class Gap:
    """The runner's word that input or state was lost here. No story may reach across it."""

    entered: float | None = None


@dataclass(frozen=True, slots=True)
class Refusal:
    """A segment that a limit kept out. The runner reports it."""

    arrival: Arrival
    reason: str
    cause: str


@dataclass(frozen=True, slots=True)
class Notice:
    """Something to count: a `partial`, a `repeat`, a `gap` and so on. See docs/monitoring.md."""

    kind: str
    detail: str = ""
