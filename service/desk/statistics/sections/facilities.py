"""Facilities that had more than one release in the period."""

from collections import defaultdict

import sqlalchemy as sa

from service.core.installation import Transaction
from service.desk.statistics.figures import Figure, ReportSection, count, table
from service.desk.statistics.shared_columns import by_amount
from service.desk.statistics.spills import CountedSpill, spills_in
from service.town.facilities.models import Facility
from workflows.releases.facility_matching import name_key
from workflows.releases.statistics import Period
from workflows.town.profile import FacilityType

_MOST_FACILITIES = 50


def build(tx: Transaction, period: Period) -> ReportSection:
    query = sa.select(Facility.id, Facility.name, Facility.type, Facility.merged_into_id)
    register = {row.id: row for row in tx.session.execute(query)}
    found: dict[str, list[CountedSpill]] = defaultdict(list)
    names: dict[str, str] = {}
    for spill in spills_in(tx, period).counted:
        matched = [each.facility_id for each in spill.reports if each.facility_id]
        typed = next((each for each in spill.reports if each.facility_name), None)
        if matched and matched[0] in register:
            row = register[matched[0]]
            row = register.get(row.merged_into_id, row)
            key, name, kind = str(row.id), row.name, row.type
        elif typed:
            name, kind = typed.facility_name, typed.facility_type
            key = f"named-{name_key(name) or name}"
        else:
            continue
        found[key].append(spill)
        names.setdefault(key, name)
        if kind is FacilityType.RESIDENTIAL:
            # A home's name is a person's, and the report is a public document.
            names[key] = tx.phrase("report_rows", "home")
    repeats = sorted((key for key in found if found[key][1:]), key=lambda key: -len(found[key]))
    rows = {key: _cells(found[key]) for key in repeats[:_MOST_FACILITIES]}
    if others := [spill for key in repeats[_MOST_FACILITIES:] for spill in found[key]]:
        rows["others"] = _cells(others)
    facts = {"facilities": len(repeats), "releases": sum(len(found[key]) for key in repeats)}
    return ReportSection({}, [table(tx, "repeats", rows, names)], facts)


def _cells(spills: list[CountedSpill]) -> dict[str, Figure]:
    return by_amount(spills) | {"reached": count(each for each in spills if each.reached_water)}
