"""Signs of a release in what was seen, smelled or done, where no harmless thing accounts for it."""

from collections.abc import Iterator
from itertools import islice

from workflows.triage.explanation import Explanation, Sign, Strength, firm_if
from workflows.triage.lexicon import MOTION, Role
from workflows.triage.phrases import NOTHING, Phrase
from workflows.triage.reading import HazardClass
from workflows.triage.scene import Scene

UNREADABLE = "most of the text cannot be read"
_ROTS = frozenset({"seaweed", "litter", "yard waste", "mulch"})
_WARNINGS = frozenset({"fumes", "dead wildlife"})
_FIZZY = frozenset({"soft drink", "beer", "wine"})
_DEAD = frozenset({"dead", "dying", "died", "kill", "muertos", "mortos"})
_HURTS = frozenset({"burn", "burned", "burning", "burnt", "blister", "sting", "rash"})
_BODY = frozenset({"skin", "eye", "eyes", "throat", "hand", "hands", "feet", "paw", "paws", "lung"})
_GREENERY = frozenset({"grass", "lawn", "plant", "weed", "vegetation"})
_BECOMING = frozenset({"turn", "run", "ran", "look", "went", "gone", "its"})
_SPILL_NOUNS = frozenset({"spill", "release", "discharge", "spillage", "overfill"})
_OTHER_QUESTIONS = frozenset({"to", "happen", "time", "i", "you", "the"})
_QUANTITY = (Role.NUMBER, Role.MEASURE, Role.OF)
_LOOKS = (Role.COLOUR, Role.PALE, Role.ODD)


def signs_in(scene: Scene, account: Explanation) -> Iterator[Sign]:
    for find in (_spills, _flows, _substances, _ignorance, _harm, _smells, _looks, _unreadable):
        yield from find(scene, account)


def _spills(scene: Scene, account: Explanation) -> Iterator[Sign]:
    is_plumbing = scene.has(Role.WATERWORKS) and not scene.has(Role.VEHICLE, Role.PLANT, Role.TRADE)
    for leak in scene.affirmed(Role.LEAK):
        if not (is_plumbing or _says_what_leaks(leak, scene, account)):
            yield Sign(leak, "does not say what is leaking")
    for spill in scene.affirmed(Role.SPILL):
        # A bin is "spilling over" too.
        is_litter = spill.typed.lower() == "spilling" and _is_of_other_business(spill)
        if not (is_litter or account.is_identified or _says_what_spilled(spill, scene, account)):
            yield Sign(spill, "does not say what was released")


def _says_what_spilled(spill: Phrase, scene: Scene, account: Explanation) -> bool:
    if spill.typed.lower() not in _SPILL_NOUNS:
        return account.has_food or any(map(scene.is_cleared, spill.beside()))
    named = (spill.before(), spill.after(Role.ORDINARY, *_QUANTITY))
    is_food_lost = account.has_food and scene.has(Role.MISHAP, Role.MEASURE, Role.POUR)
    return is_food_lost or any(map(scene.is_cleared, named))


def _says_what_leaks(leak: Phrase, scene: Scene, account: Explanation) -> bool:
    subject = leak.before(Role.AUXILIARY, Role.CONTAINER, Role.ORDINARY)
    if scene.is_cleared(subject) or scene.is_cleared(leak.after(Role.ORDINARY, *_QUANTITY)):
        return True
    # "The keg is leaking, beer all over" has a liquid to account for it; a leaking truck has not.
    is_another = subject.has(Role.VEHICLE, Role.PLANT) or leak.after().key in ("too", "also")
    is_another |= any(p.has(Role.VEHICLE) or p.key == "also" for p in islice(leak.ahead(), 3))
    holder = leak.before(Role.AUXILIARY)
    is_another |= holder.has(Role.STORE) and not holder.before().is_harmless
    return account.has_liquid and (account.is_identified or not is_another)


def _flows(scene: Scene, account: Explanation) -> Iterator[Sign]:
    """As in "he poured it down the drain" and "it's all over the road"."""
    told = {phrase.sentence for phrase in account.harmless}
    for verb in scene.affirmed(*MOTION):
        if told and (verb.sentence in told or not verb.has(Role.POUR) or account.is_identified):
            continue
        is_it = verb.before(Role.AUXILIARY).key in ("it", "its")
        is_put = verb.has(Role.RELEASE) and not verb.key.startswith(("drain", "back"))
        if verb.has(Role.SPILL, Role.LEAK) or (_is_of_other_business(verb) and not is_it):
            continue
        is_put |= is_it and verb.key in ("run", "ran", "flow")
        if verb.goes_into_water and verb.key not in ("hit", "get", "make"):
            yield Sign(verb, "something went into a drain or water", firm_if(is_put))
        elif verb.has(Role.POUR) or (is_it and (is_put or _goes_onto_the_ground(verb))):
            yield Sign(verb, "does not say what was released", Strength.FAINT)


def _is_of_other_business(verb: Phrase) -> bool:
    """As in "dumped a couch"."""
    return any(p.is_topic or (p.is_routine and not p.says_where) for p in verb.beside(4, 4))


def _goes_onto_the_ground(verb: Phrase) -> bool:
    return verb.after().has(Role.PLACE) and verb.after(Role.PLACE, Role.DETERMINER).has(Role.GROUND)


def _substances(scene: Scene, account: Explanation) -> Iterator[Sign]:
    for phrase in scene.released(HazardClass.UNKNOWN):
        if phrase.family != "unnamed" and phrase.name != "sludge":
            is_warning = phrase.name in _WARNINGS
            yield Sign(phrase, "not known to be harmless", is_unnamed=True, is_warning=is_warning)
        elif not (account.harmless and _is_named(phrase, scene, account)):
            is_firm = phrase.name != "stain" or any(p.has(*_LOOKS) for p in phrase.beside(1, 1))
            yield Sign(phrase, "does not say what it is", firm_if(is_firm), is_unnamed=True)


def _is_named(vague: Phrase, scene: Scene, account: Explanation) -> bool:
    """Each names one thing: "liquid soap", "a puddle of milk", "the goo is batter"."""
    if vague.before().has(Role.ODD) or vague.after().has(Role.ODD):
        return account.is_identified and vague.start < account.harmless[-1].start
    is_of = vague.after().has(Role.OF) or vague.key.endswith((" of", " behind"))
    content = vague.after(Role.OF, Role.ORDINARY, Role.PALE) if is_of else vague.after()
    if scene.is_cleared(vague.before(Role.AUXILIARY)) or scene.is_cleared(content):
        return True
    if vague.name == "foam" and account.names & {"soapy water", "beer"}:
        return True
    if vague.key in ("runoff", "run off", "puddle", "muck", "debris"):
        return not vague.before(Role.PALE).has(Role.COLOUR, Role.ODD)
    is_extra = vague.before(Role.FILLER, *_LOOKS).has(Role.JOINER, Role.CONTRAST)
    return account.is_identified and not is_extra and vague.start < account.harmless[-1].start


def _ignorance(scene: Scene, account: Explanation) -> Iterator[Sign]:
    for doubt in scene.affirmed(Role.DOUBT, Role.NEGATOR):
        # "Not … what", however the words between are spelled.
        what = next((p for p in islice(doubt.ahead(), 3) if p.key in ("what", "whats")), NOTHING)
        is_aside = what is NOTHING or what.after().key in _OTHER_QUESTIONS
        if not is_aside or doubt.key in ("unknown", "unidentified", "mystery", "not just"):
            is_firm = what.after().key in ("it is", "it was")
            yield Sign(doubt, "not sure what it is", firm_if(is_firm), is_unnamed=True)
    for what in scene.phrases if scene.has(*MOTION) else ():
        # In "what they wash the fish boxes with" the harmless thing is not what was released.
        is_used = what.key in ("what", "whatever") and what.after().has(Role.SUBJECT)
        if is_used and any(p.is_harmless or p.key in ("use", "used") for p in what.ahead()):
            yield Sign(what, "known only by its use", Strength.FAINT, is_unnamed=True)


def _harm(scene: Scene, account: Explanation) -> Iterator[Sign]:
    for phrase in scene.affirmed(Role.WARNING):
        if not (phrase.key == "fizz" and account.names & _FIZZY):
            yield Sign(phrase, "a sign of something harmful", is_warning=True)
    for hurt in (p for p in scene.phrases if p.key in _HURTS and p not in scene.denied):
        if any(p.key in _BODY for p in hurt.beside(3, 3)):
            yield Sign(hurt, "a sign of something harmful", is_warning=True)
    for dead in (p for p in scene.phrases if p.key in _DEAD and scene.has(Role.ODD, Role.SMELL)):
        if any(p.key in _GREENERY for p in dead.beside(3, 1)):
            yield Sign(dead, "dead or dying", Strength.FAINT, is_warning=True)
    for fish in (p for p in scene.uses if p.name in ("fish waste", "shellfish")):
        is_bait = scene.is_cleared(fish) and scene.has(Role.POUR, Role.SPILL)
        if not is_bait and any(p.key in _DEAD for p in fish.beside()):
            yield Sign(fish, "dead or dying", is_warning=True)


def _smells(scene: Scene, account: Explanation) -> Iterator[Sign]:
    is_rot = account.has_food or account.names & _ROTS
    for smell in scene.affirmed(Role.SMELL) if not is_rot else ():
        is_odd = any(p.has(Role.ODD) for p in smell.beside(2, 1))
        is_from_water = any(p.has(Role.WATER, Role.DRAIN) for p in smell.beside())
        is_firm = (is_odd or is_from_water) and not _is_of_other_business(smell)
        yield Sign(smell, "a smell that nothing harmless accounts for", firm_if(is_firm))


def _looks(scene: Scene, account: Explanation) -> Iterator[Sign]:
    """Only of the water, or of a mark on the ground. A red van is no sign."""
    clouds_water = bool(account.names - {"clean water", "seawater", "ice"})
    is_tap = any(p.key in ("tap", "faucet", "shower") for p in scene.affirmed(Role.WATERWORKS))
    for look in scene.affirmed(*_LOOKS) if not is_tap else ():
        thing = look.after(*_LOOKS)
        is_explained = clouds_water and (look.has(Role.PALE) or account.is_identified)
        if is_explained or (look.is_capitalised and thing.is_capitalised):
            continue
        is_predicate = _is_predicate(look, thing)
        is_water = thing.is_water and not thing.after().has(Role.ORDINARY, Role.CONTAINER)
        is_water |= is_predicate and any(p.is_water and not p.says_where for p in look.behind())
        is_mark = thing.has(Role.TRACE, Role.RELEASE) or (
            is_predicate and not look.has(Role.ODD) and scene.has(Role.WATER, Role.DRAIN)
        )
        if is_water or (is_mark and not account.has_food):
            is_odd = thing.has(Role.TRACE) and look.after().has(*_LOOKS) and look.has(Role.ODD)
            strength = firm_if(is_water or is_odd)
            yield Sign(look, "a look that nothing harmless accounts for", strength)


def _is_predicate(look: Phrase, thing: Phrase) -> bool:
    """As in "has turned an odd yellow", and not "is a yellow house"."""
    if thing.has(Role.VEHICLE, Role.CONTAINER, Role.VENUE, Role.TOPIC) or thing.material:
        return False
    verbs = (p for p in islice(look.behind(), 3) if p.has(Role.AUXILIARY) or p.key in _BECOMING)
    return not thing.has(Role.ORDINARY) or any(verbs)


def _unreadable(scene: Scene, account: Explanation) -> Iterator[Sign]:
    """A text mostly in another language could say anything."""
    words = [p for p in scene.phrases if not (p.key.isascii() and _says_nothing(p, scene))]
    strange = [phrase for phrase in words if phrase.has(Role.UNRECOGNISED)]
    guessed = sum(phrase.misspelled for phrase in words) if len(strange) > 1 else 0
    if 2 * (len(strange) + guessed) > len(words) and not account.harmless:
        is_firm = len({p.key for p in strange}) > 3
        yield Sign(strange[0], UNREADABLE, firm_if(is_firm), is_unnamed=True)


def _says_nothing(phrase: Phrase, scene: Scene) -> bool:
    is_name = phrase in scene.names or (phrase.is_capitalised and phrase.has(Role.UNRECOGNISED))
    return is_name or len(phrase.key) < 3 or phrase.has(Role.NUMBER)
