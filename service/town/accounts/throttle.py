"""Allowances of tries, counted in the database so that every process sees the same count."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa

from service import limits
from service.core.errors import Refusal
from service.core.installation import Installation, Transaction
from service.town.accounts.actions import digest
from service.town.accounts.models import Try
from workflows.common.addresses import network_of


@dataclass(frozen=True)
class Allowance:
    name: str
    tries: int
    window: timedelta = timedelta(minutes=limits.WRONG_TRY_MINUTES)


class Throttled(Refusal):
    def __init__(self, wait: timedelta) -> None:
        minutes = math.ceil(wait / timedelta(minutes=1))
        count, unit = (minutes, "minute") if minutes < 120 else (math.ceil(minutes / 60), "hour")
        super().__init__("throttle.too_many_tries", count=count, unit=unit)


def for_password(email: str, address: str, known_browser: str | None) -> list[Allowance]:
    """A browser that the owner has used has its own allowance, which no stranger can spend."""
    if known_browser:
        return [Allowance(f"browser {known_browser}", limits.WRONG_PASSWORDS)]
    return [
        Allowance(f"password from {network_of(address)} {email}", limits.WRONG_PASSWORDS),
        Allowance(f"password {email}", limits.WRONG_PASSWORDS_PER_ACCOUNT),
        for_network(address),
    ]


def for_network(address: str) -> Allowance:
    return Allowance(f"network {network_of(address)}", limits.WRONG_TRIES_PER_NETWORK)


def for_code(email: str) -> list[Allowance]:
    return [
        Allowance(f"code {email}", limits.WRONG_CODES),
        Allowance(f"daily code {email}", limits.WRONG_CODES_PER_DAY, timedelta(days=1)),
    ]


def for_present_password(email: str) -> list[Allowance]:
    return [Allowance(f"present {email}", limits.WRONG_PASSWORDS)]


def for_reset_request(address: str) -> list[Allowance]:
    tries = limits.RESET_REQUESTS_PER_NETWORK_PER_HOUR
    return [Allowance(f"forgot {network_of(address)}", tries, timedelta(hours=1))]


def for_reset_email(email: str) -> list[Allowance]:
    return [
        Allowance(f"reset {email}", 1, timedelta(minutes=limits.RESET_GAP_MINUTES)),
        Allowance(f"daily reset {email}", limits.RESETS_PER_ACCOUNT_PER_DAY, timedelta(days=1)),
    ]


def begin(installation: Installation, allowances: list[Allowance]) -> list[int]:
    """Count a try before it is judged, so that tries made all at once cannot outrun the count."""
    # Read first, so that a flood of refused tries never holds the lock that a report needs.
    with installation.reading() as tx:
        _check(tx, allowances)
    with installation.writing() as tx:
        return spend(tx, allowances)


@contextmanager
def unless_refused(installation: Installation, allowances: list[Allowance]) -> Iterator[list[int]]:
    """Count a try, and take it back on a refusal, with any others that are added to the list."""
    tries = begin(installation, allowances) if allowances else []
    try:
        yield tries
    except Refusal:
        with installation.writing() as tx:
            refund(tx, tries)
        raise


def spend(tx: Transaction, allowances: list[Allowance]) -> list[int]:
    """A refused try is not counted, so trying again never lengthens the wait."""
    _check(tx, allowances)
    tx.session.execute(sa.delete(Try).where(Try.expires_at <= tx.now))
    tries = [Try(allowance=digest(a.name), expires_at=tx.now + a.window) for a in allowances]
    tx.session.add_all(tries)
    tx.session.flush()
    return [each.id for each in tries]


def refund(tx: Transaction, tries: list[int]) -> None:
    """For a try that was right. Earlier wrong ones stay counted: they may be someone else's."""
    tx.session.execute(sa.delete(Try).where(Try.id.in_(tries)))


def clear(tx: Transaction, allowances: list[Allowance]) -> None:
    names = [digest(each.name) for each in allowances]
    tx.session.execute(sa.delete(Try).where(Try.allowance.in_(names)))


def _check(tx: Transaction, allowances: list[Allowance]) -> None:
    ends = [
        tx.session.scalar(
            sa.select(Try.expires_at)
            .where(Try.allowance == digest(each.name), Try.expires_at > tx.now)
            .order_by(Try.expires_at.desc())
            .offset(each.tries - 1)
            .limit(1)
        )
        for each in allowances
    ]
    if end := max(filter(None, ends), default=None):
        raise Throttled(end - tx.now)
