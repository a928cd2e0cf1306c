"""Whether a harmless thing is plainly what was released. It is not, unless the text shows it."""

from itertools import islice

from workflows.triage.lexicon import MOTION, OUTDOORS, Role
from workflows.triage.phrases import NOTHING, Phrase
from workflows.triage.reading import HazardClass
from workflows.triage.scene import Scene, Use

LIQUIDS = frozenset(
    {"milk", "ice cream", "beer", "wine", "soft drink", "juice", "coffee", "syrup", "soup"}
    | {"fish waste", "soapy water", "clean water", "seawater"}
)
_QUANTITY = (Role.DETERMINER, Role.NUMBER, Role.MEASURE, Role.CONTAINER, Role.OF)
_SMOTHERED = frozenset({"covered", "buried", "coat", "deep", "cake", "awash", "swim", "drench"})
_HANDLED = frozenset(
    {"knock", "tip", "kick", "sweep", "swept", "pick", "clean", "mop", "scoop", "shovel", "rake"}
    | {"wipe", "topple", "flip", "blew", "drop", "dump", "stir", "churn", "track"}
)
#: A spill lands on these, and is soaked up or washed down with them.
_SURFACES = frozenset({"earth", "plant", "water"})
_TAKEN_UP = frozenset({"removed", "excavated", "dug out", "applied", "built"})


def uses_of_harmless(scene: Scene) -> dict[Phrase, Use]:
    return {phrase: _use_of(phrase, scene) for phrase in scene.phrases if phrase.is_harmless}


def _use_of(phrase: Phrase, scene: Scene) -> Use:
    if phrase in scene.denied:
        return Use.DENIED
    if phrase in scene.names or _is_a_person(phrase):
        return Use.NAME
    if use := _use_as_label(phrase):
        return use
    if _is_spanish_verb(phrase):
        return Use.MENTIONED
    lead = _lead(phrase)
    if (
        lead.has(Role.ENCOUNTER)
        or lead.key == "from"
        or (phrase.key == "water" and phrase.before().has(Role.WATER))
        or (lead.has(Role.PLACE) and not _completes_verb(lead, phrase))
    ):
        return Use.SETTING
    if phrase.family in _SURFACES:
        is_reached = lead.has(Role.REACH) and not phrase.after().has(Role.PLACE)
        is_hit = any(p.key in ("affect", "affected", "impacted") for p in islice(phrase.ahead(), 4))
        if is_reached or is_hit:
            return Use.SETTING
        if _is_remedy(phrase, lead):
            return Use.REMEDY
    return Use.RELEASED if _is_shown_released(phrase, lead, scene) else Use.MENTIONED


def _lead(phrase: Phrase) -> Phrase:
    """The word that governs it, and its whole list: "onto" in "onto the dock and the water"."""
    acts = phrase.after(Role.AUXILIARY).has(*MOTION, Role.PLACE)
    is_listed, adjectives = False, 0
    for earlier in phrase.behind():
        if earlier.key in ("and", "or", "n", "y", "e"):
            if acts and not earlier.before().is_harmless:
                return earlier
            is_listed = True
        elif earlier.has(Role.PLACE, Role.REMEDY, Role.ENCOUNTER, *MOTION):
            return earlier
        elif earlier.has(Role.ORDINARY, Role.UNRECOGNISED) and adjectives < 2 and not acts:
            adjectives += 1
        elif not (
            earlier.is_harmless
            or earlier.has(Role.COLOUR, Role.PALE, *_QUANTITY)
            or (is_listed and earlier.has(Role.STREET, *OUTDOORS))
        ):
            return earlier
    return NOTHING


def _use_as_label(phrase: Phrase) -> Use | None:
    """As in "a milk truck", "the gravel lot" and "chocolate brown"."""
    after = phrase.after()
    if after.key == "and" and after.after().is_harmless:
        after = after.after().after()
    elif after.is_harmless and after.after().has(Role.PREMISES, Role.VENUE):
        return Use.NAME
    if after.has(Role.VEHICLE) and after.key != "delivery":
        lost_its_load = any(p.key == "load" and not p.after().has(Role.OF) for p in after.ahead())
        return None if lost_its_load else Use.CARRIER
    # A gravel drive that washes out has lost its gravel.
    if after.has(Role.GROUND) and after.after(Role.AUXILIARY).key in ("wash", "erode"):
        return None
    labelled = (Role.PREMISES, Role.GROUND, Role.STREET, Role.PLANT, Role.VENUE, Role.COLOUR)
    return Use.NAME if after.has(Role.PALE, *labelled) else None


def _is_spanish_verb(phrase: Phrase) -> bool:
    """As in "hay espuma": there is foam."""
    is_noun = phrase.before().has(Role.OF, *MOTION) or phrase.after() is NOTHING
    is_noun |= phrase.after().has(Role.PLACE, Role.AUXILIARY, Role.MISHAP, Role.JOINER, *MOTION)
    return phrase.key == "hay" and not is_noun


def _is_a_person(phrase: Phrase) -> bool:
    """As in "BERRY SPILLED 5 GALS", where something else is the object."""
    verb = phrase.after()
    has_object = verb.has(Role.SPILL, Role.POUR) and verb.after().has(Role.NUMBER, Role.DETERMINER)
    return has_object and phrase.before() is NOTHING and phrase.name not in LIQUIDS


def _completes_verb(preposition: Phrase, phrase: Phrase) -> bool:
    """As in "covered in mud" and "knocked over the gravel", which name no place."""
    verb = preposition.before().key
    if preposition.key == "in":
        return verb in _SMOTHERED and phrase.before() is preposition
    return preposition.key in ("over", "up", "off", "down") and verb in _HANDLED


def _is_remedy(phrase: Phrase, lead: Phrase) -> bool:
    if lead.has(Role.REMEDY) or lead.key in ("spray", "treat", "treated"):
        # "Putting muddy water in the drain" is the release itself.
        return not (phrase.goes_into_water and lead.typed.lower().endswith("ing"))
    if lead.key in ("with", "con", "com"):
        cleaning = ("it", "up", "down", "off", "lo", "flush", "clean", "hosed")
        return any(p.has(Role.REMEDY) or p.key in cleaning for p in islice(lead.behind(), 3))
    after = phrase.after(Role.AUXILIARY)
    if after.key == "down":
        return after.after() is NOTHING or after.after().key in ("on", "to", "already")
    is_applied = after.has(Role.REMEDY) and after.typed.lower().endswith(("ed", "put", "laid"))
    is_on_it = any(
        p.key in ("on", "over", "onto") and p.after(Role.DETERMINER).key in ("it", "top", "spill")
        for p in islice(phrase.ahead(), 3)
    )
    return (is_applied and not after.key.startswith(("block", "cover"))) or is_on_it


def _is_shown_released(phrase: Phrase, lead: Phrase, scene: Scene) -> bool:
    is_surface, has_spill = phrase.family in _SURFACES, scene.has(Role.SPILL, Role.LEAK)
    if scene.is_report and not (is_surface and has_spill):
        return True
    if scene.has(Role.ERRAND) and not (has_spill or scene.is_report or _was_dumped(phrase)):
        return False
    is_upset, is_aside = scene.has(Role.RELEASE, Role.MISHAP), scene.has_topic or scene.question
    has_motion = is_upset or (scene.has(Role.REACH) and scene.has(Role.MEASURE))
    if is_identified(phrase) and (has_motion or not is_aside):
        return True
    verbs = [
        p for p in phrase.beside() if p.has(Role.RELEASE, Role.MISHAP) and p not in scene.denied
    ]
    is_measured = phrase.before(Role.OF, Role.ORDINARY).has(Role.MEASURE, Role.CONTAINER)
    # As in "lemonade, 2 gal".
    has_amount = phrase.after().has(Role.NUMBER) and phrase.after(Role.NUMBER).has(Role.MEASURE)
    if has_amount and not (is_surface or phrase.is_routine or phrase.misspelled):
        return True
    if phrase.is_routine and not scene.is_report:
        is_moved = has_motion or scene.has(Role.REACH, Role.DRAIN)
        return (is_measured and is_moved) or _was_let_go(phrase, verbs, scene)
    if phrase.misspelled and not verbs:
        return phrase.before().has(Role.OF)
    if phrase.goes_into_water or any(p.has(Role.RELEASE) or not scene.has_topic for p in verbs):
        return True
    if is_measured and (has_motion or phrase.after().has(Role.PLACE)):
        return has_spill or bool(verbs) or not scene.has_topic
    if not is_surface and (has_spill or (is_upset and not scene.subject)):
        return True
    # It only lies somewhere, as sand does after a clean-up.
    is_cleanup = scene.has(Role.SORBENT, Role.JARGON, Role.WRECK)
    is_cleanup |= any(p.key in _TAKEN_UP for p in phrase.ahead())
    lies = lead.key == "in" or any(p.has(Role.PLACE, *OUTDOORS) for p in phrase.ahead())
    is_outdoors = scene.has(Role.LANDMARK, Role.STREET, *OUTDOORS)
    return lies and is_outdoors and not (is_aside or (is_surface and is_cleanup))


def _was_dumped(phrase: Phrase) -> bool:
    """And not "is it legal to dump leaves"."""
    return any(p.has(Role.POUR) and p.before().key != "to" for p in phrase.beside())


def _was_let_go(routine: Phrase, verbs: list[Phrase], scene: Scene) -> bool:
    """Trash, leaves, snow and rainwater lie about all year, so lying somewhere shows nothing."""
    # A bin overflows, but nobody has released the trash.
    escapes = (p for p in verbs if p.has(Role.SPILL, Role.LEAK, Role.POUR))
    if any(p.key != "overflow" or routine.family == "water" for p in escapes):
        return True
    is_piped = routine.has(Role.WATERWORKS) or (routine.name == "clean water" and bool(verbs))
    if is_piped and any(p.has(Role.FAILURE) for p in routine.beside()):
        return True
    holders = (p for p in routine.beside() if p.has(Role.VEHICLE, Role.CONTAINER))
    is_lost = bool(verbs) and any(p.key not in ("line", "pipe", "tank") for p in holders)
    is_carried_off = routine.goes_into_water and (bool(verbs) or not scene.has_topic)
    return (is_lost and not scene.has_topic) or is_carried_off


def is_identified(phrase: Phrase) -> bool:
    """The reporter says what it is, as in "it's just mud", and does not hedge."""
    if phrase.after().key in ("too", "also"):
        return False
    if phrase.key in ("muddy", "silty", "soapy") and not phrase.after().is_harmless:
        return False
    if phrase.after().key == "only":
        return phrase.family not in _SURFACES or " " in phrase.key
    for earlier in islice(phrase.behind(), 4):
        if earlier.has(Role.IDENTITY):
            # In "lost its gravel" the word is a possessive.
            if earlier.key == "its" and earlier.before().has(Role.PLACE, Role.OF, *MOTION):
                return False
            lead = earlier.before(Role.FILLER, Role.IDENTITY)
            return not lead.has(Role.HEDGE, Role.DOUBT, Role.NEGATOR)
        if earlier.key in ("is", "was", "are"):
            return _has_unnamed_subject(earlier)
        if earlier.has(Role.PLACE, Role.JOINER, Role.RELEASE, Role.MISHAP):
            break
    return False


def _has_unnamed_subject(verb: Phrase) -> bool:
    """As in "the red stuff in the gutter is beet juice"."""
    subject = list(verb.behind())
    if verb.after().has(Role.NEGATOR, Role.HEDGE) or verb.after().typed.endswith(("ed", "ing")):
        return False
    if any(p.has(Role.HEDGE, Role.DOUBT, Role.JOINER) or p.key == "there" for p in subject):
        return False
    return any(
        p.names(HazardClass.UNKNOWN) or p.has(Role.COLOUR, Role.PALE, Role.SPILL) for p in subject
    )
