"""The records that name a party."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

import sqlalchemy as sa

from service.core.installation import Transaction
from service.enforcement.cases.lookup import cases_against, on_one_ladder, standings_of
from service.enforcement.cases.models import CaseFile
from service.enforcement.parties.models import Party
from service.wetlands.permits.lookup import naming
from service.wetlands.permits.models import PermitFile
from workflows.enforcement.fines import DailyFine, Offense
from workflows.enforcement.status import CaseStatus
from workflows.money import cents, total


@dataclass(frozen=True)
class CaseHistory:
    #: Each the newest first. A case in which they are both is only in the first.
    as_violator: list[tuple[CaseFile, CaseStatus]]
    as_owner: list[tuple[CaseFile, CaseStatus]]
    ladder: Sequence[Decimal]

    @property
    def offenses(self) -> list[tuple[DailyFine, Offense]]:
        charges = (charge for _, standing in self.as_violator for charge in standing.charges)
        found = [(charge, offense) for charge in charges for offense in charge.offenses]
        return sorted(found, key=lambda each: (each[0].entry.on, each[1].day, each[1].rung))

    @property
    def rungs(self) -> int:
        return sum(1 for charge, each in self.offenses if each.rung and not charge.is_dismissed)

    @property
    def next_fine(self) -> Decimal | None:
        return cents(self.ladder[min(self.rungs, len(self.ladder) - 1)]) if self.ladder else None

    def owed(self, part: str = "owed") -> Decimal:
        """`part` is a field of the balance."""
        return total(getattr(standing.account.balance, part) for _, standing in self.as_violator)

    @property
    def owed_on_property(self) -> Decimal:
        """§ 290-10C(3): others' unpaid costs can become a lien on it. Their fines cannot."""
        balances = (standing.account.balance for _, standing in self.as_owner)
        return total(each.costs + each.interest for each in balances)


def cases_of(tx: Transaction, party: Party) -> CaseHistory:
    rule = tx.town.enforcement.tickets if tx.town.enforcement else None
    return CaseHistory(
        as_violator=on_one_ladder(tx, cases_against(tx, party.id))[::-1],
        as_owner=standings_of(tx, only_owned(tx, party))[::-1],
        ladder=rule.ladder if rule else (),
    )


def filings_of(tx: Transaction, party: Party) -> list[PermitFile]:
    query = sa.select(PermitFile).where(naming(party.id)).order_by(PermitFile.id.desc())
    return list(tx.session.scalars(query))


def tallies(tx: Transaction, parties: Sequence[Party]) -> Counter[tuple[int, str]]:
    """By party: its cases as "violator", as "owner" only, and those of either that are "open"."""
    ids = [each.id for each in parties]
    query = sa.select(CaseFile.violator_id, CaseFile.owner_id, CaseFile.closed_on)
    query = query.where(CaseFile.violator_id.in_(ids) | CaseFile.owner_id.in_(ids))
    found: Counter[tuple[int, str]] = Counter()
    for violator_id, owner_id, closed_on in tx.session.execute(query):
        for party_id, role in {owner_id: "owner", violator_id: "violator"}.items():
            if party_id:
                found[party_id, role] += 1
                found[party_id, "open"] += not closed_on
    return found


def only_owned(tx: Transaction, party: Party) -> list[CaseFile]:
    query = sa.select(CaseFile).filter_by(owner_id=party.id).order_by(CaseFile.id)
    return [file for file in tx.session.scalars(query) if file.violator_id != party.id]
