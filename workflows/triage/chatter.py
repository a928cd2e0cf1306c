"""Texts that report nothing at all: greetings, wrong numbers, auto-replies, advertisements."""

import re
from itertools import islice

from workflows.triage.lexicon import Role
from workflows.triage.mentions import Use, only_describes
from workflows.triage.phrases import Phrase
from workflows.triage.reading import HazardClass
from workflows.triage.scene import Scene
from workflows.triage.strangers import stands_as_material, strangers_in

TALK = (Role.AUTOMATIC, Role.ADVERT, Role.COMMERCE, Role.CHATTER)
_WATERS = (Role.WATER, Role.DRAIN)
_PLACES = (Role.GROUND, *_WATERS)
_HOLDERS = (Role.CONTAINER, Role.PLANT)
_ABOUT_SPILLS = frozenset(
    {"kit", "line", "hotline", "number", "training", "plan", "response", "drill", "text"}
    | {"prevention", "service", "program", "poster", "system", "detection", "repair"}
)
_THRONGS = frozenset({"crowd", "audience", "queue"})
_FIGURATIVE = frozenset({"dead", "dying", "kill", "sick", "weird", "odd", "funny", "on fire"})
_PERSONS = frozenset({"im", "youre", "you", "u", "ur", "hes", "shes", "thats", "that was", "so"})
_WITNESSED = frozenset(
    {"because", "cause", "cuz", "neighbor", "someone", "somebody", "guy", "man", "he", "she"}
    | {"they", "saw", "see", "now", "already", "did"}
)
_SAID_IN_REPORTS_TOO = frozenset(
    {"need", "bring", "want", "u", "ur", "ya", "yo", "dude", "bro", "omg", "sorry", "oops"}
    | {"thanks", "thank you", "thx", "can you", "can u", "whats", "what is", "come down", "hola"}
)
_SUPPOSING = frozenset({"if", "case", "ever", "future", "si", "caso"})
_ASKS = re.compile(
    r"(?:what (?:kind|type|brand|size|weight)|which|how (?:far|often|long|many|late|early|old)"
    r"|(?:got|have) any|does|do (?:you|u|we|i)|(?:is|are) the|when|should i|anyone|anybody)\b"
)
_ASKS_IN_GENERAL = re.compile(r"what (?:brand|size|weight)|what \w+ of oil|how (?:far|often|old)")
_WHAT_IF = re.compile(
    r"\bif (?:\w+ ){1,5}ever\b|\b(?:no|any)thing to report"
    r"|\b(?:about|on|for) (?:prevent|avoid|keep)ing"
    r"|\b(?:poster|brochure|flyer|handout|workshop|training|presentation)s? (?:about|on)\b"
)
#: So long a text that names only a place is a chat. A short one may be saying where.
_CHATTY = 14
_POINTING = frozenset(
    {"this", "that", "these", "there", "here", "see", "saw", "supposed", "normal"}
)
#: A strange word in so short a text may be the whole report.
_BRIEF = 3


def reports_nothing(scene: Scene) -> bool:
    materials = [p for p, use in scene.uses.items() if use is not Use.NAME]
    signs = scene.affirmed(Role.RELEASE, Role.WARNING, Role.SMELL)
    signs = [sign for sign in signs if not _is_supposed(sign)]
    if scene.affirmed(Role.AUTOMATIC, Role.ADVERT) and not _tells_of_a_release(scene, signs):
        return True
    if _is_hypothetical(scene, signs, materials):
        return True
    if signs and _only_asks_the_rules(scene, signs):
        return True
    is_concrete = scene.names or scene.affirmed(Role.COLOUR, Role.VEHICLE, *_PLACES, *_HOLDERS)
    if any(is_concrete or materials or not _may_be_a_figure_of_speech(sign) for sign in signs):
        return False
    if not signs and _is_an_idle_question(scene, materials):
        return True
    if scene.affirmed(Role.COMMERCE) or any(map(_is_price, scene.affirmed(Role.NUMBER))):
        return not _is_more_than_an_errand(scene, materials)
    colours = [p for p in scene.affirmed(Role.COLOUR, Role.PALE) if not only_describes(p)]
    strangers = strangers_in(scene)
    located = bool(scene.names or scene.affirmed(*_PLACES))
    troubled = bool(scene.affirmed(Role.MISHAP, Role.ALARM))
    talk = {phrase.key for phrase in scene.affirmed(Role.CHATTER)}
    if not talk or (located and talk <= _SAID_IN_REPORTS_TOO):
        if len(scene.phrases) > _BRIEF:
            strangers = [p for p in strangers if stands_as_material(p, scene) or _is_named(p)]
        clues = scene.affirmed(Role.DOUBT, Role.MEASURE, Role.LANDMARK, *_HOLDERS)
        if materials or troubled or colours or strangers:
            return False
        only_landmarks = all(p.has(Role.LANDMARK) or p.key.endswith(" of") for p in clues)
        only_landmarks &= not scene.affirmed(*_WATERS)
        return not (located or clues) or (only_landmarks and len(scene.phrases) > _CHATTY)
    if any(p.names(HazardClass.HAZARDOUS) or _is_situated(p) for p in materials):
        return False
    if scene.affirmed(Role.DRAIN) or _has_amount(scene):
        return False
    if any(
        p.before(Role.NUMBER).key in ("at", "on") and p.before().has(Role.NUMBER)
        for p in scene.names
    ) and scene.affirmed(Role.RELEASE, Role.ALARM):
        return False
    if any(_is_situated(p) or stands_as_material(p, scene) for p in strangers) and located:
        return False
    if scene.affirmed(Role.WATER, Role.VEHICLE) and scene.affirmed(Role.MISHAP):
        return False
    if materials and scene.affirmed(*_HOLDERS) and scene.affirmed(Role.PLACE):
        return False
    things = materials or colours or scene.affirmed(*_HOLDERS)
    return not (things and (located or troubled or scene.affirmed(Role.DOUBT)))


def _is_hypothetical(scene: Scene, signs: list[Phrase], materials: list[Phrase]) -> bool:
    """It speaks of spills that might happen, and of none that has."""
    if not _WHAT_IF.search(" ".join(p.typed.lower() for p in scene.phrases)):
        return False
    has_happened = any(
        not sign.typed.lower().endswith(("spill", "spills", "leak", "leaks")) for sign in signs
    )
    troubles = scene.affirmed(Role.MISHAP, Role.CONTRAST, Role.DOUBT, Role.COLOUR)
    is_somewhere = scene.names or any(
        _is_situated(p) and p.after().key != "out of" for p in (*materials, *signs)
    )
    return not (
        has_happened or troubles or is_somewhere or _has_amount(scene) or _has_sheen(materials)
    )


def _only_asks_the_rules(scene: Scene, signs: list[Phrase]) -> bool:
    """As in "what is the fine for dumping". Whoever asks it of a hazard may have seen one."""
    if not all(sign.before(Role.FILLER, Role.SUBJECT).has(Role.QUERY) for sign in signs):
        return False
    has_witness = any(p.key in _WITNESSED for p in scene.phrases)
    is_harmless = all(p.is_harmless for p in scene.uses) and not scene.affirmed(*_HOLDERS)
    return is_harmless and not (has_witness or scene.names or strangers_in(scene))


def _is_an_idle_question(scene: Scene, materials: list[Phrase]) -> bool:
    """It asks for a fact or a favour, and nothing in it has happened, or lies anywhere."""
    opening = " ".join(p.typed.lower() for p in scene.phrases[:4])
    if not _ASKS.match(opening) or scene.names or _has_amount(scene) or _has_sheen(materials):
        return False
    # "When are you coming for the oil" takes a spill for granted. Only a general question is idle.
    if not all(p.is_harmless for p in materials) and not _ASKS_IN_GENERAL.match(opening):
        return False
    troubles = (Role.MISHAP, Role.ALARM, Role.DOUBT, Role.COLOUR, Role.PALE, Role.DRAIN, Role.REACH)
    is_troubled = any(
        p.key != "got" or p.after().has(Role.PLACE) for p in scene.affirmed(*troubles)
    )
    things = (*materials, *strangers_in(scene))
    is_pointed_at = any(p.key in _POINTING for p in scene.phrases)
    return not (is_troubled or is_pointed_at or any(map(_is_situated, things)))


def _may_be_a_figure_of_speech(sign: Phrase) -> bool:
    """As in "that was sick", with nothing more said of where or from what."""
    said_after = (Role.PLACE, Role.SOURCE, Role.OF, Role.UNRECOGNISED)
    is_bare = not any(p.has(*said_after) for p in (*sign.behind(), *sign.ahead()))
    is_personal = any(p.key in _PERSONS for p in sign.behind())
    return sign.key in _FIGURATIVE and is_bare and is_personal


def _is_supposed(sign: Phrase) -> bool:
    """As in "a spill kit" and "if we ever have a spill"."""
    if sign.after().has(Role.PLACE) and any(p.key in _THRONGS for p in sign.behind()):
        return not any(p.material or p.has(*_HOLDERS) for p in (*sign.behind(), *sign.ahead()))
    if sign.key not in ("spill", "leak", "derrame", "vazamento"):
        return False
    if not _ABOUT_SPILLS.isdisjoint((sign.after().key, sign.after().typed.lower())):
        return not sign.before().material
    earlier = list(islice(sign.behind(), 6))
    if any(p.key in ("documentary", "podcast") or p.key.endswith(" about") for p in sign.behind()):
        return any(p.has(Role.COMMERCE) for p in sign.behind())
    if any(p.has(Role.DOUBT) or p.material for p in earlier) or sign.after().has(Role.PLACE):
        return False
    is_general = sign.typed.lower().endswith("s") and sign.before().key in ("for", "report")
    is_general |= [p.key for p in earlier] == ["a", "for"]
    return is_general or any(p.key in _SUPPOSING for p in earlier)


def _tells_of_a_release(scene: Scene, signs: list[Phrase]) -> bool:
    """A person can write "I'm out of the office, but" too."""
    materials = [p for p, use in scene.uses.items() if use is Use.RELEASED]
    if any(map(_is_situated, (*materials, *strangers_in(scene)))) or _has_sheen(materials):
        return True
    if scene.affirmed(Role.CONTRAST) and (signs or materials):
        return True
    if any(p.before(Role.DETERMINER).has(Role.INTO) for p in scene.affirmed(*_WATERS)):
        return True
    happening = any(
        sign.typed.lower().endswith(("ed", "ing", "in", "lt", "ndo")) or _is_situated(sign)
        for sign in signs
    )
    if happening or any(sign.before().material or sign.has(Role.SMELL) for sign in signs):
        return True
    troubled = signs or any(
        p.before(Role.IDENTITY, Role.DETERMINER).has(Role.MISHAP) for p in materials
    )
    return bool(troubled and materials and not scene.affirmed(Role.ADVERT))


def _is_more_than_an_errand(scene: Scene, materials: list[Phrase]) -> bool:
    # Nobody sells a sheen or shops in a drain.
    if _has_sheen(materials) or scene.affirmed(Role.DRAIN):
        return True
    if any(map(_is_situated, (*materials, *strangers_in(scene)))):
        return True
    # Nor does an errand give a street for a drum of something.
    if scene.names and scene.affirmed(Role.PLANT) and not all(p.is_harmless for p in materials):
        return True
    things = materials or scene.affirmed(*_HOLDERS)
    colours = [p for p in scene.affirmed(Role.COLOUR, Role.PALE) if not only_describes(p)]
    # "White paint" is a thing to buy, and "Cove Hardware" a shop.
    colours = [p for p in colours if not p.after().names(HazardClass.HAZARDOUS)]
    outdoors = [
        p
        for p in scene.affirmed(Role.WATER, Role.GROUND)
        if not (p.is_capitalised and p.after().is_capitalised)
    ]
    if (things and colours) or ((things or colours) and outdoors):
        return True
    # "Did an oil change and it went on the lawn."
    for place in scene.affirmed(*_PLACES):
        if place.before(Role.DETERMINER, Role.PLACE).has(Role.REACH, Role.MISHAP):
            return True
    return bool(things and scene.affirmed(Role.MISHAP, Role.ALARM, Role.DOUBT))


def _is_price(number: Phrase) -> bool:
    """As in "gas is 3.19"."""
    has_cents = number.key[-3:-2] == "." and not number.after().has(Role.MEASURE)
    return has_cents and number.before().key in ("is", "only", "for", "was", "to", "at", "now")


def _has_sheen(materials: list[Phrase]) -> bool:
    return any(p.material and p.material.is_sheen for p in materials)


def _has_amount(scene: Scene) -> bool:
    return any(p.before().has(Role.NUMBER) for p in scene.affirmed(Role.MEASURE))


def _is_named(stranger: Phrase) -> bool:
    """As in "it is zorbex", which answers the question of what spilled."""
    return stranger.before(Role.UNRECOGNISED).has(Role.IDENTITY)


def _is_situated(thing: Phrase) -> bool:
    """Whether it is said to lie somewhere: "oil under the porch", "covered in tar"."""
    if thing.before().key in ("in", "through") or thing.before().before().key in (
        "puddle",
        "pool",
        "full",
    ):
        return True
    where = thing.after(Role.AUXILIARY, Role.REACH, Role.MISHAP, Role.UNRECOGNISED)
    if not where.has(Role.PLACE, Role.SOURCE) or where.key in ("to", "up", "off", "para", "por"):
        return False
    there = list(islice(where.ahead(), 4))
    if any(p.key == "regular trash" for p in there):
        return False
    if any(p.has(Role.STREET, *_PLACES) or p.key == "water" for p in there):
        return True
    # "At" and "from" as often name the shop, and a bare word the day.
    is_definite = bool(there) and there[0].has(Role.DETERMINER)
    return is_definite and where.key not in ("at", "from", "del", "do", "da")
