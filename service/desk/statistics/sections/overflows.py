"""Sewer overflows, and the Town's two reports of each: oral, then written."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.obligations.ledger import business_calendar
from service.desk.statistics.cases import counted_cases, is_within
from service.desk.statistics.figures import TOTAL, Counted, ReportSection, count, table, total
from service.desk.statistics.spills import spills_in
from service.enforcement.cases.models import CaseFile
from service.materials.reading import materials_named
from service.releases.duplicate_reports.models import GroupMember
from service.releases.models import STANDING_CALL, AgencyCall
from workflows.enforcement import events, stormwater_permit
from workflows.releases.statistics import DeadlineOutcome, Owed, Period, judge

_ORAL, _WRITTEN = stormwater_permit.OVERFLOW_ORAL_NOTICE, stormwater_permit.OVERFLOW_WRITTEN_NOTICE
_SOURCES = ("overflow_in_case", "overflow_reached", "overflow_unsure")
#: Spillwire cannot know that a report was never made, only that none is on file.
_COLUMNS = {DeadlineOutcome.MISSING: "unrecorded", DeadlineOutcome.WAIVED: "not_needed"}


@dataclass
class _Overflow:
    line: Counted
    source: str
    gallons: float | None
    owed: dict[str, list[Owed]] = field(default_factory=lambda: defaultdict(list))


def build(tx: Transaction, period: Period) -> ReportSection:
    calls = _calls(tx)
    in_cases, covered = _from_cases(tx, period, calls)
    found = [*in_cases, *_from_releases(tx, period, calls, covered)]
    groups = {key: [each for each in found if each.source == key] for key in _SOURCES}
    sources = {
        key: {
            "overflows": count(each.line for each in its),
            "gallons": total({o.line: o.gallons for o in its if o.gallons is not None}, "gallons"),
            "amount_unknown": count(each.line for each in its if each.gallons is None),
        }
        for key, its in (groups | {TOTAL: found}).items()
    }
    reports = {}
    for kind in (_ORAL, _WRITTEN):
        judged = {o.line: judge(o.owed[kind], tx.now).outcome for o in found if o.owed[kind]}
        reports[kind] = {"overflows": count(judged)} | {
            _COLUMNS.get(outcome, str(outcome)): count(o for o in judged if judged[o] is outcome)
            for outcome in DeadlineOutcome
        }
    tables = [
        table(tx, "overflows", sources),
        table(
            tx,
            "overflow_reports",
            reports,
            left_out=count(o.line for o in found if not any(o.owed.values())),
        ),
    ]
    facts = {"all": sources[TOTAL], "oral": reports[_ORAL], "written": reports[_WRITTEN]}
    return ReportSection({}, tables, facts)


def _calls(tx: Transaction) -> dict[int, list[AgencyCall]]:
    """By spill, as the id of its earliest report: the last word on each report."""
    keys = [key for key, agency in tx.town.agencies.items() if agency.sewer_overflow]
    query = (
        sa.select(sa.func.coalesce(GroupMember.earliest_id, AgencyCall.release_id), AgencyCall)
        .select_from(AgencyCall)
        .outerjoin(GroupMember, GroupMember.release_id == AgencyCall.release_id)
        .where(AgencyCall.agency.in_(keys), STANDING_CALL)
        .order_by(AgencyCall.id)
    )
    last = {(row.release_id, row.agency): (spill, row) for spill, row in tx.session.execute(query)}
    found = defaultdict(list)
    for spill, row in last.values():
        found[spill].append(row)
    return found


def _from_cases(
    tx: Transaction, period: Period, calls: dict[int, list[AgencyCall]]
) -> tuple[list[_Overflow], set[int]]:
    """And the spills that a case speaks for, whichever period it dates the overflow in."""
    linked = sa.select(CaseFile.id, GroupMember.earliest_id).join(
        GroupMember, GroupMember.release_id == CaseFile.source_id
    )
    group_of = {row.id: row.earliest_id for row in tx.session.execute(linked)}
    found: dict[object, _Overflow] = {}
    covered = set()
    for case in counted_cases(tx):
        file, standing = case.file, case.standing
        if not (overflows := standing.log.all(events.SewerOverflow)):
            continue
        covered.add(spill := group_of.get(file.id) or file.source_id or file.id)
        duties = list(stormwater_permit.overflow_duties(standing.case, standing.calendar))
        that_day: Counter[object] = Counter()
        for entry in (each for each in overflows if is_within(each.on, period)):
            that_day[entry.on] += 1
            # Two cases that were opened from one spill tell of the same overflow.
            overflow = found.setdefault(
                (spill, entry.on, that_day[entry.on]),
                _Overflow(case.line(entry.on), "overflow_in_case", entry.event.gallons),
            )
            for duty in (each for each in duties if each.occurrence == str(entry.number)):
                overflow.owed[duty.kind].append(Owed(duty.due_at, duty.met_at))
                if duty.kind == _ORAL and entry is overflows[0]:
                    made = (call.at for call in calls.get(spill, ()) if call.was_made)
                    overflow.owed[_ORAL] += [Owed(duty.due_at, at) for at in made]
    return list(found.values()), covered


def _from_releases(
    tx: Transaction, period: Period, calls: dict[int, list[AgencyCall]], covered: set[int]
) -> Iterator[_Overflow]:
    agency = next((each for each in tx.town.agencies.values() if each.sewer_overflow), None)
    if not agency:
        return

    @cache
    def is_sewage(*names: str) -> bool:
        return any(each.is_sewage for each in materials_named(tx, list(names)))

    for spill in spills_in(tx, period).counted:
        key = spill.reports[0].group or spill.reports[0].id
        sewage = [
            r for r in spill.reports if r.reached_water is not False and is_sewage(*r.materials)
        ]
        if not sewage or key in covered:
            continue
        source = "overflow_reached" if spill.reached_water else "overflow_unsure"
        overflow, said = _Overflow(spill, source, spill.gallons), calls.get(key, ())
        if spill.is_imported:
            yield overflow
            continue
        known_at = spill.taken[0].notified_at
        called_at = min((call.at for call in said if call.was_made), default=None)
        excused_at = None if called_at else min((call.at for call in said), default=None)
        due_at = known_at + timedelta(hours=agency.within_hours)
        overflow.owed[_ORAL].append(Owed(due_at, called_at, excused_at))
        if days := agency.written_within_days:
            calendar = business_calendar(tx)
            due_at = calendar.end_of(calendar.local_date(known_at) + timedelta(days=days))
            # A release has no place to record the written report.
            overflow.owed[_WRITTEN].append(Owed(due_at, None, excused_at))
        yield overflow
