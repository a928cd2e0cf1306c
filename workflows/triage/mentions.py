"""Why each material is named: as the thing released, or for some other reason."""

from enum import Enum

from workflows.triage.lexicon import Role
from workflows.triage.phrases import NOTHING, Phrase
from workflows.triage.reading import HazardClass

_GRAMMAR = (Role.PLACE, Role.SOURCE, Role.DETERMINER, Role.JOINER, Role.OF, Role.AUXILIARY)
_BESIDE = frozenset({"near", "by", "next to", "beside", "behind", "front of", "across from"})
_SMOTHERED = frozenset({"covered", "buried", "coat", "deep", "cake", "awash", "swim", "drench"})
_HANDLED = frozenset(
    {"knock", "tip", "kick", "sweep", "swept", "pick", "clean", "mop", "scoop", "shovel", "rake"}
    | {"wipe", "topple", "flip", "blew", "drop", "dump", "dug", "dig", "stir", "churn", "track"}
)
_SURFACES = frozenset({"earth", "plant", "water"})


class Use(Enum):
    """Each value is what staff read beside the words."""

    RELEASED = "released"
    DENIED = "said not to be there"
    NAME = "part of a name, not a material"
    CARRIER = "a kind of vehicle, not what was released"
    SETTING = "where it happened, not what was released"
    REMEDY = "used to clean up, not what was released"


def street_names(phrases: list[Phrase]) -> set[Phrase]:
    """The words before "St" or "Lane"."""
    names: set[Phrase] = set()
    for suffix in phrases:
        if not suffix.has(Role.STREET):
            continue
        run: list[Phrase] = []
        opener = NOTHING
        for phrase in suffix.behind():
            if len(run) == 3 or phrase.has(Role.NUMBER, Role.RELEASE, *_GRAMMAR):
                opener = phrase
                break
            run.append(phrase)
        introduced = opener.has(Role.PLACE, Role.NUMBER)
        for phrase in run:
            titled = phrase.is_capitalised and suffix.is_capitalised
            if phrase.material and not phrase.misspelled and not phrase.is_harmless:
                # "Soaked in diesel main st" has the shape of an address.
                is_name = introduced and titled and opener.key != "in"
            elif phrase.material:
                is_name = introduced
            else:
                is_name = introduced or phrase is run[0] or (titled and opener is NOTHING)
            if is_name:
                names.add(phrase)
    return names


def use_of(phrase: Phrase, denied: set[Phrase], names: set[Phrase]) -> Use:
    if phrase in denied:
        return Use.DENIED
    if phrase in names:
        return Use.NAME
    if phrase.is_harmless:
        return _use_of_harmless(phrase)
    if phrase.names(HazardClass.HAZARDOUS):
        return _use_of_hazard(phrase)
    return Use.CARRIER if phrase.after().has(Role.VEHICLE, Role.PREMISES) else Use.RELEASED


def _use_of_hazard(phrase: Phrase) -> Use:
    before, after = phrase.before(), phrase.after()
    is_noun_phrase = before.has(Role.DETERMINER) or (before is NOTHING and after is not NOTHING)
    if phrase.key == "sewer" and phrase.before(Role.DETERMINER).has(Role.PLACE):
        return Use.SETTING
    if after.has(Role.PREMISES) and (is_noun_phrase or before.has(Role.PLACE)):
        return Use.NAME
    # A surname that is only a slip away from a hazard: "the Greese house".
    if phrase.misspelled and phrase.is_capitalised and after.has(Role.VENUE):
        return Use.NAME
    if after.has(Role.VEHICLE) and is_noun_phrase:
        return Use.CARRIER
    lead = phrase.before(Role.DETERMINER)
    is_building = after.has(Role.VENUE) and after.key not in ("pit", "trap", "bed")
    is_outside = lead.has(Role.PLACE) and not lead.has(Role.INTO) and lead.key != "under"
    if is_building and is_outside and before.has(Role.DETERMINER) and _ends_its_clause(after):
        return Use.NAME
    beside = phrase.before(Role.DETERMINER).key in _BESIDE
    is_fixture = after.has(Role.CONTAINER, Role.VENUE) or after.key == "pump"
    is_fixture &= before.has(Role.DETERMINER)
    if beside and is_fixture and _ends_its_clause(after):
        return Use.SETTING
    return Use.RELEASED


def _ends_its_clause(phrase: Phrase) -> bool:
    """Nothing more is said of it, save where it stands."""
    rest = list(phrase.ahead())
    told = (Role.RELEASE, Role.MISHAP, Role.AUXILIARY, Role.JOINER)
    return not rest or (rest[0].key in ("on", "at") and not any(p.has(*told) for p in rest))


def _use_of_harmless(phrase: Phrase) -> Use:
    assert phrase.material
    after = phrase.after()
    if after.key == "delivery" and not after.after().has(Role.VEHICLE, Role.PREMISES):
        return Use.RELEASED
    if after.has(Role.VEHICLE) and not after.has(Role.RELEASE):
        lost_its_load = any(p.key == "load" and not p.after().has(Role.OF) for p in after.ahead())
        return Use.RELEASED if lost_its_load else Use.CARRIER
    # A gravel drive that washes out has lost its gravel.
    if after.has(Role.GROUND) and any(p.key in ("wash", "erode") for p in after.ahead()):
        is_earth = phrase.material.family == "earth"
        is_subject = not phrase.before(Role.DETERMINER).has(Role.PLACE, Role.MISHAP)
        if is_earth and is_subject:
            return Use.RELEASED
    if after.has(Role.PREMISES, Role.GROUND, Role.STREET, Role.PLANT, Role.VENUE):
        return Use.NAME
    # "Chocolate brown" and "coffee colored" only describe.
    if after.has(Role.COLOUR, Role.PALE):
        return Use.NAME
    if after.is_harmless and _use_of_neighbour(after) is Use.NAME:
        return Use.NAME
    lead = next((p for p in phrase.behind() if not _is_modifier(p)), NOTHING)
    if lead.has(Role.PLACE) and not _completes_verb(lead, phrase):
        return Use.SETTING
    if lead.has(Role.ERRAND) and not (lead.key == "getting" and phrase.after().has(Role.PLACE)):
        return Use.SETTING
    is_crop = phrase.material.family == "plant" or phrase.material.name == "produce"
    if is_crop and lead.key in ("spray", "treat", "dust"):
        return Use.SETTING
    if phrase.material.family in _SURFACES and _is_remedy(phrase):
        return Use.REMEDY
    return Use.RELEASED


def _use_of_neighbour(phrase: Phrase) -> Use:
    after = phrase.after()
    return Use.NAME if after.has(Role.PREMISES, Role.VENUE) else Use.RELEASED


def _is_modifier(phrase: Phrase) -> bool:
    if phrase.has(Role.PLACE):
        return False
    adjectives = ("wet", "dry", "fresh", "open", "bare", "nearby", "surrounding", "shallow")
    return phrase.has(Role.DETERMINER) or phrase.is_harmless or phrase.key in adjectives


def _completes_verb(preposition: Phrase, phrase: Phrase) -> bool:
    """As in "covered in mud" and "knocked over the gravel", which name no place."""
    verb = preposition.before().key
    if preposition.key == "in":
        return verb in _SMOTHERED and phrase.before() is preposition
    return preposition.key in ("over", "up", "off", "down") and verb in _HANDLED


def _is_remedy(phrase: Phrase) -> bool:
    lead = phrase.before(Role.FILLER, Role.DETERMINER, Role.MEASURE)
    if lead.has(Role.REMEDY):
        # "Putting muddy water in the drain" is the release itself.
        goal = phrase.after(Role.INTO, Role.DETERMINER)
        is_let_in = phrase.after().has(Role.INTO) and goal.has(Role.DRAIN, Role.WATER)
        return not (is_let_in and lead.typed.lower().endswith("ing"))
    if lead.key in ("with", "con", "com"):
        return any(p.key in ("it", "up", "down", "off", "lo") for p in lead.behind())
    after = phrase.after()
    if after.key == "down":
        return after.after() is NOTHING or after.after().key in ("on", "to", "already")
    return after.has(Role.PLACE) and after.after().key in ("it", "top")


def only_describes(colour: Phrase) -> bool:
    """As in "a blue van" and "Green Meadow", where the colour is not that of a release."""
    thing = colour.after(Role.COLOUR, Role.PALE)
    if thing.has(Role.TRACE, Role.WATER) and not thing.is_capitalised:
        return False
    if thing.has(Role.VEHICLE, Role.CONTAINER, Role.PREMISES, Role.VENUE, Role.LANDMARK):
        return True
    if thing.is_harmless and thing.after().has(Role.VENUE):
        return True
    if colour.is_capitalised and thing.is_capitalised:
        return True
    is_object = thing.has(Role.ORDINARY)
    return is_object and colour.before(Role.ORDINARY).has(Role.DETERMINER)
