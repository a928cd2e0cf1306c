"""Reasons not to clear a report, even one that names a harmless material."""

from collections.abc import Iterator
from itertools import islice, takewhile

from workflows.triage.lexicon import Role
from workflows.triage.mentions import Use, only_describes
from workflows.triage.phrases import NOTHING, Phrase
from workflows.triage.reading import Evidence, HazardClass
from workflows.triage.scene import Scene
from workflows.triage.sources import unexplained_sources
from workflows.triage.strangers import stands_as_material, strangers_in

_FIZZY = frozenset({"soft drink", "beer", "wine"})
_ROTS = frozenset({"seaweed", "litter", "yard waste"})


def doubts_in(scene: Scene) -> Iterator[Evidence]:
    harmless = scene.released(HazardClass.NONHAZARDOUS)
    for phrase in strangers_in(scene):
        yield Evidence(phrase.typed, "not recognised, and may be what was released")
    for phrase in scene.affirmed(Role.WARNING):
        if not _is_innocent(phrase, scene):
            yield Evidence(phrase.typed, "a sign of something harmful")
    yield from _narrow_denials(scene)
    yield from _unnamed(scene, harmless)
    yield from _described_by_use(scene)
    yield from _senses(scene, harmless)
    yield from _ignorance(scene)
    yield from _guesses(scene)
    yield from unexplained_sources(scene, harmless)


def names_unrecognised(scene: Scene) -> bool:
    """Whether the text speaks of a material that nobody has named, rather than of none."""
    harmless = scene.released(HazardClass.NONHAZARDOUS)
    return (
        any(stands_as_material(phrase, scene) for phrase in strangers_in(scene))
        or any(_unnamed(scene, harmless))
        or any(_ignorance(scene))
    )


def _is_innocent(warning: Phrase, scene: Scene) -> bool:
    """A bottle of soda "explodes", and dead bait that somebody dumps was not poisoned."""
    if warning.key == "fizz":
        return any(
            p.material and p.material.name in _FIZZY for p in scene.uses if scene.is_cleared(p)
        )
    if warning.key == "explode":
        return scene.is_cleared(warning.before(Role.CONTAINER))
    lead = warning.before(Role.DETERMINER, Role.FILLER, Role.MEASURE, Role.CONTAINER, Role.OF)
    is_handled = lead.key in ("dump", "shovel", "toss", "threw", "spill", "drop")
    return warning.key == "dead" and is_handled and scene.is_cleared(warning.after())


def _narrow_denials(scene: Scene) -> Iterator[Evidence]:
    """To say "no oil in the drain" leaves it open that there is oil elsewhere."""
    for phrase, use in scene.uses.items():
        is_denied_hazard = use is Use.DENIED and phrase.names(HazardClass.HAZARDOUS)
        if is_denied_hazard and phrase.after().has(Role.INTO) and not scene.identified:
            where = phrase.after(Role.INTO, Role.DETERMINER)
            if where.has(Role.DRAIN, Role.WATER) or where.key == "water":
                yield Evidence(phrase.typed, "ruled out of the water, but not elsewhere")


def _unnamed(scene: Scene, harmless: list[Phrase]) -> Iterator[Evidence]:
    materials = {p.material.name for p in harmless if p.material}
    last_named = harmless[-1].start if harmless else 0
    for phrase in scene.released(HazardClass.UNKNOWN):
        assert phrase.material
        is_explained = phrase.material.name == "sludge" and _is_said_to_be(phrase, scene)
        if is_explained:
            continue
        if phrase.material.family != "unnamed":
            yield Evidence(phrase.typed, "not known to be harmless")
            continue
        # "Liquid soap", "fish slime" and "a puddle of milk" each name one thing.
        if phrase.key.endswith((" of", " behind")) and scene.is_cleared(
            phrase.after(Role.ORDINARY, Role.PALE)
        ):
            continue
        neighbours = (
            phrase.before(),
            phrase.after(Role.OF, Role.ORDINARY) if phrase.after().has(Role.OF) else phrase.after(),
        )
        is_extra = phrase.before(Role.FILLER, Role.COLOUR, Role.PALE).has(Role.JOINER)
        is_lather = phrase.material.name == "foam" and materials & {"soapy water", "beer"}
        is_runoff = phrase.key in ("runoff", "run off") and materials & {"mud", "soil", "sand"}
        is_verb = phrase.key in ("run off", "foaming", "puddle") and scene.is_cleared(
            phrase.before(Role.AUXILIARY)
        )
        is_extra |= phrase.before().has(Role.CONTRAST) or (
            phrase.key == "something" and phrase.start > last_named
        )
        named = any(map(scene.is_cleared, neighbours)) or is_lather or is_runoff or is_verb
        if not (named or (scene.identified and not is_extra)):
            yield Evidence(phrase.typed, "does not say what it is")


def _described_by_use(scene: Scene) -> Iterator[Evidence]:
    """In "what they wash the fish boxes with" the harmless thing is not what was released."""
    for phrase in scene.phrases:
        if phrase.key in ("what", "whatever") and phrase.after().has(Role.SUBJECT):
            stranded = (p for p in phrase.ahead() if p.key in ("in", "with", "on", "for"))
            verbs = (Role.AUXILIARY, Role.RELEASE, Role.MISHAP, Role.REACH)
            is_used_on = any(p.after() is NOTHING or p.after().has(*verbs) for p in stranded)
            if is_used_on or phrase.after().after().key in ("use", "used", "put", "spray"):
                yield Evidence(phrase.typed, "says what it is used for, but not what it is")


def _is_said_to_be(look: Phrase, scene: Scene) -> bool:
    """As in "the goo in the gutter is pancake batter"."""
    verb = next((p for p in look.ahead() if p.key in ("is", "was")), NOTHING)
    return scene.identified and scene.is_cleared(verb.after(Role.IDENTITY, Role.ORDINARY))


def _senses(scene: Scene, harmless: list[Phrase]) -> Iterator[Evidence]:
    materials = {p.material for p in harmless if p.material}
    has_food = any(m.family == "food" for m in materials)
    if not (has_food or any(m.name in _ROTS for m in materials)):
        for phrase in scene.affirmed(Role.SMELL):
            yield Evidence(phrase.typed, "a smell that nothing harmless accounts for")
    has_pollen = any(m.name in ("pollen", "seaweed") for m in materials)
    clouds_water = any(m.name not in ("clean water", "seawater", "ice") for m in materials)
    for phrase in scene.affirmed(Role.COLOUR, Role.PALE):
        thing = phrase.after(Role.COLOUR, Role.PALE)
        if only_describes(phrase):
            continue
        if scene.is_cleared(thing) and thing.material and thing.material.family != "water":
            continue
        # Food comes in any colour, and earth in the dull ones.
        is_dull = clouds_water and phrase.key in ("black", "dark", "gray", "grey", "colored")
        is_said = scene.identified and (has_food or is_dull or has_pollen)
        if not ((phrase.has(Role.PALE) and clouds_water) or is_said):
            yield Evidence(phrase.typed, "a colour that nothing harmless accounts for")


def _ignorance(scene: Scene) -> Iterator[Evidence]:
    # "Not … what", however the words between are spelled.
    for phrase in scene.affirmed(Role.NEGATOR):
        between = takewhile(lambda p: not p.material, islice(phrase.ahead(), 3))
        if any(p.key == "what" for p in between):
            yield Evidence(phrase.typed, "the reporter is not sure what it is")
    for phrase in scene.affirmed(Role.DOUBT):
        subject = phrase.after(Role.DETERMINER, Role.OF, Role.AUXILIARY)
        if subject.key in ("if", "whether"):
            rest = list(subject.ahead())
            beside_the_point = any(p.has(Role.DRAIN, Role.WATER, Role.CIRCUMSTANCE) for p in rest)
            if beside_the_point and not any(p.material for p in rest):
                continue
        if not subject.has(Role.CIRCUMSTANCE):
            yield Evidence(phrase.typed, "the reporter is not sure what it is")


def _guesses(scene: Scene) -> Iterator[Evidence]:
    for phrase in scene.affirmed(Role.HEDGE):
        subject = phrase.after(Role.FILLER, Role.IDENTITY)
        if subject.key == "not" and subject.after().is_harmless:
            yield Evidence(phrase.typed, "the material is only a guess")
        is_afterthought = subject is NOTHING and phrase.previous is not None and _trails(phrase)
        # "Looks like cocoa, but it is just mud" ends by knowing.
        is_settled = scene.identified and any(p.has(Role.CONTRAST) for p in subject.ahead())
        if (scene.is_cleared(subject) and not is_settled) or is_afterthought:
            yield Evidence(phrase.typed, "the material is only a guess")


def _trails(hedge: Phrase) -> bool:
    """As in "milk, I think"."""
    earlier = hedge.previous
    if earlier and earlier.has(Role.SUBJECT):
        earlier = earlier.previous
    return earlier is not None and earlier.is_harmless
