"""Every word and phrase that triage knows, and the parts that each can play."""

import tomllib
from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cache

from workflows.triage.catalogue import Material, catalogue, read_data
from workflows.triage.tokens import tokenize

_WORD_LISTS = ("ordinary.txt", "ordinary_es_pt.txt", "verbs_es_pt.txt", "names.txt")


class Role(StrEnum):
    """Most are keys of data/words.toml and data/talk.toml, which show what each means."""

    RELEASE = auto()
    LEAK = auto()
    MISHAP = auto()
    REACH = auto()
    WARNING = auto()
    SMELL = auto()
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
    CHATTER = auto()
    COMMERCE = auto()
    QUERY = auto()
    ADVERT = auto()
    AUTOMATIC = auto()
    LOOKALIKE = auto()
    ALARM = auto()
    LANDMARK = auto()
    VENUE = auto()
    TRACE = auto()
    PERSONAL = auto()
    TAINT = auto()
    ERRAND = auto()
    DANGER = auto()
    #: Known to name no material: the words of data/*.txt.
    ORDINARY = auto()
    NUMBER = auto()
    UNRECOGNISED = auto()


#: Roles that matter to one rule each. To every other rule such a word is an ordinary one.
_SLIGHT = {
    Role.CHATTER,
    Role.QUERY,
    Role.COMMERCE,
    Role.PERSONAL,
    Role.VENUE,
    Role.TRACE,
    Role.ALARM,
    Role.DANGER,
    Role.LANDMARK,
}


@dataclass(frozen=True, slots=True)
class Entry:
    roles: frozenset[Role] = frozenset()
    material: Material | None = None


def key(phrase: str) -> str:
    return " ".join(token.word for token in tokenize(phrase))


@cache
def lexicon() -> dict[str, Entry]:
    roles: defaultdict[str, set[Role]] = defaultdict(set)
    for name in ("words.toml", "talk.toml"):
        for role, phrases in tomllib.loads(read_data(name)).items():
            for phrase in phrases.split(","):
                roles[key(phrase.replace("\n", " "))].add(Role(role))
    ordinary = (word for name in _WORD_LISTS for word in read_data(name).split())
    entries = dict.fromkeys(ordinary, Entry(frozenset({Role.ORDINARY})))
    for phrase, parts in roles.items():
        entries[phrase] = Entry(frozenset(parts | {Role.ORDINARY} if parts <= _SLIGHT else parts))
    # The catalogue lists hazards first; reversed, they win any name that two materials share.
    for material in reversed(catalogue()):
        for phrase in map(key, (material.name, *material.aliases)):
            entries[phrase] = Entry(frozenset(roles.get(phrase, ())), material)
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
