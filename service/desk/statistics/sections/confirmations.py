"""Written confirmations, those that the bylaw requires apart from those that are requested."""

from collections import defaultdict

from service.core.installation import Transaction
from service.desk.statistics.figures import TOTAL, Figure, ReportSection, count, share, table
from service.desk.statistics.spills import CountedSpill, deadlines_of, spills_in
from service.drawings.charts import bar_chart
from workflows.releases.duties import CONFIRMATION
from workflows.releases.statistics import JUDGED, DeadlineOutcome, Period, judge


def build(tx: Transaction, period: Period) -> ReportSection:
    spills = spills_in(tx, period)
    deadlines = deadlines_of(tx, spills, CONFIRMATION)
    found: dict[str, dict[DeadlineOutcome, list[CountedSpill]]] = {
        "required": defaultdict(list),
        "requested": defaultdict(list),
        TOTAL: defaultdict(list),
    }
    for spill, owed in deadlines.items():
        verdict = judge(owed[""], tx.now)
        for row in ("required" if verdict.required else "requested", TOTAL):
            found[row][verdict.outcome].append(spill)
    cells = {key: _cells(outcomes) for key, outcomes in found.items()}
    rest = spills.other_than(deadlines)
    unasked, reasons = count(rest), {"nobody_responsible": [s for s in rest if not s.is_imported]}
    if imported := [spill for spill in rest if spill.is_imported]:
        reasons["imported"] = imported
    tables = [
        table(tx, "confirmations", cells, chart=bar_chart, series=JUDGED, left_out=unasked),
        table(tx, "unasked", {key: {"releases": count(its)} for key, its in reasons.items()}),
    ]
    return ReportSection({"required_on_time": cells["required"]["share_on_time"]}, tables, cells)


def _cells(found: dict[DeadlineOutcome, list[CountedSpill]]) -> dict[str, Figure]:
    judged = sum(len(found[outcome]) for outcome in JUDGED)
    counts = {"releases": count(spill for its in found.values() for spill in its)}
    counts |= {str(outcome): count(found[outcome]) for outcome in DeadlineOutcome}
    return counts | {"share_on_time": share(found[DeadlineOutcome.ON_TIME], judged)}
