"""What a trace is asked, and what it answers. Points are latitude, then longitude."""

from dataclasses import dataclass, field
from enum import StrEnum

from service.places.models import Place, PlaceBasis
from workflows.common.places import FEET_PER_METER

LatLon = tuple[float, float]
Line = tuple[LatLon, ...]

#: An address's point is on the lot, and the spill may be anywhere along its front.
_ADDRESS_FEET = 40
#: For a pin that came with no accuracy, and for a corner, which is placed by its nearest house.
_ROUGH_FEET = 100


@dataclass(frozen=True)
class Spot:
    latitude: float
    longitude: float
    #: How far from the point the spill may be.
    within_feet: float = 0


def spot_of(place: Place | None) -> Spot | None:
    """None if the place has no point, as with a street that was named without a number."""
    if place is None or place.latitude is None or place.longitude is None:
        return None
    if place.is_at_pin:
        return spot_of_pin(place.latitude, place.longitude, place.pin_accuracy_meters)
    if place.basis is PlaceBasis.CORNER:
        return Spot(place.latitude, place.longitude, _ROUGH_FEET)
    return spot_of_address(place.latitude, place.longitude)


def spot_of_address(latitude: float, longitude: float) -> Spot:
    return Spot(latitude, longitude, _ADDRESS_FEET)


def spot_of_pin(latitude: float, longitude: float, accuracy_meters: float | None) -> Spot:
    feet = _ROUGH_FEET if accuracy_meters is None else accuracy_meters * FEET_PER_METER
    return Spot(latitude, longitude, feet)


class Ending(StrEnum):
    """How the flow leaves the pipes."""

    #: The layers show an outfall, an outlet, a headwall or a dry well there.
    OUTFALL = "outfall"
    #: The pipe runs into a ditch, a stream or a pond.
    OPEN_WATER = "open_water"
    #: The pipe stops, and the layers show nothing there.
    BARE_END = "bare_end"
    #: The pipe stops at a manhole or a basin, so the map is probably incomplete. Never sure.
    DEAD_END = "dead_end"


@dataclass(frozen=True)
class Outfall:
    #: Never blank. It reads well after "comes out at": "outfall OF-12", or "a pipe's end".
    name: str
    latitude: float
    longitude: float
    ending: Ending
    #: What the layers call it, such as "OF-12". Blank if nothing.
    label: str

    @property
    def is_named(self) -> bool:
        return bool(self.label)


@dataclass(frozen=True)
class Basin:
    #: Blank if the layers give it none.
    name: str
    latitude: float
    longitude: float
    #: From the spill in a straight line; or, upstream, along the pipes to the outfall.
    feet: float
    #: Nothing between it and its outfall is in doubt.
    is_sure: bool = False


@dataclass(frozen=True)
class Resource:
    """A water, wetland or beach at an outfall."""

    #: The feature's, or else its layer's.
    name: str
    layer: str
    feet: float


class Finding(StrEnum):
    TRACED = "traced"
    #: No drains are loaded.
    NOT_MAPPED = "not_mapped"
    #: They are loaded, and this process has yet to work out their network.
    NOT_READY = "not_ready"
    #: The report has no point to start from.
    NO_POINT = "no_point"
    #: The layers show no drain near the point; or, upstream, no outfall.
    NOTHING_NEAR = "nothing_near"
    #: There are basins, but no storm drain leads from them.
    NO_WAY_OUT = "no_way_out"


@dataclass(frozen=True)
class Downstream:
    finding: Finding
    #: Why it is unsure, or why there is no outfall, in whole sentences. Empty only if it is sure.
    reasons: tuple[str, ...] = ()
    #: Nearest first. The one that the path starts at comes first, unless it starts on a pipe.
    basins: tuple[Basin, ...] = ()
    path: Line = ()
    outfall: Outfall | None = None
    #: Along the path.
    feet: float = 0
    #: Where else it may come out: past a fork, or from another basin that is as near.
    other_outfalls: tuple[Outfall, ...] = ()
    #: At the outfall, nearest first.
    resources: tuple[Resource, ...] = ()
    #: If not, an empty `resources` says nothing.
    has_resource_layers: bool = False

    @property
    def is_sure(self) -> bool:
        return self.outfall is not None and not self.reasons


@dataclass(frozen=True)
class Catchment:
    """All that drains to one outfall."""

    outfall: Outfall
    #: From the sighting, in a straight line.
    feet: float
    #: Nearest to the outfall first. It includes those that only may drain to it.
    basins: tuple[Basin, ...]
    pipes: tuple[Line, ...] = field(repr=False)
    #: South-west and north-east corners, outside which nothing drains to it.
    bounds: tuple[LatLon, LatLon]


@dataclass(frozen=True)
class Upstream:
    finding: Finding
    #: Why it is unsure, or why there is no outfall, in whole sentences.
    reasons: tuple[str, ...] = ()
    #: Of the outfalls near the sighting, nearest first.
    catchments: tuple[Catchment, ...] = ()

    @property
    def is_sure(self) -> bool:
        return bool(self.catchments) and not self.reasons
