"""The words of a text that say where, if they would let a responder find it."""

from itertools import islice, takewhile

from workflows.triage.lexicon import MOTION, Role
from workflows.triage.phrases import NOTHING, Phrase
from workflows.triage.reading import HazardClass

_GRAMMAR = (
    *(Role.PLACE, Role.SOURCE, Role.DETERMINER, Role.JOINER, Role.OF, Role.AUXILIARY),
    *(Role.SUBJECT, Role.NEGATOR, Role.IDENTITY, Role.CONTRAST, Role.INTO, Role.MEASURE),
)
# What follows these is as often an everyday phrase ("the whole way", "a steep hill") as a name.
_WEAK_SUFFIXES = frozenset({"way", "place", "point", "drive", "row", "park", "hill", "landing"})
_DESCRIPTIONS = frozenset(
    {"whole", "entire", "same", "dirt", "side", "private", "public", "busy", "wet", "steep"}
    | {"other", "next", "one", "both", "big", "small", "little", "access", "paved", "gravel"}
)
_NUMBERED = frozenset({"route", "rt", "rte", "highway", "hwy", "exit"})
_NAMED_AFTER = frozenset({"calle", "rua", "avenida"})
_ROUGHLY = frozenset({"como", "unos", "unas", "casi", "uns", "umas", "quase"})
_LINKS = frozenset({"and", "y", "e", "of", "de", "corner of", "end of"})
_VAGUE = frozenset({"to", "over", "all over", "up", "through", "into", "onto", "toward", "towards"})
_CORNERS = frozenset({"intersection", "junction", "esquina"})
_WHOLE_NAMES = frozenset({"broadway", "water st", "water street"})
_DAYS = frozenset({"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"})

Span = tuple[int, int]


def place_in(text: str, phrases: list[Phrase]) -> str | None:
    """Neighbouring names are one place: "behind the bank on Main St". A street is preferred."""
    found: list[tuple[bool, Span]] = []
    for at in range(len(phrases)):
        street = _street(phrases, at) or _corner(phrases, at)
        span = street or _landmark(phrases, at)
        if span is None:
            continue
        is_street = street is not None
        if found and _adjoins(phrases, found[-1][1], span):
            was_street, earlier = found.pop()
            is_street |= was_street
            span = min(earlier[0], span[0]), max(earlier[1], span[1])
        found.append((is_street, span))
    if not found:
        return None
    first, last = max(found, key=lambda place: place[0])[1]
    return text[phrases[first].start : phrases[last].end]


def _adjoins(phrases: list[Phrase], earlier: Span, later: Span) -> bool:
    if later[0] - earlier[1] > 4 or phrases[earlier[1]].sentence != phrases[later[0]].sentence:
        return False
    between = phrases[earlier[1] + 1 : later[0]]
    return all(p.has(Role.PLACE, Role.DETERMINER) or p.key in _LINKS for p in between)


def _street(phrases: list[Phrase], at: int) -> Span | None:
    suffix = phrases[at]
    if suffix.key in _NUMBERED and suffix.after().has(Role.NUMBER):
        return at, at + 1
    if suffix.key in _NAMED_AFTER:
        # The number comes last: "calle Main 12". Not so in "calle Main 20 galones".
        number = suffix.after().after()
        ends = number.after() is NOTHING or number.after().has(Role.PLACE)
        has_number = number.key.isdigit() and ends
        is_name = _may_name_a_street(name := suffix.after()) and name.key not in _ROUGHLY
        if name.is_capitalised or (has_number and is_name):
            return at, at + 1 + has_number
    is_whole_name = suffix.key in _WHOLE_NAMES
    if not (is_whole_name or suffix.has(Role.STREET)):
        return None
    run: list[Phrase] = []
    opener = NOTHING
    for phrase in suffix.behind():
        is_initial = len(phrase.typed) == 1 and phrase.typed.isupper() and not run
        ends = phrase.has(Role.NUMBER, *_GRAMMAR, *MOTION) and not is_initial
        if len(run) == 3 or (ends and not (phrase.is_capitalised and phrase.has(*MOTION))):
            opener = phrase
            break
        run.append(phrase)
    is_numbered = opener.has(Role.NUMBER) and opener.key[0].isdigit()
    if is_whole_name or (run and run[0].is_capitalised):
        titled = next((n for n, p in enumerate(run) if not p.typed[0].isupper()), len(run))
        length = titled if not suffix.typed.isupper() else 0
    elif not run or run[0].key in _DESCRIPTIONS or run[0].key in ("a", "i"):
        return None
    elif is_numbered or opener.has(Role.PLACE) or opener.key == "of":
        length = len(run)
    elif opener.has(Role.DETERMINER) or suffix.key in _WEAK_SUFFIXES or run[0].material:
        return None
    else:
        length = 1
    return at - length - (is_numbered and length == len(run)), at


def _corner(phrases: list[Phrase], at: int) -> Span | None:
    """As in "at Main & Beach" and "the corner of main and beach"."""
    link = phrases[at]
    if link.key not in ("and", "y", "e"):
        return None
    first = list(islice(takewhile(_may_name_a_street, link.behind()), 3))
    opener = first[-1].before() if first else NOTHING
    is_said = opener.key == "corner of" or opener.before().key in _CORNERS
    is_marked = is_said or (opener.key == "at" and link.typed == "&")
    second = list(islice(takewhile(_may_name_a_street, link.ahead()), 3))
    if not (first and second) or any(p.has(Role.FIRM) for p in second):
        return None
    is_titled = all(p.typed[0].isupper() for p in (*first, second[0]))
    is_alone = opener is NOTHING and second[-1].after() is NOTHING
    is_placed = opener.has(Role.PLACE) or (is_alone and not any(p.material for p in first + second))
    is_shouted = second[0].typed.isupper() and opener.key != "at"
    if not (is_marked or (is_titled and is_placed and not is_shouted)):
        return None
    rest = takewhile(lambda p: p.is_capitalised or p.has(Role.STREET), second[1:])
    return at - len(first), at + 1 + len(list(rest))


def _may_name_a_street(phrase: Phrase) -> bool:
    is_grammar = phrase.has(Role.NUMBER, *_GRAMMAR, *MOTION)
    return not (is_grammar or phrase.names(HazardClass.HAZARDOUS))


def _landmark(phrases: list[Phrase], at: int) -> Span | None:
    """A proper name, or a building that a town has few of, after a word like "behind"."""
    last = phrases[at]
    is_landmark = last.has(Role.LANDMARK)
    is_proper = last.is_capitalised and not last.material and not last.has(Role.ERRAND, *_GRAMMAR)
    if not (is_proper or is_landmark) or last.key in _DAYS:
        return None
    if any(p.has(Role.ERRAND) for p in last.behind()):
        return None
    for count, phrase in enumerate(last.behind(), 1):
        if phrase.has(Role.PLACE) or phrase.typed == "from" or _says_whence(phrase):
            if phrase.key in _VAGUE and not ((is_landmark or last.has(Role.WATER)) and is_proper):
                return None
            is_bare = phrase.key in ("at", "on", "in", "en", "na", "em") or phrase.key in _VAGUE
            return at - count + is_bare, at
        is_own = phrase.key in ("my", "our", "a", "an", "his", "her", "their", "mi", "un", "um")
        if count > 4 or is_own or phrase.has(Role.JOINER, Role.AUXILIARY, *MOTION):
            break
    return (at, at) if is_landmark and last.before().key == "the" and is_proper else None


def _says_whence(phrase: Phrase) -> bool:
    """As in "vazou do Mercado Central", and not inside the name "João da Silva"."""
    before = phrase.before()
    is_name = before.typed.istitle() and (before.is_capitalised or not before.roles)
    return phrase.typed in ("del", "da", "do") and not (is_name and not before.material)
