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

_ASKING = frozenset({"can", "could", "do", "does", "is", "are", "will", "would", "whats", "when"})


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
    def question(self) -> Phrase | None:
        """The word that opens one. Whoever asks about a smell or dumping has noticed it."""
        openers = (p for p in self.phrases if p.key in _ASKING and _opens_a_question(p))
        return None if self.has(Role.SMELL, Role.RELEASE) else next(openers, None)

    @cached_property
    def subject(self) -> Phrase | None:
        """The other business that the text is about, if any."""
        if self.is_report:
            return None
        things = self.affirmed(Role.ERRAND, Role.WATERWORKS)
        things += [p for p in self.phrases if p.family == "household" and p not in self.denied]
        subjects = [p for p in self.affirmed(Role.TOPIC, Role.BULK) if p.is_topic]
        subjects += [p for p in things if not (p.says_where or p in self.names)]
        return min(subjects, key=attrgetter("start"), default=self.question)


def _opens_a_question(phrase: Phrase) -> bool:
    is_first = phrase.previous is None or phrase.previous.sentence != phrase.sentence
    asks_of = phrase.after().has(Role.SUBJECT, Role.DETERMINER, Role.AUXILIARY, Role.FILLER)
    is_call = phrase.after().key in ("you", "u")
    return is_first and asks_of and not is_call


def scene_of(phrases: list[Phrase], is_report: bool) -> Scene:
    denied, supposed, names = denied_in(phrases), supposed_in(phrases), names_in(phrases)
    idle = denied | supposed | names
    by_role: defaultdict[Role, list[Phrase]] = defaultdict(list)
    for phrase in phrases:
        for role in phrase.roles if phrase not in idle else ():
            by_role[role].append(phrase)
    return Scene(phrases, is_report, denied, supposed, names, dict(by_role))
