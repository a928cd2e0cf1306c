"""Taking back a written confirmation. Its row stays as it is, and another says that it is void."""

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.outbox import queue
from service.core.outbox.models import Message
from service.releases import chase_news, issued_papers, joint_confirmations
from service.releases.alerts import sending
from service.releases.confirmations import CONFIRMED
from service.releases.deadlines import sync_afresh
from service.releases.lookup import CORRECTED, outstanding_confirmation
from service.releases.models import Confirmation, ConfirmationVoiding, Release
from workflows.releases.duties import CONFIRMATION

#: The journal entry, and the message to those who were sent the confirmation.
VOIDED = "confirmation_voided"
_PREVENTION = "prevention_recorded"


def void(tx: Transaction, release: Release, which: str, reason: str, actor: str) -> None:
    """A place or an amount that its signer changed stays, until staff correct it."""
    if not (row := next((each for each in release.confirmations if str(each.id) == which), None)):
        raise Refusal("taking_back.gone")
    with chase_news.telling(tx, release):
        voiding = ConfirmationVoiding(confirmation=row, at=tx.now, voided_by=actor, reason=reason)
        release.voidings.append(voiding)
        tx.session.flush()
        tx.session.expire(release, ["confirmations"])
        entries.append(tx, release.id, VOIDED, actor, signed_by=row.signed_by, reason=reason)
        _unwrite(tx, release, row)
        sync_afresh(tx, release, CONFIRMATION)
        joint_confirmations.follow(tx, release)
    _tell_holders(tx, release, row)


def _unwrite(tx: Transaction, release: Release, row: Confirmation) -> None:
    """The site's record loses what this gave it, and is kept from its last writing that stands."""
    kinds = (issued_papers.SIGNED, _PREVENTION, CORRECTED, "amended", "facility_set")
    lines = entries.read(tx, release.id, *kinds)
    signings = issued_papers.signings(release, lines)
    void = {line.position for each, line in signings if each not in release.confirmations}
    standing = [line for line in lines if line.position not in void]
    release.last_written_at = max([release.received_at, *(line.at for line in standing)])
    if row.prevention and release.prevention == row.prevention:
        given = (line.details.get("prevention") for line in reversed(standing))
        release.prevention = next(filter(None, given), "")


def _tell_holders(tx: Transaction, release: Release, row: Confirmation) -> None:
    queue.cancel(tx, release.id, Message.cause == CONFIRMED, Message.round == str(row.id))
    passed_on = queue.messages_of(tx, release.id, CONFIRMED)
    sent = (each for each in passed_on if each.round.partition("/")[0] == str(row.id))
    context = {"release": release, "signed": row, "owed": outstanding_confirmation(tx, release)}
    queue.send_letter(
        tx, release.id, VOIDED, sending.routes_of(tx, sent), context, round=str(row.id)
    )
