"""Replacing every password or every link, after a leak."""

import secrets

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal import entries, private_links
from service.core.journal.records import town_record
from service.town.accounts import actions, invitations, passwords
from service.town.accounts.models import Key, User

#: Matches no password. Unlike null, it lets the owner ask for a link at /forgot.
_VOID = "void"


def rotate_passwords(tx: Transaction, actor: str) -> int:
    """Returns how many people were sent a link.

    Whoever has a key also has all that it guards, so none of that is carried over to the new one.
    """
    for name in (actions.PASSWORD_KEY, actions.TOTP_KEY):
        tx.session.merge(Key(name=name, value=secrets.token_urlsafe(32)))
    entries.append(tx, town_record(tx).id, "passwords_rotated", actor)
    users = tx.session.scalars(sa.select(User)).all()
    for user in users:
        user.password = user.password and _VOID
        actions.end_sessions(user)
        if user.totp_secret:
            passwords.remove(tx, user, actor)
        if user.active:
            invitations.send(tx, user, actor)
    return sum(user.active for user in users)


def rotate_links(tx: Transaction, actor: str) -> int:
    """Returns how many were replaced. Password links stay: they may be the only way back in."""
    for user in tx.session.scalars(sa.select(User)).all():
        if actions.revoke_link(tx, user, actions.CALENDAR_LINK):
            actions.journal(tx, "feed_ended", user, actor)
    return private_links.replace_all(tx, actor, but=actions.PASSWORD_LINK)
