"""Texts from the public."""

from service.obligations.ledger import obligations_of
from service.releases import correspondents
from service.releases.intake import Report, report_release
from service.site import Transaction
from service.texts.answering import NO_REPORT, Answer, Text, say
from workflows.replies import Command, Reply
from workflows.town import Via
from workflows.triage import HazardClass, triage


def answer_reporter(tx: Transaction, text: Text, reply: Reply) -> Answer:
    if reply.command is Command.TAPBACK:
        return Answer("tapback")
    says_nothing = triage(text.body).hazard_class is HazardClass.NONE or (
        reply.command is Command.ACKNOWLEDGE and not reply.rest
    )
    if says_nothing and not text.media and reply.command is not Command.SPILL:
        return Answer(NO_REPORT, say(tx, NO_REPORT, "sms"))
    report = Report(
        via=Via.TEXT, description=text.body, reporter_phone=text.sender, sender=text.sender
    )
    release = report_release(tx, report, "the reporter")
    words = say(
        tx,
        "receipt",
        "sms",
        reference=release.reference,
        link=tx.site.url(correspondents.private_path(tx, release, text.sender)),
        unproven=False,
        **correspondents.receipt_context(tx, release, obligations_of(tx, release.id)),
    )
    return Answer("report", words, release.id, vital=not release.held)
