"""Where a release may come from, when the harmless thing named does not account for it."""

from collections.abc import Iterator
from itertools import islice

from workflows.triage.lexicon import Role
from workflows.triage.mentions import Use
from workflows.triage.phrases import NOTHING, Phrase
from workflows.triage.reading import Evidence, HazardClass
from workflows.triage.scene import Scene

_CLEAN = frozenset({"clean", "clear", "plain", "tap", "drink", "fresh"})
_HAPPENING = (Role.RELEASE, Role.MISHAP, Role.REACH)
_LIQUIDS = frozenset(
    {"milk", "ice cream", "beer", "wine", "soft drink", "juice", "coffee", "syrup", "soup"}
    | {"fish waste", "soapy water", "clean water", "seawater"}
)
_HOLD_ANYTHING = frozenset(
    {"tank", "drum", "canister", "cylinder", "jerrycan", "cans", "line", "tanque", "tambor"}
)
_COME_UPON = frozenset({"on", "in", "through", "saw", "see", "notice", "found"})
_ENGINES = frozenset({"generator", "engine", "motor", "compressor", "outboard", "sprayer", "drum"})


def unexplained_sources(scene: Scene, harmless: list[Phrase]) -> Iterator[Evidence]:
    yield from _holders(scene, harmless)
    yield from _origins(scene, harmless)
    yield from _machines(scene)
    yield from _bare_spills(scene, harmless)


def _origins(scene: Scene, harmless: list[Phrase]) -> Iterator[Evidence]:
    if not any(p.material and p.material.family in ("water", "earth") for p in harmless):
        return
    for origin in scene.affirmed(Role.TAINT):
        lead = origin.before(Role.DETERMINER, Role.ORDINARY)
        is_doer = not lead.has(Role.PLACE) and origin.after(Role.AUXILIARY, Role.PREMISES).has(
            *_HAPPENING
        )
        if lead.has(Role.SOURCE) or lead.key == "off" or (is_doer and not scene.identified):
            yield Evidence(origin.typed, "what comes from there may not be clean")


def _machines(scene: Scene) -> Iterator[Evidence]:
    """An engine upset, or a vehicle in the water, loses fuel whatever else it spilled."""
    for machine in scene.affirmed(Role.PLANT, Role.VEHICLE):
        if machine.before().material or machine.before(Role.DETERMINER).has(
            Role.PLACE, Role.SOURCE
        ):
            continue
        then = machine.after(Role.AUXILIARY, Role.REACH)
        is_upset = machine.key in _ENGINES and then.has(Role.MISHAP, Role.RELEASE)
        is_sunk = (
            machine.key in ("car", "truck", "van", "pickup", "suv", "excavator", "tractor")
            and machine.before(Role.DETERMINER) is NOTHING
            and then.key in ("in", "into")
            and then.after(Role.DETERMINER).has(Role.WATER)
        )
        if is_sunk or (is_upset and not scene.identified):
            yield Evidence(machine.typed, "may have lost its fuel or what it held")


def _bare_spills(scene: Scene, harmless: list[Phrase]) -> Iterator[Evidence]:
    """In "big spill, the fish are in trouble" the harmless thing is not what spilled."""
    is_explained = scene.identified or any(map(_is_involved, harmless))
    for spill in scene.affirmed(Role.RELEASE) if harmless else ():
        if spill.typed.lower().endswith(("ed", "ing", "in", "lt")) or spill.has(Role.PLACE):
            continue
        is_met = spill.before().key == "a" and spill.before().before().key in _COME_UPON
        is_named = scene.is_cleared(spill.after(Role.OF)) or scene.identified
        if not is_explained or (is_met and not is_named):
            yield Evidence(spill.typed, "does not say what was released")


def _is_involved(harmless: Phrase) -> bool:
    before = harmless.before(Role.ORDINARY, Role.DETERMINER, Role.COLOUR, Role.PALE)
    after = harmless.after()
    if before.has(Role.OF, Role.MEASURE, Role.CONTAINER, Role.NUMBER) or before.key == "with":
        return True
    if after.has(Role.CONTAINER, Role.JOINER, Role.SOURCE) or after.material or before.material:
        return True
    if after is NOTHING and (
        before is NOTHING or before.has(Role.AUXILIARY, Role.JOINER, Role.FILLER)
    ):
        return True
    if harmless.after(Role.AUXILIARY).has(Role.PLACE) and after.key != "are":
        return True
    near = (*islice(harmless.behind(), 4), *islice(harmless.ahead(), 6))
    return any(p.has(*_HAPPENING) for p in near)


def _holders(scene: Scene, harmless: list[Phrase]) -> Iterator[Evidence]:
    """Things that leak or lie open, when the text does not say what is in them."""
    liquids = [p for p in harmless if p.material and p.material.name in _LIQUIDS]
    has_liquid = any(all(p.key != "also" for p in liquid.behind()) for liquid in liquids)
    if not scene.identified:
        for leak in scene.affirmed(Role.LEAK):
            if not _says_what_leaks(leak, scene, has_liquid):
                yield Evidence(leak.typed, "does not say what is leaking")
    only_water = all(p.key in ("water", "agua") and p.before().key not in _CLEAN for p in harmless)
    for phrase in scene.affirmed(Role.CONTAINER, Role.PLANT):
        labels = (phrase.before(), phrase.after(Role.OF))
        if any(p.material for p in labels) or phrase.after().has(Role.OF):
            continue
        lead = phrase.before(Role.DETERMINER, Role.FILLER, Role.NUMBER, Role.ORDINARY)
        is_extra = lead.has(Role.JOINER) and scene.is_cleared(lead.before())
        is_source = phrase.has(Role.PLANT) and not lead.has(Role.PLACE)
        is_involved = only_water or phrase.has(Role.CONTAINER) or phrase.after().key == "fell"
        is_washed = phrase.has(Role.PLANT) and lead.key in ("wash", "rinse", "hosing", "flush")
        is_suspect = (is_source and is_involved) or (only_water and phrase.key == "tank")
        if is_extra or is_washed or (is_suspect and not scene.identified):
            yield Evidence(phrase.typed, "does not say what it held")
    for phrase, use in scene.uses.items():
        if use is Use.CARRIER and phrase.names(HazardClass.HAZARDOUS) and not scene.identified:
            wrecked = ("roll", "rollover", "overturn", "flip", "crash", "tip", "accident", "hit")
            is_scenery = phrase.before(Role.DETERMINER).key in ("under", "near", "by", "behind")
            if not is_scenery and any(
                p.key in wrecked for p in (*phrase.ahead(), *phrase.behind())
            ):
                yield Evidence(phrase.typed, "carried by a vehicle that had an accident")


def _says_what_leaks(leak: Phrase, scene: Scene, has_liquid: bool) -> bool:
    for side in (leak.ahead(), leak.behind()):
        for phrase in side:
            if phrase.material and scene.uses[phrase] is Use.RELEASED:
                return True
            if phrase.has(Role.JOINER, Role.CONTRAST):
                break
    # "Sprang a leak, 50 gal of tap water": the very next words measure what came out.
    following = leak.following
    if leak.before().key == "a" and has_liquid and scene.affirmed(Role.MEASURE):
        while following and following.clause == leak.clause:
            following = following.following
        measured = (
            following and following.has(Role.NUMBER) and following.after(Role.MEASURE, Role.OF)
        )
        if measured and scene.is_cleared(measured):
            return True
    # In "a tote of milk split and is leaking" the verb keeps the subject that it had.
    subject = leak.before(Role.AUXILIARY)
    if subject.has(Role.JOINER):
        return any(map(scene.is_cleared, subject.behind()))
    # "The keg is leaking, beer all over" has a liquid to account for it; a leaking truck has not.
    is_labelled = subject.before().is_harmless
    is_vessel = subject.has(Role.CONTAINER) and subject.key not in _HOLD_ANYTHING
    is_another = any(p.has(Role.JOINER) or p.key == "too" for p in (*leak.behind(), *leak.ahead()))
    return has_liquid and not is_another and (subject is NOTHING or is_vessel or is_labelled)
