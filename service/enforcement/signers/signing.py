"""A bylaw's body holds its powers, and can delegate them only in writing (as in § 290-4)."""

from dataclasses import dataclass
from datetime import date, timedelta

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.enforcement.signers.bylaws import Bylaw, bylaw_named
from service.enforcement.signers.models import Mandate, MandateState


def signer_for(tx: Transaction, user_id: int | None, *, bylaw: str, power: str, on: date) -> str:
    """What is printed under the signature line of a paper that is dated `on`.

    The mandate must hold today too, or someone whose power had ended could backdate a paper.
    """
    phrase, today = tx.phrase, tx.today
    held = [each for each in mandates_under(tx, bylaw) if each.user_id == user_id]
    covering = [each for each in held if each.covers(power)]
    in_force = [each for each in covering if each.state(today) is MandateState.IN_FORCE]
    for mandate in sorted(in_force, key=lambda each: each.signed_on is not None):
        if mandate.from_on <= on <= (mandate.until_on or date.max):
            return phrase("signing", mandate.basis, mandate=mandate)
    if in_force:
        raise Refusal.worded(phrase("signing", "wrong_date", mandate=in_force[0], on=on), "on")
    if not held:
        rules = bylaw_named(tx.town, bylaw)
        raise Refusal.worded(phrase("signing", "no_mandate", bylaw=rules, power=power))
    # Of several that do not hold, the one that comes nearest tells most.
    nearest = min(covering or held, key=lambda each: list(MandateState).index(each.state(today)))
    reason = nearest.state(today) if covering else "not_delegated"
    raise Refusal.worded(phrase("signing", reason, mandate=nearest, power=power))


def may_sign(tx: Transaction, user_id: int | None, bylaw: str, power: str) -> bool:
    return any(each.user_id == user_id for each in who_may_sign(tx, bylaw, power))


def who_may_sign(tx: Transaction, bylaw: str, power: str) -> list[Mandate]:
    """One mandate for each person."""
    holding = {
        each.user_id: each
        for each in reversed(mandates_under(tx, bylaw))
        if each.covers(power) and each.state(tx.today) is MandateState.IN_FORCE
    }
    return list(holding.values())


def mandates_under(tx: Transaction, bylaw: str) -> list[Mandate]:
    """The newest first."""
    query = sa.select(Mandate).filter_by(bylaw=bylaw).order_by(Mandate.id.desc())
    return list(tx.session.scalars(query))


#: Time enough for a board that meets monthly to sign another delegation.
NOTICE = timedelta(days=45)


@dataclass(frozen=True)
class SignerRoster:
    bylaw: Bylaw
    mandates: list[Mandate]
    today: date

    @property
    def current(self) -> list[Mandate]:
        return [each for each in self.mandates if each not in self.past]

    @property
    def past(self) -> list[Mandate]:
        over = (MandateState.ENDED, MandateState.EXPIRED)
        return [each for each in self.mandates if each.state(self.today) in over]

    def is_shut_out(self, mandate: Mandate) -> bool:
        """Its holder's role was changed to one that cannot reach the bylaw's papers."""
        return mandate.user.role not in self.bylaw.roles

    def signers(self, power: str) -> list[str]:
        return sorted({each.name for each in self._usable(power) if each.from_on <= self.today})

    @property
    def unsignable(self) -> list[str]:
        return [power for power in self.bylaw.powers if not self.signers(power)]

    @property
    def lapsing(self) -> dict[date, list[str]]:
        """The powers that will soon be nobody's, by the last day on which they are somebody's."""
        found: dict[date, list[str]] = {}
        for power in self.bylaw.powers:
            last = self.today - timedelta(days=1)
            for each in sorted(self._usable(power), key=lambda each: each.from_on):
                if (each.from_on - last).days <= 1:
                    last = max(last, each.until_on or date.max)
            if self.today <= last <= self.today + NOTICE:
                found.setdefault(last, []).append(power)
        return found

    def _usable(self, power: str) -> list[Mandate]:
        held = (each for each in self.current if each.user.active and not self.is_shut_out(each))
        return [each for each in held if each.covers(power)]
