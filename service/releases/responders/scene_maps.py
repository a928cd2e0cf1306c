"""A spill's map: its basins, path and outfall or what lies upstream, and how far to stay back."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from service import limits
from service.core.errors import Refusal
from service.core.installation import Transaction
from service.drawings.frames import Frame
from service.drawings.maps import Area, Mark
from service.drawings.shapes import Drawing
from service.places.drains.answers import Downstream, LatLon, Line, Outfall, Spot
from service.places.drains.tracing import pipes_within
from service.places.mapping import town_map
from service.places.shapes.measuring import resources_near
from service.releases.models import Release
from service.releases.responders.surroundings import Placed, Sources, box_around
from service.releases.stay_back import StayBack

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry

#: Of ground around the spill and each outfall, so that neither is lost at an edge.
_CLEAR_FEET = 120
_CLOSE_UP_FEET = 300
#: At more feet than this to a unit of the drawing, a street's basins run together.
_BASINS_MERGE_FEET = 5
#: And at more than this, the town's other pipes are a smear.
_PIPES_MERGE_FEET = 15
#: A place that is known no better than this is drawn as rough.
_ROUGH_FEET = 150


@dataclass
class SceneMaps:
    tx: Transaction
    release: Release
    spot: Spot | None
    stay_back: StayBack | None
    #: None for a sighting, which has `sources` instead.
    downstream: Downstream | None
    sources: Sequence[Sources]
    nearby: Sequence[Placed[Release]]

    def whole(self) -> Drawing | None:
        return self._draw(self._frame, "whole")

    def close_up(self) -> Drawing | None:
        if not self.spot or self._frame.feet_per_unit <= _BASINS_MERGE_FEET:
            return None
        frame = Frame.around(self.spot.latitude, self.spot.longitude, _CLOSE_UP_FEET)
        return self._draw(frame, "close_up")

    @cached_property
    def _frame(self) -> Frame:
        """It holds all that the map is about. Other reports are shown only if they fall in it."""
        points = [
            corner
            for mark in self._marks
            if mark.style != "other"
            for corner in box_around((mark.latitude, mark.longitude), _CLEAR_FEET)
        ]
        for area in self._areas:
            west, south, east, north = area.geometry.bounds
            points += [(south, west), (north, east)]
        latitudes, longitudes = zip(*points, strict=True)
        return Frame.fitting((min(longitudes), min(latitudes), max(longitudes), max(latitudes)))

    @cached_property
    def _marks(self) -> list[Mark]:
        marks = [Mark(self.spot.latitude, self.spot.longitude, "focus")] if self.spot else []
        if (down := self.downstream) and down.outfall:
            marks.append(_outfall(down.outfall, is_sure=down.is_sure))
            marks += (_outfall(each, is_sure=False) for each in down.other_outfalls)
        reports = list(self.nearby[: limits.NEARBY_REPORTS])
        for each in self.sources:
            marks.append(_outfall(each.catchment.outfall, is_sure=True))
            marks += (_mark(one.spot, "facility", one.row.name) for one in each.facilities)
            reports += each.reports[: limits.NEARBY_REPORTS]
        others = (_mark(each.spot, "other", each.row.reference) for each in reports)
        return list(dict.fromkeys((*marks, *others)))

    @cached_property
    def _areas(self) -> list[Area]:
        return [area for area in self._subjects() if not area.geometry.is_empty]

    def _subjects(self) -> Iterator[Area]:
        # Shapely takes a while to load, and most processes never draw.
        import shapely

        basins = [basin for each in self.sources for basin in each.catchment.basins]
        if self.spot and self.stay_back:
            yield Area(_circle(self.spot, self.stay_back.radius_feet), "isolation")
        if down := self.downstream:
            basins += down.basins
            if len(set(down.path)) > 1:
                path = shapely.LineString([point[::-1] for point in down.path])
                yield Area(path, "flow" if down.is_sure else "unsure_flow")
        yield Area(_lines(p for each in self.sources for p in each.catchment.pipes), "upstream")
        yield Area(shapely.MultiPoint([(b.longitude, b.latitude) for b in basins]), "basin")

    def _setting(self, frame: Frame) -> Iterator[Area]:
        import shapely

        west, south, east, north = frame.bounds
        # A profile with no State Plane system cannot measure to them.
        with suppress(Refusal):
            for hit in resources_near(self.tx, shapely.box(*frame.bounds), 0).hits:
                yield Area(hit.geometry, "resource", hit.name)
        if frame.feet_per_unit <= _PIPES_MERGE_FEET:
            yield Area(_lines(pipes_within(self.tx, (south, west), (north, east))), "pipe")

    def _draw(self, frame: Frame, kind: str) -> Drawing | None:
        def word(key: str, **context: object) -> str:
            return self.tx.phrase("scene_map", key, **context)

        is_rough = self.spot and self.spot.within_feet > _ROUGH_FEET
        focus = "sighting" if self.sources else "rough_spill" if is_rough else "spill"
        legend = {"focus": word(focus), "other": word("other"), "resource": word("resource")}
        if self.stay_back:
            legend["isolation"] = word("isolation", stay_back=self.stay_back)
        return town_map(
            self.tx,
            (each for each in self._marks if frame.holds(frame.spot(*_point(each)))),
            word(kind, reference=self.release.reference),
            areas=[*self._setting(frame), *self._areas],
            legend=legend,
            frame=frame,
        )


def map_of_all(
    tx: Transaction, reference: str, spots: Iterable[tuple[Release, Spot | None]]
) -> Drawing | None:
    """A summary's reports, across the town."""
    marks = (_mark(spot, each.hazard_class, each.reference) for each, spot in spots if spot)
    return town_map(tx, marks, tx.phrase("scene_map", "summary", reference=reference))


def _point(at: Spot | Mark | Outfall) -> LatLon:
    return at.latitude, at.longitude


def _mark(spot: Spot, style: str, label: str) -> Mark:
    return Mark(*_point(spot), style, label)


def _outfall(outfall: Outfall, *, is_sure: bool) -> Mark:
    if is_sure:
        return Mark(*_point(outfall), "outfall", outfall.label)
    return Mark(*_point(outfall), "unsure_outfall", f"{outfall.label}?")


def _lines(lines: Iterable[Line]) -> "BaseGeometry":
    import shapely

    drawn = [[point[::-1] for point in line] for line in lines if len(set(line)) > 1]
    return shapely.MultiLineString(drawn)


def _circle(spot: Spot, feet: float) -> "BaseGeometry":
    import shapely.affinity

    _, (north, east) = box_around(_point(spot), feet)
    round = shapely.Point(spot.longitude, spot.latitude).buffer(1)
    return shapely.affinity.scale(round, east - spot.longitude, north - spot.latitude)
