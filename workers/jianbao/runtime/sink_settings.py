"""The sinks' settings. This imports no sink, so that --help is quick."""

# ruff: noqa: RUF009 (setting returns a dataclasses.field)

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec

from jianbao.base.errors import InputError
from jianbao.base.settings import check_settings, setting
from jianbao.base.times import zone_named

ARCHIVE_HELP = "The archive: a SQLite file, or postgresql://user@host/name."
ZONE_HELP = "The zone of the times typed and shown, such as Asia/Shanghai.  [default: local]"
DEFAULT_PAGE = "http://127.0.0.1:8642/"


@dataclass(frozen=True, kw_only=True, repr=False)
class NotifySettings:
    time_zone: str | None = setting(None, ZONE_HELP)
    notify: list[str] | None = setting(
        None, "Send every alert to this robot, webhook or mailto:// address. May be repeated."
    )
    routes: Path | None = setting(None, "A TOML file of who gets which alerts, and the digest.")
    outbox: str | None = setting(
        None,
        "Where messages wait: a SQLite file, or a PostgreSQL URL.  [default: a file of the user's]",
    )
    fold_seconds: float = setting(
        300, "A name's repeats on one event come as one message, this long after the last.", 0
    )
    page_url: str | None = setting(
        None, f"The page's address, for the links in messages.  [default: {DEFAULT_PAGE}]"
    )
    notify_language: Literal["auto", "zh", "en"] = setting(
        "auto", "The language of messages. `auto` is English with --translate en, and else Chinese."
    )

    def __post_init__(self) -> None:
        check_settings(self)
        zone_named(self.time_zone)

    @property
    def notifies(self) -> bool:
        return bool(self.notify or self.routes)

    @property
    def language(self) -> Literal["zh", "en"]:
        return "en" if self.notify_language == "en" else "zh"


@dataclass(frozen=True, kw_only=True, repr=False)
class SinkSettings(NotifySettings):
    archive: str | None = setting(None, ARCHIVE_HELP)
    writer: str | None = setting(
        None, "Have a language model write headlines: its server's URL, which ends in /v1."
    )
    writer_model: str | None = setting(None, "The model to ask that server for.")
    writer_key: str | None = setting(None, "That server's API key. Prefer the variable.")
    writer_seconds: float = setting(60, "The longest that one request may take.", 0.1, 600)
    writer_tokens: int = setting(400, "The most tokens in one answer.", 16, 100_000)
    writer_requests: int = setting(2, "The most requests in flight.", 1, 16)
    writer_extra: str | None = setting(
        None, 'More fields for each request, as a JSON object: {"enable_thinking": false}.'
    )
    writer_channel: list[str] | None = setting(None, "Write only for this one. May be repeated.")
    writer_watched: bool = setting(False, "Write only for stories with a watch list's name.")
    writer_drafts: bool = setting(True, "Have it draft headlines. Turn this off to only translate.")
    translate: Literal["off", "en"] = setting("off", "Have that model translate the stories.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.writer and not self.writer_model:
            raise InputError("--writer needs --writer-model, the name that its server knows")
        if self.translate != "off" and not self.writer:
            raise InputError("--translate needs a model's server; give --writer and --writer-model")
        self.extra_fields()

    @property
    def language(self) -> Literal["zh", "en"]:
        return (
            "en" if (self.notify_language, self.translate) == ("auto", "en") else super().language
        )

    def extra_fields(self) -> dict[str, object]:
        try:
            fields = msgspec.json.decode(self.writer_extra or "{}", type=dict[str, object])
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise InputError(f'--writer-extra: {error}; write it as {{"top_p": 0.9}}') from None
        if ours := fields.keys() & {"model", "messages", "stream"}:
            raise InputError(f"--writer-extra cannot set {min(ours)}; take it out")
        return fields
