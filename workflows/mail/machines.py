"""What a tank monitor or a mailing list says. Both name fuels, gallons and leaks on a quiet day."""

import re
from datetime import timedelta

from workflows.conversation import cues
from workflows.conversation.updates import Reader
from workflows.mail.answers import tells_of_fresh_spill

#: An alarm that still sounds after this long pages afresh.
SAME_ALARM_FOR = timedelta(days=1)
#: One that was silent for this long has sounded anew, which matters once responders have gone.
LONGEST_PAUSE = timedelta(hours=1)

_QUANTITY = r"\d[\d,.]* ?(?:gal\w*|lit(?:er|re)s?|l|lbs?|in(?:ch(?:es)?)?|gph|psi|%|deg\w*)(?!\w)"
_OF_A_TANK = cues.phrases(r"t ?\d{1,2}|tanks?|ullage|inventory")
_LOSS = r"loss|lost|leak\w*|spil\w*|releas\w*|discharg\w*|overfill\w*|missing|drop\w*"
_LEVEL = re.compile(
    rf"\b(?:tc |gross |net )?(?:vol(?:ume)?|ullage|level|capacity|inventory|remaining)"
    rf"[ \t:=]{{1,30}}{_QUANTITY}",
    re.IGNORECASE,
)
_NAMES_A_LOSS = cues.phrases(_LOSS)
_CLEARED = cues.phrases(
    r"(?:(?:sudden loss|leak|overfill|sensor|fuel) )?(?:alarm|alert|warning)s?:? "
    r"(?:(?:has been|is|was) )?(?:cleared|reset|resolved)|return(?:ed)? to normal|^cleared"
)
_ALL_WELL = cues.phrases(
    r"(?:(?:leak|tank|line|self)[ -])?test(?: results?)?[ :=]{1,30}pass(?:ed)?"
    r"|all (?:functions|sensors|systems) (?:normal|ok)|(?:inventory|delivery) report"
    r"|no (?:active )?(?:alarm|leak)s?(?: (?:detected|found|active))?|alarms?: ?none"
)
_ALARM = r"alarm\w*|alert\w*|warning\w*|detect\w*|fail\w*|fault\w*|emergency|urgent|critical"
_TROUBLE = cues.phrases(
    rf"{_ALARM}|{_LOSS}|sheen|high|abnormal|not|sump|interstitial"
    r"|but|however|except|(?:on|in|into|over|from|under) (?:the|my|our)|ground|floor|everywhere"
)
_SOUNDS = cues.phrases(_ALARM)
_SELLS = cues.phrases(r"\d+ ?% off|(?:shop|buy|order|register) (?:now|today)|free shipping|webinar")
#: What differs between two tellings of one alarm. A tank's number and a street's do not.
_PASSING = re.compile(
    rf"\d{{1,4}}[/-]\d\d?[/-]\d{{1,4}}t?|\d\d?:\d\d[\d:.]*(?:z|[+-][\d:]+)?(?: ?[ap]m)?|{_QUANTITY}"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d\d?,? \d{4}"
    r"|\b(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b"
    r"|\b\d+ ?(?:min(?:ute)?s?|hours?|hrs?)\b|\b\d+(?:st|nd|rd|th) (?:notice|reminder)"
    r"|\b(?:repeat\w*|reminder|(?:event|message|alarm|alert) id|seq\w*)\b[ :#]*\d*",
    re.IGNORECASE,
)


def without_levels(words: str) -> str:
    """What a tank holds would be read as what it has lost."""

    def kept(found: re.Match[str]) -> str:
        label = words[: found.start()].rpartition("\n")[2].split()[-1:]
        rest = words[found.end() :].partition("\n")[0].split()[:1]
        return found[0] if _NAMES_A_LOSS.search(" ".join(label + rest)) else ""

    return _LEVEL.sub(kept, words).strip() if _OF_A_TANK.search(words) else words


def is_cleared(words: str) -> bool:
    return bool(_CLEARED.search(words))


def is_routine(words: str, read: Reader) -> bool:
    """It says that all is well, or sells something, and nothing in it says otherwise."""
    rest = _ALL_WELL.sub(" ", _CLEARED.sub(" ", words))
    reading = read(rest)
    is_well = rest != words and not (_TROUBLE.search(rest) or reading.gallons or reading.pounds)
    is_advertisement = _SELLS.search(words) and not _SOUNDS.search(words)
    is_grave = reading.reached_water or reading.has_warning or tells_of_fresh_spill(rest, read)
    return bool(is_well or is_advertisement) and not is_grave


def is_same_alarm(words: str, earlier: str) -> bool:
    """But for its time and its measurements."""
    new, old = (re.findall(r"\w+", _PASSING.sub(" ", each).lower()) for each in (words, earlier))
    return new == old
