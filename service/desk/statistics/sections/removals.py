"""Illicit discharges and connections: found, removed, and how long that took."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from service.core.installation import Transaction
from service.desk.statistics.cases import CountedCase, counted_cases, is_within, last_day
from service.desk.statistics.figures import (
    TOTAL,
    Counted,
    Figure,
    ReportSection,
    count,
    spread,
    table,
)
from workflows.enforcement.rules import Violation
from workflows.releases.statistics import Period

_KINDS = (Violation.DISCHARGE, Violation.CONNECTION)
_TABLES = {
    "found_and_removed": ("open_before", "found", "removed", "closed_unremoved", "still_open"),
    "days_to_removal": ("removed", "median", "slowest", "removed_late", "open_too_long"),
}


def build(tx: Transaction, period: Period) -> ReportSection:
    end = last_day(tx, period)
    cases = [
        each for each in counted_cases(tx) if each.file.violation in _KINDS and period.first <= end
    ]
    groups = {str(kind): [c for c in cases if c.file.violation is kind] for kind in _KINDS}
    cells = {key: _figures(its, period, end) for key, its in (groups | {TOTAL: cases}).items()}
    has_limit = bool(tx.town.enforcement and tx.town.enforcement.stormwater_permit)
    tables = []
    for key, names in _TABLES.items():
        shown = [n for n in names if has_limit or n not in ("removed_late", "open_too_long")]
        picked = {row: {name: its[name] for name in shown} for row, its in cells.items()}
        tables.append(table(tx, key, picked))
    headlines = {"illicit_found": cells[TOTAL]["found"], "illicit_removed": cells[TOTAL]["removed"]}
    return ReportSection(headlines if tx.town.enforcement else {}, tables, cells)


def _figures(cases: Sequence[CountedCase], period: Period, end: date) -> dict[str, Figure]:
    lines: dict[str, list[Counted]] = defaultdict(list)
    took: dict[Counted, float] = {}
    for case in cases:
        standing, rule = case.standing, case.standing.case.rules.stormwater_permit
        if not standing.found_on or standing.found_on > end:
            continue
        line, ended_on = case.line(standing.found_on), standing.ended_on
        days = (min(ended_on or end, end) - standing.found_on).days
        is_over = rule and days > rule.remove_within_days
        if is_within(standing.found_on, period):
            lines["found"].append(line)
        elif not (gone_on := ended_on or (standing.closing and standing.closing.on)) or (
            gone_on >= period.first
        ):
            lines["open_before"].append(line)
        if ended_on and ended_on <= end:
            if is_within(ended_on, period):
                took[line] = days
                lines["removed_late"] += [line] if is_over else []
        elif not ended_on and standing.closing and standing.closing.on <= end:
            lines["closed_unremoved"] += [line] if is_within(standing.closing.on, period) else []
        else:
            lines["still_open"].append(line)
            lines["open_too_long"] += [line] if is_over else []
    counted = ("found", "removed_late", "closed_unremoved", "still_open", "open_too_long")
    counts = {key: count(lines[key]) for key in ("open_before", *counted)}
    return counts | {"removed": count(took)} | spread(took, "days")
