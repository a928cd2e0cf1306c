"""When a complaint may be a spill in progress, and so must be reported as a release too."""

import re
from enum import StrEnum

from workflows.enforcement.rules import Violation
from workflows.triage import HazardClass, Reading


class Timing(StrEnum):
    NOW = "now"
    RECURRING = "recurring"
    PAST = "past"
    UNSURE = "unsure"


_SAYS_NOW = re.compile(
    r"\b(right now|as we speak|at (the|this) moment|in progress|currently"
    r"|ahora mismo|en este momento|agora mesmo|neste momento"
    r"|(happening|flowing|running|leaking|pouring|dumping|draining|pumping) now"
    r"|still (happening|going|flowing|running|leaking|pouring|dumping|draining|pumping))\b",
    re.IGNORECASE,
)
_SPAN = r"(?:months?|years?|spring|summer|fall|autumn|winter)"
_LONG_AGO = re.compile(
    rf"\b(last {_SPAN}|{_SPAN} (ago|back)|(mes|mês|año|ano) pass?ado|(hace|há) (\w+ )?meses)\b",
    re.IGNORECASE,
)
_DAYS_AGO = re.compile(
    r"\b(yesterday|the other day|last (week(end)?|(mon|tues|wednes|thurs|fri|satur|sun)day)"
    r"|(days?|weeks?) (ago|back)|ayer|ontem|semana pass?ada"
    r"|(hace|há) (\w+ )?(d[ií]as|semanas?))\b",
    re.IGNORECASE,
)
#: "Since last week" and "he did it last month and is at it again" are not over.
_GOES_ON = re.compile(
    r"\b(since|start\w*|began|again|still|keeps?|now|today|tonight|this (morning|afternoon|evening)"
    r"|(is|are|been|\w+['\u2019](s|re)|its) (\w+ )?\w+(?<!th)ing"
    r"|desde|ahora|agora|hoy|hoje|otra vez|de novo|todav[ií]a|ainda|sigue|est\w+ \w+ndo)\b",
    re.IGNORECASE,
)


def why_alert(
    reading: Reading, about: Violation | None, timing: Timing | None, words: str
) -> str | None:
    """None if it can wait for the desk. Leaving the timing blank does not say that it is over."""
    is_unknown = reading.hazard_class is HazardClass.UNKNOWN
    if reading.hazard_class is HazardClass.HAZARDOUS:
        return "hazard"
    if timing is Timing.NOW or _SAYS_NOW.search(words):
        return "now"
    is_over = timing is Timing.PAST or (timing is None and _says_over(reading, words))
    if reading.is_danger and (
        is_unknown or (reading.hazard_class is HazardClass.NONE and not is_over)
    ):
        return "danger"
    if not is_unknown or is_over:
        return None
    # A sump pump that is piped to the drain is unknown too, but only for naming no material.
    is_standing = timing is Timing.RECURRING or (
        timing is None and about in (Violation.CONNECTION, Violation.OBSTRUCTION)
    )
    return "doubt" if reading.names_unrecognised or reading.has_warning or not is_standing else None


def _says_over(reading: Reading, words: str) -> bool:
    """What killed fish yesterday is in the brook today."""
    is_harmful = reading.has_warning or reading.is_danger
    is_dated = _LONG_AGO.search(words) or (not is_harmful and _DAYS_AGO.search(words))
    return bool(is_dated) and not _GOES_ON.search(words)
