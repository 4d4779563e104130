"""What a desk follows, as a brief needs it: its topics, and its watch list."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from jianbao.base.escapes import one_line
from jianbao.base.messages import Alert, Passage, Source, Story
from jianbao.config import UserConfig
from jianbao.config.files import ConfigFiles
from jianbao.config.topics import Topic
from jianbao.sinks.archive.archive import Archive
from jianbao.sinks.archive.search import Filter
from jianbao.sinks.archive.watched import Watching

if TYPE_CHECKING:
    from jianbao.core.alerts import AlertFinder


def current_lists(archive: Archive, files: ConfigFiles) -> UserConfig:
    """The files as they are now, with what was saved on the page."""
    for edited in archive.lists.latest(files.versions()):
        files.edit(edited)
    return files.reloaded()


def topics_for(wanted: Filter, lists: UserConfig) -> Sequence[Topic]:
    """A desk's topics section a digest, unless its reader has asked for something else."""
    is_narrow = wanted.search.strip() or wanted.names or wanted.story or wanted.event is not None
    return [] if is_narrow else [*lists.topics]


def unknown_channels(archive: Archive, channels: Sequence[str]) -> dict[str, str]:
    """Those on which the archive has no story, each with what to say of it."""
    known, notes = [name for name, _ in archive.channels()] if channels else [], {}
    for channel in (each for each in channels if one_line(each) not in known):
        near = get_close_matches(channel, known, 1)
        hint = f"; did you mean {near[0]!r}?" if near else ""
        notes[channel] = f"the archive has no story on channel {channel!r}{hint}"
    return notes


def topic_doubts(archive: Archive, topics: Iterable[Topic]) -> list[str]:
    """A note on each of the topics' unknown channels. None is refused, as it may yet go on air."""
    named = [(topic.name, channel) for topic in topics for channel in topic.channels]
    notes = unknown_channels(archive, [channel for _, channel in named])
    return [f"topic {name}: {notes[channel]}" for name, channel in named if channel in notes]


@cache
def _finder(models: Path | None) -> "AlertFinder":
    from jianbao.core.alerts import AlertFinder
    from jianbao.ml.model_folder import ModelFolder
    from jianbao.nlp.names.mending import NameMender

    return AlertFinder(NameMender(ModelFolder(models)))


def watching(lists: UserConfig, models: Path | None = None) -> Watching:
    """Finds the watch list's names in stored stories, by the rules of an alert."""

    def alerts_of(story: Story) -> list[tuple[int, Alert]]:
        source = Source(story.id, time=story.time)
        passages = (
            Passage(story.channel, 0, story.run, source=source, sentence=sentence)
            for sentence in story.sentences
        )
        found = (_finder(models).find(passage, lists) for passage in passages)
        return [(number, alert) for number, alerts in enumerate(found) for alert in alerts]

    return Watching([*lists.watch.spellings], alerts_of)
