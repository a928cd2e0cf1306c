"""What importing an old log would do: which of its spills are new, and what was assumed."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import sqlalchemy as sa

from service import limits
from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal.models import Record
from service.releases.history.columns import COLUMNS
from service.releases.history.staging import Staging, headings_of, is_elsewhere, location_of
from service.releases.models import ImportedRow, LogImport, Release
from service.toolkit.spreadsheets.import_plans import Change, Plan, RowOutcome, quoted
from service.toolkit.spreadsheets.reading import Importer, Options, Row, Table
from service.toolkit.spreadsheets.sheets import position
from service.toolkit.spreadsheets.workbook import UNCALCULATED
from workflows.releases.old_logs import dates
from workflows.releases.old_logs.spills import AMOUNTS, Log, LogRow, OldSpill, plain, read_log

_ROWS_NAMED = 8


@dataclass(frozen=True)
class Findings:
    #: The heading of each field's column.
    taken: dict[str, str]
    #: The days of the first and last new spill.
    first: date | None
    last: date | None


def plan_releases(tx: Transaction, table: Table, options: Options) -> Plan:
    if tx.session.scalar(sa.select(sa.exists().where(LogImport.withdrawn_through.is_not(None)))):
        raise Refusal("history.still_withdrawing")
    log = _read(tx, table)
    outcomes = list(_outcomes(tx, log))
    new = [spill for spill, outcome in outcomes if outcome is RowOutcome.ADDED]
    if len(new) > limits.HISTORY_SPILLS:
        raise Refusal("history.too_many", count=len(new))
    if elsewhere := [each.rows[0].number for each in new if is_elsewhere(each, tx.town)]:
        log.remarks["elsewhere"] = elsewhere
    if not table.layout.match.taken.keys() & AMOUNTS:
        log.remarks["no_amounts"] = []
    staging = Staging(tx, table, new, options.filename)
    days = [each.day for each in new if each.day]
    return Plan(
        [_change(tx, spill, outcome) for spill, outcome in outcomes],
        [*_remarks(tx, log), *_look_alikes(tx, new)],
        staging.still_holds,
        staging.go_live,
        prepare=staging.write,
        finish=staging.index,
        details=Findings(headings_of(table), min(days, default=None), max(days, default=None)),
    )


IMPORTER = Importer(COLUMNS, plan_releases, replaces=False)


def _read(tx: Transaction, table: Table) -> Log:
    match = table.layout.match
    headings = [each.label for each in match.headings]
    if not match.taken.keys() & {"description", "material", "location"}:
        raise Refusal("history.no_words", headings=headings)
    if not match.taken.keys() & {"notified_at", "released_on"}:
        for each in match.unread:
            if any(dates.looks_like_a_date(cell) for cell in each.samples):
                raise Refusal("history.which_date", heading=each.text or each.key)
    rows = [LogRow(row.number, row.cells, _others(table, row)) for row in table.rows]
    log = read_log(rows, tx.today, tx.town.zone)
    for number, (fault, cell) in log.faults.items():
        table.problems.add(number, say(f"history.{fault}", cell=quoted(cell)))
    table.problems.refuse_if_any()
    if not log.spills:
        raise Refusal("history.no_spills")
    return log


def _others(table: Table, row: Row) -> int:
    """A row of sums, or of formulas filled down, has only figures. So one cell must have words."""
    unread = (position(each.key) for each in table.layout.match.unread)
    found = ("".join(row.line.cells[at : at + 1]).strip() for at in unread)
    cells = [each for each in found if each not in ("", UNCALCULATED)]
    return len(cells) if any(letter.isalpha() for cell in cells for letter in cell) else 0


def _outcomes(tx: Transaction, log: Log) -> Iterator[tuple[OldSpill, RowOutcome]]:
    """Each row of an earlier import, disposed of or not, answers for one spill of the file."""
    query = sa.select(ImportedRow.number_key, ImportedRow.facts_key).join(LogImport)
    known = tx.session.execute(query.where(LogImport.imported_at.is_not(None))).all()
    by_number = {number: facts for number, facts in known if number}
    is_counter, in_file = log.counts_its_rows, {each.facts_key for each in log.spills}
    if is_counter:
        by_number = {number: facts for number, facts in by_number.items() if facts not in in_file}
    claimed = by_number.keys() & {each.number_key for each in log.spills}
    unclaimed = Counter((facts, bool(number)) for number, facts in known if number not in claimed)
    for spill in log.spills:
        # Two that have different numbers are two spills, however alike.
        kinds = (False,) if spill.number and not is_counter else (False, True)
        alike = [(spill.facts_key, had_number) for had_number in kinds]
        if facts := by_number.get(spill.number_key):
            if facts != spill.facts_key:
                log.remarks["changed"].append(spill.rows[0].number)
            yield spill, RowOutcome.UNCHANGED
        elif same := next((each for each in alike if unclaimed[each]), None):
            unclaimed[same] -= 1
            yield spill, RowOutcome.UNCHANGED
        else:
            yield spill, RowOutcome.ADDED


def _change(tx: Transaction, spill: OldSpill, outcome: RowOutcome) -> Change:
    at = dates.stored(spill.day, spill.at, tx.town.zone)
    what = ", ".join(spill.each("material")) or spill.description[:80]
    facts = (spill.number, what, spill.amount.words, location_of(spill, tx.town))
    return Change(outcome, tx.phrase("history", "when", at=at), " · ".join(filter(None, facts)))


def _remarks(tx: Transaction, log: Log) -> Iterator[str]:
    unnumbered = defaultdict(list)
    for spill in log.spills:
        if not spill.number:
            unnumbered[spill.facts_key].append(spill.rows[0].number)
    if twins := sorted(row for rows in unnumbered.values() for row in rows[1:]):
        log.remarks["twins"] = twins
    for kind, rows in log.remarks.items():
        yield tx.phrase("log_remarks", kind, rows=_named(rows))


def _named(rows: list[int]) -> str:
    return say("history.rows", rows=rows[:_ROWS_NAMED], more=len(rows[_ROWS_NAMED:]))


def _look_alikes(tx: Transaction, new: list[OldSpill]) -> Iterator[str]:
    """A state's log has spills that the Town's has too, under other numbers and in other words."""
    if not (days := [each.day for each in new if each.day]):
        return
    zone = tx.town.zone
    query = sa.select(Release.notified_at, Release.location, Record.reference).join(Record)
    since = dates.stored(date.fromordinal(min(days).toordinal() - 1), None, zone)
    query = query.where(Release.received_at >= since, Release.location != "").order_by(Release.id)
    on_record = {
        (at.astimezone(zone).date(), plain(location)): reference
        for at, location, reference in tx.session.execute(query)
    }
    alike = [
        (each.rows[0].number, reference)
        for each in new
        if each.day and (reference := on_record.get((each.day, plain(location_of(each, tx.town)))))
    ]
    if alike:
        yield say("history.look_alikes", pairs=alike[:_ROWS_NAMED], more=len(alike[_ROWS_NAMED:]))
