"""The passages of a channel's story so far, as the summary stage's checkpoint holds them."""

from collections.abc import Iterable

from msgspec import Struct, json

from jianbao.base import limits
from jianbao.base.messages import Passage, Sentence, StoryAlert

_PASSAGE = json.Decoder(Passage)
_CHARACTERS_A_SECOND = 4.5


def decode_parts(parts: Iterable[bytes]) -> list[Passage]:
    return [_PASSAGE.decode(part) for part in parts]


def _seconds(sentence: Sentence) -> float:
    if sentence.start is None or sentence.end is None:
        return len(sentence.text) / _CHARACTERS_A_SECOND
    return sentence.end - sentence.start


class OpenStory(Struct):
    """A story that has not ended. Its parts stay JSON, so that a checkpoint only copies them."""

    parts: list[bytes] = []
    sizes: list[int] = []
    continues: str | None = None
    # Each part's length in seconds of speech, and the number of the last draft.
    seconds: list[float] = []
    drafts: int = 0
    # For each part, the ids of the alerts that begin in it.
    alerts: list[list[str]] = []

    def has_room(self, text: str) -> bool:
        fits = sum(self.sizes) + len(text) <= limits.STORY_CHARACTERS
        return fits and len(self.parts) < limits.STORY_PARTS

    def add(self, passage: Passage, text: str, alerts: list[str]) -> None:
        self.alerts.append(alerts)
        self.parts.append(json.encode(passage))
        self.sizes.append(len(text))
        self.seconds.append(_seconds(passage.sentence) if passage.sentence else 0)

    def take(self, count: int) -> tuple[list[Passage], list[StoryAlert]]:
        """Removes the first parts, and returns them with their alerts. The rest begin a story."""
        parts, self.drafts = decode_parts(self.parts[:count]), 0
        raised = [ids for part, ids in zip(parts, self.alerts, strict=False) if part.sentence]
        del self.parts[:count], self.sizes[:count], self.seconds[:count], self.alerts[:count]
        return parts, [StoryAlert(id, at) for at, ids in enumerate(raised) for id in ids]
