"""Money is decimal, and is rounded half up to the cent."""

import re
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal

from workflows.common.text import unmarked

CENT = Decimal("0.01")
NOTHING = Decimal("0.00")
LARGEST = Decimal("999999999.99")

_AMOUNT = re.compile(r"\$? ?((?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]*)?|\.[0-9]+)")


class MoneyError(ValueError):
    """Its message says what to enter."""


def cents(amount: Decimal) -> Decimal:
    return amount.quantize(CENT, ROUND_HALF_UP)


def total(amounts: Iterable[Decimal]) -> Decimal:
    return sum(amounts, NOTHING)


def parse_money(typed: str) -> Decimal:
    typed = " ".join(unmarked(typed).split())
    if typed.lstrip("$ ").startswith(("-", "−", "(")):
        raise MoneyError("An amount cannot be negative. To undo an entry, void it.")
    if not (match := _AMOUNT.fullmatch(typed)):
        raise MoneyError("Enter dollars and cents, like 1250.00.")
    amount = Decimal(match[1].replace(",", ""))
    if amount > LARGEST:
        raise MoneyError(f"The largest amount that can be entered is {dollars(LARGEST)}.")
    if amount != cents(amount):
        raise MoneyError("An amount cannot hold a fraction of a cent.")
    return cents(amount)


def dollars(amount: Decimal | str) -> str:
    amount = cents(Decimal(amount))
    return f"{'-' if amount < 0 else ''}${abs(amount):,}"
