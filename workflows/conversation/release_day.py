"""The day of a release, as someone texts it.

It brings a deadline forward, so only a text that says nothing else is read for it: "the tank was
filled on Monday" does not say when it leaked.
"""

import re
from datetime import date, timedelta

from workflows.common.text import visible

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_LEAD = re.compile(
    r"^(?:(?:it|that|was|happened|spill?ed|spilt|started|leaked|began|i think|about|around"
    r"|maybe|probably|on|since|early|earlier|late|sometime) )*"
)
_HOUR = re.compile(
    r"(?:(?<!this)(?<!last) (?:in the )?(?:morning|afternoon|evening|night))?"
    r"(?: (?:(?:at|around|about) )*(?:noon|[0-9]{1,2}(?::[0-9]{2})? ?[ap]m)"
    r"| (?:(?:at|around|about) )+[0-9]{1,2}(?::[0-9]{2})?)?(?: i think)?$"
)
_TODAY = re.compile(
    r"today|tonight|(?:just |right )?now|this (?:morning|afternoon|evening)|ho(?:y|je)"
)
_YESTERDAY = re.compile(r"yesterday|last night|ayer|anoche|ontem")
_AGO = re.compile(rf"([0-9]{{1,3}}|{'|'.join(_COUNTS)}) (day|week)s? ago")
_WEEKDAY = re.compile(
    r"(last )?(mon|tue|wed|thu|fri|sat|sun)(?:day|s|sday|nesday|r|rs|rsday|urday)?(?: (.+))?"
)
_NAMED = re.compile(
    rf"(?P<month>{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)? "
    r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?(?: (?P<year>[0-9]{4}))?"
)
_FIGURES = re.compile(
    r"(?P<month>[0-9]{1,2})[/-](?P<day>[0-9]{1,2})(?:[/-](?P<year>[0-9]{4}|[0-9]{2}))?"
)
_ISO = re.compile(r"(?P<year>[0-9]{4})-(?P<month>[0-9]{2})-(?P<day>[0-9]{2})")
#: A date further back is likelier a slip for one just ahead. Staff can enter any.
_OLDEST = timedelta(days=180)


def day_said(text: str, today: date) -> date | None:
    words = " ".join(re.sub(r"[.,!]", " ", visible(text).lower()).split())
    if len(words) > 100:
        return None
    day = _day(_HOUR.sub("", _LEAD.sub("", words), count=1), today)
    return day if day and today - _OLDEST <= day <= today else None


def _day(words: str, today: date) -> date | None:
    if _TODAY.fullmatch(words):
        return today
    if _YESTERDAY.fullmatch(words):
        return today - timedelta(days=1)
    if ago := _AGO.fullmatch(words):
        count = _COUNTS.get(ago[1]) or int(ago[1])
        return today - timedelta(days=count * (7 if ago[2] == "week" else 1))
    if named := _WEEKDAY.fullmatch(words):
        weekday = _WEEKDAYS.index(named[2])
        if named[3]:
            day = _dated(named[3], today)
            return day if day and day.weekday() == weekday else None
        return today - timedelta(days=(today.weekday() - weekday) % 7 or (7 if named[1] else 0))
    return _dated(words, today)


def _dated(words: str, today: date) -> date | None:
    if not (found := _NAMED.fullmatch(words) or _FIGURES.fullmatch(words) or _ISO.fullmatch(words)):
        return None
    month = _MONTHS.index(found["month"]) + 1 if found.re is _NAMED else int(found["month"])
    day = int(found["day"])
    year = int(found["year"] or today.year - ((month, day) > (today.month, today.day)))
    try:
        return date(year + 2000 if year < 100 else year, month, day)
    except ValueError:
        return None
