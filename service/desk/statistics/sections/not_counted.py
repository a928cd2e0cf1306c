"""The reports that no other figure counts, so that the total can be squared with the log."""

from service.core.installation import Transaction
from service.desk.statistics.figures import ReportSection, count, table
from service.desk.statistics.spills import spills_in
from workflows.releases.statistics import Period


def build(tx: Transaction, period: Period) -> ReportSection:
    spills = spills_in(tx, period)
    figures = {
        "repeated": count(spills.repeated),
        "no_release": count(spills.no_release),
        "disposed": count(spills.disposed),
    }
    cells = {key: {"records": figure} for key, figure in figures.items()}
    return ReportSection({}, [table(tx, "apart", cells)], figures)
