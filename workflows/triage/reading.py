"""What triage makes of a text."""

from dataclasses import dataclass
from enum import StrEnum


class HazardClass(StrEnum):
    HAZARDOUS = "hazardous"
    UNKNOWN = "unknown"
    NONHAZARDOUS = "nonhazardous"
    #: The text reports nothing at all. No release ever has this class.
    NONE = "none"

    @property
    def is_urgent(self) -> bool:
        """What nobody can name is handled as hazardous."""
        return self in (HazardClass.HAZARDOUS, HazardClass.UNKNOWN)


@dataclass(frozen=True)
class Evidence:
    """Words of the text, and what they were taken to mean."""

    words: str
    meaning: str


@dataclass(frozen=True)
class Reading:
    hazard_class: HazardClass
    #: Names from the catalogue, the hazardous ones first.
    materials: tuple[str, ...] = ()
    gallons: float | None = None
    reached_water: bool | None = None
    evidence: tuple[Evidence, ...] = ()
    pounds: float | None = None
    #: The words that say where, as written. None unless they would let a responder find it.
    place: str | None = None
    #: Something is said to be released that the catalogue does not know, or that nobody knows.
    #: False for a text that is `unknown` only because it names no material.
    names_unrecognised: bool = False
    #: Its only sign of a release is that most of its words cannot be read.
    is_unreadable: bool = False
    #: It reports no release, and has a subject of its own, such as a pothole.
    is_other_business: bool = False
    #: Latitude and longitude, typed or from a map link.
    point: tuple[float, float] | None = None
    #: Words of danger to life, whatever the class.
    is_danger: bool = False
    #: Signs that whatever it is does harm: fumes, dead fish, people who are sick.
    has_warning: bool = False
