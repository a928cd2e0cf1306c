"""The written confirmation by text, for someone with no browser."""

from service import limits
from service.errors import Refusal
from service.materials.reading import read
from service.releases import confirmations
from service.releases.amendments import Details, add_details
from service.releases.lookup import live_obligation
from service.releases.models import Release
from service.site import Transaction
from service.texts import conversations
from service.texts.answering import Answer, Text, say
from service.texts.models import Conversation
from workflows.conversation import is_courtesy, is_signature
from workflows.releases import CONFIRMATION, RETENTION
from workflows.text import one_line
from workflows.triage import HazardClass

PARTS = ("actions_taken", "prevention", "signed_by")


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
    # "Mopped up the diesel" may be the first that anyone has heard of diesel.
    was_urgent, reading = bool(release.urgent_since), read(tx, text.body)
    if (
        set(reading.materials) - set(release.materials)
        and reading.hazard_class is HazardClass.HAZARDOUS
    ):
        add_details(tx, release, Details(text=text.body), "the reporter")
    is_raised = bool(release.urgent_since) and not was_urgent
    if part == "signed_by" and is_signature(text.body, reading):
        return _sign(tx, conversation, one_line(text.body)[: limits.SHORT_TEXT_CHARACTERS])
    if not (is_courtesy(text.body) or text.body.endswith("?")):
        part = _take_answer(tx, conversation, part, text.body)
    return _ask(tx, conversation, part, is_raised=is_raised)


def _take_answer(tx: Transaction, conversation: Conversation, part: str, words: str) -> str:
    """Returns the part to ask for next."""
    release, said = conversation.release, conversation.statement
    if part == "signed_by":
        # More of the last answer, which a carrier or a thumb sent apart.
        part = list(said)[-1]
        words = f"{said[part]}\n{words}".strip()[: limits.LONG_TEXT_CHARACTERS]
    elif part == "prevention" and words.strip(" .").lower() == "skip":
        words = ""
    conversation.statement = said | {part: words}
    lacks_prevention = "prevention" not in conversation.statement and not release.prevention
    is_kept = live_obligation(tx, release, RETENTION)
    return "prevention" if lacks_prevention and is_kept else "signed_by"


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


def _ask(
    tx: Transaction, conversation: Conversation, part: str, *, is_raised: bool = False
) -> Answer:
    conversation.waiting_for, release = part, conversation.release
    words = say(tx, "to_reporter", "confirm", release=release, part=part, is_raised=is_raised)
    return Answer("confirming", words, release.id, vital=is_raised)


def _owes(tx: Transaction, release: Release, sender: str) -> bool:
    owed = live_obligation(tx, release, CONFIRMATION)
    is_party = any(
        row.address == sender and row.of_party and not row.muted for row in release.correspondents
    )
    is_theirs = is_party if release.party_name else release.reporter_phone == sender
    return bool(owed and owed.is_unsettled and is_theirs)
