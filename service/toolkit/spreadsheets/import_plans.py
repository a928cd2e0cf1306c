"""What an import would do. A preview shows the very plan that the import carries out."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum


class RowOutcome(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    RETIRED = "retired"


@dataclass(frozen=True)
class Difference:
    field: str
    old: str
    new: str


@dataclass(frozen=True)
class Change:
    outcome: RowOutcome
    name: str
    #: What tells it from a namesake: a body, or an address.
    within: str
    differences: tuple[Difference, ...] = ()


@dataclass(frozen=True)
class Plan:
    changes: list[Change]
    warnings: list[str]
    #: Takes the actor. Call it at most once, in the writing transaction that made the plan.
    carry_out: Callable[[str], None]

    @property
    def counts(self) -> dict[str, int]:
        return {outcome.value: len(self.those(outcome)) for outcome in RowOutcome}

    @property
    def changes_anything(self) -> bool:
        return any(change.outcome is not RowOutcome.UNCHANGED for change in self.changes)

    @property
    def fingerprint(self) -> str:
        """Differs if the same file would by now do something else."""
        return hashlib.sha256(repr((self.changes, self.warnings)).encode()).hexdigest()

    def those(self, outcome: str) -> list[Change]:
        return [change for change in self.changes if change.outcome == outcome]


def differences(old: dict[str, str], new: dict[str, str]) -> tuple[Difference, ...]:
    both = (Difference(name, old.get(name, ""), new.get(name, "")) for name in old | new)
    return tuple(each for each in both if each.old != each.new)
