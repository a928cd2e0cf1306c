"""Addresses that lead nowhere.

A number that texted STOP is not texted until it texts START. Any other dead end is still tried,
since it may have been mended, and stays on show until a message is delivered there.
"""

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.outbox.models import BlockedAddress
from service.core.providers.sending import Channel, Fault


def all_blocked(tx: Transaction) -> dict[tuple[Channel, str], BlockedAddress]:
    return tx.once(_load)


def has_stopped(tx: Transaction, channel: Channel, address: str) -> bool:
    return fault_at(tx, channel, address) is Fault.OPTED_OUT


def fault_at(tx: Transaction, channel: Channel, address: str) -> Fault | None:
    row = tx.once(_load).get((channel, address))
    return row.fault if row else None


def mark(tx: Transaction, channel: Channel, address: str, fault: Fault, detail: str) -> bool:
    """True if this is news."""
    known = tx.session.get(BlockedAddress, (channel, address))
    if known and known.fault in (fault, Fault.OPTED_OUT):
        return False
    tx.session.merge(
        BlockedAddress(channel=channel, address=address, fault=fault, detail=detail, since=tx.now)
    )
    tx.forget()
    return True


def clear(tx: Transaction, channel: Channel, address: str, fault: Fault) -> bool:
    """True if it was marked so."""
    known = tx.session.get(BlockedAddress, (channel, address))
    if not known or known.fault is not fault:
        return False
    tx.session.delete(known)
    tx.forget()
    return True


def _load(tx: Transaction) -> dict[tuple[Channel, str], BlockedAddress]:
    rows = tx.session.scalars(sa.select(BlockedAddress))
    return {(row.channel, row.address): row for row in rows}
