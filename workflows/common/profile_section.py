"""What every table of a town's profile is made of."""

from decimal import Decimal
from typing import Annotated

import msgspec

Count = Annotated[int, msgspec.Meta(ge=1, le=366)]
Bodies = tuple[str, ...]
SomeBodies = Annotated[Bodies, msgspec.Meta(min_length=1)]


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A table of the profile. A misspelt key is an error, never a silent default."""


def require_amounts(**amounts: Decimal) -> None:
    for key, amount in amounts.items():
        if not amount.is_finite() or amount < 0:
            raise ValueError(f"`{key}` must be zero or more")
