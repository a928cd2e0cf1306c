"""The answer to an e-mail: one message, with all that texts would have said."""

from datetime import timedelta

import sqlalchemy as sa

from service import limits
from service.core.installation import Transaction
from service.core.journal.models import Record
from service.core.journal.records import town_record
from service.core.journal.tokens import without_tokens
from service.core.outbox import queue
from service.core.outbox.models import REPLY, Audience, Rank
from service.core.outbox.queue import Draft, Route, Words
from service.core.outbox.quotas import Quota
from service.core.providers.sending import Channel
from service.releases.inbound_mail.reading import Letter
from service.releases.inbound_sms.answering import is_looping
from service.releases.inbound_sms.models import Conversation, InboundText
from service.releases.inbound_sms.replies import Answer
from workflows.common.text import one_line
from workflows.mail.own_words import bare_subject

_ANSWERS = Quota(timedelta(days=1), limits.MAIL_ANSWERS_PER_DAY, limits.MAIL_ANSWERS_PER_DAY)


def send_answer(tx: Transaction, letter: Letter, row: InboundText, answer: Answer) -> None:
    """It goes to the address whose words they count as, and never to a Reply-To or a Cc."""
    parts = [each for each in (*answer.parts, answer.question) if each]
    if not parts or _is_endless(tx, row) or (not answer.vital and is_looping(tx, row)):
        return
    record = tx.find(Record, answer.record_id)
    context = {
        "parts": parts,
        "reference": record.reference if record and record.kind != "town" else "",
        "topic": bare_subject(letter.particulars.subject)[:120],
        "late_from": letter.text.sent_at,
    }
    subject, body = (
        tx.render(f"messages/by_mail/{name}.txt", **context) for name in ("subject", "body")
    )
    route = Route(Channel.EMAIL, row.sender, "the sender of an e-mail", Audience.REPORTER)
    draft = Draft(route, Words(body, one_line(subject), letter.message_id), rank=Rank.REPLY)
    queue.enqueue(tx, answer.record_id or town_record(tx).id, REPLY, [draft], round=row.sid)
    row.reply, row.by_outbox = without_tokens("\n".join(parts)), True
    if answer.question and (talking := tx.session.get(Conversation, row.sender)):
        # Nothing that was sent before the question left can answer it.
        talking.asked_at = tx.now if row.picked_up_at else None


def _is_endless(tx: Transaction, row: InboundText) -> bool:
    """A robot that does not say that it is one gets a day's worth of answers, and no more."""
    answered = sa.select(InboundText.sender).filter_by(sender=row.sender, by_outbox=True)
    return _ANSWERS.is_used_up(tx, row.sender, answered, InboundText.at)
