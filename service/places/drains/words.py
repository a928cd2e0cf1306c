"""The words in which towns' layers say what a pipe or a structure is."""

import re
from functools import lru_cache

from service.places.drains.facts import Role


def _phrases(*rows: tuple[Role, str]) -> list[tuple[Role, re.Pattern[str]]]:
    return [(role, re.compile(rf"\b(?:{pattern})(?:e?s)?\b")) for role, pattern in rows]


_WALL = r"head ?wall|end ?wall|wing ?wall|(?:flared|pipe|open|culvert) ?end|end ?section|fes|hw"
_WATER = (
    r"ditch|swale|bioswale|stream|brook|creek|river|channel|canal|gutter|flume|waterway"
    r"|water ?course|pond|lake|wetland|(?:de|re)tention basin|overland|sheet ?flow"
    r"|ditchline|drainage ?(?:way|course)|spillway|ravine|bioretention|rain ?garden"
)
#: The first that matches decides, so the narrower come first.
_TYPES = {
    "point": _phrases(
        (Role.MANHOLE, r"(?:outlet|outfall|flow) control|ocs|inlet junction|blind inlet"),
        (Role.HEADWALL, r"inlet (?:or |and )?outlet"),
        (Role.INTAKE, rf"(?:culvert|pipe|open|pond|{_WALL}) ?(?:inlet|in|inflow|entrance)"),
        (Role.INTAKE, rf"(?:inlet|upstream) (?:pipe|culvert|{_WALL})|intake|riser|stand ?pipe"),
        (Role.OUTFALL, r"out ?fall|out ?let|out ?flow|discharge(?: ?point)?|daylight|tide ?gate"),
        (Role.HEADWALL, rf"{_WALL}|end of pipe|flared?|apron|mitered end|projecting|culvert"),
        (Role.DRY_WELL, r"dry ?well|leach\w*(?: catch)?(?: ?basin| pit)?|soak ?away|seepage pit"),
        (Role.DRY_WELL, r"infiltration(?: basin| chamber)?|lcb"),
        (Role.HEADWALL, r"(?:de|re)tention(?: basin| pond)?|pond"),
        (Role.BASIN, r"catch ?(?:basin|pit)|basin|inlet|grated?|gully|scupper|d?cb|cbmh|[cdg]i"),
        (Role.BASIN, r"(?:yard|area|trench|slot|slotted|deck|curb) ?drain|curb opening|sump"),
        (Role.MANHOLE, r"man ?hole|maintenance hole|[ds]?mh|stmh|junction(?: ?box)?|jb|chamber"),
        (Role.MANHOLE, r"clean ?out|vault|fitting|tee|wye|bend|separator|weir|valve|pump|plug|cap"),
    ),
    "line": _phrases(
        (Role.IGNORE, r"easement|annotation|leader line|flow arrow|contour|boundary"),
        (Role.PIPE, r"culvert(?:ed)?|piped|(?:closed|enclosed|covered|buried) \w+"),
        (Role.CHANNEL, r"open(?: (?:channel|drain|ditch))?|virtual|artificial path"),
        (Role.PIPE, r"pipe(?: ?line)?|conduit|tunnel|siphon|force ?main|gravity ?main"),
        (Role.PIPE, r"tank|vault|chamber|gallery|crossing|tile"),
        (Role.CHANNEL, rf"(?:{_WATER})(?! (?:st|street|rd|road|ave|avenue|ln|lane)\b)"),
        (Role.PIPE, r"main|lateral|lead(?:er)?|collector|trunk|connector|under ?drain|gravity"),
    ),
    "area": _phrases((Role.CHANNEL, _WATER)),
}
#: Too short or too common to mean anything but as a whole value.
_WHOLE = {"of": Role.OUTFALL, "out": Role.OUTFALL, "in": Role.BASIN, "curb": Role.BASIN}
#: What may stand beside a type word in a field that holds types and nothing else.
_FILLER = re.compile(
    r"\b(?:storm(?:water)?|water|drain(?:age)?|sewer|sw|sd|st|structure|point|line|type|box|curb"
    r"|drop|combo|combination|single|double|standard|round|square|yard|area|private|public|road"
    r"|roadside|grass|paved|concrete|natural|with|and|pipe|main|basin|inlet|manhole|\w|\d+)\b"
)
_PIPE_MATERIAL = r"rcp|cmp|pvc|hdpe|vcp?|dip?|cpp|abs"
_LINING = re.compile(r"earth(?:en)?|dirt|grass(?:ed)?|turf|vegetated|natural|rip ?rap")
_SAYS_NOTHING = re.compile(
    r"|unk(?:nown)?|other|none|n a|na|tbd|misc|storm.*|drain.*|sewer|structure|public|private"
    rf"|{_PIPE_MATERIAL}|concrete|metal|plastic|clay|brick|steel|iron|stone"
    r"|circular|round|elliptical|box|arch|rectangular|(?:reinforced|corrugated|ductile|cast) .*"
)
_STORM = re.compile(r"\b(?:storm\w*|drain\w*|surface|sd|stm)\b")
_SANITARY = re.compile(r"\b(?:sanitary|san(?=$| sew| main| mh)|sewage|waste ?water|foul)\b")
_COMBINED = re.compile(r"\b(?:combined|comb|cso)\b")
_DISUSED = re.compile(
    r"\b(?:aban\w*|abd|abnd|removed|retired|demolished|inactive|proposed|planned|future"
    r"|decommissioned|(?:not in|out of) (?:service|use))\b"
)
_PREFIX = re.compile(r"(d?cb|d?mh|of|out|hw|fes)[ _-]?\d", re.IGNORECASE)


@lru_cache(maxsize=4096)
def plain(value: str) -> str:
    """ "swCatchBasin_2" is "sw catch basin 2"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)", " ", value)
    return " ".join(re.findall(r"[a-z0-9]+", spaced.casefold()))


@lru_cache(maxsize=4096)
def role_of(value: str, shape: str, *, strictly: bool = False) -> Role | None:
    """Strictly, "Open Ditch" is a type and "Mill Brook" is not."""
    words = re.split(r" (?:at|near|to|from|by|off|behind) ", plain(value))[0]
    if shape == "point" and words in _WHOLE:
        return _WHOLE[words]
    for role, pattern in _TYPES[shape]:
        if pattern.search(words):
            rest = plain(value)
            for _, each in _TYPES[shape] if strictly else ():
                rest = each.sub("", rest)
            return None if strictly and _FILLER.sub("", rest).strip() else role
    return None


def role_of_file(name: str, shape: str) -> Role | None:
    """None for "Inlets and outlets", which does not say which is which."""
    words = re.sub(r"\b(?:sw|sd|ss|storm|stormwater|drain)(?=[a-z]{4})", "", plain(name))
    if not role_of(name, shape, strictly=True):
        # The town may be Fall River.
        words = re.sub(r"\b(?:river|creek|brook|lake|pond|stream|canal)\b", "", words)
    words = re.sub(r"\b(?:catch|leaching|detention|retention|culvert) ", r"\g<0>_", words)
    parts = [part.replace("_", "") for part in re.split(r" (?!_)", words) if part not in _WHOLE]
    found = {role for part in parts if (role := role_of(part, shape))}
    return found.pop() if len(found) == 1 else None


def role_of_name(name: str, shape: str) -> Role | None:
    """From "CB-12", or "Catch basin at 5 Tern Street"."""
    if shape == "point" and (prefix := _PREFIX.match(name)):
        return role_of(prefix[1], shape)
    return role_of(name, shape, strictly=shape != "point")


def says_nothing(value: str) -> bool:
    """Such a type is no code for a kind of feature: "Other", or a pipe's material."""
    return bool(_SAYS_NOTHING.fullmatch(plain(value)))


def is_storm(value: str) -> bool:
    return bool(_STORM.search(plain(value)))


def may_be_pipe(value: str) -> bool:
    """Beside "Ditch", a field may call its pipes "Storm drain" or "12 in RCP"."""
    return is_storm(value) or bool(re.search(rf"\b(?:{_PIPE_MATERIAL}|closed)\b", plain(value)))


def is_lining(value: str) -> bool:
    """No pipe is made of it."""
    return bool(_LINING.fullmatch(plain(value)))


def system_of(value: str) -> Role | None:
    words = plain(value)
    if _COMBINED.search(words):
        return Role.COMBINED
    return Role.SANITARY if _SANITARY.search(words) and not is_storm(value) else None


def is_disused(value: str) -> bool:
    return bool(_DISUSED.search(plain(value)))
