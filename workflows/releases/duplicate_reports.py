"""Whether two reports look like one spill. It is only ever a suggestion to staff."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from workflows.common.places import meters_between


class Nearness(StrEnum):
    SAME_PLACE = "same_place"
    CLOSE = "close"
    SAME_STREET = "same_street"
    UNKNOWN = "unknown"
    FAR = "far"


#: No two reports farther apart than this look alike.
WINDOW = timedelta(hours=24)
SAME_PLACE_METERS = 75
CLOSE_METERS = 400
#: A sheen drifts, and is seen from several shores, but not from across the town.
FAR_METERS = 1_500

#: How many hours apart they may be: with a material in common, with one of them naming none,
#: and with different ones. A bystander's "oil" is often an operator's "diesel".
_HOURS = {
    Nearness.SAME_PLACE: (24, 24, 6),
    Nearness.CLOSE: (12, 6, 1),
    Nearness.SAME_STREET: (6, 2, 0),
    Nearness.UNKNOWN: (2, 0, 0),
    Nearness.FAR: (0, 0, 0),
}
_WEIGHTS = {Nearness.SAME_PLACE: 4, Nearness.CLOSE: 2, Nearness.SAME_STREET: 1}


@dataclass(frozen=True)
class Sighting:
    at: datetime
    materials: frozenset[str] = frozenset()
    #: The place as typed, folded for comparison.
    words: str = ""
    street: str = ""
    point: tuple[float, float] | None = None


@dataclass(frozen=True)
class Likeness:
    """The score orders suggestions. The rest is the reason."""

    score: float
    minutes_apart: int
    nearness: Nearness
    meters_apart: float | None
    materials: tuple[str, ...]


def likeness(one: Sighting, other: Sighting) -> Likeness | None:
    apart = abs(one.at - other.at)
    meters = meters_between(one.point, other.point) if one.point and other.point else None
    nearness = _nearness(one, other, meters)
    shared = tuple(sorted(one.materials & other.materials))
    hours = _HOURS[nearness][0 if shared else 2 if one.materials and other.materials else 1]
    if not hours or apart > timedelta(hours=hours):
        return None
    score = _WEIGHTS.get(nearness, 0) + 2 * bool(shared) + 1 - apart / WINDOW
    return Likeness(score, apart // timedelta(minutes=1), nearness, meters, shared)


def _nearness(one: Sighting, other: Sighting, meters: float | None) -> Nearness:
    if meters is not None:
        if meters <= SAME_PLACE_METERS:
            return Nearness.SAME_PLACE
        if meters <= CLOSE_METERS:
            return Nearness.CLOSE
        return Nearness.FAR if meters > FAR_METERS else Nearness.UNKNOWN
    if one.words and one.words == other.words:
        return Nearness.SAME_PLACE
    return Nearness.SAME_STREET if one.street and one.street == other.street else Nearness.UNKNOWN
