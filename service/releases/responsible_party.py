"""Who is chased for a release: naming them, letting them off, and hearing from them."""

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries, private_links
from service.core.outbox import queue
from service.core.outbox.models import Audience, Message
from service.releases import (
    chase_news,
    confirmation_reminders,
    joint_confirmations,
    reporter_messages,
)
from service.releases.deadlines import sync_deadlines
from service.releases.issued_papers import PARTY_NAMED, PARTY_WITHDRAWN, end_letters_link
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
) -> bool:
    """From here on the confirmation is asked of them. False if the record says so already."""
    before = {row.address for row in _partys(release)}
    is_same = (name, address) == (release.party_name, release.party_address)
    if is_same and before == {phone, email} - {""}:
        return False
    with chase_news.telling(tx, release):
        said = {"name": name, "address": address, "phone": phone, "email": email}
        entries.append(tx, release.id, PARTY_NAMED, actor, **said)
        gone = [row for row in _partys(release) if row.address not in (phone, email)]
        _dismiss(tx, release, gone, is_replaced=name != release.party_name)
        release.party_name, release.party_address = name, address
        reporter_messages.add(release, phone, email, of_party=True)
        sync_deadlines(tx, release)
        joint_confirmations.keep_true(tx, release)
    return True


def withdraw_party(tx: Transaction, release: Release, name: str, reason: str, actor: str) -> None:
    """The reporter is asked again, unless they only saw it."""
    if not name or name != release.party_name:
        raise Refusal("taking_back.gone")
    with chase_news.telling(tx, release):
        entries.append(tx, release.id, PARTY_WITHDRAWN, actor, name=name, reason=reason)
        _dismiss(tx, release, _partys(release), is_replaced=True)
        release.party_name = release.party_address = ""
        sync_deadlines(tx, release)
        joint_confirmations.keep_true(tx, release)


def _partys(release: Release) -> list[Correspondent]:
    return [row for row in release.correspondents if row.of_party and not row.muted]


def _dismiss(
    tx: Transaction, release: Release, rows: list[Correspondent], *, is_replaced: bool
) -> None:
    """Their links end. Whoever has heard that they were named hears that it is withdrawn."""
    reporters = (release.reporter_phone, release.reporter_email)
    theirs = Message.audience.in_((Audience.REPORTER, Audience.TYPED))
    for row in rows:
        queue.cancel(tx, release.id, Message.address == row.address, theirs)
    written = (each for each in queue.messages_of(tx, release.id) if each.is_live)
    heard = {each.address for each in written if each.audience is Audience.REPORTER}
    to = [row for row in rows if row.address in heard and row.address not in reporters]
    whom = release.party_name if is_replaced else None
    chase_news.let_go(tx, release, to, "unnamed" if is_replaced else "readdressed", whom)
    for row in rows:
        if row.address in reporters:
            row.of_party = False
        else:
            row.muted = True
    # Also those that failed or were disowned, whose links had stayed.
    ended = [row for row in release.correspondents if row.of_party and row.muted and is_replaced]
    for row in (*rows, *ended):
        private_links.revoke(tx, release.id, reporter_messages.LINK_PURPOSE, row.address)
    if is_replaced:
        end_letters_link(tx, release)


def waive(tx: Transaction, release: Release, reason: str, actor: str) -> None:
    if not outstanding_confirmation(tx, release):
        raise Refusal("release_refusals.nothing_to_waive")
    with chase_news.telling(tx, release):
        release.waived_at = tx.now
        entries.append(tx, release.id, "waived", actor, reason=reason)
        sync_deadlines(tx, release)


def withdraw_waiver(tx: Transaction, release: Release, reason: str, actor: str) -> None:
    """The deadline is the one that it always was."""
    if not release.waived_at:
        raise Refusal("taking_back.gone")
    with chase_news.telling(tx, release):
        release.waived_at = None
        entries.append(tx, release.id, "waiver_withdrawn", actor, reason=reason)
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
