"""`jianbao drop`"""

import re
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from jianbao.base.errors import InputError
from jianbao.base.times import Zone, local_time, moment, zone_named
from jianbao.cli.archive import ArchiveFlag, ChannelFlag
from jianbao.cli.flags import ZoneFlag

if TYPE_CHECKING:
    from jianbao.sinks.archive.dropping import Loss

_TIMES = "2026-01-31, 2026-01-31T19:00, or 24h, 180d or 26w ago"
_CHANNELS_NAMED = 10


def drop(
    archive: ArchiveFlag,
    before: Annotated[str | None, typer.Option(help=f"What aired before: {_TIMES}.")] = None,
    channel: ChannelFlag = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    time_zone: ZoneFlag = None,
) -> None:
    """Delete stories from the archive, by age or by channel, with their alerts and corrections."""
    from jianbao.sinks.archive.archive import Archive

    if before is None and not channel:
        raise InputError("say what to drop, with --before or --channel")
    if "" in (channel or ()):
        raise InputError("--channel is empty; name a channel, or leave the flag out for them all")
    zone = zone_named(time_zone)
    until = None if before is None else _time(before, zone)
    store = Archive(archive, must_exist=True)
    loss = store.loss(channel or (), until)
    print(_described(loss, zone), file=sys.stderr)
    if (loss.stories or loss.alerts) and not yes and not _is_confirmed():
        print("Nothing was deleted.", file=sys.stderr)
        raise typer.Exit(1)
    print(f"stories dropped: {store.drop(loss.scope):,}")


def _time(text: str, zone: Zone) -> float:
    if not text.strip():
        raise InputError("--before is empty; give a time, or leave the flag out for all times")
    if re.fullmatch(r"\d+\s*(m|mo|min)", text.strip(), re.IGNORECASE):
        raise InputError(f"--before {text} could be minutes or months; write it as {_TIMES}")
    return moment(text, zone)


def _described(loss: "Loss", zone: Zone) -> str:
    def clock(seconds: float) -> str:
        return local_time(seconds, zone).isoformat(" ", "minutes")

    scope = "" if loss.scope.until is None else f" from before {clock(loss.scope.until)}"
    if not (loss.stories or loss.alerts):
        return f"The archive has nothing{scope}{' on those channels' * bool(loss.scope.channels)}."
    named = [f"{name} ({count:,})" for name, count in loss.channels.items()]
    if len(named) > _CHANNELS_NAMED:
        named[_CHANNELS_NAMED:] = [f"and {len(named) - _CHANNELS_NAMED:,} more"]
    lines = [
        f"To be deleted for good{scope}:",
        f"  stories: {loss.stories:,}, which leaves {loss.stories_kept or 'none'}",
        f"  stories that editors have corrected: {loss.corrected:,}",
        f"  alerts: {loss.alerts:,}",
    ]
    if loss.aired:
        lines += [
            f"  channels: {', '.join(named)}",
            "  aired: {} to {}".format(*map(clock, loss.aired)),
        ]
    return "\n".join(lines)


def _is_confirmed() -> bool:
    print("Delete them? [y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline() if sys.stdin else ""
    if not answer:
        print(file=sys.stderr)
        raise InputError("there was no answer, so nothing was deleted; in a script, give --yes")
    return answer.strip().lower() in ("y", "yes")
