"""Asking a reporter for what their report lacks."""

from service.core.installation import Transaction
from service.places.locating import place_of
from service.releases.inbound_sms.conversations import TALKING_FOR, is_reporter
from service.releases.inbound_sms.languages import parse_reply
from service.releases.inbound_sms.models import Conversation
from service.releases.inbound_sms.reply_parts import tell
from service.releases.models import Release
from workflows.conversation.keywords import Command
from workflows.conversation.questions import TIMES_ASKED, Question, next_question


def ask_next(tx: Transaction, conversation: Conversation, release: Release) -> str:
    """The next question in words, or nothing once there is none."""
    is_theirs = is_reporter(release, conversation.sender) and not release.no_release_at
    question = next_question(missing_from(tx, release), conversation.asked) if is_theirs else None
    return ask(tx, conversation, question)


def ask(tx: Transaction, conversation: Conversation, question: Question | None) -> str:
    conversation.waiting_for = question
    if not question:
        return ""
    conversation.asked = [*conversation.asked, question]
    return tell(tx, "question", question=question)


def close_question(conversation: Conversation, question: Question) -> None:
    conversation.asked = [*conversation.asked, *[question] * TIMES_ASKED]


def missing_from(tx: Transaction, release: Release) -> set[Question]:
    last_line = parse_reply(release.description.rpartition("\n")[2])
    is_wordless = not release.description or (
        last_line.command is Command.SPILL and not last_line.rest
    )
    place, responsible = place_of(tx, release.id), release.reporter_responsible
    # Responders need these at the time. Later, the written confirmation gives them.
    is_fresh = tx.now - release.received_at < TALKING_FOR
    lacks = {
        Question.WHERE: is_fresh and not (release.location or (place and place.pin)),
        Question.WHAT: is_fresh and is_wordless and not release.materials,
        Question.HOW_MUCH: is_fresh and not (release.amount or release.gallons or release.pounds),
        Question.WHOSE: responsible is None and not (release.party_name or release.confirmations),
        Question.WHEN: release.lacks_its_day and responsible is not False,
        Question.COMPANY: responsible and not (release.facility_name or release.facility_type),
    }
    return {question for question, is_lacking in lacks.items() if is_lacking}
