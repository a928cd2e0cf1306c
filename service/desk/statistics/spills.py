"""The releases of a period, with linked reports folded into one, and their obligations."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum, auto
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import InstrumentedAttribute

from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal.models import Record
from service.core.obligations.models import Obligation
from service.desk.statistics.figures import Counted
from service.releases.duplicate_reports.models import GroupMember
from service.releases.models import Release
from workflows.releases.statistics import Owed, Period
from workflows.town.profile import FacilityType, Via
from workflows.triage import HazardClass

#: The worst first.
CLASSES = (HazardClass.HAZARDOUS, HazardClass.UNKNOWN, HazardClass.NONHAZARDOUS)
_GIST_CHARACTERS = 160


class CountedReport(NamedTuple):
    """The columns of a release that figures are made from. None is the reporter's own."""

    id: int
    reference: str
    group: int | None
    gist: str
    notified_at: datetime
    urgent_since: datetime | None
    hazard_class: HazardClass
    materials: list[str]
    gallons: float | None
    pounds: float | None
    reached_water: bool | None
    already_told: list[str]
    held: bool
    facility_id: int | None
    facility_name: str
    facility_type: FacilityType | None
    no_release_at: datetime | None
    disposed_at: datetime | None
    via: Via


@dataclass(eq=False, slots=True, kw_only=True)
class CountedSpill(Counted):
    #: Earliest first, without any that was "no release" or has been disposed of.
    reports: list[CountedReport]
    hazard_class: HazardClass
    material: str
    gallons: float | None
    pounds: float | None
    reached_water: bool | None

    @property
    def is_imported(self) -> bool:
        """Only an old log tells of it, so it is in no rate of notices or confirmations."""
        return not self.taken

    @property
    def taken(self) -> list[CountedReport]:
        """Those of its reports that came to Spillwire."""
        return [each for each in self.reports if each.via is not Via.IMPORT]


class WhyNot(StrEnum):
    """Why a report is not counted as a release."""

    #: It is counted with an earlier report of the same spill.
    REPEATED = auto()
    NO_RELEASE = auto()
    DISPOSED = auto()


class Standing(NamedTuple):
    """What the yearly report makes of one report."""

    report: CountedReport
    why_not: WhyNot | None
    #: That it is counted as, or with.
    spill: CountedSpill | None = None


@dataclass
class Spills:
    """Each report of a period is in just one of these."""

    counted: list[CountedSpill] = field(default_factory=list)
    not_counted: list[Standing] = field(default_factory=list)

    def other_than(self, shown: Iterable[Counted]) -> list[CountedSpill]:
        found = set(shown)
        return [spill for spill in self.counted if spill not in found]

    def among(self, record_id: InstrumentedAttribute[int]) -> sa.ColumnElement[bool]:
        """Holds for every counted report. A range costs less than a list of thousands of ids."""
        ids = [report.id for spill in self.counted for report in spill.reports]
        return record_id.between(min(ids), max(ids)) if ids else sa.false()


def spills_in(tx: Transaction, period: Period) -> Spills:
    return tx.once(_load, period)


def standings_of_reports(tx: Transaction, ids: Sequence[int]) -> dict[int, Standing]:
    return {each.report.id: each for each in _standings(tx, Release.id.in_(ids))}


def _load(tx: Transaction, period: Period) -> Spills:
    start, end = period.instants(tx.town.zone)
    spills = Spills()
    for each in _standings(tx, (Release.notified_at >= start) & (Release.notified_at < end)):
        if not start <= each.report.notified_at < end:
            continue
        if each.spill and not each.why_not:
            spills.counted.append(each.spill)
        else:
            spills.not_counted.append(each)
    return spills


def _standings(tx: Transaction, chosen: sa.ColumnElement[bool]) -> Iterator[Standing]:
    groups = defaultdict(list)
    for report in map(CountedReport._make, tx.session.execute(_reports(chosen))):
        if report.disposed_at:
            yield Standing(report, WhyNot.DISPOSED)
        elif report.no_release_at:
            yield Standing(report, WhyNot.NO_RELEASE)
        else:
            groups[report.group or report.id].append(report)
    for first, *further in groups.values():
        spill = _fold([first, *further])
        yield Standing(first, None, spill)
        yield from (Standing(each, WhyNot.REPEATED, spill) for each in further)


def _reports(chosen: sa.ColumnElement[bool]) -> sa.Select[Any]:
    """Those chosen, and all that are linked to them, whenever those came."""
    ids = sa.select(Release.id).where(chosen).cte()
    groups = sa.select(GroupMember.earliest_id).where(GroupMember.release_id.in_(ids.select()))
    linked = sa.select(GroupMember.release_id).where(GroupMember.earliest_id.in_(groups))
    gist = sa.func.substr(Release.description, 1, _GIST_CHARACTERS)
    own = (getattr(Release, name) for name in CountedReport._fields[4:])
    return (
        sa.select(Release.id, Record.reference, GroupMember.earliest_id, gist, *own)
        .join(Record, Record.id == Release.id)
        .outerjoin(GroupMember, GroupMember.release_id == Release.id)
        .where(Release.id.in_(sa.union(ids.select(), linked)))
        .order_by(Release.notified_at, Release.id)
    )


def alone(report: CountedReport) -> Counted:
    return Counted(
        reference=report.reference,
        at=report.notified_at,
        endpoint="release.show",
        gist=_gist(report),
    )


def _gist(report: CountedReport) -> str:
    return say("history.gist", words=report.gist) if report.via is Via.IMPORT else report.gist


def _fold(reports: list[CountedReport]) -> CountedSpill:
    # Whoever could say how much probably knows what it was: a bystander's "oil" is their "diesel".
    worst_first = sorted(
        reports, key=lambda each: (CLASSES.index(each.hazard_class), each.gallons is None)
    )
    hazard_class = worst_first[0].hazard_class
    named = (m for each in worst_first if each.hazard_class is hazard_class for m in each.materials)
    gallons = max([each.gallons for each in reports if each.gallons is not None], default=None)
    pounds = max([each.pounds for each in reports if each.pounds is not None], default=None)
    said = [each.reached_water for each in reports if each.reached_water is not None]
    return CountedSpill(
        reference=reports[0].reference,
        at=reports[0].notified_at,
        endpoint="release.show",
        linked=[each.reference for each in reports[1:]],
        gist=_gist(worst_first[0]),
        reports=reports,
        hazard_class=hazard_class,
        material=next(named, ""),
        gallons=gallons,
        pounds=pounds if gallons is None else None,
        reached_water=any(said) if said else None,
    )


#: The columns that make an `Owed`.
OWED = [getattr(Obligation, name) for name in Owed._fields]


def deadlines_of(
    tx: Transaction, spills: Spills, kind: str
) -> dict[CountedSpill, dict[str, list[Owed]]]:
    """By spill and occurrence: one for each of the spill's reports that owes it."""
    query = sa.select(Obligation.record_id, Obligation.occurrence, *OWED).where(
        spills.among(Obligation.record_id),
        Obligation.kind == kind,
        Obligation.cancelled_at.is_(None),
    )
    spill_of = {report.id: spill for spill in spills.counted for report in spill.reports}
    found: dict[CountedSpill, dict[str, list[Owed]]] = defaultdict(dict)
    for record_id, occurrence, *owed in tx.session.execute(query):
        if spill := spill_of.get(record_id):
            found[spill].setdefault(occurrence, []).append(Owed._make(owed))
    return found
