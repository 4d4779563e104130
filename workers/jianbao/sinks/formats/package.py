"""The name and the text files of a story's package."""

import re

from jianbao.base.escapes import printable
from jianbao.base.messages import Story
from jianbao.base.times import Zone, clock, local_time, unix_time
from jianbao.sinks.formats.subtitles import stamp, story_subtitles
from jianbao.text.display import as_displayed, shown
from jianbao.text.review import review_note

# With the rest, these fit a name of 255 bytes.
_CHANNEL_CHARACTERS, _HEADLINE_CHARACTERS = 16, 32


def _plain(text: str, most: int) -> str:
    """A part of a name that every file system and shell takes."""
    return re.sub(r"[^\w%.+-]+", "_", text)[:most].strip("_.-")


def package_name(story: Story, zone: Zone) -> str:
    """A name that sorts in air order: air time, channel, place in the recording and headline."""
    aired = unix_time(story.time)
    parts = [
        "" if aired is None else f"{local_time(aired, zone):%Y%m%d-%H%M%S}",
        _plain(story.channel, _CHANNEL_CHARACTERS),
        "" if story.start is None else clock(story.start).replace(":", "."),
        "" if story.kind == "story" else _plain(story.kind, _CHANNEL_CHARACTERS),
        _plain(as_displayed(story).headline, _HEADLINE_CHARACTERS),
    ]
    return "_".join(filter(None, parts)) or "story"


def package_texts(story: Story, zone: Zone, digits: bool, line_length: int) -> dict[str, str]:
    """story.txt, and story.srt if the story has times."""
    display, aired = as_displayed(story, digits), unix_time(story.time)
    place = [
        story.channel,
        "" if aired is None else local_time(aired, zone).isoformat(" ", "seconds"),
        "–".join(stamp(max(at, 0), True) for at in (story.start, story.end) if at is not None),
    ]
    blocks = [
        [display.headline, " · ".join(filter(None, place)), review_note(story.review)],
        ["【摘要】", display.summary],
        ["【全文】", *(shown(sentence, digits).text for sentence in story.sentences)],
    ]
    text = "\n\n".join("\n".join(printable(line) for line in lines if line) for lines in blocks)
    texts = {"story.txt": f"{text}\n", "story.srt": story_subtitles(story, digits, line_length)}
    return {name: text for name, text in texts.items() if text}
