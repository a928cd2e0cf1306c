"""Written confirmations, those that the bylaw requires apart from those that are requested."""

from collections import defaultdict

from service.core.installation import Transaction
from service.desk.statistics.figures import (
    Chart,
    Figure,
    FigureRow,
    FigureTable,
    ReportSection,
    count,
    share,
)
from service.desk.statistics.obligations import clocks_of
from service.desk.statistics.spills import CountedSpill, spills_in
from workflows.releases.duties import CONFIRMATION
from workflows.releases.statistics import DeadlineOutcome, Period, judge

POSITION = 50
_JUDGED = (DeadlineOutcome.ON_TIME, DeadlineOutcome.LATE, DeadlineOutcome.MISSING)


def build(tx: Transaction, period: Period) -> ReportSection:
    spills = spills_in(tx, period)
    clocks = clocks_of(tx, spills, CONFIRMATION)
    found: dict[str, dict[DeadlineOutcome, list[CountedSpill]]] = {
        "required": defaultdict(list),
        "requested": defaultdict(list),
    }
    for spill, owed in clocks.items():
        verdict = judge(owed[""], tx.now)
        found["required" if verdict.required else "requested"][verdict.outcome].append(spill)
    cells = {key: _cells(outcomes) for key, outcomes in found.items()}
    unasked = count(spill for spill in spills.counted if spill not in clocks)

    def row(key: str, cells: dict[str, Figure]) -> FigureRow:
        return FigureRow(key, tx.phrase("report_rows", key), cells)

    return ReportSection(
        "confirmations",
        {"required_on_time": cells["required"]["share_on_time"]},
        [
            FigureTable(
                "confirmations", [row(*each) for each in cells.items()], Chart("bars", _JUDGED)
            ),
            FigureTable("unasked", [row("nobody_responsible", {"releases": unasked})]),
        ],
        cells,
    )


def _cells(found: dict[DeadlineOutcome, list[CountedSpill]]) -> dict[str, Figure]:
    judged = sum(len(found[outcome]) for outcome in _JUDGED)
    counts = {str(outcome): count(found[outcome]) for outcome in DeadlineOutcome}
    return counts | {"share_on_time": share(found[DeadlineOutcome.ON_TIME], judged)}
