"""What follows a call, whether Twilio says that it has ended or just falls silent about it."""

from datetime import timedelta

import sqlalchemy as sa

from service import limits
from service.core.installation import Transaction
from service.core.journal.records import town_record
from service.core.languages import speaking
from service.core.obligations.timers import Due, Handler, set_timer
from service.core.outbox import queue
from service.core.outbox.blocked_addresses import has_stopped
from service.core.outbox.models import Audience, Message, Rank
from service.core.outbox.queue import Draft, Route
from service.core.outbox.quotas import Quota
from service.core.providers.sending import Channel
from service.releases import reporter_messages
from service.releases.inbound_calls import reporting
from service.releases.inbound_calls.models import CallOutcome, InboundCall
from service.releases.inbound_calls.script import Step
from service.releases.inbound_sms import conversations, questions
from service.releases.inbound_sms.models import Conversation
from service.releases.inbound_sms.reply_parts import facts_for, tell
from service.releases.models import Release
from workflows.common.addresses import is_textable
from workflows.conversation.questions import Question
from workflows.releases.calls import settles_at
from workflows.town.profile import Via

CALL_DUE = "call_due"
CALL_MISSED, AFTER_CALL = "call_missed", "after_call"
_MISSED_TEXTS = Quota(
    timedelta(days=1), limits.MISSED_CALL_TEXTS_PER_DAY, limits.MISSED_CALL_TEXTS_PER_CALLER
)


def settle_later(tx: Transaction, call: InboundCall) -> None:
    """After anything that Twilio says of it. A late answer takes back "nothing was reported"."""
    town_id = town_record(tx).id
    if call.ended_at and (call.record_id or call.taken_at):
        queue.cancel(tx, town_id, Message.cause == CALL_MISSED, Message.round == call.sid)
    if not call.is_settled:
        at = settles_at(call.ended_at, call.heard_at, awaits_log=call.awaits_log)
        set_timer(tx, town_id, CALL_DUE, at, call.sid)


def settle(tx: Transaction, due: Due) -> None:
    call = tx.session.scalar(sa.select(InboundCall).filter_by(sid=due.key))
    if not call or call.is_settled:
        return
    if call.awaits_log:
        _page_unless_logged_apart(tx, call)
    elif call.outcome is CallOutcome.OPEN:
        _text_how_to_report(tx, call)
    elif call.outcome in (CallOutcome.REPORTED, CallOutcome.ADDED):
        _go_on_by_text(tx, call, tx.session.get_one(Release, call.record_id))
    call.is_settled = True


HANDLERS: dict[str, Handler] = {CALL_DUE: settle}


def _page_unless_logged_apart(tx: Transaction, call: InboundCall) -> None:
    """Staff may have used their own form, with the caller's number, and not the call's link."""
    logged = sa.select(Release).where(
        Release.received_at >= call.started_at,
        Release.reporter_phone == call.caller,
        Release.via == Via.PHONE,
        ~sa.exists().where(InboundCall.record_id == Release.id),
    )
    if call.caller and (release := tx.session.scalar(logged.limit(1))):
        reporting.file_under(tx, call, release, CallOutcome.LOGGED)
    else:
        reporting.report(tx, call, "", reporting.doubt(tx, "unlogged", call=call))


def _text_how_to_report(tx: Transaction, call: InboundCall) -> None:
    if not is_textable(call.caller) or has_stopped(tx, Channel.SMS, call.caller):
        return
    sent = sa.select(Message.address).filter_by(audience=Audience.REPORTER, cause=CALL_MISSED)
    if _MISSED_TEXTS.is_used_up(tx, call.caller, sent, Message.created_at):
        return
    earlier = reporting.open_report_of(tx, call)
    # A report that they have made since needs no such advice.
    if earlier and earlier.received_at > call.started_at:
        return
    language = call.language or (earlier.language if earlier else "")
    words = queue.compose(tx, CALL_MISSED, Channel.SMS, language=language, earlier=earlier)
    route = Route(Channel.SMS, call.caller, "the caller", Audience.REPORTER)
    draft = Draft(route, words, urgent=True, rank=Rank.REPLY)
    queue.enqueue(tx, town_record(tx).id, CALL_MISSED, [draft], round=call.sid)


def _go_on_by_text(tx: Transaction, call: InboundCall, release: Release) -> None:
    """Whatever the call left unasked or unheard is asked as it would be of someone who texted."""
    talking, holder = tx.session.get(Conversation, call.caller), None
    if talking and talking.release_id == release.id:
        holder = conversations.holder_of(release, call.caller)
    if not (talking and holder) or talking.waiting_for in conversations.CONFIRMING:
        return
    for said in call.speech:
        if said["is_clear"] and said["question"] in list(Question):
            questions.close_question(talking, Question(said["question"]))
    has_texted_since = talking.waiting_for and talking.last_at > call.started_at
    if holder.unproven or has_texted_since:
        return
    talking.last_at = tx.now
    with speaking(release.language):
        question = questions.ask_next(tx, talking, release)
        facts = facts_for(tx, release, call.caller)
        read_back = tell(tx, "as_it_stands", reference=release.reference, facts=facts)
    if question or not (Step.REVIEW in call.asked or call.is_unrecorded):
        reporter_messages.write(
            tx,
            release,
            AFTER_CALL,
            [holder],
            round=call.sid,
            read_back=read_back,
            question=question,
        )
