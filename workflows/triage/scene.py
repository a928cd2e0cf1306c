"""What the rules share about one text."""

from dataclasses import dataclass

from workflows.triage.lexicon import Role
from workflows.triage.mentions import Use, street_names, use_of
from workflows.triage.negation import denied_in
from workflows.triage.phrases import NOTHING, Phrase
from workflows.triage.reading import HazardClass

_TAKES_AN_OBJECT = (Role.RELEASE, Role.MISHAP, Role.PLACE, Role.OF)


@dataclass(frozen=True)
class Scene:
    phrases: list[Phrase]
    denied: set[Phrase]
    names: set[Phrase]
    uses: dict[Phrase, Use]
    #: The reporter says what it is, as in "it's just mud", and does not hedge.
    identified: bool
    #: Every role that occurs, so that looking for an absent one costs nothing.
    roles: frozenset[Role]

    def released(self, hazard_class: HazardClass) -> list[Phrase]:
        return [p for p, use in self.uses.items() if use is Use.RELEASED and p.names(hazard_class)]

    def is_cleared(self, phrase: Phrase) -> bool:
        """Whether the phrase names a harmless material as the one released."""
        return phrase.is_harmless and self.uses[phrase] is Use.RELEASED

    def affirmed(self, *roles: Role) -> list[Phrase]:
        if self.roles.isdisjoint(roles):
            return []
        found = (p for p in self.phrases if not p.roles.isdisjoint(roles))
        return [p for p in found if not (p in self.denied or p in self.names)]


def scene_of(phrases: list[Phrase]) -> Scene:
    denied, names = denied_in(phrases), street_names(phrases)
    uses = {p: use_of(p, denied, names) for p in phrases if p.material}
    identified = False
    for phrase in reversed(uses):
        if phrase.is_harmless:
            identified |= uses[phrase] is Use.RELEASED and _is_identified(phrase)
        elif identified and _is_taken_back(phrase):
            # "Thought it was oil but it's just coffee."
            uses[phrase] = Use.DENIED
        elif identified and _is_firm(phrase):
            uses[phrase] = Use.NAME
    if _is_only_harmless_dropped(phrases, uses):
        uses |= {p: Use.SETTING for p in uses if _is_being_bought(p) or _only_qualifies(p)}
    roles = frozenset(role for phrase in phrases for role in phrase.roles)
    return Scene(phrases, denied, names, uses, identified, roles)


def _is_taken_back(phrase: Phrase) -> bool:
    lead = phrase.before(Role.FILLER)
    # Much that rots smells of sewage. Nothing harmless smells of fuel.
    is_rot = lead.has(Role.SMELL) and phrase.material is not None and phrase.material.is_sewage
    rots = any(
        p.material and p.material.name in ("seaweed", "fish waste", "shellfish")
        for p in phrase.ahead()
    )
    # "Not the oil tank after all", and "the oily looking puddle".
    is_ruled_out = phrase.before(Role.DETERMINER).key in ("not", "wasnt", "isnt") and not any(
        p.has(Role.RELEASE, Role.CONTRAST, Role.JOINER) for p in phrase.ahead()
    )
    is_a_look = phrase.after().typed.lower() in ("looking", "lookin", "colored", "shaped")
    return lead.has(Role.RETRACTION) or (is_rot and rots) or is_ruled_out or is_a_look


def _is_identified(phrase: Phrase) -> bool:
    if phrase.key in ("muddy", "silty", "soapy") and not phrase.after().is_harmless:
        return False
    if phrase.after().key in ("too", "also"):
        return False
    if phrase.after().key == "only":
        return True
    for count, earlier in enumerate(phrase.behind()):
        if earlier.has(Role.IDENTITY):
            # In "lost its gravel" the word is a possessive.
            if earlier.key == "its" and earlier.before().has(*_TAKES_AN_OBJECT):
                return False
            return not earlier.before(Role.FILLER).has(Role.HEDGE, Role.DOUBT, Role.NEGATOR)
        # "The red stuff in the gutter is beet juice."
        if earlier.key in ("is", "was", "are") and _has_unnamed_subject(earlier):
            return True
        if count == 3 or earlier.has(Role.PLACE, Role.JOINER, Role.RELEASE, Role.MISHAP):
            break
    return False


def _has_unnamed_subject(verb: Phrase) -> bool:
    subject = list(verb.behind())
    if verb.after().has(Role.NEGATOR, Role.HEDGE) or verb.after().typed.endswith(("ed", "ing")):
        return False
    if any(p.has(Role.HEDGE, Role.DOUBT, Role.JOINER) or p.key == "there" for p in subject):
        return False
    return any(p.names(HazardClass.UNKNOWN) or p.has(Role.COLOUR, Role.PALE) for p in subject)


def _is_firm(phrase: Phrase) -> bool:
    """As in "a truck from Cape Ann Septic"."""
    title = phrase.before()
    is_titled = phrase.is_capitalised and title.is_capitalised and title.material is None
    opener = next((p for p in title.behind() if not p.is_capitalised), NOTHING)
    return is_titled and opener.key in ("from", "at", "for")


def _is_being_bought(phrase: Phrase) -> bool:
    """As in "while I was pumping gas"."""
    is_errand = phrase.before().typed.lower() in ("pumping", "getting", "buying")
    return is_errand and any(p.key in ("while", "when") for p in phrase.behind())


def _only_qualifies(phrase: Phrase) -> bool:
    """As in "the diesel fitter dropped his coffee": the next word is the one who did it."""
    doer = phrase.after()
    is_doer = doer.has(Role.ORDINARY) and doer.after(Role.ORDINARY).has(Role.RELEASE, Role.MISHAP)
    is_noun = not doer.typed.endswith(("ed", "ing", "ly")) and doer.key not in ("then", "too")
    is_hazard = phrase.names(HazardClass.HAZARDOUS)
    return is_hazard and is_doer and is_noun and phrase.before().has(Role.DETERMINER)


def _is_only_harmless_dropped(phrases: list[Phrase], uses: dict[Phrase, Use]) -> bool:
    verbs = [p for p in phrases if p.has(Role.RELEASE, Role.MISHAP) and not p.has(Role.PLACE)]
    verbs = [p for p in verbs if p.typed.lower() != "pumping"]
    skipped = (Role.DETERMINER, Role.CONTAINER, Role.MEASURE, Role.OF, Role.NUMBER)
    objects = [verb.after(*skipped) for verb in verbs]
    return bool(objects) and all(p.is_harmless and uses[p] is Use.RELEASED for p in objects)
