"""The JSON webhook, signed as the Standard Webhooks specification says."""

import base64
import hmac
import time
from collections.abc import Sequence
from contextlib import suppress

from msgspec import json

from jianbao.base.errors import InputError
from jianbao.base.messages import Notification
from jianbao.sinks.notify.address import HttpAddress


def signing_key(secret: str) -> bytes:
    """The bytes behind a secret, which is base64, with or without `whsec_` before it."""
    encoded = secret.removeprefix("whsec_").rstrip("=")
    with suppress(ValueError):
        if key := base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True):
            return key
    raise InputError("a webhook's secret must be base64; make one with `openssl rand -base64 32`")


def signature(key: bytes, id: str, seconds: int, body: bytes) -> str:
    mac = hmac.digest(key, f"{id}.{seconds}.".encode() + body, "sha256")
    return f"v1,{base64.b64encode(mac).decode()}"


class Webhook(HttpAddress):
    retry_seconds, retries_refusals, farewell = 3 * 86_400, True, "HTTP 410"

    def __init__(self, url: str, target: str, secret: str | None) -> None:
        super().__init__(url, "webhook", target, secret)
        self._key = signing_key(secret) if secret else None

    def send(self, notifications: Sequence[Notification]) -> None:
        (notification,), now = notifications, int(time.time())
        body = json.encode(notification)
        headers = {"webhook-id": notification.id, "webhook-timestamp": str(now)}
        if self._key:
            headers["webhook-signature"] = signature(self._key, notification.id, now, body)
        self._post(self._url, body, headers)
