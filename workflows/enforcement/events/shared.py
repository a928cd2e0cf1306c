"""What events of several subjects have in common."""

from decimal import Decimal
from enum import StrEnum

from workflows.money import NOTHING


class Whom(StrEnum):
    BOTH = "both"
    VIOLATOR = "violator"
    OWNER = "owner"


def lowest_last(amount: Decimal | None) -> tuple[object, ...]:
    """Of two decisions on one day, the one that asks less holds."""
    return amount is not None, -(amount or NOTHING)
