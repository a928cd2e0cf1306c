"""Reasons not to clear a release, even though a harmless thing is said to be in it."""

from collections.abc import Iterator
from itertools import islice

from workflows.triage.explanation import Explanation, Sign
from workflows.triage.lexicon import MOTION, Role
from workflows.triage.phrases import NOTHING, Phrase
from workflows.triage.reading import HazardClass
from workflows.triage.scene import Scene, Use

_CLEAN = frozenset({"clean", "clear", "plain", "tap", "drink", "fresh"})
_ENGINES = frozenset({"generator", "engine", "motor", "compressor", "outboard", "sprayer"})
_CHEMICAL = ("ene", "ane", "ide", "ate", "ite", "ine", "ium", "ol", "yl", "ex", "ox")


def doubts_in(scene: Scene, account: Explanation) -> Iterator[Sign]:
    if all(phrase.misspelled for phrase in account.harmless):
        yield Sign(account.harmless[0], "a guess at the spelling, which clears nothing")
    yield from strangers_in(scene)
    yield from _guesses(scene, account)
    if not account.is_identified:
        yield from _sources(scene, account)


def strangers_in(scene: Scene) -> Iterator[Sign]:
    """Words that stand where a released thing stands, and that the catalogue lacks."""
    strangers = [p for p in scene.affirmed(Role.UNRECOGNISED) if _is_stranger(p, scene)]
    for phrase in strangers + [p for p in scene.phrases if _is_brand(p, scene)]:
        yield Sign(phrase, "not recognised, and may be what was released", is_unnamed=True)


def _is_stranger(phrase: Phrase, scene: Scene) -> bool:
    before, after = phrase.before(Role.UNRECOGNISED), phrase.after(Role.UNRECOGNISED)
    is_verb = before.has(Role.SUBJECT) or phrase.key.endswith(("ed", "ly"))
    if len(phrase.key) <= 2 or is_verb or after.has(Role.OF, Role.DETERMINER, Role.HEDGE):
        return False
    if after.material:
        # A word before a food is its kind or its brand. "Barium salt" is no kind of salt.
        return after.family != "food" and phrase.key.endswith(_CHEMICAL)
    lead = phrase.before(Role.UNRECOGNISED, Role.FILLER)
    is_object = lead.has(Role.RELEASE, Role.MISHAP) and not lead.has(Role.PLACE)
    is_soaked_in = before.key == "in" and before.before().has(Role.REMEDY)
    if is_object or is_soaked_in or _is_content_or_listed(phrase) or after.key in ("too", "also"):
        return True
    # It heads its clause, and no harmless thing follows as what it spilled.
    verb = phrase.after(Role.UNRECOGNISED, Role.AUXILIARY)
    if before is NOTHING and verb is NOTHING:
        neighbours = (phrase.previous, phrase.following)
        return not phrase.is_capitalised and any(p and p.is_harmless for p in neighbours)
    is_placed = verb.has(Role.RELEASE) or verb.key in ("in", "on", "into")
    return before is NOTHING and is_placed and not any(map(scene.is_cleared, verb.ahead()))


def _is_content_or_listed(phrase: Phrase) -> bool:
    """As in "a jug of zorbex", "mud and zorbex" and "zorbex mixed with mud"."""
    before, after = phrase.before(Role.UNRECOGNISED), phrase.after(Role.UNRECOGNISED)
    is_content = before.has(Role.OF) and before.before().has(Role.MEASURE, Role.CONTAINER)
    is_last = before.has(Role.JOINER) and before.before(Role.JOINER).is_harmless
    is_first = after.has(Role.JOINER) and after.after(Role.JOINER, Role.FILLER).is_harmless
    return is_content or is_last or (is_first and not phrase.says_where)


def _is_brand(phrase: Phrase, scene: Scene) -> bool:
    """Products are often named in everyday words: "a jug of Quick Strip", "sand and Rapid Set"."""
    if not (phrase.is_capitalised and phrase.after().is_capitalised) or phrase in scene.names:
        return False
    is_named = phrase.material or any(p.material for p in islice(phrase.ahead(), 2))
    is_joined = phrase.before().has(Role.OF, Role.JOINER)
    return not is_named and is_joined and _is_content_or_listed(phrase)


def _guesses(scene: Scene, account: Explanation) -> Iterator[Sign]:
    for doubt in scene.affirmed(Role.DOUBT):
        about = doubt.after(Role.DETERMINER, Role.OF, Role.AUXILIARY)
        is_of_material = any(p.material for p in islice(doubt.ahead(), 4))
        if is_of_material or not (about.has(Role.CIRCUMSTANCE) or about.key in ("if", "whether")):
            yield Sign(doubt, "not sure what it is", is_unnamed=True)
    for hedge in scene.affirmed(Role.HEDGE):
        about = hedge.after(Role.FILLER, Role.IDENTITY)
        # "Looks like cocoa, but it is just mud" ends by knowing.
        is_settled = account.is_identified and any(p.has(Role.CONTRAST) for p in about.ahead())
        is_plumbing = about.has(Role.WATERWORKS) or about.after().has(Role.LEAK)
        is_guess = scene.is_cleared(about) and not (is_settled or is_plumbing)
        if is_guess or (about is NOTHING and _trails_a_material(hedge)):
            yield Sign(hedge, "the material is only a guess")


def _trails_a_material(hedge: Phrase) -> bool:
    """As in "milk, I think"."""
    earlier = hedge.previous
    if earlier and earlier.has(Role.SUBJECT):
        earlier = earlier.previous
    return earlier is not None and earlier.is_harmless


def _sources(scene: Scene, account: Explanation) -> Iterator[Sign]:
    """Water and earth are only as clean as where they came from."""
    is_water = all(
        p.key in ("water", "agua") and p.before().key not in _CLEAN for p in account.harmless
    )
    for source in scene.affirmed(Role.TAINT, Role.PLANT, Role.WRECK):
        lead = source.before(Role.DETERMINER, Role.ORDINARY)
        is_origin = lead.has(Role.SOURCE) or lead.key in ("off", "wash", "rinse", "hosing", "flush")
        is_upset = not lead.has(Role.PLACE) and source.after(Role.AUXILIARY).has(*MOTION)
        is_dirty = is_water or (source.has(Role.TAINT, Role.WRECK) and not account.has_food)
        if (is_origin or is_upset) and (is_dirty or source.key in _ENGINES):
            yield Sign(source, "what comes from there may not be clean")
    for holder in scene.affirmed(Role.CONTAINER):
        lead = holder.before(Role.DETERMINER, Role.FILLER, Role.NUMBER, Role.ORDINARY)
        is_labelled = holder.before().material or holder.after().has(Role.OF)
        is_extra = lead.has(Role.JOINER) and scene.is_cleared(lead.before())
        if is_extra and not is_labelled and holder.key not in ("bag", "box", "crate", "bottle"):
            yield Sign(holder, "does not say what it held")
    for phrase, use in scene.uses.items():
        is_cargo = use is Use.CARRIER and phrase.names(HazardClass.HAZARDOUS)
        if is_cargo and any(p.has(Role.MISHAP, Role.CRASH) for p in islice(phrase.ahead(), 3)):
            yield Sign(phrase, "carried by a vehicle that had an accident")
