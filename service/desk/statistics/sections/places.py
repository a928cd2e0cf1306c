"""Where the releases were: a map, and the same by street."""

from collections import defaultdict

import sqlalchemy as sa

from service.core.installation import Transaction
from service.desk.statistics.figures import TOTAL, ChartPoint, FigureRow, FigureTable, ReportSection
from service.desk.statistics.shared_columns import by_class
from service.desk.statistics.spills import spills_in
from service.places.models import Place
from workflows.releases.statistics import Period

POSITION = 20
_MOST_STREETS = 10


def build(tx: Transaction, period: Period) -> ReportSection:
    spills = spills_in(tx, period)
    query = sa.select(Place.record_id, Place.street, Place.latitude, Place.longitude).where(
        spills.among(Place.record_id), Place.latitude.is_not(None), Place.longitude.is_not(None)
    )
    places = {row.record_id: row for row in tx.session.connection().execute(query)}
    points, unplaced, streets = [], [], defaultdict(list)
    for spill in spills.counted:
        if place := next((places[each.id] for each in spill.reports if each.id in places), None):
            points.append(ChartPoint(place.latitude, place.longitude, spill.hazard_class, spill))
            streets[place.street].append(spill)
        else:
            unplaced.append(spill)
    pinned = streets.pop("", [])
    names = sorted(streets, key=lambda name: (-len(streets[name]), name))
    rest = {
        "elsewhere": pinned + [spill for name in names[_MOST_STREETS:] for spill in streets[name]],
        "unplaced": unplaced,
        TOTAL: spills.counted,
    }
    rows = [
        FigureRow(f"on-{name}", name, by_class(streets[name])) for name in names[:_MOST_STREETS]
    ]
    rows += [
        FigureRow(key, tx.phrase("report_rows", key), by_class(its))
        for key, its in rest.items()
        if its
    ]
    facts = {"placed": len(points), "unplaced": len(unplaced)}
    return ReportSection(
        "places", {}, [FigureTable("streets", rows, points=points)], facts, has_note=True
    )
