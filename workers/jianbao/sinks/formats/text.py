"""Stories, drafts and alerts as text, Markdown or JSON."""

import sys

from jianbao.base.escapes import markdown_text, one_line
from jianbao.base.messages import Alert, Display, Draft, Sentence, Story, Translation, Unheard
from jianbao.base.times import clock
from jianbao.sinks import Message, Sink
from jianbao.sinks.formats.console import print_json, write
from jianbao.text.digits import in_digits
from jianbao.text.display import as_displayed, merged_names, shown, shown_alert
from jianbao.text.kinds import kind_in_chinese
from jianbao.text.review import review_note

_NAME_LABELS = {"PER": "人物", "ORG": "机构", "LOC": "地点"}
_NAMES_SHOWN, _RELATED_SHOWN = 6, 2
_NEWS = ("story", "repeat")


class Output(Sink):
    """A sink that prints. Beside stories, alerts go to standard error, unless the form is text."""

    def __init__(self, kinds: tuple[type[Message], ...], numbers: str, full: bool = False) -> None:
        self.kinds, self._numbers, self._full = kinds, numbers, full

    def write(self, message: Message) -> None:
        if isinstance(message, Alert):
            is_aside = Story in self.kinds and not isinstance(self, Text)
            write(self._alert_text(message), sys.stderr if is_aside else None)
        elif isinstance(message, Draft):
            heading = _heading(message, f"draft {message.number}")
            write("\n".join([heading, *self._digest(message)]) + "\n")
        elif isinstance(message, Story):
            self._story(message)
        else:
            made = "translated" if isinstance(message, Translation) else "a draft"
            heading = f"[{one_line(message.channel)}] ({made} by {one_line(message.model)})"
            lines = [heading, f"【{message.headline}】", message.summary, ""]
            write("\n".join(lines), None if isinstance(self, Text) else sys.stderr)

    def _story(self, story: Story) -> None:
        raise NotImplementedError

    def _display(self, story: Story | Draft) -> Display:
        return as_displayed(story, self._numbers != "spoken")

    def _transcript(self, sentence: Sentence) -> str:
        return shown(sentence, self._numbers != "spoken").text

    def _digest(self, story: Story | Draft) -> list[str]:
        display = self._display(story)
        return [f"【{display.headline}】", display.summary, *_name_lines(story)]

    def _alert_text(self, alert: Alert) -> str:
        heard = "" if alert.heard == alert.name else f"（{alert.heard}）"
        kind = "alert, by sound" if alert.match == "sound" else "alert"
        sentence = shown_alert(alert, self._numbers != "spoken").text
        return f"{_heading(alert, kind)}\n关注：{alert.name}{heard}\n{sentence}\n"


def _heading(message: Story | Draft | Alert, kind: str) -> str:
    label = "" if kind == "story" else f"({kind})"
    channel = f"[{one_line(message.channel)}]"
    return " ".join(filter(None, [channel, message.time, _times_of(message), label]))


def _review_line(story: Story) -> str:
    """A greeting is printed with no headline, and needs no look."""
    return review_note(story.review) if story.kind in _NEWS else ""


class Json(Output):
    def write(self, message: Message) -> None:
        if not isinstance(message, Story) and Story in self.kinds:
            super().write(message)
        else:
            print_json(message)


class Text(Output):
    def _story(self, story: Story) -> None:
        lines = [_heading(story, story.kind)]
        if story.kind in _NEWS:
            lines += self._digest(story)
        elif story.summary:
            lines.append(self._display(story).summary)
        lines += filter(None, [_review_line(story), _unheard_line(story)])
        for other in story.related[:_RELATED_SHOWN]:
            figured = in_digits(other.headline, [name.text for name in story.names])
            lines.append(f"相关：{other.headline if self._numbers == 'spoken' else figured}")
        if self._full:
            lines += [f"  {self._transcript(said)}" for said in story.sentences]
        if self._full or not story.sentences:
            lines += [f"  ({removed.reason}) {removed.text}" for removed in story.removed]
        write("\n".join(lines) + "\n")


class Markdown(Output):
    def _story(self, story: Story) -> None:
        display = self._display(story)
        kind = "" if story.kind == "story" else story.kind
        place = " · ".join(filter(None, [_times_of(story), story.time, story.channel, kind]))
        is_news = story.kind in _NEWS
        blocks = [
            f"## {markdown_text(display.headline) if is_news else kind_in_chinese(story.kind)}",
            f"*{markdown_text(place)}*",
            f"**{markdown_text(note)}**" if (note := _review_line(story)) else "",
            _unheard_line(story),
            markdown_text(display.summary or " ".join(removed.text for removed in story.removed)),
            "\n".join(f"- {markdown_text(line)}" for line in _name_lines(story) if is_news),
        ]
        if self._full:
            stamps = ("" if s.start is None else f"`{clock(s.start)}` " for s in story.sentences)
            said = zip(stamps, story.sentences, strict=True)
            blocks.append(
                "\n>\n".join(f"> {stamp}{markdown_text(self._transcript(s))}" for stamp, s in said)
            )
        write("\n\n".join(filter(None, blocks)) + "\n")


def _name_lines(story: Story | Draft) -> list[str]:
    """For each type, the names that are mentioned most."""
    # One character, as in 中美, says nothing in a list.
    lines, listed = [], [name for name in merged_names(story.names) if len(name.text) > 1]
    for kind, label in _NAME_LABELS.items():
        names = sorted((n for n in listed if n.type == kind), key=lambda name: -name.count)
        if names:
            lines.append(f"{label}：" + "、".join(name.text for name in names[:_NAMES_SHOWN]))
    return lines


def _unheard_line(story: Story) -> str:
    spans = "、".join(filter(None, map(_times_of, story.unheard)))
    return spans and f"未识别：{spans}"


def _times_of(message: Story | Draft | Alert | Unheard) -> str:
    return "–".join(clock(time) for time in (message.start, message.end) if time is not None)
