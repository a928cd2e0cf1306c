"""What a text is weighed by: each sign of a release, and the harmless account that it gives."""

from dataclasses import dataclass
from enum import IntEnum

from workflows.triage.harmless import LIQUIDS, is_identified
from workflows.triage.phrases import Phrase
from workflows.triage.reading import HazardClass
from workflows.triage.scene import Scene

_WET = ("water", "watah", "brine", "runoff", "sauce", "agua")


class Strength(IntEnum):
    #: No sign alone: "put down pads".
    SLIGHT = 1
    #: A sign unless the text has another subject: "it stinks".
    FAINT = 2
    #: A sign whatever else the text says: "something is leaking".
    FIRM = 4


def firm_if(is_firm: bool) -> Strength:
    return Strength.FIRM if is_firm else Strength.FAINT


@dataclass(frozen=True)
class Sign:
    phrase: Phrase
    meaning: str
    strength: Strength = Strength.FIRM
    #: It speaks of a material that nobody has named.
    is_unnamed: bool = False
    #: It tells of harm, and not only that something got out.
    is_warning: bool = False


@dataclass(frozen=True)
class Explanation:
    """What the text says was released, if that is harmless."""

    harmless: list[Phrase]
    names: set[str]
    is_identified: bool
    has_food: bool
    has_liquid: bool

    @property
    def names_the_liquid(self) -> bool:
        """Plain "water" from a tank or a machine does not say what else was in it."""
        is_plain = all(phrase.key in ("water", "agua") for phrase in self.harmless)
        return self.is_identified or (self.has_liquid and not is_plain)


def account_in(scene: Scene) -> Explanation:
    harmless = scene.released(HazardClass.NONHAZARDOUS)
    names = {phrase.name for phrase in harmless}
    return Explanation(
        harmless,
        names,
        is_identified=any(map(is_identified, harmless)),
        has_food=any(phrase.family == "food" for phrase in harmless),
        has_liquid=not LIQUIDS.isdisjoint(names) or any(p.key.endswith(_WET) for p in harmless),
    )
