"""Times as people type and read them. A zone of None is the machine's own."""

import re
import time
from contextlib import suppress
from datetime import date, datetime, timedelta, tzinfo
from unicodedata import normalize
from zoneinfo import ZoneInfo

from jianbao.base.errors import InputError
from jianbao.base.messages import air_time

DAY = 86_400
Zone = tzinfo | None

_UNITS = {"m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}
_DAYS_BACK = {"today": 0, "今天": 0, "yesterday": 1, "昨天": 1}
_DATE = re.compile(r"^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)(?:[日号號](?!\d))?")
# Every calendar and database holds these, in any zone.
_EARLIEST, _LATEST = -2e9, 2e11


def zone_named(name: str | None) -> Zone:
    try:
        if name and re.fullmatch(r"[+-]\d\d:\d\d", name):
            return datetime.strptime(name, "%z").tzinfo
        return ZoneInfo(name) if name else None
    except (KeyError, ValueError, OSError):
        raise InputError(f"time zone {name!r} is unknown; write it as Asia/Shanghai") from None


def moment(text: str, zone: Zone = None, is_end: bool = False) -> float:
    """The Unix time of `7d` ago, of a date, or of a date and time. An end takes in its date."""
    text = text.strip()
    if ago := re.fullmatch(r"(\d{1,5})([mhdw])", text):
        return time.time() - int(ago[1]) * _UNITS[ago[2]]
    if text in _DAYS_BACK:
        text = (local_time(time.time(), zone).date() - timedelta(_DAYS_BACK[text])).isoformat()
    typed = _DATE.sub(lambda day: f"{day[1]}-{day[2]:0>2}-{day[3]:0>2}", normalize("NFKC", text))
    try:
        found = datetime.fromisoformat(typed.upper())
        with suppress(ValueError):
            date.fromisoformat(typed)
            found += timedelta(days=is_end)
        return (found if found.tzinfo else found.replace(tzinfo=zone)).timestamp()
    except (ValueError, OverflowError):
        raise InputError(
            f"time {text[:40]!r} cannot be read; write it as 2026-01-31, "
            "2026-01-31T19:00, 2026-01-31T19:00:00+08:00, or as 24h or 7d for so long ago",
            "time",
        ) from None


def span_of(since: str | None, until: str | None, zone: Zone) -> tuple[float | None, float | None]:
    first = moment(since, zone) if since else None
    last = moment(until, zone, is_end=True) if until else None
    if first is not None and last is not None and last <= first:
        raise InputError(f"until {until} is not after since {since}; swap them", "span_order")
    return first, last


def unix_time(text: str | None) -> float | None:
    """A message's air time, if it has one that can be read."""
    with suppress(InputError, OverflowError):
        if text and _EARLIEST < (seconds := air_time(text).timestamp()) < _LATEST:
            return seconds
    return None


def local_time(seconds: float, zone: Zone) -> datetime:
    return datetime.fromtimestamp(min(max(seconds, _EARLIEST), _LATEST), zone).astimezone(zone)


def clock(seconds: float) -> str:
    """A place in a recording."""
    minutes, second = divmod(int(max(seconds, 0)), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{second:02}"
