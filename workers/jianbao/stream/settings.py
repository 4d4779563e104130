"""The service's settings. This imports no client, so that --help is quick."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlsplit

from jianbao.errors import InputError


def _setting(default: Any, description: str) -> Any:
    return field(default=default, metadata={"help": description})


@dataclass(frozen=True, kw_only=True, repr=False)
class Connection:
    kafka: str = _setting("127.0.0.1:9092", "Kafka's host:port; commas part several.")
    redis: str = _setting("redis://127.0.0.1:6379/0", "Redis's URL.")
    prefix: str = _setting("jianbao", "Begins the name of every topic, group and key.")

    def __post_init__(self) -> None:
        for broker in self.brokers:
            found = re.fullmatch(r"(?:[\w.-]+|\[[\w:.]+\]):(\d{1,5})", broker, re.ASCII)
            if not found or not 0 < int(found[1]) < 65536:
                raise InputError(f"kafka {broker!r} is not host:port; write it as 127.0.0.1:9092")
        if not _is_redis_url(self.redis):
            # The value is left out, since it may hold a password.
            raise InputError("redis is not a Redis URL; write it as redis://127.0.0.1:6379/0")
        if not re.fullmatch(r"[\w.-]{1,200}", self.prefix, re.ASCII):
            raise InputError(
                f"prefix {self.prefix!r} cannot begin a topic's name; "
                "use 1 to 200 ASCII letters, digits, dots, dashes and underscores"
            )

    @property
    def brokers(self) -> list[str]:
        return [broker.strip() for broker in self.kafka.split(",")]

    @property
    def redis_address(self) -> str:
        """Where Redis is, without the credentials."""
        url = urlsplit(self.redis)
        return url.netloc.rpartition("@")[2] or url.path

    def named(self, name: str) -> str:
        """The full name of a topic, or of a stage's consumer group."""
        return f"{self.prefix}.{name}"


@dataclass(frozen=True, kw_only=True)
class WorkerSettings:
    idle_seconds: float = _setting(60.0, "The silence that closes a channel's open story.")
    metrics_port: int | None = _setting(None, "Serve Prometheus metrics on this port.")
    metrics_host: str = _setting("127.0.0.1", "The address that serves metrics.")
    log_level: Literal["debug", "info", "warning"] = _setting(
        "info", "`debug` adds the Kafka clients' own logs."
    )
    accept_lost_state: bool = _setting(
        False, "Go on where Redis has lost a checkpoint, without the stories that were open."
    )

    def __post_init__(self) -> None:
        if not self.idle_seconds > 0:
            raise InputError(f"idle-seconds {self.idle_seconds} is out of range; use more than 0")
        if self.metrics_port is not None and not 0 < self.metrics_port < 65536:
            raise InputError(f"metrics-port {self.metrics_port} is out of range; use 1 to 65535")


def _is_redis_url(text: str) -> bool:
    try:
        url = urlsplit(text)
        return url.scheme in ("redis", "rediss", "unix") and url.port != 0
    except ValueError:
        return False
