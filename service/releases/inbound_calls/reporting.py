"""Making a report of a call, and adding to one."""

from dataclasses import replace
from typing import Any

from service import limits
from service.core.installation import Transaction
from service.core.journal import entries
from service.materials.reading import read
from service.releases import notices
from service.releases.deadlines import sync_deadlines
from service.releases.hazard_class import change_class
from service.releases.inbound_calls.models import CallOutcome, InboundCall
from service.releases.inbound_sms import conversations
from service.releases.inbound_sms.replies import IncomingText
from service.releases.intake import Report, report_release
from service.releases.models import Release
from workflows.common.addresses import is_textable
from workflows.releases.calls import STILL_IN_MIND_FOR
from workflows.town.profile import Via
from workflows.triage import HazardClass

CALLER = "the reporter"
#: Withheld numbers count as one sender, or withholding would be a way round flood control.
_WITHHELD = "withheld"


def report(tx: Transaction, call: InboundCall, words: str, doubt: str = "") -> Release:
    """With a `doubt` it pages whatever the words say, and the alert gives that doubt first."""
    said = Report(
        via=Via.PHONE,
        description=words,
        reporter_phone=call.caller,
        sender=call.caller or _WITHHELD,
        insists=bool(doubt),
        unusable_answers={notices.CALL_DOUBT: doubt} if doubt else None,
    )
    outcome = CallOutcome.UNLOGGED if call.taken_at else CallOutcome.REPORTED
    return report_as(tx, call, said, entries.SYSTEM if call.taken_at else CALLER, outcome)


def report_as(
    tx: Transaction, call: InboundCall, said: Report, actor: str, outcome: CallOutcome
) -> Release:
    """The Town had its notice when the phone rang, so the clocks run from then."""
    said = replace(said, via=Via.PHONE, notified_at=call.started_at, language=call.language)
    if not (said.location or said.sender):
        # Whoever logs it need fill in only what happened, and often says where in that.
        place = read(tx, said.description).place or ""
        said = replace(said, location=place[: limits.SHORT_TEXT_CHARACTERS])
    release = report_release(tx, said, actor)
    file_under(tx, call, release, outcome)
    if is_textable(release.reporter_phone):
        conversations.begin(tx, IncomingText(call.sid, release.reporter_phone, ""), release)
    return release


def file_under(tx: Transaction, call: InboundCall, release: Release, outcome: CallOutcome) -> None:
    call.record, call.record_id = release.record, release.id
    call.outcome, call.is_settled = outcome, False
    call.listed_at = call.started_at if outcome is CallOutcome.UNLOGGED else None
    details = {"at": tx.phrase("calls", "time", at=call.started_at), "taken_by": call.taken_by}
    details |= {"outcome": outcome, "phone": call.caller, "sid": call.sid}
    entries.append(tx, release.id, "phoned", entries.SYSTEM, **details)


def open_report_of(tx: Transaction, call: InboundCall) -> Release | None:
    """The caller's own latest report, while they may still have it in mind."""
    for release in conversations.releases_of(tx, call.caller)[:1] if call.caller else ():
        is_open = not (release.closed_at or release.no_release_at)
        is_recent = abs(call.started_at - release.received_at) < STILL_IN_MIND_FOR
        if is_open and is_recent and release.reporter_phone == call.caller:
            return release
    return None


def doubt(tx: Transaction, key: str, /, **context: Any) -> str:
    return tx.phrase("call_doubts", key, **context)


def page_in_doubt(tx: Transaction, release: Release, why: str) -> None:
    """What could not be understood may be what makes it hazardous."""
    if not release.hazard_class.is_urgent:
        change_class(tx, release, HazardClass.UNKNOWN, entries.SYSTEM, why)
        notices.notify(tx, release)
        sync_deadlines(tx, release)


def pass_on(tx: Transaction, release: Release, story: str) -> None:
    """News of the call itself, for those who were told. It is not read for facts."""
    round = f"call {release.record.journal_length}"
    notices.follow_up(tx, release, "update", notices.notices_of(tx, release), round, story=story)
