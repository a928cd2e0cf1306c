"""A call that a person took: their link, and logging it or marking it "no spill"."""

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries, private_links
from service.core.journal.records import town_record
from service.core.outbox import queue
from service.core.outbox.blocked_addresses import fault_at
from service.core.outbox.models import Audience, Rank
from service.core.outbox.queue import Draft, Route
from service.core.providers.sending import Channel
from service.releases import notices
from service.releases.inbound_calls import reporting
from service.releases.inbound_calls.models import CallOutcome, InboundCall
from service.releases.intake import Report
from service.releases.models import Release
from service.releases.updates import Details, add_details
from service.town.contacts import directory
from service.town.contacts.directory import ContactOnDuty
from workflows.common.addresses import is_textable

CALL_TAKEN = "call_taken"


def link_purpose(call: InboundCall) -> str:
    return f"call {call.sid}"


def take(tx: Transaction, call: InboundCall, number: str) -> None:
    """The link goes at once, so that it can be filled in while they talk."""
    if call.taken_at:
        return
    people = directory.with_address(tx, number)[:1]
    call.taken_at, call.is_settled = tx.now, False
    call.taken_by = tx.phrase("calls", "taker", person=people[0] if people else None, number=number)
    if call.record_id:
        return
    # Staff may have cleared it while it rang, knowing nothing of what it was about.
    call.outcome, call.listed_at, call.dealt_with_by = CallOutcome.OPEN, call.started_at, ""
    # A dispatch line that is no contact's, or a bare landline, may take no text.
    routes = _written_routes(people) or _written_routes(
        directory.first_step(tx, people[0].body if people else tx.town.escalation.lead)
    )
    if not people and is_textable(number) and not fault_at(tx, Channel.SMS, number):
        routes.append(Route(Channel.SMS, number, call.taken_by, Audience.STAFF))
    town_id, drafts = town_record(tx).id, []
    tokens = private_links.tokens_for(tx, town_id, link_purpose(call), (r.address for r in routes))
    for route in routes:
        link = tx.url(f"/calls/{call.id}/p/{tokens[route.address]}")
        words = queue.compose(tx, CALL_TAKEN, route.channel, call=call, link=link)
        drafts.append(Draft(route, words, urgent=True, rank=Rank.ALERT))
    queue.enqueue(tx, town_id, CALL_TAKEN, drafts, round=call.sid)


def _written_routes(people: list[ContactOnDuty]) -> list[Route]:
    """As staff, since a link that fails is no reason to ring someone who is on the phone."""
    routes = [
        route
        for person in people
        for route in [r for r in person.routes if r.channel is not Channel.VOICE] or person.spare
    ]
    return [Route(r.channel, r.address, r.recipient, Audience.STAFF) for r in routes]


def log(tx: Transaction, call: InboundCall, said: Report, actor: str, *, joins: bool) -> Release:
    """A call that has a release already adds to it. With `joins`, so does one about an open one."""
    earlier = reporting.open_report_of(tx, call) if joins else None
    if not (release := tx.find(Release, call.record_id) or earlier):
        call.dealt_with_by = actor
        return reporting.report_as(tx, call, said, actor, CallOutcome.LOGGED)
    if not call.record_id:
        reporting.file_under(tx, call, release, CallOutcome.ADDED)
    elif call.outcome in (CallOutcome.UNLOGGED, CallOutcome.NO_SPILL):
        call.outcome = CallOutcome.LOGGED
        _set_doubt(tx, release, "logged_late", actor)
    call.listed_at, call.dealt_with_by = None, actor
    details = Details(
        text=said.description,
        location=said.location,
        amount=said.amount,
        reporter_name=said.reporter_name,
        reporter_phone=said.reporter_phone,
        reporter_responsible=said.reporter_responsible,
    )
    add_details(tx, release, details, actor)
    return release


def mark_no_spill(tx: Transaction, call: InboundCall, actor: str) -> None:
    """Once it has paged, those who were paged are told. Calling them off is the lead body's."""
    if call.outcome is CallOutcome.NO_SPILL:
        return
    if call.record and call.outcome is not CallOutcome.UNLOGGED:
        raise Refusal("calls.already_reported", reference=call.record.reference)
    call.outcome, call.listed_at, call.dealt_with_by = CallOutcome.NO_SPILL, None, actor
    if release := tx.find(Release, call.record_id):
        entries.append(tx, release.id, "call_no_spill", actor)
        reporting.pass_on(tx, release, _set_doubt(tx, release, "no_spill", actor))


def clear(call: InboundCall, actor: str) -> None:
    """Off the board. A call that a person took leaves it only by being logged or marked."""
    if call.awaits_log or call.outcome is CallOutcome.UNLOGGED:
        raise Refusal("calls.log_it_first")
    if call.listed_at:
        call.listed_at, call.dealt_with_by = None, actor


def _set_doubt(tx: Transaction, release: Release, key: str, actor: str) -> str:
    words = reporting.doubt(tx, key, actor=actor)
    release.unusable_answers = {**(release.unusable_answers or {}), notices.CALL_DOUBT: words}
    return words
