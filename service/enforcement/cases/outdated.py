"""Hands a case's papers, and the facts that each rests on, to be compared."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date, timedelta
from typing import cast

import msgspec

from service.core.installation import Transaction
from service.core.issued.comparing import Issued, compare, outdated
from service.core.issued.models import IssuedPaper
from service.enforcement.cases.lookup import standing_at
from service.enforcement.cases.models import CaseFile
from service.enforcement.cases.papers import COST_NOTICE, PAPERS
from service.enforcement.event_log import drafts, storage
from service.enforcement.event_log.history import FileHistory
from service.enforcement.event_log.issued import (
    Basis,
    EventPaper,
    former_parties,
    key_of,
    standing_papers,
    voided_papers,
)
from service.enforcement.evidence import evidence_of
from workflows.common.changed_facts import Facts
from workflows.common.event_log import Event, Log, LoggedEvent
from workflows.enforcement import events, paper_facts
from workflows.enforcement.events import Whom
from workflows.enforcement.fines import observed_days
from workflows.enforcement.standing_papers import in_force, is_at_large
from workflows.enforcement.status import CaseStatus

_LABELS = "case_paper_facts"
#: Among a draft's facts, the date that it bears.
_DATED = "dated"
_NOTICES = (events.CostNoticeSent, events.CostNoticeReceived)
_LIENS = (events.LienCertified, events.LienReleased)
_WITH_FINDINGS = (
    *(events.ViolationNoticeIssued, events.OrderIssued, events.Referred),
    *(events.FineImposed, events.CriminalReferral),
)
_MONEY = (
    *events.PAYMENTS,
    *(events.Charge, events.HearingDecided, events.FineDecided),
    *(events.TownWorkCompleted, events.CostsDecided),
)


def compare_papers(tx: Transaction, file: CaseFile, standing: CaseStatus) -> list[IssuedPaper]:
    """Returns those that need action."""
    papers = _CasePapers(tx, file, standing).issued()
    return compare(tx, file.id, [*papers, *evidence_of(tx, file, standing)])


def is_lien_outdated(tx: Transaction, file: CaseFile, standing: CaseStatus) -> bool:
    """It is then to be released whether or not it is paid."""
    lien = standing.lien
    return bool(lien and any(each.key == key_of(lien) for each in outdated(tx, file.id)))


def keep_draft(tx: Transaction, file: CaseFile, event: Event, actor: str) -> None:
    entry = LoggedEvent(storage.next_number(tx, file.id), event)
    papers = _CasePapers(tx, file, standing_at(tx, file, entry))
    title = tx.phrase("case_papers", _template(entry), event=event, file=file)
    drafts.keep(tx, file, event, title, papers.to_print(entry), actor, work=papers.work_of(entry))


def is_as_printed(tx: Transaction, file: CaseFile, entry: LoggedEvent[Event]) -> bool:
    papers = _CasePapers(tx, file, standing_at(tx, file, entry))
    drafted = papers.drafted(entry)
    return bool(drafted) and papers.to_print(entry).items() <= drafted.items()


class _CasePapers:
    def __init__(self, tx: Transaction, file: CaseFile, standing: CaseStatus) -> None:
        self.tx, self.file, self.standing = tx, file, standing
        self.history = FileHistory(tx, file)

    def issued(self) -> Iterator[Issued]:
        yield from standing_papers(
            self.tx,
            self.file.id,
            map(self._paper, in_force(self.standing)),
            labels=_LABELS,
            today=self._today,
            at_entry=self._at_entry,
            remedy=self._remedy,
        )
        voided = [each.entry for each in self.history.items if each.voiding]
        served = (each for each in voided if is_at_large(self.standing, each))
        yield from voided_papers(self.tx, self.history, map(self._paper, served))
        yield from self._closing()

    def _today(self, entry: LoggedEvent[Event]) -> Basis:
        particulars = self.file.as_journalled
        if closing := self.standing.closing:
            # Nobody need be written to because a party moves once the case is over.
            particulars = self.history.particulars_at(closing, particulars, only_parties=True)
        before = self.history.for_its_day(entry, events.TownWorkCompleted)
        return self._basis(entry, self.standing, before, particulars)

    def _at_entry(self, entry: LoggedEvent[Event]) -> Basis:
        log = self.history.at_entry(entry)
        particulars = self.history.particulars_at(entry, self.file.as_journalled)
        standing = self.standing.with_log(log, entry.on if entry.signer else self.tx.today)
        basis = self._basis(entry, standing, log, particulars)
        if drafted := self.drafted(entry):
            return replace(basis, facts=self._as_printed(entry, drafted, basis.facts, log))
        if entry.stated is None:
            return basis
        # The violator's other cases cannot be taken back to that day, but its sum was kept.
        days = getattr(entry.event, "days", None)
        return Basis({**basis.facts, "fine": entry.stated, "days_charged": days})

    def work_of(self, entry: LoggedEvent[Event]) -> int | None:
        is_notice = isinstance(entry.event, events.CostNoticeSent)
        bill = paper_facts.bill_with(self.standing, entry) if is_notice else None
        return bill.number if bill else None

    def to_print(self, entry: LoggedEvent[Event]) -> Facts:
        """Of one that is not stored."""
        basis = self._basis(entry, self.standing, self.standing.log, self.file.as_journalled)
        return {**basis.facts, _DATED: entry.on}

    def drafted(self, entry: LoggedEvent[Event]) -> Facts:
        """A draft that is dated after the entry is not the paper that went out."""
        drafted = drafts.printed_for(self.tx, self.file, entry, self.work_of(entry))
        return drafted if drafted and cast(date, drafted[_DATED]) <= entry.on else {}

    def _as_printed(
        self, entry: LoggedEvent[Event], drafted: Facts, facts: Facts, log: Log
    ) -> Facts:
        """The draft's facts, but for interest that has run on a sum that was right."""
        day = cast(date, drafted[_DATED])
        ignored = {_DATED} | ({str(whom) for whom in Whom} - facts.keys())
        printed = {name: fact for name, fact in drafted.items() if name not in ignored}
        if day < entry.on and not log.since(day + timedelta(days=1)).first(*_MONEY):
            early = LoggedEvent(entry.number, msgspec.structs.replace(entry.event, on=day))
            then = Log(early if each == entry else each for each in log.entries)
            said = self._said(early, self.standing.with_log(then, day), then) or {}
            printed = {k: fact for k, fact in printed.items() if (k, fact) not in said.items()}
        return {**facts, **printed}

    def _basis(
        self,
        entry: LoggedEvent[Event],
        standing: CaseStatus,
        before: Log,
        particulars: Mapping[str, str],
    ) -> Basis:
        said = self._said(entry, standing, before)
        facts = {**(said or {}), "location": particulars["location"]}
        for whom in self._named_on(entry):
            # A blank is filled in by hand, but a lien must be against the right owner.
            if particulars[whom] or (whom is Whom.OWNER and isinstance(entry.event, _LIENS)):
                facts[str(whom)] = particulars[whom]
        if isinstance(entry.event, _WITH_FINDINGS):
            logs = self.history.at_entry(entry), standing.log
            then, now = (_observed(each, entry.on) for each in logs)
            facts["observed"] = then if paper_facts.still_true(then, now) else now
        if isinstance(entry.event, events.Referred):
            logs = self.history.at_entry(entry), before
            was, is_now = (self._chronology(each.until(entry.on)) for each in logs)
            facts["chronology"] = was if paper_facts.still_true(was, is_now) else is_now
        return Basis(facts, is_whole=said != {})

    def _said(
        self, entry: LoggedEvent[Event], standing: CaseStatus, before: Log
    ) -> paper_facts.Said | None:
        """None for a paper that rests on no earlier step."""
        event = entry.event
        if isinstance(event, events.Charge):
            return paper_facts.of_charge(standing, entry)
        if event.is_signed:
            return None
        on_its_day = standing.with_log(before, entry.on)
        match event:
            case events.LienCertified():
                return paper_facts.of_lien(standing, on_its_day)
            case events.LienReleased():
                return paper_facts.of_lien_release(on_its_day)
            case events.OrderExtended():
                return paper_facts.of_extension(on_its_day, entry)
            case events.SuspensionLifted():
                return paper_facts.of_lifting(on_its_day)
            case events.Referred():
                return paper_facts.of_referral(on_its_day)
        return paper_facts.of_cost_notice(standing, on_its_day, entry)

    def _chronology(self, log: Log) -> tuple[str, ...]:
        steps = (each for each in log.entries if not isinstance(each.event, events.Note))
        return tuple(self.tx.phrase("case_outdated", "step", entry=each) for each in steps)

    def _named_on(self, entry: LoggedEvent[Event]) -> list[Whom]:
        match entry.event:
            case events.TicketIssued() | events.FineImposed():
                return [Whom.VIOLATOR]
            case events.LienReleased():
                return [Whom.OWNER]
            case events.CostNoticeSent(to=to) | events.CostNoticeReceived(to=to):
                return [Whom.VIOLATOR, Whom.OWNER] if to is Whom.BOTH else [to]
        return [Whom.VIOLATOR, Whom.OWNER]

    def _paper(self, entry: LoggedEvent[Event]) -> EventPaper:
        name = self.tx.phrase("case_papers", _template(entry), event=entry.event, file=self.file)
        return EventPaper(entry=entry, name=name, tell=self._holders(entry))

    def _holders(self, entry: LoggedEvent[Event]) -> list[str]:
        event, file = entry.event, self.file
        office = self.tx.phrase("case_outdated", "office", paper=_template(entry), file=file)
        sides = set(self._named_on(entry))
        if isinstance(event, events.Referred | events.CriminalReferral):
            sides = set()
        elif isinstance(event, _LIENS):
            sides = {Whom.OWNER}
        former = former_parties(self.history, entry, file.as_journalled, sorted(sides))
        if isinstance(event, _NOTICES):
            sides = self.standing.case.reached_by(entry)
        parties = ((Whom.VIOLATOR, file.violator), (Whom.OWNER, file.owner))
        names = [party.name for whom, party in parties if party and whom in sides]
        return list(dict.fromkeys(filter(None, [*names, *former, office])))

    def _remedy(self, entry: LoggedEvent[Event]) -> str:
        is_history = entry.event.is_signed and not entry.signer
        paper = "history" if is_history else _template(entry)
        return self.tx.phrase("case_outdated", "remedy", paper=paper)

    def _closing(self) -> Iterator[Issued]:
        """A case is closed on a balance. Both sums are for the day of the voiding that moved it."""
        closing, balance = self.standing.closing, self.standing.account.balance
        if not (closing and (balance.owed or balance.credit)):
            return
        undone = [
            (item.voiding.at, item.entry)
            for item in self.history.items
            if item.voiding and isinstance(item.entry.event, _MONEY)
            if self.history.was_voided_after(item.entry, closing)
        ]
        if not undone:
            return
        voided = [entry for _, entry in undone]
        in_their_place = [self.history.in_place_of(each) for each in voided]
        kept = [each for each in self.history.log.entries if each not in in_their_place]
        # One that replaced another, and was voided in its turn, was never part of that balance.
        firsts = [each for each in voided if not self.history.is_in_place_of(each, voided)]
        day = max(at for at, _ in undone).astimezone(self.tx.town.zone).date()
        then, now = (
            paper_facts.of_closing(self.standing.with_log(log, day))
            for log in (Log([*kept, *firsts]), self.history.log)
        )
        yield Issued(
            key=f"closing:{closing.number}:{len(voided)}",
            title=self.tx.phrase("case_outdated", "closing", entry=closing),
            facts=now,
            labels=_LABELS,
            remedy=self.tx.phrase("case_outdated", "remedy", paper="closing"),
            tell=[self.file.violator.name] if self.file.violator else [],
            facts_then=lambda: then,
        )


def _template(entry: LoggedEvent[Event]) -> str:
    return COST_NOTICE if isinstance(entry.event, _NOTICES) else PAPERS[type(entry.event)]


def _observed(log: Log, until: date) -> tuple[date, ...]:
    return tuple(day for day in observed_days(log) if day <= until)
