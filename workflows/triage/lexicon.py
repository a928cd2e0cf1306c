"""Every word and phrase that triage knows, and the parts that each can play."""

import tomllib
from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cache

from workflows.triage.catalogue import Material, catalogue, read_data
from workflows.triage.tokens import tokenize

_ROLE_LISTS = ("words.toml", "signs.toml", "business.toml")
_WORD_LISTS = ("ordinary.txt", "ordinary_es_pt.txt", "verbs_es_pt.txt")


class Role(StrEnum):
    """Most are keys of data/*.toml, which show what each means."""

    RELEASE = auto()
    MISHAP = auto()
    REACH = auto()
    COLOUR = auto()
    PALE = auto()
    DOUBT = auto()
    CIRCUMSTANCE = auto()
    HEDGE = auto()
    RETRACTION = auto()
    IDENTITY = auto()
    NEGATOR = auto()
    FILLER = auto()
    SOUND = auto()
    REMEDY = auto()
    WATER = auto()
    DRAIN = auto()
    INTO = auto()
    SHORT_OF = auto()
    CONTAINED = auto()
    CONTAINER = auto()
    PLANT = auto()
    VEHICLE = auto()
    PREMISES = auto()
    STREET = auto()
    GROUND = auto()
    MEASURE = auto()
    DETERMINER = auto()
    PLACE = auto()
    SOURCE = auto()
    OF = auto()
    JOINER = auto()
    ALTERNATIVE = auto()
    CONTRAST = auto()
    AUXILIARY = auto()
    SUBJECT = auto()
    LOOKALIKE = auto()
    LANDMARK = auto()
    VENUE = auto()
    TRACE = auto()
    TAINT = auto()
    ENCOUNTER = auto()
    FIRM = auto()
    SPILL = auto()
    LEAK = auto()
    WARNING = auto()
    TRADE = auto()
    STORE = auto()
    WRECK = auto()
    POUR = auto()
    SMELL = auto()
    CRASH = auto()
    FITTING = auto()
    FAILURE = auto()
    ODD = auto()
    SORBENT = auto()
    JARGON = auto()
    CLUE = auto()
    CRAFT = auto()
    TOPIC = auto()
    BULK = auto()
    WATERWORKS = auto()
    EVERYDAY = auto()
    ERRAND = auto()
    #: Known to name no material: the words of data/*.txt.
    ORDINARY = auto()
    NUMBER = auto()
    UNRECOGNISED = auto()


#: Roles that matter to one rule each. To every other rule such a word is an ordinary one.
_SLIGHT = {
    *(Role.TOPIC, Role.BULK, Role.ERRAND, Role.VENUE, Role.TRACE, Role.LANDMARK, Role.FIRM),
    *(Role.FITTING, Role.FAILURE, Role.CRASH, Role.ODD, Role.WATERWORKS, Role.CLUE),
}
#: A word in one of these lists need not be listed again in the wider one.
_IMPLIED = {
    Role.SPILL: Role.RELEASE,
    Role.LEAK: Role.RELEASE,
    Role.POUR: Role.RELEASE,
    Role.WRECK: Role.MISHAP,
    Role.FIRM: Role.PREMISES,
    Role.CRAFT: Role.VEHICLE,
}


MOTION = (Role.RELEASE, Role.MISHAP, Role.REACH)
OUTDOORS = (Role.GROUND, Role.WATER, Role.DRAIN)


@dataclass(frozen=True, slots=True)
class LexiconEntry:
    roles: frozenset[Role] = frozenset()
    material: Material | None = None


def key(phrase: str) -> str:
    return " ".join(token.word for token in tokenize(phrase))


@cache
def lexicon() -> dict[str, LexiconEntry]:
    roles: defaultdict[str, set[Role]] = defaultdict(set)
    for name in _ROLE_LISTS:
        for role, phrases in tomllib.loads(read_data(name)).items():
            parts = {Role(role), _IMPLIED.get(Role(role), Role(role))}
            for phrase in phrases.split(","):
                roles[key(phrase.replace("\n", " "))] |= parts
    ordinary = (word for name in _WORD_LISTS for word in read_data(name).split())
    entries = dict.fromkeys(ordinary, LexiconEntry(frozenset({Role.ORDINARY})))
    for phrase, parts in roles.items():
        entries[phrase] = LexiconEntry(
            frozenset(parts | {Role.ORDINARY} if parts <= _SLIGHT else parts)
        )
    # The catalogue lists hazards first; reversed, they win any name that two materials share.
    for material in reversed(catalogue()):
        for phrase in map(key, (material.name, *material.aliases)):
            entries[phrase] = LexiconEntry(frozenset(roles.get(phrase, ())), material)
    return entries


@cache
def openings() -> frozenset[str]:
    """The first words, however many, of each longer phrase."""
    phrases = (phrase.split() for phrase in lexicon())
    return frozenset(" ".join(words[:n]) for words in phrases for n in range(1, len(words)))


@cache
def infinitives() -> frozenset[str]:
    """Spanish and Portuguese verbs, whose regular forms need no listing."""
    return frozenset(read_data("verbs_es_pt.txt").split())
