"""Finding and searching cases, and working out how they stand."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date

import sqlalchemy as sa
from flask import abort

from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal.models import Record
from service.core.journal.records import find_by_reference
from service.core.obligations.ledger import calendar_of
from service.core.obligations.models import Obligation
from service.enforcement.cases.bylaws import require_worker
from service.enforcement.cases.models import CaseFile
from service.enforcement.cases.owners import earlier_events
from service.enforcement.event_log import storage
from service.enforcement.parties.models import Party
from workflows.common.event_log import Event, LoggedEvent
from workflows.enforcement.case import VIOLATOR, Case, Given
from workflows.enforcement.checks import check_entry
from workflows.enforcement.events import EVENTS
from workflows.enforcement.fines import DailyFine
from workflows.enforcement.rules import Chapter
from workflows.enforcement.status import CaseStatus


def case_or_404(tx: Transaction, reference: str) -> CaseFile:
    found = find_by_reference(tx, CaseFile, reference)
    return found or abort(404, say("case_refusals.not_found"))


def case_to_change(tx: Transaction, reference: str) -> CaseFile:
    file = case_or_404(tx, reference)
    require_worker(file.violation)
    return file


def cases_against(tx: Transaction, party_id: int) -> list[CaseFile]:
    query = sa.select(CaseFile).filter_by(violator_id=party_id).order_by(CaseFile.id)
    return list(tx.session.scalars(query))


def with_siblings(tx: Transaction, file: CaseFile) -> list[CaseFile]:
    """The case and the violator's others, which share its ladder of fines."""
    return cases_against(tx, file.violator_id) if file.violator_id else [file]


def facts_of(tx: Transaction, files: Sequence[CaseFile]) -> dict[int, Case]:
    logs = storage.logs_of(tx, [file.id for file in files], EVENTS)
    given, earlier = _days_given(tx, list(logs)), earlier_events(tx, files)
    return {
        file.id: Case(
            reference=file.reference,
            violation=file.violation,
            rules=file.rules,
            log=logs[file.id],
            has_owner=file.owner_id is not None,
            has_other_owner=file.owner_id not in (None, file.violator_id),
            before_any_owner=frozenset(earlier[file.id].before_any_owner),
            under_former_owner=frozenset(earlier[file.id].under_former_owner),
            filing_id=file.filing_id,
            given=given[file.id],
        )
        for file in files
    }


def _days_given(tx: Transaction, case_ids: Sequence[int]) -> Mapping[int, Given]:
    given: dict[int, dict[tuple[date, int], date]] = defaultdict(dict)
    query = sa.select(Obligation.record_id, Obligation.basis, Obligation.due_on).where(
        Obligation.record_id.in_(case_ids),
        Obligation.owed_by == VIOLATOR,
        Obligation.cancelled_at.is_(None),
    )
    for case_id, basis, due_on in tx.session.execute(query.order_by(Obligation.due_on)):
        if "days" in basis:
            given[case_id][date.fromisoformat(basis["from"]), basis["days"]] = due_on
    return given


def case_and_others(tx: Transaction, file: CaseFile) -> tuple[Case, list[Case]]:
    facts = facts_of(tx, with_siblings(tx, file))
    return facts.pop(file.id), list(facts.values())


def standing_of(tx: Transaction, file: CaseFile, as_of: date | None = None) -> CaseStatus:
    return CaseStatus(*case_and_others(tx, file), calendar_of(tx, file.record), as_of or tx.today)


def standing_at(tx: Transaction, file: CaseFile, entry: LoggedEvent[Event]) -> CaseStatus:
    """On the entry's own day, and with it even if it is voided or not yet entered."""
    case, others = case_and_others(tx, file)
    with_it = replace(case, log=case.log.plus(entry))
    return CaseStatus(with_it, others, calendar_of(tx, file.record), entry.on)


def penalty_in(tx: Transaction, file: CaseFile, entry: LoggedEvent[Event]) -> DailyFine | None:
    """What it charges, if it is a ticket or a fine."""
    penalties = standing_at(tx, file, entry).penalties
    return next((each for each in penalties if each.entry.number == entry.number), None)


def check_against_file(tx: Transaction, file: CaseFile, entry: LoggedEvent[Event]) -> None:
    with storage.refusing():
        check_entry(*case_and_others(tx, file), entry, calendar_of(tx, file.record))


def on_one_ladder(tx: Transaction, files: Sequence[CaseFile]) -> list[tuple[CaseFile, CaseStatus]]:
    """How they stand today, taken as all of one violator's cases."""
    facts = facts_of(tx, files)
    return [(file, _among(tx, facts, file, facts)) for file in files]


def standings_of(tx: Transaction, files: Sequence[CaseFile]) -> list[tuple[CaseFile, CaseStatus]]:
    """As `standing_of` for each, in a fixed number of queries."""
    if not files:
        return []
    violators = {file.violator_id for file in files if file.violator_id}
    query = sa.select(CaseFile).where(CaseFile.violator_id.in_(violators)).order_by(CaseFile.id)
    siblings = tx.session.scalars(query).all()
    ladders = defaultdict(list)
    for file in siblings:
        ladders[file.violator_id].append(file.id)
    facts = facts_of(tx, [*{*files, *siblings}])
    return [(file, _among(tx, facts, file, ladders[file.violator_id])) for file in files]


def _among(
    tx: Transaction, facts: Mapping[int, Case], file: CaseFile, ladder: Iterable[int]
) -> CaseStatus:
    others = [facts[case_id] for case_id in ladder if case_id != file.id]
    return CaseStatus(facts[file.id], others, calendar_of(tx, file.record), tx.today)


_MOST_WORDS = 8
STATES: dict[str, sa.ColumnElement[bool]] = {
    "open": CaseFile.closed_on.is_(None),
    "needs_action": CaseFile.needs_action == sa.true(),
    "closed": CaseFile.closed_on.is_not(None),
}


def search(
    words: str = "",
    party_id: int | None = None,
    violation: str = "",
    state: str = "",
    chapter: Chapter | None = None,
) -> sa.Select[CaseFile]:
    """The newest first. Each word must be in its reference, place, description or parties."""
    query = sa.select(CaseFile).join(Record, Record.id == CaseFile.id).order_by(CaseFile.id.desc())
    for word in words.split()[:_MOST_WORDS]:
        own = (Record.reference, CaseFile.location, CaseFile.description)
        named = sa.select(Party.id).where(
            Party.name.icontains(word, autoescape=True)
            | Party.address.icontains(word, autoescape=True)
        )
        query = query.where(
            sa.or_(
                *(column.icontains(word, autoescape=True) for column in own),
                CaseFile.violator_id.in_(named),
                CaseFile.owner_id.in_(named),
            )
        )
    if party_id:
        query = query.where((CaseFile.violator_id == party_id) | (CaseFile.owner_id == party_id))
    if chapter:
        query = query.where(CaseFile.violation.in_(chapter.violations))
    if violation:
        query = query.where(CaseFile.violation == violation)
    return query.where(STATES[state]) if state else query
