"""Dates and times as logs write them, and how one that lacks a part is stored."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo

#: The local time at which a bare day is stored. No log is kept to the microsecond, and noon is
#: on the same day in UTC.
NO_TIME = time(12, 0, 0, 1)
#: The day under which a spill with no date is stored. It is in no year's report.
NO_DAY = date(1900, 1, 1)

_EXCEL_EPOCH = datetime.combine(date(1899, 12, 30), time.min)
_SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?")
#: Since 1970, as ArcGIS counts. One of 12 digits could as well be 201903051430.
_MILLISECONDS = re.compile(r"1\d{12}|[3-9]\d{11}")
_ZONED = re.compile(
    r"(\d{4}[/-]\d\d[/-]\d\d[T ]\d\d:\d\d[\d:.]*) ?(?:Z|UTC|GMT|([+-]\d\d(?::?\d\d)?))"
)
#: Between the day and the time, in ISO 8601 and in SAS's 05MAR2019:14:30.
_JOINT = re.compile(r"(?<=\d)T(?=\d)|(?<=[A-Za-z]\d{4}):")
_CLOCK = re.compile(
    r"(?<![\d:./-])(?P<hour>\d{1,2})"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?|(?= ?[ap]\.?m\b))"
    r" ?(?:(?P<half>[ap])\.?m?\b\.?)?",
    re.IGNORECASE,
)
_MILITARY = re.compile(r"(.*[/.-]\d+[ ,@]+(?:at )?|)(\d{1,2})(\d\d) ?(?:h|hrs?|hours)?\.?", re.I)
_NOISE = re.compile(
    r"\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|at|of|hrs?|hours|[ecmp][sd]?t)\b"
    r"|\b(?:about|around|approx(?:imately)?)\b|(?<=\d)(?:st|nd|rd|th)\b|(?<=\bsep)t\b",
    re.IGNORECASE,
)
_IN_FIGURES = re.compile(r"(?<!\d)(\d{1,2})[/.-](\d{1,2})[/.-](?:\d{4}|\d\d)(?!\d)")
_NAMING_MONTHS = [
    order.replace("%b", month).replace("%Y", year)
    for year in ("%Y", "%y")
    for order in ("%b %d %Y", "%d %b %Y")
    for month in ("%b", "%B")
]


def stored(day: date | None, at: time | None, zone: tzinfo) -> datetime:
    return datetime.combine(day or NO_DAY, (day and at) or NO_TIME, zone)


def as_given(instant: datetime, zone: tzinfo) -> datetime | date | None:
    """Only as much of a stored instant as is known."""
    local = instant.astimezone(zone)
    if local.time() != NO_TIME:
        return instant
    return None if local.date() == NO_DAY else local.date()


def orders_shown(cells: Iterable[str]) -> tuple[bool, bool, bool]:
    """Whether some date can only be day first, some only month first, and some could be either."""
    pairs = {(int(m[1]), int(m[2])) for cell in cells if (m := _IN_FIGURES.search(cell))}
    return (
        any(12 < first <= 31 and second <= 12 for first, second in pairs),
        any(12 < second <= 31 and first <= 12 for first, second in pairs),
        any(first != second and max(first, second) <= 12 for first, second in pairs),
    )


def looks_like_a_date(cell: str) -> bool:
    return bool(re.match(r"\d+[/.-]\w+[/.-]\d+(?![\d-])|[A-Za-z]{3,9}\.? \d\d?, \d{4}", cell))


def read_when(
    cell: str, today: date, zone: tzinfo, *, day_first: bool = False
) -> tuple[date, time | None]:
    """Raises ValueError. Midnight is taken for no time, since that is how programs pad a day."""
    if _SERIAL.fullmatch(cell):
        seconds = round(float(cell.replace(",", ".")) * 86_400)
        return _parts(_EXCEL_EPOCH + timedelta(seconds=seconds))
    if _MILLISECONDS.fullmatch(cell):
        cell = datetime.fromtimestamp(int(cell) // 1000, UTC).isoformat()
    if found := _ZONED.fullmatch(cell):
        exact = datetime.fromisoformat(found[1].replace("/", "-") + (found[2] or "Z"))
        return _parts(exact if exact.time() == time.min else exact.astimezone(zone))
    rest, at = _split(_JOINT.sub(" ", cell))
    words = " ".join(re.findall(r"\d+|[^\W\d]+", _NOISE.sub("", rest)))
    figures = "%d %m" if day_first else "%m %d"
    shapes = [f"{figures} %Y", "%Y %m %d", f"{figures} %y", *_NAMING_MONTHS, "%Y %b %d"]
    for shape in ["%Y%m%d"] if re.fullmatch(r"\d{8}", words) else shapes:
        with suppress(ValueError):
            day = datetime.strptime(words, shape).replace(tzinfo=zone).date()
            if "%y" in shape:
                year = 2000 + day.year % 100
                day = day.replace(year=year - 100 if year > today.year + 1 else year)
            return day, at
    raise ValueError(cell)


def read_time(cell: str) -> time | None:
    """From a column of its own. Raises ValueError."""
    if re.fullmatch(r"0?[.,]\d+", cell):
        seconds = round(float(cell.replace(",", ".")) * 86_400)
        return _parts(_EXCEL_EPOCH + timedelta(seconds=seconds))[1]
    # A workbook may put a day before it, and drops the zeros of 0045.
    cell = re.sub(r"^\d{4}-\d\d-\d\d[T ]", "", cell)
    rest, at = _split(cell.zfill(4) if cell.isdecimal() else cell)
    if _NOISE.sub("", rest).strip():
        raise ValueError(cell)
    return at


def _split(cell: str) -> tuple[str, time | None]:
    """The time of day, and what is left without it."""
    if found := _CLOCK.search(cell):
        hour, minute, second = (int(found[part] or 0) for part in ("hour", "minute", "second"))
        if found["half"] and hour <= 12:
            hour = hour % 12 + 12 * (found["half"].lower() == "p")
        rest = f"{cell[: found.start()]} {cell[found.end() :]}"
    elif found := _MILITARY.fullmatch(cell):
        rest, hour, minute, second = found[1], int(found[2]), int(found[3]), 0
    else:
        return cell, None
    at = time(0 if (hour, minute) == (24, 0) else hour, minute, second)
    return rest, None if at == time.min else at


def _parts(instant: datetime) -> tuple[date, time | None]:
    at = instant.time().replace(microsecond=0)
    return instant.date(), None if at == time.min else at
