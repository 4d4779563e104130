"""Prints stories, for a person or for a program."""

import re
import sys

import msgspec

from jianbao.messages import Draft, Story

# Speech must not be able to steer a terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_NAME_LABELS = {"PER": "人物", "ORG": "机构", "LOC": "地点"}
_NAMES_SHOWN, _RELATED_SHOWN = 6, 2


def clock(seconds: float) -> str:
    minutes, second = divmod(int(max(seconds, 0)), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{second:02}"


def write(text: str) -> None:
    sys.stdout.buffer.write(_CONTROL.sub("", text).encode() + b"\n")
    sys.stdout.buffer.flush()


def print_json(message: msgspec.Struct) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(message) + b"\n")
    sys.stdout.buffer.flush()


def name_lines(story: Story | Draft) -> list[str]:
    """For each type, the names that are mentioned most."""
    lines = []
    for kind, label in _NAME_LABELS.items():
        names = sorted((n for n in story.names if n.type == kind), key=lambda name: -name.count)
        if names:
            lines.append(f"{label}：" + "、".join(name.text for name in names[:_NAMES_SHOWN]))
    return lines


def _heading(story: Story | Draft, kind: str) -> str:
    times = "–".join(clock(time) for time in (story.start, story.end) if time is not None)
    label = "" if kind == "story" else f"({kind})"
    return " ".join(filter(None, [f"[{story.channel}]", story.time, times, label]))


def _digest(story: Story | Draft) -> list[str]:
    return [f"【{story.headline}】", story.summary, *name_lines(story)]


def print_draft(draft: Draft) -> None:
    write("\n".join([_heading(draft, f"draft {draft.number}"), *_digest(draft)]) + "\n")


def print_story(story: Story, full: bool = False) -> None:
    lines = [_heading(story, story.kind)]
    if story.kind in ("story", "repeat"):
        lines += _digest(story)
    elif story.summary:
        lines.append(story.summary)
    lines += [f"相关：{earlier.headline}" for earlier in story.related[:_RELATED_SHOWN]]
    if full:
        lines += [f"  {sentence.text}" for sentence in story.sentences]
    if full or not story.sentences:
        lines += [f"  ({removed.reason}) {removed.text}" for removed in story.removed]
    write("\n".join(lines) + "\n")
