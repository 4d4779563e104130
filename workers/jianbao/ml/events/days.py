"""The days that a story speaks of."""

import re
from datetime import date, timedelta

from jianbao.base.times import DAY

_SAID = re.compile(r"(\d{1,2})[日号]|(今[天日晚早]|昨|明天)|(?:周|星期)([一二三四五六日天])")
_RELATIVE = {"昨": -1, "今": 0, "明": 1}
_WEEKDAYS = dict(zip("一二三四五六日天", (0, 1, 2, 3, 4, 5, 6, 6), strict=True))
# Mandarin news keeps UTC+8.
_ZONE_SECONDS = 8 * 3600
_EPOCH = date(1970, 1, 1)
_LAST_DAY = (date(9999, 1, 1) - _EPOCH).days
_DAYS_BACK, _DAYS_AHEAD, _WEEKDAYS_BACK = 20, 10, 4


def day_of(aired: float) -> date:
    return _EPOCH + timedelta(min(max((aired + _ZONE_SECONDS) // DAY, 0), _LAST_DAY))


def days_said(text: str, aired: float | None) -> list[int]:
    """Each as a day of the month, in order. 今天 and 周二 count only with an air time."""
    days = []
    for number, relative, weekday in _SAID.findall(text):
        if number:
            days.append(int(number))
        elif aired is not None:
            today = day_of(aired)
            if relative:
                ahead = _RELATIVE[relative[0]]
            else:
                ahead = (_WEEKDAYS[weekday] - today.weekday() + _WEEKDAYS_BACK) % 7 - _WEEKDAYS_BACK
            days.append((today + timedelta(ahead)).day)
    return days


def nearest_date(day: int, aired: float) -> date | None:
    """The date that a day of the month stands for, in a story that aired then."""
    today = day_of(aired)
    near = (today + timedelta(ahead) for ahead in range(-_DAYS_BACK, _DAYS_AHEAD + 1))
    return next((each for each in near if each.day == day), None)
