"""Who may sign what under each bylaw today, and who once could."""

from dataclasses import dataclass
from datetime import date, timedelta

from service.core.installation import Transaction
from service.enforcement.signers.bylaws import Bylaw, bylaws_of
from service.enforcement.signers.models import Mandate, MandateState
from service.enforcement.signers.signing import mandates_under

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
        return [
            each
            for each in self.mandates
            if each.state(self.today) in (MandateState.IN_FORCE, MandateState.NOT_BEGUN)
            if each.covers(power) and not self.is_shut_out(each)
        ]


def rosters(tx: Transaction) -> list[SignerRoster]:
    return [
        SignerRoster(each, mandates_under(tx, each.name), tx.today) for each in bylaws_of(tx.town)
    ]
