"""Commands in a text, as people really type them."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from workflows.common.text import visible


class Command(Enum):
    ACKNOWLEDGE = auto()
    STAND_DOWN = auto()
    NO_RELEASE = auto()
    #: Takes NO RELEASE back.
    UNDO = auto()

    #: "This is a spill, whatever else you might take it for."
    SPILL = auto()
    STATUS = auto()
    MINE = auto()
    SAW = auto()
    WRONG_NUMBER = auto()
    CONFIRM = auto()
    SKIP = auto()
    CHANGE = auto()
    #: Leaves the confirmation. It cannot be CANCEL, which Twilio takes for STOP.
    LATER = auto()
    SIGN = auto()
    PREVENTION = auto()

    #: Twilio acts on these three and answers them itself, if the text `is_reserved`.
    STOP = auto()
    START = auto()
    HELP = auto()
    #: A reaction that quotes our own message back.
    TAPBACK = auto()


@dataclass(frozen=True)
class Reply:
    command: Command | None
    #: Each is a whole reference, or its last digits. Only ACK takes more than one.
    targets: tuple[str, ...] = ()
    everything: bool = False
    #: Whatever followed the command. After SIGN, the name, if it can be one.
    rest: str = ""
    #: For a keyword of other languages: its English, and the codes of those that have it.
    keyword: str = ""
    languages: tuple[str, ...] = ()

    @property
    def target(self) -> str:
        return self.targets[0] if self.targets else ""


_RESERVED = {
    **dict.fromkeys(
        ("stop", "stopall", "unsubscribe", "cancel", "end", "quit", "revoke", "optout"),
        Command.STOP,
    ),
    **dict.fromkeys(("start", "unstop"), Command.START),
    **dict.fromkeys(("help", "info"), Command.HELP),
}
_TAPBACK = re.compile(
    r"(?:liked|loved|disliked|laughed at|emphasi[sz]ed|questioned|removed an? [\w ]{1,20} from"
    r"|reacted .{0,12}to|removed .{0,12}from|le (?:gust|encant)\w{1,2}|gostou de|curtiu|adorou"
    r'|[^\w\s"]{1,8} ?to) (?:".*"?|an? (?:image|message|attachment))',
    re.IGNORECASE,
)
_AUTOMATIC = re.compile(
    r"auto(?:matic|mated)?[- ]?(?:reply|response|message|respon)|do not disturb|focus turned on"
    r"|i'?m driving|i am driving|driving (?:right )?now|out of (?:the )?office|away from my"
    r"|not (?:receiving|monitored|in service|able to (?:receive|respond))"
    r"|unable to (?:receive|reply)"
    r"|can(?:no|')t (?:talk|text|receive|respond)|get back to you|do not reply|message blocking"
    r"|estoy (?:conduciendo|manejando)|estou dirigindo",
    re.IGNORECASE,
)
_REFERENCE = r"(?P<prefix>[rsd])[- ]?(?P<year>20\d\d)[- ]?(?P<serial>\d{1,8})"
# Not the count in "ACK 5 min out" or "ACK 2 engines", nor the start of "10-4" or a phone number.
_DIGITS = (
    r"(?:20\d\d-|(?P<letter>[rsd])[- ]?)?(?P<digits>\d{1,8})(?![-:/.]?\d)"
    r"(?! ?(?:m|mins?|minutes?|hrs?|hours?|gal\w*|am|pm|men|people|crew)\b)(?! (?!thanks)[a-z]+s\b)"
)
_TARGET = re.compile(rf"[\W_]*(?:{_REFERENCE}|{_DIGITS}|(?P<all>all\b(?! \w)|both))\b", re.I)
_AND = re.compile(r"\W*(?:and\b|ack\b)?", re.IGNORECASE)
#: These may be followed by a number.
_VERBS = {
    Command.ACKNOWLEDGE: r"a\.?c\.?k(?:n[a-z]*|'?e?d)?|akc|akn[a-z]*|acnow[a-z]*",
    Command.STAND_DOWN: r"stand[- ]?down",
    Command.NO_RELEASE: r"no[- ]release",
    Command.UNDO: r"undo",
    Command.STATUS: r"(?:what'?s the |what is the )?status(?: update)?",
    Command.CONFIRM: r"(?:i want to |ready to )?(?:confirm|amend)",
    Command.CHANGE: r"change|edit|(?:go )?back",
}
#: These are the whole text.
_KEYWORDS = {
    Command.MINE: r"(?:it'?s |it is |it was )?(?:mine|ours)",
    Command.SAW: r"(?:i |we )?(?:just |only )?saw(?: it)?",
    Command.SKIP: r"skip(?: it| this)?",
    Command.LATER: r"later|not now|never ?mind|nvm|forget it|(?:i'?ll |i will |can i |let me )?"
    r"(?:do|sign|finish)(?: it| this| that)? (?:later|tomorrow)",
}
#: These are followed by words.
_HEADINGS = {
    Command.SPILL: r"(?:new )?spill",
    Command.SIGN: r"sign",
    Command.PREVENTION: r"prevent(?:ion)?",
    Command.WRONG_NUMBER: r"(?:sorry\W+)?(?:you have |you'?ve got |this is )?(?:the |a )?"
    r"wrong (?:number|person|#)",
}
_MANNERS = r"please|pls|plz|thanks?(?: you)?|thx|por favor"
_OPENERS = rf"(?:(?:ok|okay|yes|copy|roger|got it|hi|fire|police|dpw|{_MANNERS})\W+){{0,2}}"
_CLOSERS = re.compile(rf"(?:(?:^|\W+)(?:{_MANNERS}))+\W*$", re.IGNORECASE)
_COMMANDS = {
    command: re.compile(rf"\W*{_OPENERS}(?:{verbs})(?![a-z])", re.IGNORECASE)
    for command, verbs in (_VERBS | _KEYWORDS | _HEADINGS).items()
}
_NAME = re.compile(r"[^\W\d_](?:[^\W\d_]|[ .,'&-]){1,99}")
#: "Sign it", "sign is down" and "SIGN your full name" name nobody.
_NOT_IN_NAMES = re.compile(
    r"(?<![\w'-])(?:it|its|it's|me|my|your|name|here|for|now|later|tomorrow|today|is|was|are|has"
    r"|the|this|that|what|how|where|why|who|when|not|no|don't|up|off|down|out|in|on|at|by|with"
    r"|but|also|still|wait|yes|ok|okay|posted|missing|fell|knocked|we|you|sign|confirm)(?![\w'-])",
    re.IGNORECASE,
)
#: Only so much is searched for a closing "please".
_LONGEST_COMMAND = 200


def is_reserved(body: str) -> bool:
    """Exactly one of Twilio's keywords. "Cancel." is not."""
    return body.strip().lower() in _RESERVED


def parse_reply(body: str) -> Reply:
    text = " ".join(visible(body).split())
    if reserved := _RESERVED.get(text.lower().strip(" .!")):
        return Reply(reserved)
    if _TAPBACK.fullmatch(text):
        return Reply(Command.TAPBACK)
    before = _TARGET.match(text)
    for command, pattern in _COMMANDS.items():
        start = before.end() if before and command in _VERBS else 0
        if (verb := pattern.match(text, start)) and (reply := _reply(command, text, before, verb)):
            return reply
    return Reply(None, _references_in(text), rest=text)


def _reply(
    command: Command, text: str, before: re.Match[str] | None, verb: re.Match[str]
) -> Reply | None:
    # "Prevent it from spreading" is ordinary words.
    is_heading = verb[0].lower().endswith("ion") or text[verb.end() :][:1] in ("", ":")
    if command is Command.PREVENTION and not is_heading:
        return None
    if command in _HEADINGS:
        rest = text[verb.end() :].lstrip(" .!:,-").rstrip(" !:,-")
        return Reply(command, rest=_name_in(rest) if command is Command.SIGN else rest)
    named = _targets_at(text, verb.end())
    rest = text[named[-1].end() if named else verb.end() :].strip(" .!:,-")
    # Calling everyone off takes the bare words: "no release valve on it" is not that.
    if command is not Command.ACKNOWLEDGE and _without_manners(rest).strip("?"):
        return None
    if command not in (Command.STATUS, Command.CONFIRM) and rest.startswith("?"):
        return None
    if named[1:] and command is not Command.ACKNOWLEDGE:
        return None
    named = named or ([before] if before and command in _VERBS else [])
    targets = tuple(filter(None, map(_target, named))) if named else _references_in(rest)
    return Reply(command, targets, any(each["all"] for each in named), rest)


def _targets_at(text: str, start: int) -> list[re.Match[str]]:
    """In "ACK 12 2 en route" the 2 is no report: a list ends at a stop, or with the text."""
    found: list[re.Match[str]] = []
    while each := _TARGET.match(text, start):
        found.append(each)
        joiner = _AND.match(text, each.end())
        start = joiner.end() if joiner else each.end()
    if found[1:] and re.match(r" \w", _without_manners(text[found[-1].end() :])):
        found.pop()
    return found


def _without_manners(text: str) -> str:
    return _CLOSERS.sub("", text) if len(text) < _LONGEST_COMMAND else text


def _name_in(words: str) -> str:
    name = _without_manners(words).strip(' "')
    is_name = _NAME.fullmatch(name) and len(name.split()) <= 8 and not _NOT_IN_NAMES.search(name)
    # The stop after "Jr." is part of the name.
    return (name if re.search(r"\b(?:\w|[JS]r)\.$", name) else name.rstrip(".")) if is_name else ""


def beyond_away_words(text: str) -> str | None:
    """What a text says apart from the phrases of an away message. None if it has none."""
    rest, phrases = _AUTOMATIC.subn(" ", visible(text))
    return rest if phrases else None


def speaks_of_calling_off(text: str) -> bool:
    verbs = f"{_VERBS[Command.STAND_DOWN]}|{_VERBS[Command.NO_RELEASE]}"
    return bool(
        re.search(
            rf"{verbs}|^\W*(?:cancel|disregard|call\W+(?:it\W+)?off)\b",
            visible(text),
            re.IGNORECASE,
        )
    )


def _references_in(text: str) -> tuple[str, ...]:
    return tuple(map(_target, re.finditer(rf"\b{_REFERENCE}\b", text, re.IGNORECASE)))


def _target(found: re.Match[str]) -> str:
    if found["prefix"]:
        return f"{found['prefix'].upper()}-{found['year']}-{int(found['serial']):04d}"
    return (found["letter"] or "").upper() + (found["digits"] or "")


def named_by(target: str, references: list[str]) -> list[str]:
    """The references that a target means: 12 is R-…-0012, or failing that S-…-0012 or …-0112."""
    if "-" in target or not target:
        return [each for each in references if each == target]
    digits = target.lstrip("RSD")
    kind = [each for each in references if each.startswith(target.removesuffix(digits))]
    exact = [each for each in kind if int(each.rpartition("-")[2]) == int(digits)]
    releases = [each for each in exact if each.startswith("R")]
    # A longer serial follows a restore, and its last digits may be the number of a lost page.
    short = [each for each in kind if len(each.rpartition("-")[2]) == 4]
    return releases or exact or [each for each in short if each.endswith(digits)]
