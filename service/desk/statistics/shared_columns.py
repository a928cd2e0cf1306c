"""Sets of columns that several tables share."""

from collections.abc import Mapping, Sequence

from service.desk.statistics.figures import Figure, count, total
from service.desk.statistics.spills import CLASSES, CountedSpill
from workflows.triage import HazardClass


def commonest(
    groups: Mapping[str, list[CountedSpill]], most: int
) -> tuple[list[str], list[CountedSpill]]:
    """The names of the largest groups, and the spills of all the others."""
    names = sorted(groups, key=lambda name: (-len(groups[name]), name))
    return names[:most], [spill for name in names[most:] for spill in groups[name]]


def of_class(spills: Sequence[CountedSpill], hazard_class: HazardClass) -> list[CountedSpill]:
    return [each for each in spills if each.hazard_class is hazard_class]


def by_class(spills: Sequence[CountedSpill]) -> dict[str, Figure]:
    return {"releases": count(spills)} | {str(c): count(of_class(spills, c)) for c in CLASSES}


def by_amount(spills: Sequence[CountedSpill]) -> dict[str, Figure]:
    return {
        "releases": count(spills),
        "gallons": total({s: s.gallons for s in spills if s.gallons is not None}, "gallons"),
        "pounds": total({s: s.pounds for s in spills if s.pounds is not None}, "pounds"),
        "amount_unknown": count(s for s in spills if s.gallons is None and s.pounds is None),
    }
