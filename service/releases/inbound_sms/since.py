"""What has happened since a late text was sent, which it must not undo."""

from dataclasses import replace

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal import entries
from service.releases.inbound_sms.languages import parse_reply
from service.releases.inbound_sms.models import InboundText
from service.releases.inbound_sms.replies import IncomingText
from service.releases.lookup import CORRECTED
from service.releases.models import Release
from service.releases.updates import Details
from workflows.conversation.keywords import Command

_READ_FROM_WORDS = ("location", "gallons", "pounds", "materials")


def later_texts(tx: Transaction, text: IncomingText) -> list[InboundText]:
    if not text.sent_at:
        return []
    theirs = sa.select(InboundText).filter_by(sender=text.sender, is_doubted=False)
    return list(tx.session.scalars(theirs.where(InboundText.at > text.sent_at)))


def has_said(tx: Transaction, text: IncomingText, *commands: Command) -> bool:
    return any(parse_reply(each.body).command in commands for each in later_texts(tx, text))


def later_entries(
    tx: Transaction, text: IncomingText, record_id: int, *kinds: str
) -> list[entries.JournalLine]:
    """Not those that an earlier text caused when it too was picked up."""
    if not text.sent_at:
        return []
    earlier = sa.select(InboundText.picked_up_at).where(
        InboundText.picked_up_at > text.sent_at, InboundText.at <= text.sent_at
    )
    theirs = set(tx.session.scalars(earlier))
    lines = entries.read(tx, record_id, *kinds)
    return [line for line in lines if line.at > text.sent_at and line.at not in theirs]


def dated(tx: Transaction, text: IncomingText, release: Release, details: Details) -> Details:
    if not text.sent_at:
        return details
    return replace(details, sent_at=text.sent_at, newer=newer_facts(tx, text, release))


def newer_facts(tx: Transaction, text: IncomingText, release: Release) -> frozenset[str]:
    names: set[str] = set()
    for line in later_entries(tx, text, release.id, "reported", "amended", CORRECTED):
        given = line.details.get("changes") or line.details
        names |= {name for name in given if given[name] not in ("", None)}
        if line.kind == "reported":
            names |= {name for name in _READ_FROM_WORDS if getattr(release, name)}
    names |= {"location"} if "pin" in names else set()
    return frozenset(names | ({"amount"} if names & {"gallons", "pounds"} else set()))
