"""§ 336-4D: the dedicated account into which filing fees go."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from workflows.money import NOTHING


@dataclass(frozen=True, kw_only=True)
class Movement:
    on: date
    #: Negative for money that leaves.
    amount: Decimal
    #: It states the balance at the start of its day, and so stands for all that came before.
    is_opening: bool = False


class FeeAccount:
    def __init__(self, movements: Iterable[Movement]) -> None:
        # Within a day, money comes in before it goes out.
        self.movements = sorted(movements, key=lambda m: (m.on, not m.is_opening, m.amount < 0))
        self.opened_on = next((each.on for each in self.movements if each.is_opening), None)
        #: After each movement. None for one that the opening balance already holds.
        self.balances: list[Decimal | None] = []
        self._closing: dict[date, Decimal] = {}
        balance = NOTHING
        for each in self.movements:
            if self.opened_on and each.on < self.opened_on:
                self.balances.append(None)
            else:
                balance += each.amount
                self.balances.append(balance)
                self._closing[each.on] = balance

    def balance_on(self, day: date) -> Decimal:
        """At the end of that day."""
        return next((held for on, held in reversed(self._closing.items()) if on <= day), NOTHING)

    def lowest_from(self, day: date) -> tuple[Decimal, date]:
        """The most that can leave on that day without overdrawing it or a later one, and when."""
        later = ((held, on) for on, held in self._closing.items() if on > day)
        return min([(self.balance_on(day), day), *later])

    @property
    def overdrawn_on(self) -> date | None:
        """A refund, or a fee that is voided, can undercut a withdrawal that was sound."""
        return next((on for on, held in self._closing.items() if held < 0), None)
