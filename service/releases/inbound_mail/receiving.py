"""Taking one e-mail in: it is read with no lock held, and then acted on and kept in one write."""

import logging
from collections.abc import Callable
from datetime import timedelta
from functools import partial

import msgspec
import sqlalchemy as sa

from service import limits
from service.core.installation import Installation, Transaction
from service.core.journal.attachments import has_room
from service.core.languages import ENGLISH, speaking
from service.places.drains.tracing import look_ahead
from service.releases.inbound_mail import routing
from service.releases.inbound_mail.answering import send_answer
from service.releases.inbound_mail.origins import origin_of
from service.releases.inbound_mail.posts import Delivery
from service.releases.inbound_mail.reading import Letter, letter_from
from service.releases.inbound_sms.languages import parse_reply
from service.releases.inbound_sms.models import InboundText
from service.releases.inbound_sms.receiving import UNREAD, row_for, tidied
from service.releases.inbound_sms.replies import Answer, IncomingText, worded_for_mail
from service.toolkit.web.errors import STORAGE_ERRORS
from workflows.conversation.keywords import Reply
from workflows.mail.mime import Mail
from workflows.mail.senders import Proof

log = logging.getLogger(__name__)

Way = Callable[[Transaction, Letter, IncomingText, Reply], Answer]


def receive_mail(installation: Installation, delivery: Delivery) -> int | None:
    """Returns the id of the record that it was about, if any. Raises if it could not be kept."""
    # An e-mail on which our own code fails would come back for three days, and then be lost.
    try:
        letter = _read(installation, delivery)
    except STORAGE_ERRORS:
        raise
    except Exception:
        log.exception("An e-mail could not be taken apart, and is read as plain text.")
        letter = _read(installation, Delivery(b"\n" + delivery.raw))
    look_ahead(installation, letter.text.body)
    for way in (routing.act_on, *(() if letter.origin.is_echo else (routing.only_triage,))):
        try:
            return installation.write(partial(_take, letter=letter, way=way))
        except STORAGE_ERRORS:
            raise
        except Exception:
            log.exception("The e-mail %s could not be acted on.", letter.text.sid)
    return installation.write(partial(_take, letter=letter, way=_leave_to_staff))


def _read(installation: Installation, delivery: Delivery) -> Letter:
    mail = Mail(delivery.raw)
    origin = installation.read(partial(origin_of, mail=mail, delivery=delivery))
    return letter_from(mail, origin, installation.settings, installation.clock.now())


def _take(tx: Transaction, letter: Letter, way: Way) -> int | None:
    earlier = sa.select(InboundText.record_id).filter_by(sid=letter.text.sid)
    if known := tx.session.execute(earlier).first():
        return known[0]
    text = tidied(letter.text)
    with worded_for_mail(), speaking(ENGLISH):
        answer = way(tx, letter, text, parse_reply(text.body))
        row = row_for(tx, text, answer)
        row.is_doubted = routing.is_doubted(letter)
        send_answer(tx, letter, row, answer)
    is_whole = letter.original is letter.without_files or _has_room_for(tx, letter)
    row.original = letter.original if is_whole else letter.without_files
    row.mail = msgspec.to_builtins(letter.particulars) | {"has_its_files": is_whole}
    tx.session.add(row)
    return row.record_id


def _leave_to_staff(_tx: Transaction, _letter: Letter, _text: IncomingText, _: Reply) -> Answer:
    return Answer(UNREAD, is_listed=True)


def _has_room_for(tx: Transaction, letter: Letter) -> bool:
    size = len(letter.original)
    if not has_room(tx.installation, size):
        return False
    if letter.origin.proof is Proof.TOKEN and not letter.origin.is_automatic:
        return True
    kept = sa.select(sa.func.sum(sa.func.length(InboundText.original)))
    spent = tx.session.scalar(kept.where(InboundText.at > tx.now - timedelta(days=30)))
    return (spent or 0) + size <= limits.MAIL_BYTES_PER_30_DAYS
