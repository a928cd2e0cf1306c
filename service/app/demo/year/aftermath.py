"""What follows a report: the state's calls, the cleanup, the confirmation and the closing."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from enum import Enum, auto
from functools import partial
from io import BytesIO
from random import Random

from PIL import Image, ImageDraw

from service.app.demo.invented import CLERK, INVENTED
from service.app.demo.timeline import Timeline
from service.app.demo.year.spills import InventedSpill
from service.core.installation import Transaction
from service.core.obligations.ledger import obligations_of
from service.releases import (
    closing,
    confirmation_reminders,
    confirmations,
    hazard_class,
    notes,
    updates,
)
from service.releases.agency_calls import calls_for
from service.releases.closing import CleanupFinding, Work
from service.releases.confirmations import Statement
from service.releases.duplicate_reports import groups
from service.releases.models import Release
from service.releases.responsible_party import heard_from, waive
from workflows.releases.duties import AGENCY_CALL


class StoryEnding(Enum):
    """What becomes of the written confirmation."""

    ON_TIME = auto()
    LATE = auto()
    ON_PAPER = auto()
    WAIVED = auto()
    MISSING = auto()


_BUSINESS_DAYS = {
    StoryEnding.ON_TIME: (1, 2),
    StoryEnding.LATE: (5, 7),
    StoryEnding.ON_PAPER: (2, 4),
    StoryEnding.WAIVED: (2, 3),
}


@dataclass(frozen=True)
class Aftermath:
    timeline: Timeline
    spill: InventedSpill
    ending: StoryEnding
    random: Random

    def follow(self, release_id: int) -> None:
        now, random = self.timeline.installation.clock.now(), self.random

        def then(at: datetime, act: Callable[[Transaction, Release], object]) -> None:
            self.timeline.act(at, lambda tx: act(tx, tx.session.get_one(Release, release_id)))

        def office_hours(days: int) -> datetime:
            at = time(random.randint(10, 15), random.randrange(60))
            return self.timeline.business_days(days, now, at)

        then(now + timedelta(minutes=random.randint(25, 80)), self._attend)
        if not self.spill.only:
            then(now + timedelta(hours=random.randint(2, 7)), self._clean_up)
        if not self.spill.facility:
            reason = "" if self.spill.only else "Nobody responsible could be found."
            then(office_hours(2), lambda tx, release: see_off(tx, release, reason))
        elif self.ending is not StoryEnding.MISSING:
            days = random.randint(*_BUSINESS_DAYS[self.ending])
            if self.ending is StoryEnding.LATE:
                remind = confirmation_reminders.remind_now
                then(office_hours(days - 1), lambda tx, it: remind(tx, it, CLERK))
            then(office_hours(days), self._confirm)
            then(office_hours(days + 1), lambda tx, it: closing.close(tx, it, "", CLERK))

    def link(self, first_id: int, second_id: int) -> None:
        def act(tx: Transaction) -> None:
            first, second = (tx.session.get_one(Release, id_) for id_ in (first_id, second_id))
            groups.link(tx, first, second, CLERK)
            record_calls(tx, second, f"Covered by the call about {first.reference}.", made=False)

        def close(tx: Transaction) -> None:
            first, second = (tx.session.get_one(Release, id_) for id_ in (first_id, second_id))
            see_off(tx, second, f"The same spill as {first.reference}.")

        now = self.timeline.installation.clock.now()
        self.timeline.act(now + timedelta(minutes=20), act)
        self.timeline.act(self.timeline.business_days(2, now, time(10, 30)), close)

    def _attend(self, tx: Transaction, release: Release) -> None:
        # The operator has opened their link by now, which ends the rationing of their messages.
        for operator in confirmation_reminders.chased(release):
            heard_from(tx, release, operator)
        if note := self.spill.only or self.spill.note:
            notes.add_note(tx, release, note, CLERK)
        if self.spill.only:
            hazard_class.find_no_release(tx, release, CLERK)
        else:
            self._record(tx, release, Work.CONTAINMENT, self.spill.contained)
            record_calls(tx, release, "Spoke to the duty officer (invented).", made=True)
            self.timeline.act(tx.now + timedelta(days=40), partial(_file_forms, release.id))

    def _clean_up(self, tx: Transaction, release: Release) -> None:
        self._record(tx, release, Work.CLEANUP, self.spill.cleaned)

    def _record(self, tx: Transaction, release: Release, work: Work, what: str) -> None:
        facility = INVENTED.facilities.get(self.spill.facility)
        finding = CleanupFinding(tx.now, facility.name if facility else "DPW", what)
        closing.record(tx, release, work, finding, CLERK)

    def _confirm(self, tx: Transaction, release: Release) -> None:
        statement = Statement(
            signed_by=INVENTED.facilities[self.spill.facility].person,
            actions_taken=f"{self.spill.contained} {self.spill.cleaned}",
            prevention=self.spill.prevention,
        )
        if self.ending is StoryEnding.WAIVED:
            waive(tx, release, "Staff took the operator's full account on the spot.", CLERK)
        elif self.ending is StoryEnding.ON_PAPER:
            scan = _scan(release.reference, statement)
            confirmations.confirm_on_paper(tx, release, statement, tx.today, scan, CLERK)
        else:
            confirmations.confirm(tx, release, statement, "link", "the reporter")


def record_calls(tx: Transaction, release: Release, note: str, *, made: bool) -> None:
    for owed in obligations_of(tx, release.id):
        if owed.kind == AGENCY_CALL and owed.is_unsettled:
            at = tx.now if made else None
            updates.record_call(tx, release, CLERK, agency=owed.occurrence, at=at, note=note)


def _file_forms(release_id: int, tx: Transaction) -> None:
    release = tx.session.get_one(Release, release_id)
    for call in calls_for(tx, release):
        if call.has_form:
            updates.answer_form(tx, release, CLERK, agency=call.key, step="filed")


def see_off(tx: Transaction, release: Release, reason: str) -> None:
    """Closes a release for which no confirmation is coming."""
    if closing.ClosingStep.CONFIRMATION in closing.steps_left(tx, release):
        waive(tx, release, reason, CLERK)
    closing.close(tx, release, reason, CLERK)


def _scan(reference: str, statement: Statement) -> bytes:
    sheet, file = Image.new("L", (680, 880), "white"), BytesIO()
    lines = ("INVENTED SAMPLE", reference, statement.actions_taken, statement.signed_by)
    ImageDraw.Draw(sheet).multiline_text((40, 60), "\n\n".join(lines))
    sheet.save(file, "PNG")
    return file.getvalue()
