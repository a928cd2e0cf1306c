"""§ 290-7: the exempt flows, what each needs on file, and what on file bears on a report."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from enum import StrEnum

from workflows.common.places import meters_between
from workflows.common.profile_section import Count, Section, require_amounts
from workflows.enforcement.events import Letter

#: What is on file is shown from this long before its first day: people start early.
DAYS_BEFORE = 1
#: And for this long after its last: dye and pool water are seen, and reported, afterwards.
DAYS_AFTER = 2
CLOSE_METERS = 150


class ExemptionKind(StrEnum):
    """What can be on file."""

    POOL = "pool"
    DYE = "dye"
    DISCHARGE = "discharge"
    OBSTRUCTION = "obstruction"
    PERMIT = "permit"
    EMERGENCY = "emergency"


REQUESTS = (ExemptionKind.DISCHARGE, ExemptionKind.OBSTRUCTION)
FROM_THE_PUBLIC = (ExemptionKind.POOL, ExemptionKind.DYE, *REQUESTS)


class ExemptFlow(Section, frozen=True):
    name: str
    conditions: tuple[str, ...] = ()
    needs: ExemptionKind | None = None


class ExemptionRules(Section, frozen=True):
    citation: str
    proviso: str
    obstruction_citation: str
    #: Who gives written approval.
    approver: str
    letters: dict[Letter, ExemptFlow]
    pool_chlorine_under_ppm: Decimal
    pool_stand_days: Count

    def __post_init__(self) -> None:
        require_amounts(pool_chlorine_under_ppm=self.pool_chlorine_under_ppm)
        needs = [each.needs for each in self.letters.values() if each.needs]
        if ExemptionKind.OBSTRUCTION in needs:
            raise ValueError("an approval to obstruct exempts no discharge, so no letter needs it")
        if len(set(needs)) < len(needs):
            raise ValueError("two letters have the same `needs`")

    @property
    def kinds(self) -> list[ExemptionKind]:
        needed = {ExemptionKind.OBSTRUCTION, *(each.needs for each in self.letters.values())}
        return [kind for kind in ExemptionKind if kind in needed]

    def letter_for(self, kind: ExemptionKind) -> str:
        return next((letter for letter, each in self.letters.items() if each.needs is kind), "")

    def citation_for(self, kind: ExemptionKind) -> str:
        if kind is ExemptionKind.OBSTRUCTION:
            return self.obstruction_citation
        return self.citation + self.letter_for(kind)

    def conditions_of(self, letter: Letter) -> list[str]:
        ppm, days = str(self.pool_chlorine_under_ppm), str(self.pool_stand_days)
        conditions = self.letters[letter].conditions
        return [each.replace("{ppm}", ppm).replace("{days}", days) for each in conditions]


class Failure(StrEnum):
    CHLORINE = "chlorine"
    NOT_STOOD = "not_stood"
    NUISANCE = "nuisance"
    LATE = "late"


@dataclass(frozen=True)
class Pool:
    chlorine_ppm: Decimal
    standing_since: date
    avoids_nuisance: bool

    def stood_on(self, rules: ExemptionRules) -> date:
        """The first day on which it has stood long enough. The starting day is day zero."""
        return self.standing_since + timedelta(days=rules.pool_stand_days)

    def failures(self, draining_on: date, rules: ExemptionRules) -> list[Failure]:
        """§ 290-7K says "less than" one ppm, so exactly one fails."""
        failed = {
            Failure.CHLORINE: self.chlorine_ppm >= rules.pool_chlorine_under_ppm,
            Failure.NOT_STOOD: draining_on < self.stood_on(rules),
            Failure.NUISANCE: not self.avoids_nuisance,
        }
        return [failure for failure, is_so in failed.items() if is_so]


def dye_failures(notified_on: date, testing_on: date) -> list[Failure]:
    """§ 290-7M wants notice before the test. On its own day, staff judge which came first."""
    return [Failure.LATE] if notified_on > testing_on else []


class ExemptionNearness(StrEnum):
    """The strongest first."""

    SAME_ADDRESS = "same_address"
    CLOSE = "close"
    TOWN_WIDE = "town_wide"
    SAME_STREET = "same_street"


@dataclass(frozen=True)
class Spot:
    """Each part is folded for comparison, and blank where it is not known."""

    house: str = ""
    street: str = ""
    point: tuple[float, float] | None = None


def nearness(one: Spot, other: Spot) -> ExemptionNearness | None:
    same_street = bool(one.street) and one.street == other.street
    if same_street and one.house and one.house == other.house:
        return ExemptionNearness.SAME_ADDRESS
    if one.point and other.point and meters_between(one.point, other.point) <= CLOSE_METERS:
        return ExemptionNearness.CLOSE
    return ExemptionNearness.SAME_STREET if same_street else None


def is_same_place(one: Spot, other: Spot) -> bool:
    """A neighbor's address is not. Only where a house number is lacking does closeness decide."""
    near = nearness(one, other)
    if one.house and other.house:
        return near is ExemptionNearness.SAME_ADDRESS
    is_unnumbered = not (one.house or other.house)
    return near is ExemptionNearness.CLOSE or (is_unnumbered and near is not None)


def days_covered(first_on: date, last_on: date | None, days: Iterable[date]) -> list[date]:
    return [day for day in days if first_on <= day <= (last_on or day)]


def is_about_then(first_on: date, last_on: date | None, days: Iterable[date]) -> bool:
    until = last_on and last_on + timedelta(days=DAYS_AFTER)
    return bool(days_covered(first_on - timedelta(days=DAYS_BEFORE), until, days))
