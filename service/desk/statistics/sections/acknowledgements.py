"""How long each body took to answer its page, and how often it never did."""

from collections import defaultdict
from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal.models import Record
from service.desk.statistics.figures import Counted, ReportSection, count, spread, table
from service.desk.statistics.spills import CountedReport, Spills, spills_in
from service.releases.alerts.models import Alert, Page
from workflows.releases.statistics import Period

_OUTCOMES = ("acknowledged", "never", "stood_down", "knew", "waiting", "not_paged")
#: Of each body that had to answer. In a flood, a release's page is its summary's.
PAGES = (
    sa.select(
        *(Record.id, Record.reference, Page.body),
        *(Alert.opened_at, Alert.ended_at, Page.escalate_at, Page.acknowledged_at),
    )
    .join(Alert, Alert.id == sa.func.coalesce(Record.bundled_in, Record.id))
    .join(Page, Page.alert_id == Alert.id)
    .where(Page.must_acknowledge)
)


def build(tx: Transaction, period: Period) -> ReportSection:
    spills, rule = spills_in(tx, period), tx.town.escalation
    paged, patience = _pages(tx, spills), timedelta(minutes=rule.step_minutes)
    bodies = dict.fromkeys([*rule.must_acknowledge, *(body for _, body in paged)])
    urgent = {
        spill: reports
        for spill in spills.counted
        if (reports := [each for each in spill.reports if each.urgent_since])
    }
    counts, times = {}, {}
    for body in bodies:
        outcomes: dict[str, list[Counted]] = defaultdict(list)
        seconds: dict[Counted, float] = {}
        for spill, reports in urgent.items():
            pages = [page for each in reports if (page := paged.get((each.id, body)))]
            outcome = _outcome(body, reports, pages, patience)
            outcomes[outcome].append(spill)
            if outcome == "acknowledged":
                answered_at = min([each.acknowledged_at for each in pages if each.acknowledged_at])
                paged_at = min([each.opened_at for each in pages])
                seconds[spill] = (answered_at - paged_at).total_seconds()
        counts[body] = {"releases": count(urgent)} | {o: count(outcomes[o]) for o in _OUTCOMES}
        times[body] = {"timed": count(seconds)} | spread(seconds)
    unanswered = dict.fromkeys(each for row in counts.values() for each in row["never"].records)
    names = {body: tx.town.body_name(body) for body in bodies}
    return ReportSection(
        {"time_to_acknowledge": times.get(rule.lead, spread({}))["median"]},
        [
            table(tx, "answers", counts, names, left_out=count(spills.other_than(urgent))),
            table(tx, "answer_times", times, names),
        ],
        {"times": times, "unanswered": len(unanswered), "urgent": len(urgent)},
    )


def _pages(tx: Transaction, spills: Spills) -> dict[tuple[int, str], sa.Row[Any]]:
    """By release and body."""
    query = PAGES.where(spills.among(Record.id))
    return {(page.id, page.body): page for page in tx.session.execute(query)}


def _outcome(
    body: str, reports: list[CountedReport], pages: list[sa.Row[Any]], patience: timedelta
) -> str:
    if body in reports[0].already_told:
        return "knew"
    if any(page.acknowledged_at for page in pages):
        return "acknowledged"
    if any(body in report.already_told for report in reports):
        return "knew"
    if any(page.escalate_at for page in pages) or any(report.held for report in reports):
        return "waiting"
    if not pages:
        return "not_paged"
    # A stand-down the next morning does not excuse a night's silence.
    paged_at = min(page.opened_at for page in pages)
    excused = any(page.ended_at and page.ended_at - paged_at <= patience for page in pages)
    return "stood_down" if excused else "never"
