"""A bylaw's body holds its powers, and can delegate them only in writing (as in § 290-4)."""

from datetime import date

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.enforcement.signers.bylaws import bylaw_named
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
        raise Refusal.worded(
            phrase("signing", "wrong_date", mandate=in_force[0], on=on), field="on"
        )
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
