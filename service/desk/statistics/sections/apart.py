"""The reports that no other figure counts, so that the total can be squared with the log."""

from service.core.installation import Transaction
from service.desk.statistics.figures import FigureRow, FigureTable, ReportSection, count
from service.desk.statistics.spills import spills_in
from workflows.releases.statistics import Period

POSITION = 1000


def build(tx: Transaction, period: Period) -> ReportSection:
    spills = spills_in(tx, period)
    figures = {
        "repeated": count(spills.repeated),
        "no_release": count(spills.no_release),
        "disposed": count(spills.disposed),
    }
    rows = [
        FigureRow(key, tx.phrase("report_rows", key), {"records": figure})
        for key, figure in figures.items()
    ]
    return ReportSection("apart", {}, [FigureTable("apart", rows)], figures)
