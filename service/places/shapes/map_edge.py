"""Whether a circle runs off the map. Everything here is in feet."""

import shapely
from shapely.geometry.base import BaseGeometry

#: Streets, their crossings and slivers between parcels are all narrower.
GAP_FEET = 120
#: Outlines from different surveys disagree by about this much.
_SLACK_FEET = 3


def runs_past_land(subject: BaseGeometry, feet: float, land: list[BaseGeometry]) -> bool:
    """Whether the circle reaches a void wide enough to hold a disc of `GAP_FEET`.

    `land` must hold all that is mapped within `feet + GAP_FEET` of the subject.
    """
    radius = GAP_FEET / 2
    centers = subject.buffer(feet + radius - _SLACK_FEET)
    # A buffer of nothing dissolves parcels into blocks, in half the time that a union takes.
    blocks = shapely.GeometryCollection(land).buffer(0).simplify(1)
    return not blocks.buffer(radius, quad_segs=3).covers(centers)


def runs_past_line(subject: BaseGeometry, feet: float, town: list[BaseGeometry]) -> bool:
    return not shapely.union_all(town).buffer(_SLACK_FEET).covers(subject.buffer(feet))
