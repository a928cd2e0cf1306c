"""The written confirmation by text, for someone with no browser."""

from service import limits
from service.errors import Refusal
from service.releases import amendments, confirmations, notices
from service.releases.clocks import settle
from service.releases.lookup import live_obligation
from service.releases.models import Release
from service.site import Transaction
from service.texts import conversations
from service.texts.answering import Answer, Text, say
from service.texts.models import Conversation
from workflows.conversation import is_courtesy
from workflows.releases import CONFIRMATION, RETENTION
from workflows.text import one_line

PARTS = ("actions_taken", "prevention", "signed_by")
_LONGEST_NAME_WORDS = 8


def start(tx: Transaction, text: Text, releases: list[Release]) -> Answer:
    owing = [release for release in releases if _owes(tx, release, text.sender)]
    if len(owing) != 1:
        return Answer("confirming", say(tx, "to_reporter", "confirm_which", releases=owing))
    return _ask(tx, conversations.begin(tx, text.sender, owing[0]), PARTS[0])


def carry_on(tx: Transaction, text: Text, conversation: Conversation) -> Answer:
    release, part = conversation.release, conversation.waiting_for
    assert part
    if not _owes(tx, release, text.sender):
        conversation.waiting_for = None
        return Answer("confirming", say(tx, "to_reporter", "confirm_which", releases=[]))
    words = "" if part == "prevention" and text.body.strip(" .").lower() == "skip" else text.body
    if is_courtesy(text.body):
        return _ask(tx, conversation, part)
    if part == "signed_by":
        if len(words.split()) > _LONGEST_NAME_WORDS or not any(map(str.isalpha, words)):
            # More of the last answer, which a carrier or a thumb sent apart.
            last = list(conversation.statement)[-1]
            more = f"{conversation.statement[last]}\n{words}"[: limits.LONG_TEXT_CHARACTERS]
            conversation.statement = conversation.statement | {last: more.strip()}
            return _ask(tx, conversation, part)
        return _sign(tx, conversation, one_line(words)[: limits.SHORT_TEXT_CHARACTERS])
    conversation.statement = conversation.statement | {part: words}
    if part == "actions_taken":
        # "Mopped up the diesel" may be the first that anyone has heard of diesel.
        amendments.read_again(tx, release, words, hazards_only=True)
        notices.notify(tx, release)
        settle(tx, release)
        if not release.prevention and live_obligation(tx, release, RETENTION):
            return _ask(tx, conversation, "prevention")
    return _ask(tx, conversation, "signed_by")


def _sign(tx: Transaction, conversation: Conversation, name: str) -> Answer:
    release = conversation.release
    statement = confirmations.Statement(signed_by=name, **conversation.statement)
    conversation.waiting_for, conversation.statement = None, {}
    try:
        confirmations.confirm(tx, release, statement, "text", "the reporter")
    except Refusal as refusal:
        return Answer("refused", f"{release.reference}: {refusal}", release.id)
    retention = live_obligation(tx, release, RETENTION)
    words = say(tx, "to_reporter", "confirmed", release=release, retention=retention)
    return Answer("confirmation", words, release.id, vital=True)


def _ask(tx: Transaction, conversation: Conversation, part: str) -> Answer:
    conversation.waiting_for = part
    release = conversation.release
    return Answer(
        "confirming", say(tx, "to_reporter", "confirm", release=release, part=part), release.id
    )


def _owes(tx: Transaction, release: Release, sender: str) -> bool:
    owed = live_obligation(tx, release, CONFIRMATION)
    is_party = any(
        row.address == sender and row.of_party and not row.muted for row in release.correspondents
    )
    is_theirs = is_party if release.party_name else release.reporter_phone == sender
    return bool(owed and owed.is_unsettled and is_theirs)
