"""Who sent an e-mail, and which of our messages it answers."""

import re
from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal.tokens import without_tokens
from service.core.outbox import reply_addresses
from service.core.outbox.models import Message, Status
from service.core.providers.sending import LOOP_HEADER, LOOP_MARK, Channel
from service.core.settings import Settings
from service.releases.inbound_mail.posts import Delivery
from workflows.mail import own_words, senders
from workflows.mail.mime import Mail, address_in
from workflows.mail.senders import Proof

_SUBJECTS_KNOWN_FOR = timedelta(days=400)
#: An away message that names none of ours is taken to answer one that went this lately.
_ANSWERED_WITHIN = timedelta(days=3)
_MOST_RECIPIENTS = 100
_NAMES_AN_AUTHOR = re.compile(r"(?im)^[>*\s]*(?:from|de):.*|^.*\n?.*(?:wrote|escribió|escreveu):")


@dataclass(frozen=True, kw_only=True)
class Origin:
    #: Whose words they count as. It may be empty.
    address: str
    proof: Proof
    is_automatic: bool
    #: The message that it is known to answer.
    answered_id: int | None
    #: Its subject is that of a message of ours.
    has_our_subject: bool
    #: The text of the message that it answers, or seems to.
    our_text: str
    #: It is a message of ours come back, or a machine's answer to one.
    is_echo: bool
    #: Only its timing or an unchecked mark says so, so a person should glance at it.
    is_echo_unsure: bool


def origin_of(tx: Transaction, mail: Mail, delivery: Delivery) -> Origin:
    settings, sender = tx.installation.settings, mail.sender
    # A mailbox that forwards to Inbound Parse changes the envelope, and leaves the headers.
    tagged = _tagged(tx, [*delivery.recipients, *mail.addresses("To", "Cc", "Delivered-To")])
    answered = tagged if tagged and not reply_addresses.is_revoked(tx, tagged) else None
    return_path = address_in(delivery.return_path or "")
    proof = senders.proof_of(sender, delivery.dkim, delivery.spf, return_path)
    proof = Proof.TOKEN if answered else proof
    is_automatic = senders.is_automatic(mail, has_null_sender=delivery.return_path == "")
    is_automatic |= not answered and senders.is_from_a_list(mail)

    subject = mail.header("Subject")
    is_prefixed = own_words.bare_subject(subject) != subject
    is_from_us, quotes_us = _is_spill_address(settings, sender), is_ours(settings, mail.text)
    may_answer = is_prefixed or is_automatic or is_from_us or quotes_us
    named = tagged or (_with_subject(tx, subject, sender) if may_answer else None)
    if not tagged and named and named.address == sender and proof is Proof.DKIM:
        answered = named
    is_returned = bool(_tagged(tx, mail.addresses("Reply-To")))
    is_answer = senders.is_automatic_answer(mail)
    is_echo = is_returned or bool((is_automatic and tagged) or (is_answer and (named or quotes_us)))
    is_unsure = not is_echo and bool(
        mail.header(LOOP_HEADER) == LOOP_MARK
        or (named and (is_automatic or (is_from_us and not answered)))
        or (is_answer and _was_written_to(tx, sender))
    )
    return Origin(
        address=answered.address if answered else without_tokens(sender),
        # An answer to the spill address itself would be the start of a loop.
        proof=Proof.NONE if is_from_us and not answered else proof,
        is_automatic=is_automatic or is_echo or is_unsure,
        answered_id=answered.id if answered else None,
        has_our_subject=bool(named and named.subject in subject),
        our_text=named.text if named else "",
        is_echo=is_echo or is_unsure,
        is_echo_unsure=is_unsure,
    )


def is_ours(settings: Settings, quoted: str) -> bool:
    """Whether quoted words are from Spillwire, by their author or by a private link in them."""
    authors = " ".join(_NAMES_AN_AUTHOR.findall(quoted[:2000])).lower()
    marks = LOOP_MARK.lower(), *settings.from_addresses
    has_link = any(f"{settings.public_url}/{letter}/" in quoted for letter in "pr")
    return has_link or any(mark in authors for mark in marks)


def _is_spill_address(settings: Settings, address: str) -> bool:
    untagged = re.sub(r"\+[^@]*", "", address)
    return untagged in (settings.spill_address, *settings.from_addresses)


def _tagged(tx: Transaction, addresses: list[str]) -> Message | None:
    found = (reply_addresses.message_at(tx, each) for each in addresses[:_MOST_RECIPIENTS])
    return next(filter(None, found), None)


def _with_subject(tx: Transaction, subject: str, sender: str) -> Message | None:
    """The newest, and one to that sender before any other."""
    query = sa.select(Message).where(
        Message.status.in_(list(Status)),  # For its index.
        Message.created_at > tx.now - _SUBJECTS_KNOWN_FOR,
        Message.channel == Channel.EMAIL,
        Message.subject != "",
        sa.literal(subject).contains(Message.subject),
    )
    theirs_first = query.order_by((Message.address == sender).desc(), Message.id.desc())
    return tx.session.scalar(theirs_first.limit(1))


def _was_written_to(tx: Transaction, address: str) -> bool:
    lately = Message.address == address, Message.created_at > tx.now - _ANSWERED_WITHIN
    return bool(address and tx.session.scalar(sa.exists().where(*lately).select()))
