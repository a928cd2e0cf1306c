"""The facility that a spill is counted under, in the report and the spreadsheet alike."""

from collections import defaultdict
from typing import NamedTuple

import sqlalchemy as sa

from service.core.installation import Transaction
from service.desk.statistics.spills import CountedSpill
from service.releases.models import Release
from service.town.facilities.models import Facility, NoFacility
from workflows.releases.facility_matching import name_key
from workflows.town.profile import FacilityType


class Whose(NamedTuple):
    #: The register's id, or else made from the name. Two facilities can have one name.
    key: str
    name: str
    is_home: bool
    #: False where only a typed name puts the spill under it.
    is_matched: bool


class Register:
    def __init__(self, tx: Transaction) -> None:
        query = sa.select(Facility.id, Facility.name, Facility.type, Facility.merged_into_id)
        rows = {row.id: row for row in tx.session.execute(query)}
        self._kept = {id_: rows.get(row.merged_into_id, row) for id_, row in rows.items()}
        self._of_none = set(tx.session.scalars(sa.select(NoFacility.record_id)))
        self._named: dict[str, set[int]] = defaultdict(set)
        for id_, row in rows.items():
            self._named[name_key(row.name)].add(self._kept[id_].id)
        self._typed: dict[str, set[int]] = defaultdict(set)
        matched = sa.select(Release.facility_name, Release.facility_id).distinct()
        for name, id_ in tx.session.execute(matched.where(Release.facility_id.is_not(None))):
            self._typed[name_key(name)].add(self._kept[id_].id)
        unmatched = sa.select(Release.facility_name).where(Release.facility_id.is_(None))
        latest_first = unmatched.group_by(Release.facility_name).order_by(
            sa.func.min(Release.id).desc()
        )
        #: The first spelling of each typed name, so that a spreadsheet groups as the report does.
        self._spelled = {name_key(name): name for name in tx.session.scalars(latest_first)}

    def whose(self, spill: CountedSpill) -> Whose | None:
        """An unmatched spill joins the one facility that goes by its typed name, if just one does.

        A name that is merely alike joins nothing, nor does a report that staff found to be of none.
        """
        if matched := next((r.facility_id for r in spill.reports if r.facility_id), None):
            return self._registered(matched, is_matched=True)
        if not (typed := next((each for each in spill.reports if each.facility_name), None)):
            return None
        key = name_key(typed.facility_name)
        namesakes = self._named.get(key) or self._typed.get(key, set())
        if key and len(namesakes) == 1 and typed.id not in self._of_none:
            return self._registered(min(namesakes), is_matched=False)
        is_home = typed.facility_type is FacilityType.RESIDENTIAL
        name = (key and self._spelled.get(key)) or typed.facility_name
        return Whose(f"named-{key or name}", name, is_home, False)

    def _registered(self, facility_id: int, *, is_matched: bool) -> Whose:
        row = self._kept[facility_id]
        return Whose(str(row.id), row.name, row.type is FacilityType.RESIDENTIAL, is_matched)
