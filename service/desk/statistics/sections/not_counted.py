"""Every report of the period, counted or not, so that the total squares with the spreadsheet."""

from service.core.installation import Transaction
from service.desk.statistics.figures import TOTAL, Counted, ReportSection, count, table
from service.desk.statistics.spills import WhyNot, alone, spills_in
from workflows.releases.statistics import Period

_OF_EARLIER = "repeated_earlier"


def build(tx: Transaction, period: Period) -> ReportSection:
    spills, (start, _) = spills_in(tx, period), period.instants(tx.town.zone)
    rows = ("counted", WhyNot.REPEATED, _OF_EARLIER, WhyNot.NO_RELEASE, WhyNot.DISPOSED)
    found: dict[str, list[Counted]] = {str(row): [] for row in rows}
    found["counted"] += spills.counted
    for report, why_not, spill in spills.not_counted:
        found[_OF_EARLIER if spill and spill.at < start else str(why_not)].append(alone(report))
    found[TOTAL] = [record for its in found.values() for record in its]
    figures = {key: count(its) for key, its in found.items()}
    cells = {key: {"records": figure} for key, figure in figures.items()}
    return ReportSection({}, [table(tx, "apart", cells)], figures)
