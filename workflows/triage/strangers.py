"""Words that triage does not know, where they could be the name of something released.

A strange word is suspect unless its position shows it to be a place, a person or a verb.
"""

from workflows.triage.lexicon import Role
from workflows.triage.phrases import NOTHING, Phrase
from workflows.triage.scene import Scene

_HAPPENING = (Role.RELEASE, Role.MISHAP, Role.REACH)
_UNITS = frozenset(
    {
        "gallon",
        "gal",
        "quart",
        "qt",
        "pint",
        "liter",
        "litre",
        "galon",
        "galones",
        "litro",
        "pound",
        "lb",
        "kg",
    }
)
# The endings of chemicals' names, which make a word suspect wherever it stands.
_CHEMICAL = ("ene", "ane", "ide", "ate", "ite", "ine", "ium", "ol", "yl", "one", "ex", "ox", "cide")


def strangers_in(scene: Scene) -> list[Phrase]:
    strange = [
        phrase
        for phrase in scene.affirmed(Role.UNRECOGNISED)
        if not (len(phrase.key) <= 2 and phrase.typed.isalpha() and phrase.typed.islower())
        and not (_is_brand_of_food(phrase) or _is_person(phrase))
        and (stands_as_material(phrase, scene) or _may_be_material(phrase, scene))
    ]
    return strange + [p for p in scene.affirmed(Role.ORDINARY) if _is_trade_name(p, scene)]


def _is_trade_name(phrase: Phrase, scene: Scene) -> bool:
    """Products are often named in everyday words: "a jug of Quick Strip", "sand and Rapid Set"."""
    lead = phrase.before()
    if phrase.material or not lead.has(Role.OF, Role.JOINER, Role.RELEASE):
        return False
    head = phrase.after(
        Role.ORDINARY, Role.COLOUR, Role.PALE, Role.IDENTITY, Role.MISHAP, Role.SOUND
    )
    if head.material or head.has(Role.STREET) or (head.has(Role.JOINER) and _qualifies(head)):
        return False
    if lead.has(Role.OF):
        holder = lead.before()
        return holder.has(Role.CONTAINER) or holder.key in _UNITS
    is_listed = lead.has(Role.JOINER) and scene.is_cleared(lead.before())
    is_object = lead.has(Role.RELEASE) and not lead.has(Role.PLACE)
    is_titled = phrase.is_capitalised and not lead.is_capitalised
    return is_titled and (is_listed or is_object) and not head.has(Role.AUXILIARY, *_HAPPENING)


def _qualifies(joiner: Phrase) -> bool:
    """As in "a tote of old and spoiled bait"."""
    return joiner.after().has(Role.ORDINARY) and joiner.after(Role.ORDINARY).material is not None


def _is_brand_of_food(phrase: Phrase) -> bool:
    product = phrase.after(Role.UNRECOGNISED).material
    if product is None or product.family != "food":
        return False
    # Any word can name a kind of fish or bread, but "syrup", "cream" and "juice" are said of much.
    return phrase.is_capitalised or product.name in ("fish waste", "shellfish", "produce", "food")


def stands_as_material(phrase: Phrase, scene: Scene) -> bool:
    before, after = phrase.before(Role.UNRECOGNISED), phrase.after(Role.UNRECOGNISED)
    lead = phrase.before(Role.UNRECOGNISED, Role.DETERMINER, Role.FILLER)
    if not phrase.has(Role.UNRECOGNISED):
        return True
    if before.has(Role.OF, Role.MEASURE) and not _follows_place(before):
        return True
    if after.has(Role.CONTAINER) or after.key in ("too", "also", "everywhere", "all over"):
        return not _is_verb(phrase)
    if _is_verb(phrase):
        return False
    if lead.has(Role.RELEASE) and not lead.has(Role.PLACE):
        return True
    # In "it fell and squooshed the tomatoes" the word has an object, so it is a verb.
    if phrase.after().key in ("the", "my", "our", "his", "her", "their") and not before.material:
        return before.has(Role.JOINER) and before.before().material is not None
    if lead.has(Role.JOINER) and not _acts_on_something_harmless(after, scene):
        return not after.has(Role.STREET)
    if _is_in_place_phrase(phrase):
        return False
    is_adjective = phrase.key.endswith(("ful", "less", "iest"))
    if (scene.is_cleared(before) and not _is_part(phrase, before)) or (
        scene.is_cleared(after) and not is_adjective
    ):
        return True
    if after.has(Role.JOINER) and after.after(Role.DETERMINER, Role.FILLER).material:
        return True
    verb = phrase.after(Role.UNRECOGNISED, Role.AUXILIARY)
    happens = verb.has(*_HAPPENING) or verb.has(Role.INTO) or after.has(Role.REACH)
    return happens and not _acts_on_something_harmless(verb, scene)


def _is_part(phrase: Phrase, whole: Phrase) -> bool:
    """As in "the lemon wedges": a plural or an article shows one noun phrase, not a list."""
    is_counted = phrase.key.endswith("s") or whole.before(Role.ORDINARY).has(Role.DETERMINER)
    return _is_kind_of(whole) and is_counted and not whole.typed.endswith("s")


def _acts_on_something_harmless(verb: Phrase, scene: Scene) -> bool:
    """As in "the zamboni dumped snow", where the stranger did the spilling."""
    if not verb.has(*_HAPPENING):
        return False
    for phrase in verb.ahead():
        if scene.is_cleared(phrase):
            return True
        if phrase.has(Role.JOINER) or (phrase.has(Role.PLACE) and phrase.key != "over"):
            break
    return False


def _is_person(phrase: Phrase) -> bool:
    """As in "Marjorie insists" and "the drillers are sending"."""
    if phrase.typed.endswith(("'s", "’s")) and phrase.after().has(Role.CONTAINER, Role.VEHICLE):
        return not phrase.is_capitalised
    verb = phrase.after(Role.UNRECOGNISED, Role.AUXILIARY)
    is_passive = verb.before().has(Role.AUXILIARY) and not verb.typed.lower().endswith("ing")
    is_object = phrase.before(Role.UNRECOGNISED, Role.DETERMINER).has(Role.OF, *_HAPPENING)
    is_listed = phrase.before().has(Role.JOINER) and phrase.before().before().material is not None
    # "Sand and zorbex slipped off" is a list, but no material speaks.
    is_listed &= verb.key not in ("say", "says", "said", "tell", "told", "insist", "ask", "think")
    return verb.has(Role.PERSONAL) and not (is_passive or is_object or is_listed)


def _may_be_material(phrase: Phrase, scene: Scene) -> bool:
    """A weaker sign than `stands_as_material`: it ends a noun phrase that is no place or person."""
    if phrase.key.endswith(_CHEMICAL) and len(phrase.key) > 5 and not phrase.is_capitalised:
        return True
    head = phrase.after(Role.UNRECOGNISED)
    qualifies = head.has(
        Role.GROUND, Role.VENUE, Role.LANDMARK, Role.WATER, Role.DRAIN, Role.STREET
    )
    qualifies |= head.has(Role.ORDINARY) and _acts_on_something_harmless(head.after(), scene)
    if qualifies or _is_accounted_for(phrase):
        return False
    before = phrase.before(Role.UNRECOGNISED)
    is_adverb = before.key in ("went", "go", "goes", "going", "gone")
    return not (is_adverb or _is_part(phrase, before) or head.has(Role.SUBJECT))


def _is_kind_of(modifier: Phrase) -> bool:
    """Whatever follows "lemon" or "cod" is part of one. What follows "wood" may be a product."""
    material = modifier.material
    return material is not None and material.name in ("fish waste", "shellfish", "produce", "food")


def _is_accounted_for(phrase: Phrase) -> bool:
    before, after = phrase.before(Role.UNRECOGNISED), phrase.after(Role.UNRECOGNISED)
    return (
        len(phrase.key) <= 2
        # Only a verb takes an object.
        or phrase.after().has(Role.DETERMINER)
        or (phrase.after().key in ("up", "off") and phrase.after().after() is NOTHING)
        or phrase.before().key in ("se", "to", "too", "so", "very", "muy")
        or _is_verb(phrase)
        or _is_in_place_phrase(phrase)
        or before.has(Role.DETERMINER)
        or after.has(Role.VEHICLE, Role.PREMISES, *_HAPPENING)
        or (phrase.is_capitalised and _is_signature(before, after))
    )


def _is_signature(before: Phrase, after: Phrase) -> bool:
    introduced = before.key in ("call", "ask", "for", "mr", "mrs", "ms", "name", "thanks", "im")
    this_is = before.key == "is" and before.before().key in ("this", "name")
    return introduced or this_is or after.key in ("here", "at", "from") or after.is_capitalised


def _is_verb(phrase: Phrase) -> bool:
    if phrase.before().has(Role.SUBJECT) or phrase.key.endswith("ly"):
        return True
    # "Brominated water" and "spilled undercoating" are shaped like verbs too.
    describes = phrase.after().material is not None and phrase.after().key == "water"
    is_object = phrase.before(Role.FILLER).has(Role.RELEASE) or phrase.before().has(Role.OF)
    is_listed = phrase.key.endswith("ing") and phrase.before().has(Role.JOINER)
    return phrase.key.endswith(("ed", "ing")) and not (describes or is_object or is_listed)


def _follows_place(of: Phrase) -> bool:
    return of.has(Role.OF) and of.before().has(Role.GROUND, Role.VEHICLE, Role.PREMISES)


def _is_in_place_phrase(phrase: Phrase) -> bool:
    determined = False
    for count, earlier in enumerate(phrase.behind()):
        if earlier.has(Role.PLACE, Role.SOURCE) or _follows_place(earlier):
            # "Soaked in zorbex" and "knocked over the zorbex" name no place.
            if earlier.key in ("over", "up") and earlier.before().has(Role.MISHAP):
                return False
            return determined or phrase.is_capitalised or earlier.key not in ("in", "en", "em")
        if count == 3 or earlier.material or earlier.has(Role.JOINER, Role.OF, *_HAPPENING):
            break
        # The phrase has had its noun, so what follows is something else: "on the road zorbex".
        if earlier.has(Role.GROUND, Role.STREET, Role.DRAIN, Role.WATER, Role.AUXILIARY):
            break
        determined |= earlier.has(Role.DETERMINER, Role.NUMBER)
    return False
