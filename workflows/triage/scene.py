"""What the rules share about one text."""

from dataclasses import dataclass

from workflows.triage.lexicon import Role
from workflows.triage.mentions import Use, street_names, use_of
from workflows.triage.negation import denied_in
from workflows.triage.phrases import Phrase
from workflows.triage.reading import HazardClass


@dataclass(frozen=True)
class Scene:
    phrases: list[Phrase]
    denied: set[Phrase]
    names: set[Phrase]
    uses: dict[Phrase, Use]
    #: The reporter says what it is, as in "it's just mud", and does not hedge.
    identified: bool

    def released(self, hazard_class: HazardClass) -> list[Phrase]:
        return [p for p, use in self.uses.items() if use is Use.RELEASED and p.names(hazard_class)]

    def is_cleared(self, phrase: Phrase) -> bool:
        """Whether the phrase names a harmless material as the one released."""
        return phrase.is_harmless and self.uses[phrase] is Use.RELEASED

    def affirmed(self, *roles: Role) -> list[Phrase]:
        return [
            p for p in self.phrases if p.has(*roles) and not (p in self.denied or p in self.names)
        ]


def scene_of(phrases: list[Phrase]) -> Scene:
    denied, names = denied_in(phrases), street_names(phrases)
    uses = {p: use_of(p, denied, names) for p in phrases if p.material}
    identified = False
    for phrase in reversed(uses):
        if phrase.is_harmless:
            identified |= uses[phrase] is Use.RELEASED and _is_identified(phrase)
        elif identified and phrase.before(Role.FILLER).has(Role.RETRACTION):
            # "Thought it was oil but it's just coffee."
            uses[phrase] = Use.DENIED
    return Scene(phrases, denied, names, uses, identified)


def _is_identified(phrase: Phrase) -> bool:
    if phrase.key in ("muddy", "silty", "soapy") and not phrase.after().is_harmless:
        return False
    if phrase.after().key == "only":
        return True
    for count, earlier in enumerate(phrase.behind()):
        if earlier.has(Role.IDENTITY):
            return not earlier.before(Role.FILLER).has(Role.HEDGE, Role.DOUBT, Role.NEGATOR)
        if count == 3 or earlier.has(Role.PLACE, Role.JOINER, Role.RELEASE, Role.MISHAP):
            break
    return False
