"""What the event scorer is told of a story: its opening, the names there, its time and channel."""

from collections.abc import Iterable
from typing import NamedTuple

from jianbao.base.messages import Mention, Name, Story
from jianbao.base.times import unix_time

# Characters. What is new comes first, and who and where come before the rest.
OPENING, LEAD = 600, 120


class Report(NamedTuple):
    """`names` are each a text and a type, and `aired` is a Unix time."""

    text: str
    names: tuple[tuple[str, str], ...] = ()
    aired: float | None = None
    channel: str | None = None

    @classmethod
    def of(
        cls, text: str, names: Iterable[Name | Mention], aired: float | None, channel: str | None
    ) -> "Report":
        in_lead = ((name.text, name.type) for name in names if name.text in text[:LEAD])
        return cls(text[:OPENING], tuple(dict.fromkeys(in_lead)), aired, channel)


def report_of(story: Story, otherwise: float | None = None) -> Report:
    """A story's report, dated `otherwise` where the story has no air time."""
    text = "".join(sentence.text for sentence in story.sentences)
    return Report.of(text, story.names, unix_time(story.time) or otherwise, story.channel)
