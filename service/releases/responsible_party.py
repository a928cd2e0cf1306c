"""Who is chased for a release: naming them, letting them off, and hearing from them."""

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries, private_links
from service.core.outbox import queue
from service.core.outbox.models import Message
from service.releases import confirmation_reminders, reporter_messages
from service.releases.deadlines import sync_deadlines
from service.releases.lookup import outstanding_confirmation
from service.releases.models import Correspondent, Release


def name_party(
    tx: Transaction,
    release: Release,
    actor: str,
    *,
    name: str,
    address: str,
    phone: str,
    email: str,
) -> None:
    """From here on the confirmation is asked of them, and not of the reporter."""
    chased = confirmation_reminders.chased(release) if release.party_name else []
    before = {row.address for row in chased}
    is_same = (name, address) == (release.party_name, release.party_address)
    if is_same and before == {phone, email} - {""}:
        return
    for row in release.correspondents:
        if row.of_party and row.address not in (phone, email):
            row.muted = True
            private_links.revoke(tx, release.id, reporter_messages.LINK_PURPOSE, row.address)
            queue.cancel(tx, release.id, Message.address == row.address)
    release.party_name, release.party_address = name, address
    named = reporter_messages.add(release, phone, email, of_party=True)
    entries.append(
        tx, release.id, "party_named", actor, name=name, address=address, phone=phone, email=email
    )
    sync_deadlines(tx, release)
    if outstanding_confirmation(tx, release):
        fresh = [row for row in named if row.address not in before]
        round = str(release.record.journal_length)
        confirmation_reminders.ask(tx, release, "party_named", fresh, round)


def waive(tx: Transaction, release: Release, reason: str, actor: str) -> None:
    if not outstanding_confirmation(tx, release):
        raise Refusal("release_refusals.nothing_to_waive")
    release.waived_at = tx.now
    entries.append(tx, release.id, "waived", actor, reason=reason)
    sync_deadlines(tx, release)


def heard_from(tx: Transaction, release: Release, row: Correspondent) -> None:
    """The owner of a typed address has answered or used its link, so its send limit ends."""
    if row.unproven and not row.disowned_at:
        row.unproven = row.muted = False
        # Whoever texts the Town has asked for its texts.
        if row.address == release.call_only:
            reporter_messages.choose_texts(tx, release, True, "the reporter")
        entries.append(tx, release.id, "address_proven", "the reporter", channel=row.channel)
        sync_deadlines(tx, release)


def disown(tx: Transaction, release: Release, row: Correspondent) -> None:
    """Its owner says "this wasn't me". The report stands; the messages to that address stop."""
    if row.disowned_at:
        return
    row.muted, row.disowned_at = True, tx.now
    queue.cancel(tx, release.id, Message.address == row.address)
    entries.append(tx, release.id, "disowned", "the address's owner", channel=row.channel)
    if not confirmation_reminders.chased(release):
        confirmation_reminders.hand_over(tx, release)
