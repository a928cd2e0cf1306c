"""§ 290-9B: the written confirmation, and passing it to those who must have it."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import date, datetime
from typing import Any

import sqlalchemy as sa

from service import limits
from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Installation, Transaction
from service.core.journal import entries
from service.core.journal.attachments import attach, file_scan
from service.core.journal.models import Attachment
from service.core.obligations import ledger, timers
from service.core.obligations.timers import Due
from service.core.outbox import queue
from service.core.outbox.queue import Draft
from service.core.providers.sending import Channel
from service.materials.reading import read
from service.releases import issued_papers, joint_confirmations, notices, pdfs, updates
from service.releases.alerts import sending
from service.releases.deadlines import sync_deadlines
from service.releases.lookup import live_obligation
from service.releases.models import Confirmation, Release
from service.releases.witness_privacy import (
    AccusedView,
    WholeView,
    confirmation_to_file,
    view_for,
    view_for_operator,
)
from service.town.contacts import directory
from workflows.conversation.updates import how_much
from workflows.releases.duties import CONFIRMATION
from workflows.triage import HazardClass

#: A background job that makes the PDF, and the message that carries it.
CONFIRMED = "confirmed"
FILES = PDF, SCAN = "confirmation", "scan"


@dataclass(frozen=True, kw_only=True)
class Statement:
    """What is signed. The first three default to the record's, and otherwise correct it."""

    signed_by: str
    description: str = ""
    location: str = ""
    amount: str = ""
    actions_taken: str = ""
    prevention: str = ""


def facts_to_sign(release: Release) -> dict[str, str]:
    """What a confirmation says unless its signer changes it."""
    return {
        "description": release.description,
        "location": release.location,
        "amount": how_much(release.amount, release.gallons, release.pounds),
    }


def confirm(
    tx: Transaction,
    release: Release,
    statement: Statement,
    via: str,
    actor: str,
    *,
    received_at: datetime | None = None,
    scan_id: int | None = None,
    holder: str | None = None,
) -> None:
    """A late one is accepted and stays late. A second one is an amendment.

    `holder` is that of the link or the phone by which it was signed.
    """
    if holder is not None:
        view = view_for(tx, release, holder)
    else:
        view = (view_for_operator if release.party_name else WholeView)(tx, release)
    said, amount = view.unmasked(asdict(statement)), release.amount
    # A party whom staff named can download it, and must not learn from it who reported them.
    facts = facts_to_sign(view.release if isinstance(view, AccusedView) else release)
    edits = {name: said[name] for name in facts if said[name] not in ("", facts[name])}
    said |= facts | edits
    latest = release.confirmations[-1] if release.confirmations else None
    if latest and not scan_id:
        is_repeat = all(getattr(latest, name) == said[name] for name in said)
        # The same words are an amendment if the class or the material has changed under them.
        if is_repeat and not issued_papers.changed_since(tx, release, latest):
            return
        if len(release.confirmations) >= limits.CONFIRMATIONS_PER_RELEASE:
            raise Refusal("release_refusals.amended_too_often")
    details = updates.Details(
        account=edits.get("description", ""),
        location=edits.get("location", ""),
        amount=edits.get("amount", ""),
    )
    with issued_papers.reviewed_after(tx, release):
        updates.add_details(tx, release, details, actor)
        if "amount" not in edits and release.amount != amount:
            said["amount"] = release.amount  # They changed it in the account.
        row = Confirmation(**said, via=via, received_at=received_at or tx.now, scan_id=scan_id)
        release.confirmations.append(row)
        release.prevention = said["prevention"] or release.prevention
        release.last_written_at, release.has_papers = tx.now, True
        how = {"via": via, "received_at": row.received_at, "holder": holder}
        times = {"notified_at": release.notified_at, "released_on": release.released_on}
        entries.append(tx, release.id, issued_papers.SIGNED, actor, **said, **how, **times)
        # Days later, "cleaned up with bleach" is for a person to judge. It wakes nobody.
        account = read(tx, f"{statement.actions_taken}\n{statement.prevention}")
        if account.hazard_class is HazardClass.HAZARDOUS and not release.urgent_since:
            release.class_doubtful = True
        sync_deadlines(tx, release)
        joint_confirmations.follow(tx, release)
    timers.set_timer(tx, release.id, CONFIRMED, tx.now, key=str(row.id))


def confirm_on_paper(
    tx: Transaction,
    release: Release,
    statement: Statement,
    received_on: date,
    scan: bytes,
    actor: str,
) -> bool:
    """False if just this is on file already. With other details, the same scan is refused."""
    too_early = say("release_refusals.paper_too_early")
    at = arrival_of_paper(tx, received_on, release.notified_at, too_early)
    attachment = file_scan(tx, release.id, SCAN, f"{release.reference}-scan", scan, actor)
    if same := next((row for row in release.confirmations if row.scan_id == attachment.id), None):
        came_on = ledger.business_calendar(tx).local_date(same.received_at)
        typed = ("signed_by", "actions_taken", "prevention")
        if came_on == received_on and all(getattr(same, n) == getattr(statement, n) for n in typed):
            return False
        raise Refusal("follow_up.scan_on_file", signer=same.signed_by, day=came_on, field="scan")
    confirm(tx, release, statement, "paper", actor, received_at=at, scan_id=attachment.id)
    # A chasing letter comes back with its link printed on it, and the scan is kept.
    issued_papers.end_letters_link(tx, release, "letter_link_ended")
    return True


def arrival_of_paper(tx: Transaction, day: date, earliest: datetime, too_early: str) -> datetime:
    """A paper counts from the end of the day on which it came in."""
    calendar = ledger.business_calendar(tx)
    if day > tx.today:
        raise Refusal("release_refusals.paper_in_future", field="received_on")
    if day < calendar.local_date(earliest):
        raise Refusal.worded(too_early, field="received_on")
    return min(calendar.end_of(day), tx.now)


def make_pdf(installation: Installation, due: Due) -> Callable[[Transaction], None]:
    with installation.reading() as tx:
        release = tx.session.get_one(Release, due.record_id)
        document = confirmation_to_file(tx, release, int(due.key))
    content = document.render(installation)

    def store_and_send(tx: Transaction) -> None:
        attach(
            tx,
            due.record_id,
            kind=PDF,
            filename=document.filename,
            content_type="application/pdf",
            content=content,
            actor=entries.SYSTEM,
        )
        pass_on(tx, tx.session.get_one(Release, due.record_id), int(due.key))

    return store_and_send


def pass_on(tx: Transaction, release: Release, confirmation_id: int) -> None:
    """To each body that has not had it. A contact with no e-mail is texted a link to it."""
    row = tx.session.get_one(Confirmation, confirmation_id)
    filename = pdfs.confirmation_filename(release, row)
    stored = sa.select(Attachment.id).filter_by(record_id=release.id, filename=filename)
    if row not in release.confirmations or not (pdf_id := tx.session.scalar(stored)):
        return
    bodies = lacking(tx, release, row)
    routes = directory.letter_routes(tx, bodies)
    links = sending.links_for(tx, release.id, routes)
    files = (pdf_id, row.scan_id) if row.scan_id else (pdf_id,)
    owed = live_obligation(tx, release, CONFIRMATION)
    state = owed and owed.state(tx.now)
    context: dict[str, Any] = {"release": release, "signed": row, "state": state}
    drafts = (
        Draft(
            route,
            queue.compose(tx, CONFIRMED, route.channel, link=links[route.address], **context),
            attachment_ids=files if route.channel is Channel.EMAIL else (),
        )
        for route in routes
    )
    queue.enqueue(tx, release.id, CONFIRMED, drafts, round=str(row.id))
    notices.note_unreachable(tx, release, bodies)


def lacking(tx: Transaction, release: Release, row: Confirmation) -> list[str]:
    if row not in release.confirmations:
        return []
    served = {
        body
        for message in queue.messages_of(tx, release.id, CONFIRMED)
        if message.round == str(row.id) and message.is_live
        for body in message.bodies
    }
    return [body for body in release.terms.confirmation.to if body not in served]
