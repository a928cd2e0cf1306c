"""Whether a named hazard is loose. It is, unless something in the text makes it innocent."""

from itertools import islice

from workflows.triage.harmless import is_identified
from workflows.triage.lexicon import MOTION, OUTDOORS, Role
from workflows.triage.phrases import NOTHING, Phrase
from workflows.triage.reading import HazardClass
from workflows.triage.scene import Scene, Use

_BESIDE = frozenset({"near", "by", "next to", "beside", "behind", "front of", "across from"})
_TROUBLE = (Role.RELEASE, Role.MISHAP, Role.SMELL, Role.WARNING, Role.TRADE, *OUTDOORS)
#: What a utility lays, and residents write about the digging.
_WORKS = frozenset({"line", "main", "pipe", "meter", "work", "service", "cap", "cover", "valve"})
#: An everyday name in so short a text is the whole report.
_BRIEF = 4
_LONGEST_ERRAND = 30
_FOUND = frozenset({"found", "find", "buried", "bury", "discover", "encounter", "hit", "oily"})
#: As in "the road is slick with something".
_COATED = ("slick", "slippery", "greasy", "sticky", "covered", "coated")
_RAINWATER = frozenset({"runoff", "run off", "puddle"})
_PUDDLES = frozenset({"puddle", "charco", "poca"})
_RUNNING = frozenset(
    {"pour", "overflow", "gush", "run", "flow", "flush", "backed up", "backing up", "bubbling"}
    | {"coming out", "coming from", "coming up", "came out"}
)


def uses_of_hazards(scene: Scene) -> dict[Phrase, Use]:
    """Of the materials that are hazardous or not known to be harmless."""
    errands = {p.sentence for p in scene.affirmed(Role.ERRAND)} if _is_errand(scene) else set()
    harmless = scene.released(HazardClass.NONHAZARDOUS)
    last_named = max((p.start for p in harmless if is_identified(p)), default=-1)
    uses = {}
    for phrase in scene.phrases:
        if phrase.material is None or phrase.is_harmless:
            continue
        if phrase in scene.denied or (phrase.start < last_named and _is_taken_back(phrase)):
            uses[phrase] = Use.DENIED
        elif phrase in scene.names or _is_a_street(phrase):
            uses[phrase] = Use.NAME
        elif use := _use_as_label(phrase, scene):
            uses[phrase] = use
        elif (
            phrase in scene.supposed
            or (phrase.sentence in errands and not _lies_somewhere(phrase))
            or (_is_everyday(phrase, scene) and not _is_meant_as_a_material(phrase, scene))
        ):
            uses[phrase] = Use.MENTIONED
        else:
            uses[phrase] = Use.RELEASED
    return uses


def _is_errand(scene: Scene) -> bool:
    """It shops or asks, and nothing in it has happened or lies on a street."""
    if scene.is_report or not scene.has(Role.ERRAND) or len(scene.phrases) > _LONGEST_ERRAND:
        return False
    is_found = any(p.key in _FOUND for p in scene.phrases)
    is_found |= any(p.has(Role.STREET) and p.is_capitalised for p in scene.phrases)
    clues = {p.key for p in scene.affirmed(Role.CLUE)} - {"delivery", "fill", "disposal"}
    return not (is_found or clues or scene.has(Role.FAILURE, Role.JARGON, Role.SORBENT, *_TROUBLE))


def _is_everyday(phrase: Phrase, scene: Scene) -> bool:
    """Beside another subject, a word one slip from a hazard is as likely to be some other word."""
    return phrase.has(Role.EVERYDAY) or (phrase.misspelled and scene.subject is not None)


def _is_a_street(phrase: Phrase) -> bool:
    """As in "47 Seaver", which is one slip from a brand."""
    return phrase.misspelled and phrase.is_capitalised and phrase.before().typed.isdigit()


def _is_taken_back(phrase: Phrase) -> bool:
    """As in "thought it was oil but it's just coffee"."""
    is_ruled_out = phrase.before(Role.DETERMINER).key in ("not", "wasnt", "isnt") and not any(
        p.has(Role.RELEASE, Role.CONTRAST, Role.JOINER) for p in phrase.ahead()
    )
    is_a_look = phrase.after().typed.lower() in ("looking", "lookin", "colored")
    return phrase.before(Role.FILLER).has(Role.RETRACTION) or is_ruled_out or is_a_look


def _use_as_label(phrase: Phrase, scene: Scene) -> Use | None:
    """As in "the oil man", "a propane truck" and "next to the oil tank"."""
    before, after = phrase.before(), phrase.after()
    lead = phrase.before(Role.DETERMINER)
    if phrase.key == "sewer" and lead.has(Role.PLACE):
        return Use.SETTING
    # Asphalt is a surface unless it is measured out or spilled.
    if phrase.has(Role.GROUND):
        is_loose = before.has(Role.SPILL, Role.LEAK) or before.before().has(Role.MEASURE)
        is_loose |= after.has(Role.SPILL, Role.LEAK) and not lead.has(Role.PLACE)
        return None if is_loose and not before.has(Role.PLACE) else Use.SETTING
    # In "spilled diesel driver is here" a comma is missing.
    if before.has(Role.RELEASE, Role.MISHAP, Role.OF, Role.MEASURE, Role.SMELL):
        return None
    if after.has(Role.PREMISES):
        return Use.NAME
    if after.has(Role.VEHICLE):
        return Use.CARRIER
    is_fixture = after.has(Role.CONTAINER, Role.VENUE) or after.key == "pump"
    if is_fixture and lead.key in _BESIDE and before is not lead and _ends_its_clause(after):
        return Use.SETTING
    is_utility = phrase.key == "gas main" or (phrase.key == "gas" and after.key in _WORKS)
    is_utility |= phrase.key == "sewer" and after.key in ("cap", "cover", "meter", "work")
    if is_utility and not (scene.is_report or _is_breached(phrase, scene)):
        return Use.SETTING
    return None


def _is_breached(utility: Phrase, scene: Scene) -> bool:
    is_hit = any(p.has(Role.FAILURE) or p.key in ("hit", "hiss") for p in utility.beside())
    is_running = any(p.key in _RUNNING for p in scene.phrases)
    return is_hit or is_running or scene.has(Role.LEAK, Role.SPILL, Role.SMELL)


def _ends_its_clause(phrase: Phrase) -> bool:
    """Nothing more is said of it, save where it stands."""
    rest = list(phrase.ahead())
    told = (Role.RELEASE, Role.MISHAP, Role.AUXILIARY, Role.JOINER)
    return not rest or (rest[0].key in ("on", "at") and not any(p.has(*told) for p in rest))


def _lies_somewhere(phrase: Phrase) -> bool:
    """As in "oil under my tank" and "covered in tar", and not "paint in the trash"."""
    where = phrase.after(Role.AUXILIARY)
    there = where.after(Role.DETERMINER)
    is_passing = where.key in ("at", "to", "from", "off", "up")
    is_inside = where.has(Role.PLACE, Role.SOURCE) and not is_passing
    is_somewhere = is_inside and where.after().has(Role.DETERMINER) and there is not NOTHING
    is_put_out = there.is_routine or there.has(Role.TOPIC, Role.ERRAND)
    is_coating = phrase.name == "sheen" or phrase.before().key == "in"
    return is_coating or (is_somewhere and not is_put_out)


def _is_meant_as_a_material(phrase: Phrase, scene: Scene) -> bool:
    """For a name such as "paint" or "stuff", which is as often said of a crosswalk or a lawn."""
    lead = phrase.before(Role.DETERMINER, Role.FILLER, Role.COLOUR, Role.PALE, Role.ODD)
    verb = phrase.after(Role.AUXILIARY, Role.CONTAINER)
    if lead.has(Role.SPILL, Role.LEAK) or verb.has(Role.SPILL, Role.LEAK) or scene.is_report:
        return True
    is_hazard = phrase.names(HazardClass.HAZARDOUS)
    if phrase.has(Role.BULK):
        return is_hazard and any(p.key in (*_RUNNING, "line") for p in phrase.ahead())
    is_moving = verb.has(Role.INTO, *MOTION) and phrase.key not in _RAINWATER
    is_running = verb.key in _RUNNING or (is_moving and phrase.goes_into_water)
    if is_running or scene.has(Role.SPILL, Role.LEAK):
        return True
    judge = _is_loose if is_hazard else _is_suspect
    return judge(phrase, lead, verb, scene)


def _is_loose(hazard: Phrase, lead: Phrase, verb: Phrase, scene: Scene) -> bool:
    holders = (*islice(hazard.behind(), 3), hazard.after())
    is_held = any(p.has(Role.MEASURE, Role.CONTAINER) and p.key != "line" for p in holders)
    is_poured = verb.has(Role.RELEASE) or lead.has(Role.POUR)
    smells = any(p.has(Role.SMELL) for p in hazard.beside())
    is_sheen = hazard.name == "sheen" and scene.has(Role.WATER, Role.DRAIN, Role.CRAFT, Role.CLUE)
    is_sheen |= hazard.key == "slick" and (
        hazard.before().has(Role.DETERMINER, Role.COLOUR, Role.ODD)
        or bool(hazard.before().material)
    )
    if is_held or is_poured or smells or is_sheen or scene.released(HazardClass.NONHAZARDOUS):
        return True
    if any(p.is_topic for p in hazard.beside()):
        return False
    if any(
        p.has(Role.RELEASE, Role.DRAIN, Role.WATER) or p.key in _RUNNING for p in hazard.ahead()
    ):
        return True
    is_outdoors = verb.has(Role.PLACE) and any(
        p.has(Role.STREET, *OUTDOORS) for p in islice(verb.ahead(), 4)
    )
    # A sewer is a pipe until something is said to happen to it.
    roles = (Role.CONTAINER, Role.MEASURE, Role.IDENTITY, Role.STREET, *_TROUBLE)
    is_told_nearby = any(p.has(*roles) for p in hazard.beside())
    is_told = is_told_nearby if hazard.name == "sewage" else scene.has(*roles)
    is_brief = len(scene.phrases) - len(scene.names) <= _BRIEF
    is_named = hazard.before(Role.COLOUR, Role.PALE).has(Role.IDENTITY)
    is_apart = scene.subject is None or (
        hazard.misspelled and scene.subject.sentence != hazard.sentence
    )
    return is_outdoors or is_named or (is_apart and (is_told or is_brief))


def _is_suspect(vague: Phrase, lead: Phrase, verb: Phrase, scene: Scene) -> bool:
    looks = (vague.before(), vague.before(Role.ORDINARY), vague.after(), verb)
    if any(p.has(Role.COLOUR, Role.PALE, Role.ODD, Role.DOUBT, Role.SMELL) for p in looks):
        return True
    if any(p.key.endswith(_COATED) for p in islice(vague.behind(), 2)):
        return True
    is_mark = vague.key not in ("something", "algo", "solution", "material", "waste", "killer")
    is_moving = lead.has(Role.RELEASE) or verb.has(Role.RELEASE) or verb.key == "float"
    # Rain leaves puddles all over town.
    places = (Role.ODD, Role.COLOUR, Role.SMELL) if vague.key in _PUDDLES else OUTDOORS
    is_somewhere = is_mark and scene.has(Role.MISHAP, Role.VEHICLE, Role.FAILURE, *places)
    return not scene.subject and (is_moving or is_somewhere)
