"""The chat robots of DingTalk, Feishu, WeCom and Slack.

Apprise takes any HTTP 200 from the first three for a delivery, and they refuse with one.
"""

import base64
import hmac
import html
import re
import time
from collections.abc import Sequence
from contextlib import suppress

import httpx
import msgspec

from jianbao.base.messages import Notification
from jianbao.sinks.notify.address import HttpAddress, Undelivered

_BETWEEN, _CUT = "\n\n", "\n……"
_THROTTLED_SECONDS = 60
# Not every code for "too fast" is documented, so its words count too.
_TOO_FAST = re.compile(
    "too (?:many (?:messages|requests?)|fast|frequent)|rate.?limit|频繁|限流", re.I
)


class _Answer(msgspec.Struct):
    errcode: int | None = None
    code: int | None = None
    StatusCode: int | None = None


class _SlackAnswer(msgspec.Struct):
    ok: bool


def _code(response: httpx.Response) -> int | None:
    with suppress(msgspec.DecodeError, UnicodeError):
        answer = msgspec.json.decode(response.content, type=_Answer, strict=False)
        return next((code for code in msgspec.structs.astuple(answer) if code is not None), None)
    return None


def _mac(key: str, text: str) -> str:
    return base64.b64encode(hmac.digest(key.encode(), text.encode(), "sha256")).decode()


def dingtalk_signature(secret: str, milliseconds: int) -> str:
    return _mac(secret, f"{milliseconds}\n{secret}")


def feishu_signature(secret: str, seconds: int) -> str:
    return _mac(f"{seconds}\n{secret}", "")


class Robot(HttpAddress):
    """Takes plain text, and answers with a code that is 0 for a delivery."""

    service: str
    # The most bytes of text, and the codes for "too fast".
    most_bytes: int
    throttled: tuple[int, ...] = ()

    def __init__(self, url: str, target: str, secret: str | None) -> None:
        super().__init__(url, self.service, target, secret)

    def _fits(self, text: str) -> bool:
        return len(msgspec.json.encode(text)) <= self.most_bytes

    def fitting(self, notifications: Sequence[Notification]) -> int:
        texts = [each.text for each in notifications]
        counts = range(len(texts), 1, -1)
        return next((n for n in counts if self._fits(_BETWEEN.join(texts[:n]))), 1)

    def send(self, notifications: Sequence[Notification]) -> None:
        text = _BETWEEN.join(each.text for each in notifications)
        while not self._fits(text):
            kept = text.removesuffix(_CUT)[: self.most_bytes]
            text = (kept.rpartition("\n")[0] or kept[: len(kept) // 2]) + _CUT
        url, body = self._request(text)
        self._check(self._post(url, msgspec.json.encode(body), {}))

    def _request(self, text: str) -> tuple[httpx.URL, dict[str, object]]:
        return self._url, {"msgtype": "text", "text": {"content": text}}

    def _is_passing(self, response: httpx.Response) -> bool:
        return super()._is_passing(response) or self._is_throttled(response)

    def _is_throttled(self, response: httpx.Response) -> bool:
        return _code(response) in self.throttled or bool(_TOO_FAST.search(response.text))

    def _check(self, response: httpx.Response) -> None:
        if self._is_taken(response):
            return
        if self._is_throttled(response):
            raise Undelivered(self._cause(response), True, _THROTTLED_SECONDS)
        raise Undelivered(self._cause(response), self._is_busy(response))

    def _is_taken(self, response: httpx.Response) -> bool:
        return _code(response) == 0

    def _is_busy(self, response: httpx.Response) -> bool:
        """-1 says so. An answer with no code is a proxy's or a portal's."""
        return _code(response) in (-1, None)


class DingTalk(Robot):
    service, most_bytes, throttled = "dingtalk", 19_000, (130101, 410100, 660026)
    # One post too many bars the robot for ten minutes, so the minute is a long one.
    limits = ((20, 62),)

    def _request(self, text: str) -> tuple[httpx.URL, dict[str, object]]:
        url, body = super()._request(text)
        if self._secret:
            now = int(time.time() * 1000)
            signed = {"timestamp": str(now), "sign": dingtalk_signature(self._secret, now)}
            url = url.copy_merge_params(signed)
        return url, body


class Feishu(Robot):
    service, most_bytes, throttled = "feishu", 19_000, (11232, 99991400)
    limits = ((5, 1.1), (100, 62))

    def _request(self, text: str) -> tuple[httpx.URL, dict[str, object]]:
        body: dict[str, object] = {"msg_type": "text", "content": {"text": text}}
        if self._secret:
            now = int(time.time())
            body |= {"timestamp": str(now), "sign": feishu_signature(self._secret, now)}
        return self._url, body


class WeCom(Robot):
    service, most_bytes, throttled = "wecom", 2048, (45009, 45033)
    limits = ((20, 62),)


class Slack(Robot):
    """An incoming webhook, or a workflow's, which gets the message as its variable `text`."""

    service, most_bytes = "slack", 4000

    def __init__(self, url: str, target: str, secret: str | None) -> None:
        super().__init__(url, target, secret)
        self._is_workflow = bool(re.search("/(?:triggers|workflows)/", self._url.path))
        self.limits = ((1, 1.1), (10, 62) if self._is_workflow else (50, 60))

    def _request(self, text: str) -> tuple[httpx.URL, dict[str, object]]:
        if self._is_workflow:
            return self._url, {"text": text}
        plain = {"mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
        return self._url, {"text": html.escape(text, quote=False), **plain}

    def _is_taken(self, response: httpx.Response) -> bool:
        with suppress(msgspec.DecodeError, UnicodeError):
            return msgspec.json.decode(response.content, type=_SlackAnswer).ok
        return response.text.strip() == "ok"

    def _is_busy(self, response: httpx.Response) -> bool:
        return False
