"""What an old spill was of. Its columns decide, and its description only where they are silent."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from workflows.releases.duties import classify, is_raised
from workflows.releases.old_logs.spills import OldSpill
from workflows.triage import HazardClass, Reading

_NAMES_NOTHING = re.compile("unk|other$", re.IGNORECASE)


@dataclass(frozen=True)
class Substance:
    #: By the catalogue's names, or else the log's.
    materials: list[str]
    hazard_class: HazardClass
    gallons: float | None
    pounds: float | None


def substance_of(
    spill: OldSpill, read: Callable[[str], Reading], *, has_amounts: bool
) -> Substance:
    """In a log that `has_amounts`, a blank one was not known."""
    materials: list[str] = []
    classes, gallons, pounds = [], spill.amount.gallons, spill.amount.pounds
    for name in filter(None, map(str.strip, ";".join(spill.each("material")).split(";"))):
        reading = read(name)
        materials += reading.materials or ([] if _NAMES_NOTHING.match(name) else [name.lower()])
        classes.append(classify(reading, None).hazard_class)
    if not (has_amounts and classes) or HazardClass.UNKNOWN in classes:
        story = read(spill.description)
        materials = materials or list(story.materials)
        if not classes or story.hazard_class is HazardClass.HAZARDOUS:
            classes.append(classify(story, None).hazard_class)
        if not has_amounts:
            gallons, pounds = story.gallons, story.pounds
    gravest = next(one for one in classes if not any(is_raised(one, each) for each in classes))
    return Substance(list(dict.fromkeys(materials)), gravest, gallons, pounds)
