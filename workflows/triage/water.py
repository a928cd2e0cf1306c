"""Whether the release reached a drain or water."""

from itertools import islice

from workflows.triage.lexicon import Role
from workflows.triage.phrases import NOTHING, Phrase
from workflows.triage.reading import Evidence, HazardClass
from workflows.triage.scene import Scene, Use

_BESIDE = frozenset({"near", "by", "next to", "beside", "behind", "at", "front of", "cerca de"})
_STOPPED = frozenset(
    {"clear", "dry", "clean", "fine", "ok", "covered", "protected", "plugged"}
    | {"untouched", "safe", "blocked", "sealed", "unaffected", "good", "okay", "block", "spared"}
    | {"stay"}
)
#: A "not" or a "before" further back than this belongs to some other verb.
_FURTHEST_DENIAL = 6
_ONGOING = ("ing", "in", "ed", "ndo")
_AFLOAT = frozenset({"discharge", "pump", "sank", "sunk", "sinking", "capsize", "aground"})
_AT_SEA = frozenset({"moor", "moored", "mooring", "breakwater", "float", "slip", "hull", "jetty"})
_PADDLED = frozenset({"kayak", "canoe", "paddleboard", "surfboard", "paddle", "swim"})
_MEANINGS = {True: "reached a drain or water", False: "had not reached a drain or water"}


def reached_water(scene: Scene) -> tuple[bool | None, list[Evidence]]:
    """Any word that it did outweighs any word that it did not."""
    answers: dict[bool | None, Phrase] = {}
    for phrase in scene.phrases:
        if _is_water(phrase, scene):
            answers.setdefault(_reached(phrase), phrase)
        elif _is_off_a_wharf(phrase):
            answers.setdefault(True, phrase)
        elif answers and _points_back(phrase):
            answers.setdefault(_reached(phrase, entered=True), phrase.before())
        elif phrase.has(Role.CONTAINED) and not any(
            p.has(Role.NEGATOR, Role.CONTAINER) for p in phrase.behind()
        ):
            answers.setdefault(False, phrase)
    if True not in answers and False not in answers:
        for phrase in scene.phrases:
            if (implied := _implied(phrase, scene)) is not None:
                answers.setdefault(implied, phrase)
    for answer, meaning in _MEANINGS.items():
        if answer in answers:
            return answer, [Evidence(answers[answer].typed, meaning)]
    return None, []


def _implied(phrase: Phrase, scene: Scene) -> bool | None:
    """What a text shows without naming a drain or water as the place that the release went."""
    is_drifting = phrase.key in ("float", "drift", "flotar", "boiar")
    if is_drifting and phrase.typed.lower().endswith(_ONGOING):
        return not phrase.before(Role.AUXILIARY, Role.FILLER).has(Role.NEGATOR)
    if phrase.has(Role.CRAFT) and phrase.after(Role.AUXILIARY).key in _AFLOAT:
        return True
    if phrase.key in _PADDLED and phrase.before(Role.DETERMINER).key in ("on", "in", "was", "were"):
        return True if scene.released(HazardClass.HAZARDOUS) else None
    if phrase.has(Role.CRAFT) and phrase.before(Role.DETERMINER).key in ("around", "round"):
        return any(p.name == "sheen" for p in phrase.behind()) or None
    if phrase.key in _AT_SEA and any(p.name == "sheen" for p in phrase.behind()):
        return True
    if phrase.key == "oil slick" and not scene.has(Role.GROUND, Role.STREET, Role.VEHICLE):
        return True
    # A drain named on its own, in a text of fragments, is where it went.
    if (
        phrase.has(Role.DRAIN)
        and phrase.before() is NOTHING
        and phrase.after().key in ("", "on", "at", "by")
        and not any(p.has(Role.NEGATOR, Role.AUXILIARY) for p in phrase.ahead())
    ):
        return True
    is_body = phrase.key in ("water", "watah") and phrase.after().has(Role.PLACE)
    if is_body and any(map(_is_tainted, phrase.ahead())):
        return True
    if _is_kept_in(phrase):
        return False
    if phrase.key in ("outside", "sump") and any(p.has(Role.NEGATOR) for p in phrase.behind()):
        return False
    if phrase.has(Role.WATER) and _is_water(phrase, scene):
        covering = ("cover", "covered", "cloud", "coat", "foul")
        return any(p.key in covering or p.name == "sheen" for p in phrase.behind()) or None
    return None


def _is_kept_in(verb: Phrase) -> bool:
    """As in "it all stayed on the slab" and "the pan caught all of it"."""
    is_held = verb.key in ("stay", "held") and verb.after().key in ("in", "on", "inside", "within")
    is_caught = verb.key == "caught" and "all" in (verb.after().key, verb.after().after().key)
    is_whole = not any(p.has(Role.NEGATOR) or p.key in ("most", "some") for p in verb.behind())
    return (is_held or is_caught) and is_whole


def _is_water(phrase: Phrase, scene: Scene) -> bool:
    if phrase in scene.names:
        return False
    if phrase.key in ("water", "agua", "sewer"):
        lead = phrase.before(Role.DETERMINER, Role.FILLER)
        is_goal = lead.has(Role.REACH, Role.ALTERNATIVE, Role.SHORT_OF, Role.SOURCE)
        return scene.uses[phrase] is Use.SETTING or (is_goal and phrase.before().key == "the")
    if phrase.material:
        return phrase.has(Role.WATER) and scene.uses[phrase] is Use.SETTING
    # A flooded quarry is often called a pit.
    if phrase.key == "pit" and phrase.is_capitalised:
        return phrase.before().is_capitalised
    return phrase.has(Role.WATER, Role.DRAIN) and not phrase.after().has(Role.PREMISES, Role.GROUND)


def _is_off_a_wharf(phrase: Phrase) -> bool:
    """What is dumped off a wharf has nowhere else to go."""
    if phrase.key not in ("wharf", "pier", "float", "breakwater", "dock", "stern"):
        return False
    earlier = list(phrase.behind())
    is_off = phrase.before(Role.DETERMINER).key == "off"
    is_dumped = any(p.has(Role.RELEASE) for p in earlier)
    return is_off and is_dumped and not any(p.has(Role.NEGATOR, Role.SHORT_OF) for p in earlier)


def _points_back(phrase: Phrase) -> bool:
    """As in "it ran to the grate and some went in"."""
    is_last = phrase.after().key in ("", "it", "there", "yet", "already", "too")
    is_gone = phrase.before().key in ("went", "got", "gone", "going", "get", "go", "ran", "already")
    return phrase.key in ("in", "down") and is_last and is_gone


def _reached(water: Phrase, entered: bool = False) -> bool | None:
    if water.key.endswith("the side") and water.after().key in ("of", "walk", "yard", "street"):
        return None
    if water.key in ("overboard", "ovaboard") or " the " in water.key or "swim" in water.key:
        # These say by themselves where it went: "over the rail", "took a swim".
        return not any(p.has(Role.NEGATOR) for p in islice(water.behind(), 2))
    beside = False
    for distance, phrase in enumerate(water.behind()):
        if entered and distance > _FURTHEST_DENIAL:
            break
        is_unsure = phrase.has(Role.DOUBT) and not phrase.after().material
        if is_unsure or phrase.key in ("if", "whether"):
            return None
        if phrase.has(Role.NEGATOR):
            # "Can't stop it going in the drain" denies the stopping.
            return phrase.after().key in ("stop", "keep", "block")
        if phrase.has(Role.SHORT_OF):
            if phrase.key in ("may", "might", "could") and phrase.after().key == "have":
                return None
            failed = phrase.before().key in ("cant", "couldnt", "cannot")
            return failed or (entered and _went_in_anyway(phrase))
        if phrase.has(Role.CONTRAST) or (phrase.key in ("and", "y") and (entered or beside)):
            break
        if phrase.material and entered:
            lead = phrase.before(Role.FILLER, Role.DETERMINER)
            if not lead.has(Role.NEGATOR, Role.SHORT_OF, Role.DOUBT):
                break
        elif entered or beside:
            continue
        elif phrase.key in _BESIDE:
            beside = True
        elif phrase.has(Role.INTO, Role.REACH, Role.SOURCE, Role.RELEASE):
            entered = True
        elif phrase.key in ("on", "over", "across", "clog", "fill"):
            entered = water.has(Role.WATER) or water.key == "water" or phrase.key != "on"
    if entered:
        return True
    state = water.after(Role.AUXILIARY)
    if state.key in _STOPPED or state.has(Role.NEGATOR):
        return False
    changed = state.has(Role.COLOUR, Role.PALE) or state.key in ("full", "turn", "run")
    changed |= any(p.key == "full" and p.before().has(Role.AUXILIARY) for p in water.ahead())
    changed |= water.has(Role.WATER) and not beside and any(map(_is_tainted, water.ahead()))
    return True if changed or (state.material and not beside) else None


def _is_tainted(phrase: Phrase) -> bool:
    """As in "the brook behind the school has turned red"."""
    is_state = phrase.before(Role.ORDINARY, Role.DETERMINER).has(Role.AUXILIARY)
    is_state |= any(p.key in ("turn", "run") for p in islice(phrase.behind(), 2))
    is_look = phrase.has(Role.COLOUR, Role.PALE, Role.ODD, Role.WARNING)
    return is_state and (is_look or phrase.material is not None)


def _went_in_anyway(phrase: Phrase) -> bool:
    """As in "heading into the drain" and "keeps going down the drain"."""
    following = phrase.after()
    if phrase.key in ("heading", "headed"):
        goal = following.after(Role.DETERMINER)
        return following.key in ("into", "down") and goal.has(Role.DRAIN, Role.WATER)
    return phrase.key in ("keep", "kept") and following.typed.lower().endswith("ing")
