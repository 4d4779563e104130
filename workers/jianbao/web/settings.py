"""The page's settings. This imports no server, so that --help is quick."""

from dataclasses import dataclass
from ipaddress import ip_address

from jianbao.base.errors import InputError
from jianbao.base.settings import IDLE_SECONDS, check_idle_seconds, check_settings, setting

_SHORTEST_TOKEN = 8


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass(frozen=True, kw_only=True, repr=False)
class PageSettings:
    host: str = setting("127.0.0.1", "The address to serve on. Any but loopback needs --token.")
    port: int = setting(8642, "The port to serve on. 0 takes a free one.", 0, 65535)
    token: str | None = setting(None, "A secret that readers must give.")
    hours: float = setting(
        24.0, "From the topics, with no --archive: how far back to begin.", 0, 1e6
    )
    fill_archive: bool = setting(True, "From the topics: store them too. Off where a worker does.")
    idle_seconds: float = setting(
        IDLE_SECONDS, "From a pipe: the silence that closes a channel's story."
    )

    def __post_init__(self) -> None:
        check_settings(self)
        check_idle_seconds(self.idle_seconds)
        if self.token is None and not is_loopback(self.host):
            raise InputError(
                f"host {self.host!r} can be reached from other machines, so the page needs a "
                "token; set JIANBAO_TOKEN or --token to a long secret"
            )
        if self.token is not None and len(self.token) < _SHORTEST_TOKEN:
            raise InputError(f"the token is too short; use {_SHORTEST_TOKEN} characters or more")
