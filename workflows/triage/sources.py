"""Signs of a release from what befell a tank, a vehicle or a machine, and from the clean-up."""

from collections.abc import Iterator
from itertools import islice

from workflows.triage.explanation import Explanation, Sign, Strength, firm_if
from workflows.triage.lexicon import Role
from workflows.triage.phrases import Phrase
from workflows.triage.reading import HazardClass
from workflows.triage.scene import Scene, Use

_ONLY_FEARED = frozenset(
    {"will", "going", "gonna", "could", "would", "before", "almost", "nearly", "cause", "waiting"}
)
_STRAY = frozenset(
    {"abandoned", "rusty", "rusted", "rusting", "buried", "bulging", "unmarked", "hissing"}
)
_SUNK = frozenset({"sank", "sunk", "sunken", "sinking", "submerged", "through the ice", "capsize"})
_BURNED = frozenset({"burn", "on fire", "caught fire", "ablaze", "explode"})
_CRASHES = frozenset({"crash", "collision", "accident", "sank", "explosion", "wreck"})
_LOOKED_FOR = frozenset({"found", "observe", "note", "detect", "seen", "visible", "report"})
_HEARD = frozenset({"noise", "noisy", "loud", "music", "buzzing", "humming"})
_UPSET = (Role.MISHAP, Role.FAILURE, Role.RELEASE, Role.CRASH)
_LOST_FUEL = "may have lost its fuel or its load"
#: In a text of more phrases than this, a remedy or a firm's name is part of a story.
_ASIDE = 12
_NAME_ALONE = 8


def sources_in(scene: Scene, account: Explanation) -> Iterator[Sign]:
    for find in (_holders, _wrecks, _vehicles, _machines, _cleanup, _hazards_set_aside):
        yield from find(scene, account)


def _holders(scene: Scene, account: Explanation) -> Iterator[Sign]:
    is_heard = any(p.key in _HEARD for p in scene.affirmed(Role.TOPIC))
    strays = {phrase.sentence for phrase in scene.phrases if phrase.typed.lower() in _STRAY}
    for holder in scene.affirmed(Role.STORE, Role.CONTAINER):
        if account.names_the_liquid or _is_accounted_for(holder):
            continue
        is_stray = holder.sentence in strays
        if holder.has(Role.STORE):
            is_upset = is_stray or scene.has(*_UPSET)
            if is_upset or not scene.has(Role.ERRAND):
                is_traffic = is_heard or holder.has(Role.VEHICLE)
                yield Sign(holder, "may hold oil or chemicals", firm_if(is_upset or not is_traffic))
        elif not account.harmless and holder.key not in ("line", "pipe", "box", "bag", "bin"):
            is_upset = is_stray or any(
                p.has(Role.MISHAP, Role.POUR, Role.WATER) for p in holder.beside()
            )
            is_stray &= holder.key == "barrel"
            strength = firm_if(is_stray) if is_upset else Strength.SLIGHT
            yield Sign(holder, "does not say what it held", strength)


def _is_accounted_for(holder: Phrase) -> bool:
    """As in "a water tank", "a drum of sand" and "pumped into a drum"."""
    label = holder.before()
    has_content = holder.after().has(Role.OF) and holder.after(Role.OF, Role.ORDINARY).material
    lead = holder.before(Role.DETERMINER, Role.NUMBER, Role.MEASURE)
    is_filled = lead.key == "into" and holder.key != "tank" and not lead.before().has(Role.CRASH)
    return bool(label.material or label.has(Role.TOPIC) or has_content or is_filled)


def _wrecks(scene: Scene, account: Explanation) -> Iterator[Sign]:
    """A load of something harmless accounts for a crash, but never for a sinking."""
    for wreck in scene.affirmed(Role.WRECK, Role.CRASH):
        if any(p.key in _ONLY_FEARED for p in wreck.behind()):
            continue
        is_vehicle = any(p.has(Role.VEHICLE) for p in wreck.beside(6, 3))
        is_wreck = wreck.has(Role.WRECK)
        if is_vehicle and wreck.key in _SUNK and scene.has(Role.CRAFT, Role.WATER):
            yield Sign(wreck, _LOST_FUEL)
        elif not account.harmless and (is_vehicle or is_wreck or wreck.key in _CRASHES):
            is_firm = is_vehicle and (is_wreck or wreck.key in _BURNED)
            yield Sign(wreck, _LOST_FUEL, firm_if(is_firm))


def _vehicles(scene: Scene, account: Explanation) -> Iterator[Sign]:
    for vehicle in scene.affirmed(Role.VEHICLE):
        then = vehicle.after(Role.AUXILIARY, Role.REACH, Role.ORDINARY)
        where = then.after(Role.DETERMINER)
        is_scenery = vehicle.before(Role.DETERMINER).has(Role.PLACE, Role.SOURCE)
        is_in_water = then.key in ("in", "into", "thru", "through", "en", "na") and (
            where.is_water or where.key in ("ditch", "ice")
        )
        is_harmed = not account.harmless and any(map(_befalls, islice(vehicle.ahead(), 4)))
        if is_in_water and not is_scenery:
            is_firm = where.is_water and not vehicle.has(Role.CRAFT, Role.BULK)
            yield Sign(vehicle, _LOST_FUEL, firm_if(is_firm))
        elif is_harmed:
            yield Sign(vehicle, _LOST_FUEL, Strength.FAINT)
        if vehicle.has(Role.CRAFT) and not (account.harmless or is_scenery):
            strength = Strength.FAINT if scene.has(*_UPSET) else Strength.SLIGHT
            yield Sign(vehicle, "a boat, which carries fuel", strength)


def _befalls(verb: Phrase) -> bool:
    is_blow = verb.key in ("hit", "vs", "lost", "lose", "losing", "tip", "roll", "fell", "drop")
    is_gone = verb.key == "went" and verb.after().key in ("off", "down", "under", "through", "thru")
    is_done_to_another = verb.after(Role.PLACE).key in ("my", "our") and verb.after().key != "in"
    is_broken = verb.has(Role.FAILURE) and verb.key not in ("stuck", "cut")
    return (is_blow or is_gone or is_broken) and not is_done_to_another


def _machines(scene: Scene, account: Explanation) -> Iterator[Sign]:
    if account.names_the_liquid:
        return
    is_water = account.has_liquid or scene.has(Role.WATERWORKS)
    for part in scene.affirmed(Role.FITTING):
        has_failed = any(p.has(Role.FAILURE, Role.MISHAP) for p in part.beside(3, 5))
        if has_failed and not (is_water and not scene.has(Role.VEHICLE, Role.PLANT)):
            is_firm = part.key in ("hose", "cylinder", "filter", "fitting") and not is_water
            is_firm |= any(p.has(Role.VEHICLE) for p in islice(part.behind(), 2))
            yield Sign(part, "may have let out oil when it failed", firm_if(is_firm))
        elif not account.harmless:
            yield Sign(part, f"a {part.key} may let out oil", Strength.SLIGHT)


def _cleanup(scene: Scene, account: Explanation) -> Iterator[Sign]:
    is_story = len(scene.phrases) > _ASIDE or scene.has(Role.VEHICLE, Role.FAILURE)
    remedies = [p for p, use in scene.uses.items() if use is Use.REMEDY and not account.harmless]
    for remedy in (*scene.affirmed(Role.SORBENT), *remedies):
        is_for_spills = remedy.has(Role.SORBENT) or not scene.subject
        is_telling = account.harmless or (is_story and is_for_spills)
        yield Sign(remedy, "used to clean up", Strength.FAINT if is_telling else Strength.SLIGHT)
    for word in scene.affirmed(Role.TRADE):
        yield Sign(word, "said of spills and their clean-up")
    for word in scene.affirmed(Role.JARGON, Role.CLUE):
        if word.has(Role.JARGON) or not account.harmless:
            strength = Strength.FAINT if word.has(Role.JARGON) else Strength.SLIGHT
            yield Sign(word, f"“{word.key}” is often said of a spill", strength)


def _hazards_set_aside(scene: Scene, account: Explanation) -> Iterator[Sign]:
    """A hazard that is denied, or names a firm or a truck, still shows what the text is about."""
    for phrase in scene.phrases:
        is_hazard = phrase.names(HazardClass.HAZARDOUS) and not phrase.has(Role.EVERYDAY)
        if phrase in scene.denied and (is_hazard or phrase.has(Role.SPILL, Role.LEAK)):
            is_story = is_hazard and len(scene.phrases) > _ASIDE
            if phrase.goes_into_water and not account.is_identified:
                yield Sign(phrase, "ruled out of the water, but not elsewhere", firm_if(is_hazard))
            elif not account.harmless:
                is_sought = is_story or phrase.after(Role.AUXILIARY).key in _LOOKED_FOR
                strength = Strength.FAINT if is_sought else Strength.SLIGHT
                yield Sign(phrase, "denied, so somebody suspected it", strength)
        elif is_hazard and not (
            account.harmless or scene.supposed or scene.uses[phrase] is Use.MENTIONED
        ):
            is_story = len(scene.phrases) > _NAME_ALONE or scene.has(*_UPSET)
            strength = Strength.FAINT if is_story else Strength.SLIGHT
            yield Sign(phrase, "may be what was released", strength)
