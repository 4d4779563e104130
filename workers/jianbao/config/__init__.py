"""The user's configuration: a word list, a watch list, topics, and settings for each channel."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from jianbao.config.channels import ChannelSettings
from jianbao.config.topics import Topics
from jianbao.config.watch_list import WatchList
from jianbao.config.word_list import WordList


@dataclass(frozen=True, slots=True)
class UserConfig:
    """The files as they stood at one moment. A step is given one, and reads no file."""

    words: WordList = field(default_factory=WordList)
    watch: WatchList = field(default_factory=WatchList)
    channels: ChannelSettings = field(default_factory=ChannelSettings)
    topics: Topics = field(default_factory=Topics)

    def hints(self) -> Iterator[str]:
        """The names for a recognizer to expect, the watched ones first."""
        yield from self.watch.spellings
        yield from (word for word in self.words if word not in self.watch)

    def names_by_sound(self, key: str) -> list[str]:
        """The entries of both lists that have this `near_key`."""
        return [*self.words.by_sound.get(key, ()), *self.watch.by_sound.get(key, ())]


EMPTY_CONFIG = UserConfig()
