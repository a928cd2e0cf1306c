"""The class of a text, and the words that decided it."""

from collections.abc import Iterator
from itertools import islice

from workflows.triage.amounts import amount_in
from workflows.triage.chatter import reports_nothing
from workflows.triage.doubts import doubts_in, names_unrecognised
from workflows.triage.lexicon import Role
from workflows.triage.mentions import Use
from workflows.triage.phrases import Phrase, phrases_in
from workflows.triage.places import place_in
from workflows.triage.points import point_in, short_link_in, without_locations
from workflows.triage.reading import Evidence, HazardClass, Reading
from workflows.triage.scene import Scene, scene_of
from workflows.triage.supplement import Supplement
from workflows.triage.tokens import tokenize
from workflows.triage.water import reached_water
from workflows.triage.weights import weight_in

#: Enough to explain any real report, and no more than a page can show.
_MOST_REASONS = 12


def triage(text: str, catalogue: Supplement | None = None, *, is_report: bool = False) -> Reading:
    """`is_report`: the sender chose to report a spill, so the class is never `none`."""
    tokens = tokenize(without_locations(text))
    phrases = phrases_in(text, tokens)
    scene = scene_of(catalogue.laid_over(phrases) if catalogue else phrases)
    is_none = not is_report and reports_nothing(scene)

    hazards = scene.released(HazardClass.HAZARDOUS) or list(_leaking_cargo(scene))
    harmless = scene.released(HazardClass.NONHAZARDOUS)
    if hazards:
        hazard_class, reasons = HazardClass.HAZARDOUS, [_named(p, "hazardous") for p in hazards]
    elif doubts := list(doubts_in(scene)):
        hazard_class, reasons = HazardClass.UNKNOWN, doubts
    elif harmless:
        hazard_class, reasons = HazardClass.NONHAZARDOUS, []
    else:
        hazard_class = HazardClass.UNKNOWN
        reasons = [Evidence(text.strip()[:60], "does not say what was released")]
    reasons += [_named(phrase, "not hazardous") for phrase in harmless]
    reasons += [
        Evidence(phrase.typed, use.value)
        for phrase, use in scene.uses.items()
        if use is not Use.RELEASED and phrase.names(HazardClass.HAZARDOUS) and not hazards
    ]

    amount = amount_in(text, tokens)
    reached, water_evidence = reached_water(scene)
    evidence = [*islice(dict.fromkeys(reasons), _MOST_REASONS), *water_evidence]
    if amount:
        evidence.append(Evidence(amount.words, f"the amount: {amount.gallons:,.10g} gal"))
    if weight := weight_in(text, tokens):
        evidence.append(Evidence(weight.words, f"the weight: {weight.pounds:,.10g} lb"))
    named = [] if is_none else hazards + harmless
    return Reading(
        HazardClass.NONE if is_none else hazard_class,
        materials=tuple(dict.fromkeys(p.material.name for p in named if p.material)),
        gallons=amount.gallons if amount else None,
        reached_water=reached,
        evidence=tuple(evidence),
        pounds=weight.pounds if weight else None,
        place=place_in(text, scene.phrases) or short_link_in(text),
        names_unrecognised=not is_none and names_unrecognised(scene),
        point=point_in(text),
        is_danger=bool(scene.affirmed(Role.DANGER)),
    )


def _leaking_cargo(scene: Scene) -> Iterator[Phrase]:
    """An oil truck that leaks is taken to leak oil, unless the text says what else it lost."""
    releases = scene.affirmed(Role.RELEASE)
    has_harmless = bool(scene.released(HazardClass.NONHAZARDOUS))
    is_lost = scene.affirmed(Role.MEASURE) and not has_harmless
    if is_lost or any(
        not any(map(scene.is_cleared, (*verb.ahead(), verb.before(Role.AUXILIARY))))
        for verb in releases
    ):
        for phrase, use in scene.uses.items():
            is_firm = use is Use.NAME and phrase.after().has(Role.PREMISES)
            acts = not has_harmless or phrase.after().after(Role.AUXILIARY).has(Role.RELEASE)
            is_doer = is_firm and acts and not phrase.before(Role.DETERMINER).has(Role.PLACE)
            if (use is Use.CARRIER or is_doer) and phrase.names(HazardClass.HAZARDOUS):
                yield phrase


def _named(phrase: Phrase, verdict: str) -> Evidence:
    assert phrase.material
    name = phrase.material.name
    return Evidence(phrase.typed, f"{f'read as {name}' if phrase.misspelled else name}: {verdict}")
