"""The rules of a call to the spill line: who is calling, what counts as heard, and when to act."""

import math
from datetime import datetime, timedelta

import phonenumbers

from workflows.triage import HazardClass, Reading

#: Twilio adds about five seconds to each.
RING_SECONDS, RING_AGAIN_SECONDS = 15, 8
#: A voicemail that picks up stops the other phones. They ring again if the call is this young.
RING_AGAIN_WITHIN = timedelta(seconds=40)
#: After the end of a call that a person took.
TIME_TO_LOG = timedelta(minutes=5)
#: Twilio's word of the end can be lost. A call is taken to be over after this long without news:
#: longer than any question with its recording, or than a talk with a dispatcher is likely to be.
_LONGEST_QUESTION, _LONGEST_TALK = timedelta(minutes=4), timedelta(minutes=10)
#: For this long after a report, its reporter's call may be about it.
STILL_IN_MIND_FOR = timedelta(days=1)
LEAST_CONFIDENCE = 0.5


def caller_number(given: str) -> str:
    """Empty if it is withheld, which carriers write as a word or spell out in digits."""
    try:
        number = phonenumbers.parse(given, "US")
    except phonenumbers.NumberParseException:
        return ""
    is_real = phonenumbers.is_valid_number(number) and not any(map(str.isalpha, given))
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164) * is_real


def confidence_of(figure: str) -> float | None:
    try:
        confidence = float(figure)
    except ValueError:
        return None
    return confidence if math.isfinite(confidence) else None


def is_clear(words: str, confidence: float | None) -> bool:
    """Some of Twilio's models give no figure. Their words stand or fall by `makes_sense`."""
    return bool(words) and (confidence is None or confidence >= LEAST_CONFIDENCE)


def makes_sense(reading: Reading) -> bool:
    """Whoever phones a spill line means something, so words that say nothing were misheard."""
    if reading.hazard_class is HazardClass.NONE:
        return reading.is_other_business and not reading.is_danger
    return not reading.is_unreadable


def settles_at(ended_at: datetime | None, heard_at: datetime, *, awaits_log: bool) -> datetime:
    """When to act on a call as it stands. `heard_at` is when Twilio last said anything of it."""
    if awaits_log:
        return (ended_at or heard_at + _LONGEST_TALK) + TIME_TO_LOG
    return ended_at or heard_at + _LONGEST_QUESTION
