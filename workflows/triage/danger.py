"""Words of danger to life, which call for 911 whether or not anything has spilled."""

import re
from itertools import groupby

from workflows.triage.tokens import Token

_FEW = r"(?:\w+ ){0,4}?"
_WIRE = r"(?:wires?|(?:power|electric|electrical|utility) (?:line|pole)s?|cables?|fios?)"
_SOMEONE = (
    r"(?:i|he|she|they|some(?:one|body)|man|woman|guy|lady|people|person|driver|worker|kid|child"
    r"|children|baby|toddler|son|daughter|wife|husband|mom|dad|mother|father|neighbou?r|boy|girl"
    r"|men|women|crew|employee|firefighter)s?"
)
_GAS = r"(?:gas|natural gas|propane|propano)"
_DANGER = re.compile(
    r"\b(?:"
    + "|".join(
        (
            rf"{_WIRE} {_FEW}(?:down|fell|fallen|snapped|on the ground|smoking|caidos?)",
            rf"(?:downed|fallen|live|exposed|took down|brought down) (?:\w+ )?{_WIRE}",
            r"lines? (?:is |are )?down|spark(?:s|ing)|arcing|electrocut\w+|chispas|faiscas",
            r"on fire|caught fire|ablaze|flames|explo(?:sion|ded)|incendio|fuego|pegando fogo",
            r"(?:^|(?:a|house|car|truck|boat|brush|building|dumpster|kitchen|structure) )"
            r"fire(?=$| (?:at|in|on|near|behind|by|and|next)\b)",
            rf"smoke {_FEW}(?:house|building|window|roof|basement|manhole)",
            r"trapped|pinned|unconscious|unresponsive|passed out|drowning|bleeding|overdos\w+",
            r"(?:not|isnt|arent|stopped|barely|cant|cannot|trouble|hard to) breath(?:e|ing)?",
            r"heart attack|seizure|convuls\w+|ambulanc\w+|chest pains?|no pulse|wont wake",
            r"faint(?:ed|ing)|dizzy|light ?headed|poisoned|desma[iy]\w+|maread[oa]s?|na?o respira",
            rf"{_SOMEONE} (?:\w+ ){{0,2}}(?:collapsed|swallowed|choking|vomit\w*|throwing up"
            r"|threw up|burn(?:ed|t)|inhaled|breathed|(?:drank|ate) (?:some|it|the|that)(?! \w))",
            r"in (?:my|his|her|their) (?:eyes?|mouth|face)",
            r"(?:is|are|was|were|got|im|hes|shes|someones?|badly|people|man|driver) hurt|injured",
            r"hit by a (?:car|truck|bus)|fell through the ice|man overboard|gunshots?|shots fired",
            r"herid[oa]s?|ferid[oa]s?|atrapad[oa]s?|inconsciente|socorro|auxilio|sos",
            rf"(?:smell\w*|odou?r|olor|huele|cheiro) {_FEW}{_GAS}|{_GAS} (?:smell|odou?r|leak\w*)",
            r"(?:fuga|vazamento) de gas|carbon monoxide|co (?:alarm|detector)",
        )
    )
    + r")\b"
)
#: Alone this may be a cold, so it is only a warning, and only beside a release.
_ILLNESS = re.compile(
    r"\b(?:sick(?! (?:of|and tired)\b)|sickened|(?:is|are|was|were|am|im|fell|feel\w*|got) ill"
    r"|coughing|headaches?|vomit\w*|enferm[oa]s?|doentes?)\b"
)
#: "Before someone is hurt" and "nobody was injured" tell of no danger.
_UNREAL = re.compile(
    r"\b(?:no|not|nobody|noone|nothing|never|before|until|if|could|will|would|almost|nearly|nadie)"
    r" (?:\w+ ){0,2}$"
)
_LOOK_BACK = 40


def is_danger(tokens: list[Token]) -> bool:
    return _tells_of(_DANGER, tokens)


def is_anyone_ill(tokens: list[Token]) -> bool:
    return _tells_of(_ILLNESS, tokens)


def _tells_of(harm: re.Pattern[str], tokens: list[Token]) -> bool:
    by_clause = groupby(tokens, lambda token: token.clause)
    clauses = (" ".join(token.word for token in clause) for _, clause in by_clause)
    return any(
        not _UNREAL.search(clause[max(0, match.start() - _LOOK_BACK) : match.start()])
        for clause in clauses
        for match in harm.finditer(clause)
    )
