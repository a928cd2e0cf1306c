"""A monitor repeats its alarm until someone resets it. One alarm is one report."""

import sqlalchemy as sa

from service.core.installation import Transaction
from service.materials.reading import read
from service.releases import notices
from service.releases.inbound_mail.models import particulars_of
from service.releases.inbound_mail.reading import Letter
from service.releases.inbound_sms.models import InboundText
from service.releases.inbound_sms.replies import Answer, IncomingText
from service.releases.models import Release
from service.releases.updates import Details, add_details
from workflows.mail import machines
from workflows.mail.senders import Proof

REPEAT = "repeat"
_MOST_COMPARED = 50


def file_repeat(tx: Transaction, letter: Letter, text: IncomingText) -> Answer | None:
    """None if it is no repeat, or must page all the same."""
    recent, proof = _recent(tx, text), letter.origin.proof
    last = next((row for row in recent if _is_repeated(row, text, proof)), None)
    release = tx.find(Release, last.record_id) if last else None
    if not (last and release) or tx.now - release.received_at > machines.SAME_ALARM_FOR:
        return None
    alert, gallons = notices.alert_of(tx, release), read(tx, text.body).gallons or 0
    is_over = bool(release.closed_at or release.no_release_at or (alert and alert.ended_at))
    was_cleared = any(machines.is_cleared(row.body) for row in recent[: recent.index(last)])
    if is_over and (was_cleared or text.at(tx) - last.at > machines.LONGEST_PAUSE):
        return None
    has_grown = gallons > (release.gallons or 0)
    if has_grown and proof is Proof.DKIM:
        add_details(tx, release, Details(text=text.body), "the reporter")
    elif gallons > 2 * (release.gallons or 0):
        # It may be forged, so it changes no record, and yet responders must hear of it.
        return None
    is_unheard = is_over or (has_grown and proof is not Proof.DKIM) or text.has_documents
    is_waiting = any(row.listed_at and row.record_id == release.id for row in recent)
    return Answer(REPEAT, record_id=release.id, is_listed=is_unheard and not is_waiting)


def _recent(tx: Transaction, text: IncomingText) -> list[InboundText]:
    """The sender's, newest first."""
    theirs = sa.select(InboundText).where(
        InboundText.sender == text.sender,
        InboundText.at > tx.now - machines.SAME_ALARM_FOR,
        InboundText.mail.is_not(None),
    )
    return list(tx.session.scalars(theirs.order_by(InboundText.id.desc()).limit(_MOST_COMPARED)))


def _is_repeated(row: InboundText, text: IncomingText, proof: Proof) -> bool:
    """A forged alarm that was called off must not silence the real one."""
    was = particulars_of(row)
    is_alike = row.outcome in ("report", REPEAT) and was.is_automatic and was.proof is proof
    return is_alike and machines.is_same_alarm(text.body, row.body)
