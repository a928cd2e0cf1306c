"""What the rules share about one text."""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from operator import attrgetter

from workflows.triage.lexicon import Role
from workflows.triage.names import names_in
from workflows.triage.negation import denied_in, supposed_in
from workflows.triage.phrases import Phrase
from workflows.triage.reading import HazardClass


class Use(Enum):
    """Why a material is named. Each value is what staff read beside the words."""

    RELEASED = "released"
    DENIED = "said not to be there"
    NAME = "part of a name, not a material"
    CARRIER = "a kind of vehicle, not what was released"
    SETTING = "where it happened, not what was released"
    REMEDY = "used to clean up, not what was released"
    MENTIONED = "mentioned, but not as something released"


@dataclass(frozen=True)
class Scene:
    phrases: list[Phrase]
    #: The sender chose to report a spill, so the text has no other subject.
    is_report: bool
    denied: set[Phrase]
    supposed: set[Phrase]
    names: set[Phrase]
    #: The phrases in each role, less those denied, supposed or part of a name.
    by_role: dict[Role, list[Phrase]]
    uses: dict[Phrase, Use] = field(default_factory=dict)

    def affirmed(self, *roles: Role) -> list[Phrase]:
        found = {phrase for role in roles for phrase in self.by_role.get(role, ())}
        return sorted(found, key=attrgetter("start"))

    def has(self, *roles: Role) -> bool:
        return not self.by_role.keys().isdisjoint(roles)

    def released(self, hazard_class: HazardClass) -> list[Phrase]:
        return self._released[hazard_class]

    def is_cleared(self, phrase: Phrase) -> bool:
        """Whether the phrase names a harmless material as the one released."""
        return phrase.is_harmless and self.uses[phrase] is Use.RELEASED

    @cached_property
    def _released(self) -> dict[HazardClass, list[Phrase]]:
        released = [p for p, use in self.uses.items() if use is Use.RELEASED]
        return {each: [p for p in released if p.names(each)] for each in HazardClass}

    @cached_property
    def has_topic(self) -> bool:
        return any(phrase.is_topic for phrase in self.affirmed(Role.TOPIC))

    @cached_property
    def subject(self) -> Phrase | None:
        """The other business that the text is about, if any."""
        for phrase in self.phrases if not self.is_report else ():
            is_errand = phrase.has(Role.ERRAND, Role.WATERWORKS) or phrase.family == "household"
            is_subject = phrase.is_topic or (is_errand and not phrase.says_where)
            if is_subject and not (phrase in self.names or phrase in self.denied):
                return phrase
        return None


def scene_of(phrases: list[Phrase], is_report: bool) -> Scene:
    denied, supposed, names = denied_in(phrases), supposed_in(phrases), names_in(phrases)
    idle = denied | supposed | names
    by_role: defaultdict[Role, list[Phrase]] = defaultdict(list)
    for phrase in phrases:
        for role in phrase.roles if phrase not in idle else ():
            by_role[role].append(phrase)
    return Scene(phrases, is_report, denied, supposed, names, dict(by_role))
