"""The class of a text, and the words that decided it. Each class has its own burden of proof."""

from dataclasses import replace
from itertools import islice

from workflows.triage.amounts import Amount, amount_in
from workflows.triage.coordinates import point_in, short_link_in, without_locations
from workflows.triage.danger import is_anyone_ill, is_danger
from workflows.triage.doubts import doubts_in, strangers_in
from workflows.triage.explanation import Explanation, Sign, Strength, account_in, firm_if
from workflows.triage.harmless import uses_of_harmless
from workflows.triage.hazards import uses_of_hazards
from workflows.triage.lexicon import Role
from workflows.triage.phrases import Phrase, phrases_in
from workflows.triage.places import place_in
from workflows.triage.reading import Evidence, HazardClass, Reading
from workflows.triage.scene import Scene, Use, scene_of
from workflows.triage.signs import UNREADABLE, signs_in
from workflows.triage.sources import sources_in
from workflows.triage.tokens import tokenize
from workflows.triage.town_materials import Supplement
from workflows.triage.water import reached_water
from workflows.triage.weights import weight_in

#: Enough to explain any real report, and no more than a page can show.
_MOST_REASONS = 12
_MOST_QUOTED = 60


def triage(text: str, catalogue: Supplement | None = None, *, is_report: bool = False) -> Reading:
    """`is_report`: the sender chose to report a spill, so the class is never `none`."""
    tokens = tokenize(without_locations(text))
    phrases = phrases_in(text, tokens)
    scene = scene_of(catalogue.laid_over(phrases) if catalogue else phrases, is_report)
    scene = replace(scene, uses=uses_of_harmless(scene))
    scene = replace(scene, uses=scene.uses | uses_of_hazards(scene))
    amount, weight = amount_in(text, tokens), weight_in(text, tokens)

    account = account_in(scene)
    signs = _signs_that_count(scene, account, amount)
    hazards = scene.released(HazardClass.HAZARDOUS) or _lost_cargo(scene, signs, amount)
    opening = text.strip()[:_MOST_QUOTED]
    if hazards:
        hazard_class, reasons = HazardClass.HAZARDOUS, [_named(p, "hazardous") for p in hazards]
    elif signs:
        hazard_class = HazardClass.UNKNOWN
        reasons = [Evidence(sign.phrase.typed, sign.meaning) for sign in signs]
    elif account.harmless:
        hazard_class, reasons = HazardClass.NONHAZARDOUS, []
    elif is_report:
        hazard_class = HazardClass.UNKNOWN
        reasons = [Evidence(opening, "does not say what was released")]
    else:
        hazard_class = HazardClass.NONE
        subject = scene.subject.typed if scene.subject else opening
        reasons = [Evidence(subject, "reports no release")]
    reasons += [_named(phrase, "not hazardous") for phrase in account.harmless]
    reasons += [
        Evidence(phrase.typed, use.value)
        for phrase, use in scene.uses.items()
        if use is not Use.RELEASED and phrase.names(HazardClass.HAZARDOUS) and not hazards
    ]

    reached, water_evidence = reached_water(scene)
    evidence = [*islice(dict.fromkeys(reasons), _MOST_REASONS), *water_evidence]
    if amount:
        evidence.append(Evidence(amount.words, f"the amount: {amount.gallons:,.10g} gal"))
    if weight:
        evidence.append(Evidence(weight.words, f"the weight: {weight.pounds:,.10g} lb"))
    return Reading(
        hazard_class,
        materials=tuple(dict.fromkeys(phrase.name for phrase in hazards + account.harmless)),
        gallons=amount.gallons if amount else None,
        reached_water=reached,
        evidence=tuple(evidence),
        pounds=weight.pounds if weight else None,
        place=place_in(text, scene.phrases) or short_link_in(text),
        names_unrecognised=any(sign.is_unnamed for sign in signs),
        is_unreadable=not hazards and [sign.meaning for sign in signs] == [UNREADABLE],
        is_other_business=hazard_class is HazardClass.NONE and bool(scene.subject),
        point=point_in(text),
        is_danger=is_danger(tokens),
        has_warning=hazard_class.is_urgent
        and (any(sign.is_warning for sign in signs) or is_anyone_ill(tokens)),
    )


def _signs_that_count(scene: Scene, account: Explanation, amount: Amount | None) -> list[Sign]:
    """None, unless together they are strong enough. With a sign, any doubt counts too."""
    signs = [*signs_in(scene, account), *sources_in(scene, account)]
    is_measured = any(map(_takes_the_amount, account.harmless))
    if amount and amount.has_unit and not (account.has_liquid or account.has_food or is_measured):
        is_firm = not (amount.is_fallback or scene.has(Role.ERRAND, Role.WATERWORKS))
        is_firm &= not any(p.is_routine and p.before().has(Role.OF) for p in scene.phrases)
        signs.append(Sign(Phrase(amount.words), "an amount of something unnamed", firm_if(is_firm)))
    signs.sort(key=lambda sign: sign.strength)
    strength = sum({sign.meaning: sign.strength for sign in signs}.values())
    is_release = scene.is_report or _is_spilled(scene, account)
    has_sign = strength >= (Strength.FAINT if is_release or not scene.subject else Strength.FIRM)
    signs = sorted(signs, key=lambda sign: -sign.strength) if has_sign else []
    if account.harmless and (is_release or has_sign):
        return signs + list(doubts_in(scene, account))
    return signs + list(strangers_in(scene)) if has_sign or scene.is_report else []


def _takes_the_amount(harmless: Phrase) -> bool:
    """As in "5 gallons of mud" and "mud spilled, about 5 gallons"."""
    verbs = (harmless.before(), harmless.after(Role.AUXILIARY))
    return harmless.before(Role.ORDINARY).has(Role.OF) or any(
        verb.has(Role.SPILL) and verb.typed.lower().endswith(("ed", "lt")) for verb in verbs
    )


def _is_spilled(scene: Scene, account: Explanation) -> bool:
    """Trash dumped by the road is no reason to doubt whatever else the text mentions."""
    is_spill = scene.has(Role.SPILL, Role.LEAK)
    return any(
        is_spill or p.misspelled or not p.is_routine or p.goes_into_water for p in account.harmless
    )


def _lost_cargo(scene: Scene, signs: list[Sign], amount: Amount | None) -> list[Phrase]:
    """An oil truck that leaks is taken to leak oil, unless the text says what else it lost."""
    is_lost = any(sign.phrase.has(Role.RELEASE) for sign in signs) or (signs and amount)
    return [
        phrase
        for phrase, use in scene.uses.items()
        if is_lost
        and phrase.names(HazardClass.HAZARDOUS)
        and (use is Use.CARRIER or (use is Use.NAME and phrase.after().has(Role.PREMISES)))
        and not phrase.says_where
    ]


def _named(phrase: Phrase, verdict: str) -> Evidence:
    name = phrase.name
    return Evidence(phrase.typed, f"{f'read as {name}' if phrase.misspelled else name}: {verdict}")
