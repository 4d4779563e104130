"""Names for messages by their content. Two inputs that open alike may share an id."""

from hashlib import blake2b

from msgspec import json

from jianbao.base.messages import Alert, Story


def digest_of(*parts: object) -> str:
    return blake2b(json.encode(parts), digest_size=12).hexdigest()


def story_digest(story: Story) -> str:
    """The same for any revision of a story that has the same words."""
    said = "".join(filter(str.isalnum, "".join(s.text for s in story.sentences or story.removed)))
    return digest_of(story.id, story.run, story.time, story.start, said)


def alert_digest(alert: Alert) -> str:
    return digest_of(alert.id, alert.run, alert.time, alert.start, alert.sentence)
