"""Writes the notifications, in which speech can mention nobody and link to nothing."""

import re
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from jianbao.base.digests import alert_digest, digest_of
from jianbao.base.escapes import printable
from jianbao.base.messages import TOPIC_MATCH, Alert, Notification
from jianbao.base.times import Zone, clock, local_time, unix_time
from jianbao.text.display import shown_alert
from jianbao.text.review import Language, review_note

_FULL_WIDTH = str.maketrans("@<>[]`", "＠＜＞［］｀")
# What chat apps and mail readers turn into a link: a scheme, a domain, or an IP address.
_LINKING = re.compile(r":(?=//)|(?<=\w)\.(?=[A-Za-z]{2})|\d+(?:\.\d+){3}|(?<=www)\.", re.I)
_SENTENCE_CHARACTERS, _LABEL_CHARACTERS, _REPEATS_SHOWN = 300, 60, 5
_WORDS = {
    "name": ("【简报】{}提及：{}", "[Jianbao] Mentioned{}: {}"),
    "topic": ("【简报】{}提及专题：{}", "[Jianbao] Topic mentioned{}: {}"),
    "again": ("再次", " again"),
    "day": ("{0.month}月{0.day}日", "{0.day} {0:%b}"),
    "received": ("{} 收到", "received {}"),
    "offset": ("，录音 {} 处", ", at {} of the recording"),
    "by sound": ("按读音匹配，识别结果是“{}”", "Matched by sound: the recognizer wrote “{}”"),
    "review": ("所在报道{}", "Its story: {}"),
    "repeats": ("同一事件另有{}次提及：", "{} more in the same event:"),
    "repeat": ("· {}（{}）", "· {} ({})"),
    "digest": ("【简报】{}{}", "[Jianbao] {1}, {0}"),
    "test": (
        "【简报】测试消息\n这个地址可以收到提醒。",
        "[Jianbao] Test\nThis address can get alerts.",
    ),
}


class Brief(NamedTuple):
    """A digest: its lines and their links for a chat, its page for a mail, JSON for a webhook."""

    title: str
    outline: list[tuple[str, str]]
    html: str
    content: dict[str, Any]


def inert(text: str, most: int = _SENTENCE_CHARACTERS) -> str:
    """The text on one line, with the signs that could act in their full-width forms."""
    text = printable(text)
    text = (text if len(text) <= most else text[:most] + "…").translate(_FULL_WIDTH)
    return _LINKING.sub(lambda found: found[0].replace(":", "：").replace(".", "．"), text)


def _sentence(alert: Alert) -> str:
    """As a reader should see it. A long one is cut so that the name stays."""
    sentence = shown_alert(alert)
    (start, end), text = sentence.span(*alert.span), sentence.text
    name = text[start:end]
    if alert.match == "sound" and name == alert.heard:
        name = alert.name
    before = text[:start]
    if len(text) > _SENTENCE_CHARACTERS and start > _SENTENCE_CHARACTERS // 2:
        before = "…" + before[-_SENTENCE_CHARACTERS // 2 :]
    return before + name + text[end:]


class Wording(NamedTuple):
    page: str
    zone: Zone
    language: Language = "zh"

    def _say(self, key: str, *values: object) -> str:
        return _WORDS[key][self.language == "en"].format(*values)

    def _iso(self, seconds: float) -> str:
        return local_time(seconds, self.zone).isoformat(timespec="seconds")

    def _place(self, alert: Alert) -> str:
        aired = unix_time(alert.time)
        at = local_time(aired or time.time(), self.zone)
        when = f"{self._say('day', at)} {at:%H:%M:%S}"
        if aired is None:
            when = self._say("received", when)
            when += "" if alert.start is None else self._say("offset", clock(alert.start))
        return f"{inert(alert.channel, _LABEL_CHARACTERS)} · {when}"

    def alerts(
        self, alerts: Sequence[Alert], is_repeat: bool, review: Sequence[str] = ()
    ) -> Notification:
        (first, *repeats), say = alerts, self._say
        link, name = f"{self.page}?alert={alert_digest(first)}", first.name
        said = "topic" if first.match == TOPIC_MATCH else "name"
        title = say(said, say("again") if is_repeat else "", inert(name, _LABEL_CHARACTERS))
        lines = [title, inert(_sentence(first)), self._place(first), link]
        if first.match == "sound":
            lines.append(say("by sound", inert(first.heard, _LABEL_CHARACTERS)))
        if review:
            lines.append(say("review", inert(review_note(review, self.language))))
        if repeats:
            lines.append(say("repeats", len(repeats)))
        lines += [
            say("repeat", inert(_sentence(a)), self._place(a)) for a in repeats[:_REPEATS_SHOWN]
        ]
        if repeats[_REPEATS_SHOWN:]:
            lines.append("……")
        return Notification(
            id=digest_of(*map(alert_digest, alerts)),
            kind="alert",
            time=self._iso(unix_time(first.time) or time.time()),
            text="\n".join(lines),
            link=link,
            name=name,
            sentence=_sentence(first),
            channel=first.channel,
            alerts=list(alerts),
            review=list(review),
        )

    def digest(self, id: str, until: float, brief: Brief) -> Notification:
        at = local_time(until, self.zone)
        lines = [self._say("digest", self._say("day", at), inert(brief.title)), self.page]
        lines += [line for text, link in brief.outline for line in (inert(text), link) if line]
        return Notification(
            id=id,
            kind="digest",
            time=self._iso(until),
            text="\n".join(lines),
            link=self.page,
            digest=brief.content,
            html=brief.html,
        )

    def test(self) -> Notification:
        now, lines = time.time(), [self._say("test"), self.page]
        return Notification(
            id=digest_of("test", now),
            kind="test",
            time=self._iso(now),
            text="\n".join(lines),
            link=self.page,
        )
