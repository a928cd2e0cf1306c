"""What is done about an e-mail, which depends on who sent it and what it answers."""

import re
from dataclasses import replace

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.languages import switch_to
from service.core.outbox.models import REPLY, Audience, Message
from service.materials.reading import reader
from service.releases.alerts.sending import ALERT
from service.releases.complainants import complained_of
from service.releases.inbound_mail.reading import Letter
from service.releases.inbound_mail.repeats import file_repeat
from service.releases.inbound_sms import conversations, languages, new_report
from service.releases.inbound_sms.from_reporters import answer_reporter
from service.releases.inbound_sms.from_responders import NAMEABLE_FOR, answer_responder
from service.releases.inbound_sms.receiving import ignore_machine
from service.releases.inbound_sms.replies import Answer, IncomingText, sms_part
from service.releases.intake import Report, report_release
from service.releases.lookup import outstanding_confirmation
from service.releases.models import Release
from service.releases.responders.actions import paged_in
from workflows.conversation.keywords import Command, Reply
from workflows.conversation.machine import Heard, Situation, hear
from workflows.mail.answers import tells_of_fresh_spill
from workflows.mail.machines import is_routine
from workflows.mail.senders import Proof

#: Outcomes. The last is a reply that only a person can act on.
AUTOMATIC, UNPROVEN, FILED = "automatic", "unproven", "filed"

_OF_RESPONDERS = (Command.ACKNOWLEDGE, Command.STAND_DOWN, Command.NO_RELEASE, Command.UNDO)
#: A responder's words in reply to anything else are about paperwork, and wait for the desk.
_OF_THE_SCENE = (ALERT, REPLY, "update")
_OF_SIGNING = re.compile(r"sign|confirm|firma|assina", re.IGNORECASE)


def act_on(tx: Transaction, letter: Letter, text: IncomingText, reply: Reply) -> Answer:
    origin, answered = letter.origin, tx.find(Message, letter.origin.answered_id)
    if origin.is_echo:
        record_id = answered.record_id if answered else None
        return Answer(AUTOMATIC, record_id=record_id, is_listed=origin.is_echo_unsure)
    if origin.is_automatic and is_routine(text.body, reader(tx)):
        return Answer(AUTOMATIC, is_listed=True)
    if origin.is_automatic and (repeat := file_repeat(tx, letter, text)):
        return repeat
    if is_doubted(letter):
        return only_triage(tx, letter, text, reply)
    if origin.proof is Proof.SPF:
        return _as_newcomer(tx, text, reply)
    if not answered or (answered.cause == REPLY and answered.record.kind == "town"):
        return _converse(tx, text, reply, as_responder=True)
    text = replace(text, about=answered.record)
    is_paged = tx.now - answered.record.created_at < NAMEABLE_FOR and paged_in(
        tx, answered.record_id, text.sender
    )
    is_public = answered.audience in (Audience.REPORTER, Audience.TYPED)
    if is_public and any(
        each.id == answered.record_id for each in conversations.releases_of(tx, text.sender)
    ):
        return _converse(tx, text, reply, as_responder=reply.command in _OF_RESPONDERS)
    if not is_paged and (is_public or reply.command not in _OF_RESPONDERS):
        return _file(tx, text, reply, answered)
    answer = _converse(tx, text, reply, as_responder=True)
    is_paperwork = answer.outcome == "note" and answered.cause not in _OF_THE_SCENE
    return replace(answer, is_listed=answer.is_listed or is_paperwork)


def is_doubted(letter: Letter) -> bool:
    return letter.origin.is_automatic or letter.origin.proof is Proof.NONE


def only_triage(tx: Transaction, letter: Letter, text: IncomingText, reply: Reply) -> Answer:
    """It may open a report. It changes none, and its sender is never written to."""
    is_automatic = letter.origin.is_automatic
    # A newsletter's pictures are no photos of a spill.
    if not _is_report(tx, text, reply, photos=0 if is_automatic else text.photo_count):
        return Answer(AUTOMATIC if is_automatic else UNPROVEN, is_listed=True)
    release = _open_report(tx, text, reply, is_named=True)
    return Answer("report", record_id=release.id, is_listed=text.has_documents)


def _as_newcomer(tx: Transaction, text: IncomingText, reply: Reply) -> Answer:
    """It is answered, and the answer's reply address is its proof from then on."""
    languages.follow_sender(tx, text, reply, None)
    if not _is_report(tx, text, reply, photos=text.photo_count):
        return Answer("no_report", (sms_part(tx, "no_report", "sms"),), is_listed=True)
    return replace(new_report.report(tx, text, reply, None), is_listed=text.has_documents)


def _converse(tx: Transaction, text: IncomingText, reply: Reply, *, as_responder: bool) -> Answer:
    record_id = text.about.id if text.about else None
    if away := ignore_machine(tx, text, reply):
        return replace(away, record_id=record_id, is_listed=True)
    # Nothing blocks an address as STOP does a number, and an answer may hide inside a quotation.
    is_blank = text.about and not (text.body or text.has_media or text.has_documents)
    if is_blank or reply.command in (Command.STOP, Command.START):
        return Answer(FILED, record_id=record_id, is_listed=True)
    answer = answer_responder(tx, text, reply) if as_responder else None
    answer = answer or answer_reporter(tx, text, reply)
    answer = replace(answer, record_id=answer.record_id or record_id)
    release = tx.find(Release, answer.record_id)
    is_awaited = bool(
        release
        and answer.outcome not in ("report", "note", "acknowledgement")
        and outstanding_confirmation(tx, release)
    )
    is_photographed = is_awaited and text.uploads and _OF_SIGNING.search(text.body)
    if not (text.has_documents or is_photographed):
        return answer
    words = sms_part(tx, "by_mail", "document", release=release, is_awaited=is_awaited)
    return replace(answer, parts=(*answer.parts, words), is_listed=True)


def _file(tx: Transaction, text: IncomingText, reply: Reply, answered: Message) -> Answer:
    """It waits for staff. A fresh spill in it is reported as well."""
    is_fresh = reply.command is Command.SPILL or tells_of_fresh_spill(text.body, reader(tx))
    answer, opened = Answer(FILED, record_id=answered.record_id), None
    if is_fresh and _is_report(tx, text, reply, photos=0):
        if complained_of(tx, [answered.record_id]):
            # Any member of staff can read a release, and not all may know who complained.
            opened = _open_report(tx, text, reply, is_named=False).reference
        else:
            switch_to(answered.language)
            answer = new_report.report(tx, text, reply, None)
            opened = tx.session.get_one(Release, answer.record_id).reference
    entries.append(tx, answered.record_id, "mail_filed", answered.recipient, opened=opened)
    return replace(answer, is_listed=True)


def _is_report(tx: Transaction, text: IncomingText, reply: Reply, *, photos: int) -> bool:
    return hear(text.body, reply, Situation(), reader(tx), photos=photos) is Heard.NEW_SPILL


def _open_report(tx: Transaction, text: IncomingText, reply: Reply, *, is_named: bool) -> Release:
    report = Report(
        via=text.via,
        description=text.body,
        reporter_name=text.sender_name if is_named else "",
        reporter_email=text.sender if is_named else "",
        sender=text.sender or "no sender",
        insists=reply.command is Command.SPILL and not reply.rest,
        notified_at=text.sent_at,
        is_unanswerable=True,
    )
    release = report_release(tx, report, "the reporter")
    text.keep_photos(tx, release.id, "the reporter")
    return release
