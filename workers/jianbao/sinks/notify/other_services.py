"""E-mail, and every other service that Apprise knows."""

import logging
import re
from collections.abc import Sequence

import apprise
from apprise.plugins.email import NotifyEmail

from jianbao.base import http
from jianbao.base.errors import InputError
from jianbao.base.messages import Notification
from jianbao.sinks.notify.address import Address, Undelivered

# The cause of a failure is only in its debug log, along with the secrets. So that goes to us alone.
logging.getLogger("apprise").setLevel(logging.DEBUG)
logging.getLogger("apprise").propagate = False

_SECONDS = 40
# TLS begins at once on some ports, and after STARTTLS on others. Apprise does not go by the port.
_MODES = {465: "ssl", 994: "ssl", 2465: "ssl", 25: "starttls", 587: "starttls", 2587: "starttls"}
_DETAIL = "Socket Exception: "
# SMTP's 5xx is for good.
_REFUSED = re.compile(r"(?:\(|refused: )5\d\d\b")


class OtherService(Address):
    def __init__(self, url: str) -> None:
        scheme = found[1].lower() if (found := re.match(r"(\w{1,20})://", url)) else ""
        self._service = apprise.Apprise()
        # Given a string, `add` would part it at commas.
        plugin = apprise.Apprise.instantiate(url) if scheme else None
        if plugin is None or not self._service.add(plugin):
            raise InputError(
                f"the address {scheme and scheme + '://'}… cannot be used; write a robot's or a "
                "webhook's https address, or mailtos://USER:PASSWORD@HOST?from=…&to=…"
            )
        self._is_mail = scheme.startswith("mailto")
        if isinstance(plugin, NotifyEmail) and not re.search("[?&]mode=", url, re.I):
            mode = _MODES.get(plugin.port or 0)
            if mode == "ssl" or (mode and plugin.secure_mode == "ssl"):
                plugin.secure, plugin.secure_mode = True, mode
        self._secrets = [*http.secrets_in(url), plugin.password]
        super().__init__(url, "mail" if self._is_mail else scheme)

    def send(self, notifications: Sequence[Notification]) -> None:
        (notification,), log = notifications, list[str]()
        title, _, text = notification.text.partition("\n")
        page = notification.html if self._is_mail else None

        def note(entry: apprise.NotifyLogEntry, _: object) -> None:
            if entry.level == "WARNING" or entry.message.startswith(_DETAIL):
                log.append(entry.message.removeprefix(_DETAIL))

        if not self._service.notify(
            page or text,
            title,
            body_format="html" if page else "text",
            timeout=_SECONDS,
            log_callback=note,
            log_level=logging.DEBUG,
        ):
            cause = "; ".join(log) or "no answer"
            is_refused = self._is_mail and bool(_REFUSED.search(cause))
            raise Undelivered(http.without_secrets(cause, *self._secrets), not is_refused)
