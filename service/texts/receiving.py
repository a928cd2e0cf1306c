"""Deciding what a text is, acting on it, and answering."""

from dataclasses import dataclass

import sqlalchemy as sa

from service.obligations.ledger import obligations_of
from service.outbox.queue import compose
from service.providers.sending import Channel
from service.releases import correspondents, responsibility
from service.releases.intake import Report, report_release
from service.releases.models import Correspondent, Release
from service.site import Transaction
from service.texts.models import InboundText
from workflows.town import Via
from workflows.triage import HazardClass, triage

NO_REPORT = "no_report"


@dataclass(frozen=True)
class Text:
    sid: str
    sender: str
    body: str
    media: tuple[str, ...] = ()


def receive_text(tx: Transaction, text: Text) -> str:
    """Returns the reply, which is empty if there is to be none."""
    if earlier := tx.session.scalar(sa.select(InboundText).filter_by(sid=text.sid)):
        return earlier.reply
    typed = sa.select(Correspondent).filter_by(address=text.sender, unproven=True)
    for row in tx.session.scalars(typed).all():
        responsibility.heard_from(tx, tx.session.get_one(Release, row.release_id), row)
    row_ = InboundText(sid=text.sid, at=tx.now, sender=text.sender, body=text.body)
    if triage(text.body).hazard_class is HazardClass.NONE and not text.media:
        row_.outcome, row_.reply = NO_REPORT, compose(tx, NO_REPORT, Channel.SMS).text
    else:
        report = Report(via=Via.TEXT, description=text.body, reporter_phone=text.sender)
        release = report_release(tx, report, "the reporter")
        row_.outcome, row_.record_id = "report", release.id
        row_.reply = compose(
            tx,
            "receipt",
            Channel.SMS,
            reference=release.reference,
            link=tx.site.url(correspondents.private_path(tx, release, text.sender)),
            unproven=False,
            **correspondents.receipt_context(tx, release, obligations_of(tx, release.id)),
        ).text
    tx.session.add(row_)
    return row_.reply
