"""Where the releases were: a map, and the same by street."""

from collections import defaultdict

import sqlalchemy as sa
from flask import url_for

from service.core.installation import Transaction
from service.desk.statistics.figures import TOTAL, ReportSection, table
from service.desk.statistics.shared_columns import by_class, commonest
from service.desk.statistics.spills import spills_in
from service.drawings.maps import Mark
from service.places.models import Place
from workflows.releases.statistics import Period

_MOST_STREETS = 10


def build(tx: Transaction, period: Period) -> ReportSection:
    spills = spills_in(tx, period)
    query = sa.select(Place.record_id, Place.street, Place.latitude, Place.longitude).where(
        spills.among(Place.record_id), Place.latitude.is_not(None), Place.longitude.is_not(None)
    )
    places = {row.record_id: row for row in tx.session.execute(query)}
    marks, unplaced, streets = [], [], defaultdict(list)
    for spill in spills.counted:
        if place := next((places[each.id] for each in spill.reports if each.id in places), None):
            href = url_for(spill.endpoint, reference=spill.reference)
            marks.append(
                Mark(place.latitude, place.longitude, spill.hazard_class, spill.reference, href)
            )
            streets[place.street].append(spill)
        else:
            unplaced.append(spill)
    pinned = streets.pop("", [])
    names, elsewhere = commonest(streets, _MOST_STREETS)
    labels = {f"on-{name}": name for name in names}
    groups = {key: streets[name] for key, name in labels.items()}
    groups |= {"elsewhere": pinned + elsewhere, "unplaced": unplaced, TOTAL: spills.counted}
    cells = {key: by_class(its) for key, its in groups.items() if its}
    note = tx.phrase("report_sections", "places_note", placed=len(marks), unplaced=len(unplaced))
    return ReportSection({}, [table(tx, "streets", cells, labels, marks=marks)], note=note)
