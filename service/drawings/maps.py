"""Maps drawn from the town's own data, with nothing fetched from anywhere."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

from service.drawings.areas import (
    MOST_PARCELS,
    Area,
    area_shapes,
    in_frame,
    keep_clear,
    name_areas,
    swatch,
)
from service.drawings.frames import FOOT, Bounds, Frame
from service.drawings.label_placement import LabelPlacer, shortened
from service.drawings.marks import OUTFALLS, RADIUS, MapPin, Mark, pins_of, symbol
from service.drawings.shapes import WIDTH, Caption, Dots, Drawing, LegendKey, Rect, Shape
from service.drawings.streets import StreetPoint, Streets

__all__ = ["Area", "Mark", "StreetPoint", "draw_map"]

#: A map that has any of these is about them, and the rest is their setting.
_FRAMED = ("subject", "abutter", "radius")
#: About three miles. One stray pin must not shrink the town to a speck.
_STRAY_DEGREES = 0.05
_MOST_LABELLED = 6


def draw_map(
    marks: Iterable[Mark],
    areas: Iterable[Area],
    background: Sequence[StreetPoint],
    description: str,
    *,
    around: Mark | None = None,
    radius_feet: float = 600,
    legend: Mapping[str, str] | None = None,
    frame: Frame | None = None,
) -> Drawing:
    """`around` centers a close-up. `legend` rewords styles, as {"radius": "Within 300 feet"}."""
    marks, areas = list(marks), [area for area in areas if not area.geometry.is_empty]
    if around:
        frame = Frame.around(around.latitude, around.longitude, radius_feet)
    elif not frame:
        frame = Frame.fitting(_extent(marks, areas, background))
    pins, streets, seen = pins_of(marks, frame), Streets(background, frame), in_frame(areas, frame)
    notes = []
    if sum(area.style == "parcel" for area in seen) > MOST_PARCELS:
        seen = [area for area in seen if area.style != "parcel"]
        notes.append(LegendKey("too_many_parcels"))
    if any(len(pin.marks) > 1 for pin in pins):
        notes.append(LegendKey("merged"))
    if beyond := len(marks) - sum(len(pin.marks) for pin in pins):
        notes.append(LegendKey("beyond", count=beyond))

    labels = LabelPlacer(frame)
    counts = list(_name_pins(pins, labels))
    has_drains = keep_clear(seen, labels)
    name_areas(seen, labels)
    # A house number would be misread as an abutter's number on the list.
    has_abutters = any(area.style == "abutter" for area in seen)
    streets.name(labels, with_numbers=not has_abutters, may_step_aside=has_drains)
    dots = streets.dots()
    shapes: tuple[Shape, ...] = (
        Rect(0, 0, WIDTH, frame.height, style="ground"),
        *area_shapes(seen),
        *dots,
        *labels.placed,
        *(shape for pin in reversed(pins) for shape in pin.shapes()),
        *counts,
        *frame.surround(),
    )
    swatches = {pin.style: tuple(symbol(pin.style, 10, 8)) for pin in pins}
    for style in dict.fromkeys(area.style for area in reversed(seen)):
        swatches[style] = swatch(style, seen)
    if dots:
        swatches["address"] = (Dots(((5, 10), (10, 6), (15, 9)), style=dots[0].style),)
    keys = (LegendKey(name, each, (legend or {}).get(name, "")) for name, each in swatches.items())
    return Drawing(WIDTH, frame.height + FOOT, shapes, description, (*keys, *notes))


def _name_pins(pins: Sequence[MapPin], labels: LabelPlacer) -> Iterator[Caption]:
    """Yields the counts, which are never left off for want of room."""
    for pin in pins:
        labels.reserve(pin.spot, RADIUS)
    for pin in pins:
        x, y = pin.spot
        if pin.style in OUTFALLS:
            if name := shortened(pin.marks[0].label, "landmark", 170):
                labels.place_beside(name, "landmark", pin.spot, RADIUS + 8)
        elif len(pin.marks) > 1:
            count = f"{len(pin.marks):,}"
            if not labels.place_beside(count, "count", pin.spot, RADIUS + 6):
                x = min(max(x, 16), WIDTH - 16)
                yield Caption(x, abs(y - 12), count, "middle", style="count")
        elif (label := pin.marks[0].label) and len(pins) <= _MOST_LABELLED:
            # A facility's name would seem to be that of a report on top of it.
            if pin.style == "facility" and _is_hidden(pin, pins):
                continue
            labels.place_beside(shortened(label, "name", 150), "name", pin.spot, RADIUS + 6)


def _is_hidden(pin: MapPin, pins: Sequence[MapPin]) -> bool:
    return any(each is not pin and math.dist(each.spot, pin.spot) < 2 * RADIUS for each in pins)


def _extent(marks: list[Mark], areas: list[Area], background: Sequence[StreetPoint]) -> Bounds:
    boxes = [area.geometry.bounds for area in areas if area.style in _FRAMED]
    if not boxes and background:
        longitudes = [point.longitude for point in background]
        latitudes = [point.latitude for point in background]
        boxes = [(min(longitudes), min(latitudes), max(longitudes), max(latitudes))]
    boxes = boxes or [area.geometry.bounds for area in areas]
    points = [(mark.longitude, mark.latitude) * 2 for mark in marks]
    if boxes:
        west, south, east, north = _union(boxes)
        points = [
            point
            for point in points
            if west - _STRAY_DEGREES <= point[0] <= east + _STRAY_DEGREES
            and south - _STRAY_DEGREES <= point[1] <= north + _STRAY_DEGREES
        ]
    elif not points:
        raise ValueError("A map needs a mark, an area or a background.")
    return _union([*boxes, *points])


def _union(boxes: Iterable[Sequence[float]]) -> Bounds:
    wests, souths, easts, norths = zip(*boxes, strict=True)
    return min(wests), min(souths), max(easts), max(norths)
