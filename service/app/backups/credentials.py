"""What a restore has brought back to life, or may have.

Nothing is revoked by itself: the restore may be meant to undo just those changes.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal.models import Link, Record
from service.enforcement.signers.models import Mandate
from service.town.accounts.models import ApiToken, User
from service.town.contacts.models import Contact


def to_revoke(tx: Transaction, replaced: Transaction | None) -> dict[str, list[str]]:
    """Names by kind: all that is live here, but for what was still live in `replaced`."""
    still_live = {(kind, what) for kind, what, _ in _live(replaced)} if replaced else set()
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for kind, what, name in _live(tx):
        if (kind, what) not in still_live:
            names[kind][name] = None
    return {kind: list(each) for kind, each in names.items()}


def _live(tx: Transaction) -> Iterator[tuple[str, Hashable, str]]:
    """Each one's kind, a value that changes when it is revoked, and its name."""
    for token in tx.session.scalars(sa.select(ApiToken).filter_by(revoked_at=None)):
        yield "tokens", token.sha256, token.name
    for user in tx.session.scalars(sa.select(User).filter_by(active=True)):
        yield "accounts", (user.email, user.role), f"{user.email} ({user.role})"
        if user.password:
            yield "passwords", user.password, user.email
        for secret in filter(None, (user.totp_secret, *user.recovery_codes)):
            yield "second_factors", secret, user.email
    for mandate in tx.session.scalars(sa.select(Mandate).filter_by(ended_at=None)):
        yield "signers", mandate.id, f"{mandate.name}, {mandate.title}"
    for contact in tx.session.scalars(sa.select(Contact).filter_by(retired_at=None)):
        for address in filter(None, (contact.phone, contact.email)):
            yield "contacts", (contact.id, address), f"{contact.name}, {address}"
    links = sa.select(Link.digest, Link.purpose, Link.holder, Record.reference).join(Record)
    unexpired = sa.or_(Link.expires_at.is_(None), Link.expires_at > tx.now)
    newest_first = links.where(Link.revoked_at.is_(None), unexpired).order_by(
        Link.created_at.desc()
    )
    for link in tx.session.execute(newest_first):
        yield "links", link.digest, tx.phrase("restoring", "link", link=link)
