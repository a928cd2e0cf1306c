"""Weekly hours as people write them: "Mon-Fri 08:00-16:00; Sat 8am-noon"."""

import re
from functools import lru_cache
from itertools import groupby

from service import limits
from service.core.glossary import say
from workflows.common.text import visible
from workflows.town.rota import ALWAYS, DAY_MINUTES, Hours, Shift

_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY = {name[:size]: day for day, name in enumerate(_NAMES) for size in range(2, len(name) + 1)}
_DAY |= {f"{name}s": day for day, name in enumerate(_NAMES)} | {"m": 0, "w": 2, "weds": 2, "f": 4}
_GROUPS = {"daily": range(7), "weekday": range(5), "weekend": range(5, 7)}
_ALWAYS = ("", "-", "always", "24/7", "24x7", "24-7", "any time", "anytime")
_SAME = (
    (r"(?<![a-z])([ap])\.? ?m\b\.?", r"\1m"),
    (r"(?<=[a-z])[.:]+", " "),
    (r"\b(to|through|thru|until|till)\b|-+", "-"),
    (r"\b(all day|24 ?(hours|hrs|h))\b", "00:00-24:00"),
    (r"\bevery ?day\b", "daily"),
    (r"\b(weekday|weekend)s\b", r"\1"),
    (r"\b(and|from)\b", ","),
    (r"\b12(:00)? ?(?=noon|midnight)", ""),
    (r" *- *", "-"),
)
_TIME = r"(?:noon|midnight|\d{1,2}(?:[:.]?\d\d)?(?: ?[ap]m?\b)?)"
_PART = re.compile(
    rf"(?P<start>{_TIME})-(?P<end>{_TIME})(?![\d:])"
    r"|(?P<first>[a-z]+)(?:-(?P<last>[a-z]+))?|(?P<end_of_group>;)|(?P<other>[^ ,&/])",
    re.ASCII,
)


class HoursError(ValueError):
    """Says what to write instead."""


@lru_cache(maxsize=256)
def parse_hours(typed: str) -> Hours:
    """Days, then their times. Days alone mean all day, and times alone mean every day."""
    if len(typed) > limits.SHORT_TEXT_CHARACTERS:
        raise HoursError(say("duty_hours.too_long"))
    text = " ".join(visible(typed).casefold().split())
    if text in _ALWAYS:
        return ALWAYS
    for pattern, plain in _SAME:
        text = re.sub(pattern, plain, text)
    groups = _groups(text)
    # "8am-4pm Mon-Fri" must not become every day's 8 to 4 and all of each weekday.
    if not groups or (len(groups) > 1 and not all(days for days, _ in groups)):
        raise HoursError(say("duty_hours.days_first"))
    return frozenset(
        Shift(day, start, end)
        for days, times in groups
        for day in days or range(7)
        for start, end in times or [(0, DAY_MINUTES)]
    )


def show_hours(hours: Hours) -> str:
    """One spelling for each week, which `parse_hours` reads back. Empty for always."""
    if hours == ALWAYS:
        return ""
    times = [
        ", ".join(
            f"{_clock(shift.start)}-{_clock(shift.end)}"
            for shift in sorted(hours)
            if shift.weekday == day
        )
        for day in range(7)
    ]
    parts = []
    for text, run in groupby(range(7), times.__getitem__):
        first, *rest = (_NAMES[day][:3].title() for day in run)
        if text:
            parts.append(f"{'-'.join([first, *rest[-1:]])} {text}")
    return "; ".join(parts)


def _groups(text: str) -> list[tuple[list[int], list[tuple[int, int]]]]:
    groups: list[tuple[list[int], list[tuple[int, int]]]] = []
    closed = True
    for part in _PART.finditer(text):
        if part["other"]:
            raise HoursError(say("duty_hours.example"))
        if part["end_of_group"]:
            closed = True
            continue
        if closed or (part["first"] and groups[-1][1]):
            groups.append(([], []))
            closed = False
        if part["first"]:
            groups[-1][0].extend(_days(part["first"], part["last"]))
        else:
            groups[-1][1].append(_times(part["start"], part["end"]))
    # Times alone beside times alone are all for every day.
    if groups and not any(days for days, _ in groups):
        return [([], [each for _, times in groups for each in times])]
    if len(groups) == 2 and not groups[0][0] and not groups[1][1] and ";" not in text:
        return [(groups[1][0], groups[0][1])]
    return groups


def _days(first: str, last: str | None) -> list[int]:
    if first in _GROUPS and not last:
        return list(_GROUPS[first])
    for word in (first, last or first):
        if word not in _DAY:
            raise HoursError(say("duty_hours.not_a_day", word=word))
    length = (_DAY[last or first] - _DAY[first]) % 7 + 1
    return [(_DAY[first] + offset) % 7 for offset in range(length)]


def _times(start: str, end: str) -> tuple[int, int]:
    begins, ends = _minute(start), _minute(end)
    bare = [text for text in (start, end) if text[-1].isdigit()]
    # A bare 1 to 12 could be morning or evening, unless the 24-hour clock is plainly in use.
    doubtful = [text for text in bare if text[0] != "0" and 60 <= _minute(text) < 13 * 60]
    if len(bare) == 2 and len(doubtful) == 1:
        # "08:00-4:00" and "08:00-12:00" differ: only the second runs forward.
        settled = begins < ends or begins >= 13 * 60 or len(doubtful[0]) == 5 == len(start)
        doubtful = [] if settled else doubtful
    elif len(bare) == 2 and len(start) == len(end) == 5:
        doubtful = []
    if doubtful:
        raise HoursError(say("duty_hours.morning_or_evening", start=start, end=end))
    begins %= DAY_MINUTES
    return begins, ends if ends > begins else ends + DAY_MINUTES


def _minute(text: str) -> int:
    if text in ("noon", "midnight"):
        return 12 * 60 if text == "noon" else 0
    digits, half = re.sub(r"\D", "", text), re.sub("[^ap]", "", text)
    hour, minute = (int(digits[:-2]), int(digits[-2:])) if len(digits) > 2 else (int(digits), 0)
    if minute > 59 or hour * 60 + minute > DAY_MINUTES or (half and not 1 <= hour <= 12):
        raise HoursError(say("duty_hours.not_a_time", text=text))
    return (hour % 12 + 12 * (half == "p") if half else hour) * 60 + minute


def _clock(minute: int) -> str:
    hour, minute = divmod(minute if minute == DAY_MINUTES else minute % DAY_MINUTES, 60)
    return f"{hour:02d}:{minute:02d}"
