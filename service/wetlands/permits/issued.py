"""All of a filing's papers that have left the Town's hands, for comparing with today's facts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from itertools import pairwise

from service.core.installation import Transaction
from service.core.issued.comparing import Issued
from service.core.obligations.ledger import calendar_of
from service.core.outbox import queue
from service.core.outbox.models import Status
from service.enforcement.event_log.history import FileHistory
from service.enforcement.event_log.issued import (
    Basis,
    EventPaper,
    former_parties,
    standing_papers,
    voided_papers,
)
from service.wetlands.permits import drafts, paper_facts, papers, private_links
from service.wetlands.permits.abutters import served
from service.wetlands.permits.lookup import as_journalled, facts_of
from service.wetlands.permits.models import PermitFile
from workflows.common.changed_facts import Fact, Facts
from workflows.common.event_log import Event, Log, LoggedEvent
from workflows.wetlands import events
from workflows.wetlands.application import Application
from workflows.wetlands.notices import sitting_in
from workflows.wetlands.sittings import SittingEntry, in_place_of
from workflows.wetlands.status import FilingStatus

Entry = LoggedEvent[Event]

_LABELS = "filing_facts"
#: Of each of these only the latest counts, except that affidavits add up.
_PROOFS: tuple[type[Event], ...] = (
    *events.ABUTTERS,
    events.OwnerSentDecision,
    events.RecordingCertified,
)
#: A later notice of the same hearing takes its place, if it is of one of these types.
_REPLACED_BY: dict[type[Event], tuple[type[Event], ...]] = {
    events.NewspaperPublished: (events.NewspaperPublished,),
    events.HearingNoticeSent: (events.HearingNoticeSent,),
    events.HearingContinued: (events.HearingContinued, events.HearingNoticeSent),
    events.ReviewNoticed: (events.ReviewNoticed,),
}


def papers_out(tx: Transaction, file: PermitFile) -> list[Issued]:
    return list(_Filing(tx, file).issued())


class _Filing:
    def __init__(self, tx: Transaction, file: PermitFile) -> None:
        self.tx, self.file, self.history = tx, file, FileHistory(tx, file)
        self.log, self.said = self.history.log, as_journalled(file)
        self.application = facts_of(tx, file, self.history)
        self.calendar = calendar_of(tx, file.record)
        self.voided = [each.entry for each in self.history.items if each.voiding]

    def issued(self) -> Iterator[Issued]:
        proofs = [last for kind in _PROOFS if (last := self.log.last(kind))]
        for later, earlier in pairwise(self.affidavits):
            if not later.event.covers:
                break
            proofs.append(earlier)
        yield from standing_papers(
            self.tx,
            self.file.id,
            map(self._named, (*self._signed(), *self._notices(), *proofs)),
            labels=_LABELS,
            today=self._today,
            at_entry=self._at_entry,
            remedy=self._remedy,
        )
        signed = (each for each in self.voided if type(each.event) in papers.DECIDED)
        yield from voided_papers(self.tx, self.history, map(self._named, signed))
        yield from self._receipt()

    @cached_property
    def affidavits(self) -> list[served.Affidavit]:
        """The latest, then each before it whose notices gave the same hearing, or gave none."""
        filed = self.log.all(events.AffidavitFiled)[::-1]
        gave = [self._gave(each).items() for each in filed]
        return [each for each, its in zip(filed, gave, strict=True) if its <= gave[0]]

    def _gave(self, notice: Entry) -> dict[str, Fact]:
        """A time or place that was not on file was written in by hand."""
        then = replace(self.application, log=self.history.at_entry(notice))
        return {name: fact for name, fact in self._of(self._given(notice, then)).items() if fact}

    def _signed(self) -> Iterator[Entry]:
        """One that is entered again as history is not sent again, so the first is still held."""
        yield from self.log.all(*papers.DECIDED)
        for entry in Log(self.voided).all(*papers.DECIDED):
            again = self.history.in_place_of(entry)
            if again and self._is_history(again) and not self._is_history(entry):
                yield entry

    def _notices(self) -> Iterator[Entry]:
        live = [each for each in self.log.all(*_REPLACED_BY) if _was_given(each.event, any)]
        sittings = Log(self.voided).all(events.HearingContinued, events.ReviewNoticed)
        voided = [e for e in sittings if _was_given(e.event, any) and not self._is_history(e)]
        voided = [each for each in voided if self.history.in_place_of(each) not in live]
        stands = {each.number: self._outcome(each) for each in (*live, *voided)}
        for notice in (*live, *voided):
            if stands[notice.number] is None or not any(
                other.number > notice.number
                and isinstance(other.event, _REPLACED_BY[type(notice.event)])
                and stands[other.number] == stands[notice.number]
                and _was_given(other.event, all)
                for other in live
            ):
                yield notice

    def _today(self, entry: Entry) -> Basis:
        if type(entry.event) in papers.DECIDED:
            entry = self.history.in_place_of(entry) or entry
            log = self.history.for_its_day(entry)
            return Basis(self._of_signed(entry, self.said, self.application, log))
        facts = self._of_notice(entry, self.said, self.log) | self._of(self._sitting_now(entry))
        if isinstance(entry.event, events.AbuttersCertified):
            facts["abutters"] = tuple(served.listed_now(self.tx, self.file))
        elif entry in self.affidavits[:1]:
            facts["not_served"] = served.not_served(self.tx, self.file, self.affidavits)
        return Basis(facts, self._is_whole(entry, self.application))

    def _at_entry(self, entry: Entry) -> Basis:
        said, log = self.history.particulars_at(entry, self.said), self.history.at_entry(entry)
        then = replace(self.application, log=log)
        if type(entry.event) in papers.DECIDED:
            facts = self._of_signed(entry, said, then, log)
            if self._is_history(entry):
                # The original was not drawn from this file, whose gaps may yet be filled.
                facts = {name: fact for name, fact in facts.items() if fact or name in said}
            return Basis(drafts.as_printed(self.tx, self.file, entry, facts))
        found = self._of_notice(entry, said, log) | self._gave(entry)
        if isinstance(entry.event, events.AbuttersCertified):
            found["abutters"] = tuple(served.listed_at(self.tx, self.file, entry))
        elif isinstance(entry.event, events.AffidavitFiled):
            found["not_served"] = None
        return Basis(found, self._is_whole(entry, then))

    def _is_whole(self, entry: Entry, application: Application) -> bool:
        if isinstance(entry.event, events.OwnerSentDecision | events.RecordingCertified):
            return bool(application.log.first(events.Decision))
        return type(entry.event) not in _REPLACED_BY or bool(self._given(entry, application))

    def _of_signed(
        self, entry: Entry, said: paper_facts.Particulars, application: Application, log: Log
    ) -> Facts:
        standing = FilingStatus(replace(application, log=log), self.calendar, entry.on)
        return paper_facts.signed(entry, said, standing)

    def _of_notice(self, entry: Entry, said: paper_facts.Particulars, log: Log) -> dict[str, Fact]:
        """What it gave besides a sitting."""
        parties, decision = paper_facts.parties(said), log.first(events.Decision)
        decided = {"decided_on": decision.on if decision else None}
        match entry.event:
            case events.HearingNoticeSent() | events.ReviewNoticed():
                return {**parties, **paper_facts.matter(said)}
            case events.NewspaperPublished() | events.AffidavitFiled():
                return {**self._names(), **paper_facts.matter(said)}
            case events.AbuttersCertified():
                return {"parcels": paper_facts.land(said)["parcels"]}
            case events.OwnerServed():
                return {"owner": parties["owner"]}
            case events.OwnerSentDecision():
                return {"owner": parties["owner"], **decided}
            case events.RecordingCertified():
                return {**decided}
        return {}

    def _names(self) -> Facts:
        other = self.file.owner if self.application.has_other_owner else None
        return {"applicant": self.file.applicant.name, "owner": other.name if other else ""}

    def _given(self, notice: Entry, application: Application) -> SittingEntry | None:
        if isinstance(notice.event, events.Sitting):
            return LoggedEvent(notice.number, notice.event)
        if isinstance(notice.event, events.ANNOUNCEMENTS):
            return sitting_in(application, notice)
        return None

    def _first_given(self, notice: Entry) -> SittingEntry | None:
        then = replace(self.application, log=self.history.at_entry(notice))
        return self._given(notice, then) or self._given(notice, self.application)

    def _sitting_now(self, notice: Entry) -> SittingEntry | None:
        given = self._first_given(notice)
        return in_place_of(self.log, given) if given else None

    def _outcome(self, notice: Entry) -> SittingEntry | type[Event] | None:
        """Alike for notices of one hearing. One that is called off is known by its kind."""
        given = self._first_given(notice)
        return (in_place_of(self.log, given) or type(given.event)) if given else None

    def _of(self, sitting: SittingEntry | None) -> dict[str, Fact]:
        if not sitting:
            return {}
        day, at, place = sitting.event.date, sitting.event.at, sitting.event.place
        hour = "" if at is None else self.tx.phrase("filing_gists", "time", at=at)
        return {"hearing_on": day, "hearing_at": hour, "hearing_place": place}

    def _receipt(self) -> Iterator[Issued]:
        """It asks for the fee, and so matters until that is paid or the filing is over."""
        standing = FilingStatus(self.application, self.calendar, date.max)
        if not standing.is_pending or standing.fee in (None, standing.fee_paid):
            return
        sent = queue.messages_of(self.tx, self.file.id, private_links.RECEIPT)
        if (quoted := self.application.fee) and any(e.status is not Status.CANCELLED for e in sent):
            yield Issued(
                key="receipt",
                title=self.tx.phrase("filing_papers", "receipt"),
                facts={"fee": standing.fee},
                labels=_LABELS,
                remedy=self.tx.phrase("filing_remedies", "receipt"),
                tell=[self.file.applicant.name],
                facts_then=lambda: {"fee": quoted},
            )

    def _is_history(self, entry: Entry) -> bool:
        return papers.is_history(self.tx, self.file, entry)

    def _named(self, entry: Entry) -> EventPaper:
        event = entry.event
        if type(event) in papers.PAPERS:
            name = papers.title_of(self.tx, self.file, event)
        else:
            name = self.tx.phrase("filing_papers", event.name())
        return EventPaper(entry=entry, name=name, tell=self._holders(entry))

    def _holders(self, entry: Entry) -> Sequence[str]:
        event, sides = entry.event, ["applicant", "owner"]
        applicant, owner = (str(each) for each in self._names().values())
        others = self.tx.phrase("filing_holders", "others", type=event.name())
        if isinstance(event, events.OwnerSentDecision):
            return [owner or applicant]
        if isinstance(event, (*_PROOFS, events.NewspaperPublished)):
            owner, sides = "", []
        former = former_parties(self.history, entry, self.said, sides)
        return list(dict.fromkeys(filter(None, (applicant, owner, *former, others))))

    def _remedy(self, entry: Entry) -> str:
        is_signed = type(entry.event) in papers.DECIDED
        return self.tx.phrase("filing_remedies", "signed" if is_signed else entry.event.name())


def _was_given(event: Event, to: Callable[[Iterable[bool]], bool]) -> bool:
    """`to` is `any` or `all` of those who must have it."""
    if isinstance(event, events.ReviewNoticed):
        return to((event.to_holder, event.to_abutters, event.to_town_boards))
    return True
