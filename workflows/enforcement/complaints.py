"""When a complaint may be a spill in progress, and so must be reported as a release too."""

import re
from enum import StrEnum

from workflows.triage import HazardClass


class Timing(StrEnum):
    NOW = "now"
    RECURRING = "recurring"
    PAST = "past"
    UNSURE = "unsure"


_SAYS_NOW = re.compile(
    r"\b(right now|as we speak|at (the|this) moment|in progress|currently"
    r"|(happening|flowing|running|leaking|pouring|dumping|draining|pumping) now"
    r"|still (happening|going|flowing|running|leaking|pouring|dumping|draining|pumping))\b",
    re.IGNORECASE,
)


def why_alert(hazard_class: HazardClass, timing: Timing | None, words: str) -> str | None:
    """None if it can wait for the desk."""
    if hazard_class is HazardClass.HAZARDOUS:
        return "hazard"
    if timing is Timing.NOW or _SAYS_NOW.search(words):
        return "now"
    if timing is Timing.UNSURE and hazard_class is HazardClass.UNKNOWN:
        return "doubt"
    return None
