"""Which releases are wanted. The list, the API, the exports and the reports all ask this way."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import astuple, dataclass, replace
from datetime import date, datetime, time
from typing import Any, Self

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import aliased

from service import limits
from service.core.db import LARGEST_ID
from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.obligations.models import Obligation
from service.releases.duplicate_reports.models import GroupMember
from service.releases.lookup import notified_within
from service.releases.models import Release
from service.releases.search import index
from service.releases.search.indexed_text import terms_of
from service.town.facilities.models import Facility
from workflows.common.text import one_line
from workflows.releases.duties import CONFIRMATION
from workflows.town.profile import Via
from workflows.triage.reading import HazardClass

FIRST_DAY, LAST_DAY = date(1900, 1, 1), date(2999, 12, 31)
#: In the order of the fields of `Filters`.
ARGUMENTS = (
    *("q", "from", "to", "class", "facility", "state", "material", "water", "amount", "via"),
    *("confirmation", "required", "counted"),
)
CHOICES = {
    "class": tuple(each.value for each in HazardClass if each.value != "none"),
    "state": ("open", "closed", "no_release", "disposed"),
    "water": ("yes", "no", "unknown"),
    "amount": ("known", "unknown"),
    "via": tuple(each.value for each in Via),
    "confirmation": ("on_time", "late", "missing", "open", "waived", "none"),
    "required": ("yes", "no"),
    "counted": ("yes",),
}
Condition = sa.ColumnElement[bool]


@dataclass(frozen=True)
class Filters:
    """An empty value asks for nothing. docs/reference/search.md gives the meaning of each."""

    q: str = ""
    from_on: date | None = None
    to_on: date | None = None
    hazard_class: str = ""
    facility_id: int | None = None
    state: str = ""
    material: str = ""
    water: str = ""
    amount: str = ""
    via: str = ""
    confirmation: str = ""
    required: str = ""
    counted: str = ""

    @classmethod
    def from_args(cls, args: Mapping[str, str]) -> Self:
        """Other arguments are ignored."""
        filters = cls(*(_read(name, str(args.get(name) or "")) for name in ARGUMENTS))
        if filters.from_on and filters.to_on and filters.to_on < filters.from_on:
            raise Refusal("release_search.days_reversed", field="to")
        return filters

    @property
    def has_dates(self) -> bool:
        return bool(self.from_on or self.to_on)

    def as_args(self) -> dict[str, str]:
        given = zip(ARGUMENTS, astuple(self), strict=True)
        return {name: str(value) for name, value in given if value}


def matching(tx: Transaction, filters: Filters) -> sa.Select[Release]:
    """Unordered and unpaged. Run it in the same transaction."""
    query = sa.select(Release).where(*conditions(tx, following_merges(tx, filters)))
    if not filters.q:
        return query
    terms = terms_of(filters.q)
    return query.where(index.hits(tx, terms).includes_release() if terms else sa.false())


def following_merges(tx: Transaction, filters: Filters) -> Filters:
    """A bookmark may name a facility whose releases have since gone to another."""
    facility = tx.find(Facility, filters.facility_id)
    if facility and facility.merged_into_id:
        return replace(filters, facility_id=facility.merged_into_id)
    return filters


def conditions(tx: Transaction, filters: Filters) -> Iterator[Condition]:
    """Everything but the text."""
    is_kept = Release.disposed_at.is_(None)
    yield ~is_kept if filters.state == "disposed" else is_kept
    if filters.state in _STATES:
        yield _STATES[filters.state]
    if filters.has_dates:
        yield within_dates(tx, filters)
    if filters.hazard_class:
        yield Release.hazard_class == HazardClass(filters.hazard_class)
    if filters.facility_id:
        yield Release.facility_id == filters.facility_id
    if filters.material:
        yield _names(tx, filters.material)
    if filters.water:
        yield Release.reached_water.is_({"yes": True, "no": False}.get(filters.water))
    if filters.amount:
        yield (
            Release.gallons.is_not(None) if filters.amount == "known" else Release.gallons.is_(None)
        )
    if filters.via:
        yield Release.via == Via(filters.via)
    if filters.confirmation:
        yield _confirmation_is(tx, filters.confirmation)
    if filters.required:
        yield _has_confirmation(Obligation.required.is_(filters.required == "yes"))
    if filters.counted:
        yield Release.no_release_at.is_(None) & ~_follows_another()


def within_dates(tx: Transaction, filters: Filters) -> Condition:
    first = datetime.combine(filters.from_on or FIRST_DAY, time.min, tx.town.zone)
    last = datetime.combine(filters.to_on or LAST_DAY, time.max, tx.town.zone)
    return notified_within([(first, last)])


_STATES = {
    "open": Release.no_release_at.is_(None) & Release.closed_at.is_(None),
    "closed": Release.no_release_at.is_(None) & Release.closed_at.is_not(None),
    "no_release": Release.no_release_at.is_not(None),
}


def _read(name: str, given: str) -> Any:
    if len(given) > limits.SEARCH_CHARACTERS:
        raise Refusal("release_search.too_long", field=name)
    text = one_line(given)
    if name in ("from", "to"):
        return _day(name, text) if text else None
    if name == "facility":
        if text and not (re.fullmatch("[0-9]+", text) and 0 < int(text) <= LARGEST_ID):
            raise Refusal("release_search.bad_facility", field=name)
        return int(text) if text else None
    if text and name in CHOICES and text not in CHOICES[name]:
        raise Refusal("release_search.bad_choice", name=name, choices=CHOICES[name], field=name)
    return text


def _day(name: str, text: str) -> date:
    try:
        day = date.fromisoformat(text)
    except ValueError as error:
        raise Refusal("release_search.bad_date", field=name) from error
    if not FIRST_DAY <= day <= LAST_DAY:
        raise Refusal(
            "release_search.bad_year", first=FIRST_DAY.year, last=LAST_DAY.year, field=name
        )
    return day


def _names(tx: Transaction, material: str) -> Condition:
    if not tx.installation.database.is_sqlite:
        return sa.cast(Release.materials, JSONB).contains([material])
    each = sa.func.json_each(Release.materials).table_valued("value")
    return sa.exists().where(each.c.value == material)


def _confirmation_is(tx: Transaction, wanted: str) -> Condition:
    """`workflows.common.obligations.state_of`, in SQL."""
    row = Obligation
    if wanted == "none":
        return ~_has_confirmation()
    if wanted == "waived":
        return _has_confirmation(row.met_at.is_(None), row.waived_at.is_not(None))
    if wanted in ("on_time", "late"):
        is_late = _second_of(tx, row.met_at) > _second_of(tx, row.due_at)
        return _has_confirmation(is_late if wanted == "late" else ~is_late)
    is_past = row.due_at < tx.now.replace(microsecond=0)
    unsettled = sa.select(row.record_id).where(
        *(row.met_at.is_(None), row.waived_at.is_(None), row.cancelled_at.is_(None)),
        row.kind == CONFIRMATION,
        is_past if wanted == "missing" else ~is_past,
    )
    return Release.id.in_(unsettled.correlate(None))


def _has_confirmation(*such_that: Condition) -> Condition:
    its = (Obligation.record_id == Release.id, Obligation.kind == CONFIRMATION)
    live = sa.exists().where(*its, Obligation.cancelled_at.is_(None), *such_that)
    return live.correlate_except(Obligation)


def _second_of(tx: Transaction, instant: Any) -> sa.ColumnElement[Any]:
    if tx.installation.database.is_sqlite:
        return sa.func.substr(instant, 1, len("2027-03-02 23:59:59"))
    return sa.func.date_trunc("second", instant)


def _follows_another() -> Condition:
    """A group whose first report came to nothing is counted by its next."""
    its, fellow, other = aliased(GroupMember), aliased(GroupMember), aliased(Release)
    earlier = sa.exists().where(
        its.release_id == Release.id,
        fellow.earliest_id == its.earliest_id,
        other.id == fellow.release_id,
        other.no_release_at.is_(None),
        other.disposed_at.is_(None),
        sa.tuple_(other.notified_at, other.id) < sa.tuple_(Release.notified_at, Release.id),
    )
    return earlier.correlate_except(its, fellow, other)
