"""What a desk tells Jianbao: its own words, the names that it watches, and its channels."""

from dataclasses import dataclass, field

from jianbao.desk.channels import Channels
from jianbao.desk.watch import WatchList
from jianbao.desk.words import WordList


@dataclass(frozen=True, slots=True)
class Desk:
    """The three files as they stood at one moment. A step is given one, and reads no file."""

    words: WordList = field(default_factory=WordList)
    watch: WatchList = field(default_factory=WatchList)
    channels: Channels = field(default_factory=Channels)


BARE_DESK = Desk()
