"""How long the Town took to tell each body, hazardous releases apart from routine ones."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from service.core.installation import Transaction
from service.desk.statistics.figures import (
    TOTAL,
    Counted,
    Figure,
    ReportSection,
    count,
    share,
    spread,
    table,
)
from service.desk.statistics.spills import CountedSpill, Spills, deadlines_of, spills_in
from workflows.releases.duties import IMMEDIATE_NOTICE, ROUTINE_NOTICE
from workflows.releases.statistics import JUDGED, DeadlineOutcome, Period, judge

_KNEW = "knew"
#: A release is as late as its latest notice.
_WORST_FIRST = (
    DeadlineOutcome.MISSING,
    DeadlineOutcome.LATE,
    DeadlineOutcome.NOT_DUE,
    DeadlineOutcome.ON_TIME,
    _KNEW,
)


@dataclass
class _Tally:
    outcomes: dict[str, list[CountedSpill]] = field(default_factory=lambda: defaultdict(list))
    seconds: dict[Counted, float] = field(default_factory=dict)

    def add(self, spill: CountedSpill, outcome: str, seconds: float | None) -> None:
        self.outcomes[outcome].append(spill)
        if seconds is not None:
            self.seconds[spill] = seconds

    def counts(self) -> dict[str, Figure]:
        found = self.outcomes
        judged = sum(len(found[each]) for each in JUDGED)
        return {
            "releases": count(spill for its in found.values() for spill in its),
            "on_time": count(found[DeadlineOutcome.ON_TIME]),
            "late": count(found[DeadlineOutcome.LATE]),
            "not_told": count(found[DeadlineOutcome.MISSING]),
            "not_due": count(found[DeadlineOutcome.NOT_DUE]),
            "knew": count(found[_KNEW]),
            "share_on_time": share(found[DeadlineOutcome.ON_TIME], judged),
        }


def build(tx: Transaction, period: Period) -> ReportSection:
    spills = spills_in(tx, period)
    tables, overall = [], {}
    for kind in (IMMEDIATE_NOTICE, ROUTINE_NOTICE):
        by_body, overall[kind] = _tally(tx, spills, kind)
        tallies = by_body | {TOTAL: overall[kind]}
        names = {body: tx.town.body_name(body) for body in by_body}
        names[TOTAL] = tx.phrase("report_rows", "every_body")
        counts = {key: tally.counts() for key, tally in tallies.items()}
        times = {
            key: {"timed": count(tally.seconds)} | spread(tally.seconds)
            for key, tally in tallies.items()
        }
        owed = counts[TOTAL]["releases"].records
        untimed = count(spill for spill in owed if spill not in overall[kind].seconds)
        tables += [
            table(tx, kind, counts, names, left_out=count(spills.other_than(owed))),
            table(tx, f"{kind}_times", times, names, left_out=untimed),
        ]
    urgent, routine = overall[IMMEDIATE_NOTICE], overall[ROUTINE_NOTICE]
    delayed = _delayed(tx, spills)
    tables.append(table(tx, "delayed", {"all": delayed}))
    return ReportSection(
        {
            "told_at_once": urgent.counts()["share_on_time"],
            "time_to_notify": spread(urgent.seconds)["median"],
        },
        tables,
        {"urgent": urgent.counts(), "routine": routine.counts(), "delayed": delayed["releases"]},
    )


def _tally(tx: Transaction, spills: Spills, kind: str) -> tuple[dict[str, _Tally], _Tally]:
    """For each body, and for all of them together."""
    by_body: dict[str, _Tally] = defaultdict(_Tally)
    overall = _Tally()
    for spill, owed in deadlines_of(tx, spills, kind).items():
        if spill.hazard_class.is_urgent != (kind == IMMEDIATE_NOTICE):
            continue
        start, outcomes, times = _start(spill), set(), []
        knew = {body for report in spill.reports for body in report.already_told}
        for body, deadlines in owed.items():
            verdict = judge(deadlines, tx.now)
            outcome: str = verdict.outcome
            seconds = None
            if verdict.met_at:
                if body in knew and verdict.met_at <= start:
                    outcome = _KNEW
                else:
                    seconds = max((verdict.met_at - start).total_seconds(), 0)
                    times.append(seconds)
            by_body[body].add(spill, outcome, seconds)
            outcomes.add(outcome)
        all_told = times and not outcomes & {DeadlineOutcome.MISSING, DeadlineOutcome.NOT_DUE}
        worst = next(each for each in _WORST_FIRST if each in outcomes)
        overall.add(spill, worst, max(times) if all_told else None)
    bodies = dict.fromkeys([*tx.town.bodies, *by_body])
    return {body: by_body[body] for body in bodies if body in by_body}, overall


def _start(spill: CountedSpill) -> datetime:
    """The instant from which its deadline was counted."""
    urgent = [each.urgent_since for each in spill.reports if each.urgent_since]
    return min(urgent) if urgent else spill.taken[0].notified_at


def _delayed(tx: Transaction, spills: Spills) -> dict[str, Figure]:
    """A call that was logged late, or a class that was raised, would otherwise look prompt."""
    allowed = 60 * tx.town.immediate_notice.within_minutes
    waits: dict[Counted, float] = {
        spill: seconds
        for spill in spills.counted
        if not spill.is_imported
        and (seconds := (_start(spill) - spill.taken[0].notified_at).total_seconds()) > allowed
    }
    return {"releases": count(waits)} | spread(waits)
