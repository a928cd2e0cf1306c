"""Who is shown the pre-plan of a release's facility, and how surely it is the right one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from service.core.installation import Transaction
from service.releases.facility_matching import last_match
from service.releases.models import Release
from service.releases.preplans.plans import Plan, plan_of
from service.town.contacts.directory import with_address
from service.town.facilities.lookup import surviving
from service.town.facilities.models import Facility
from workflows.releases.facility_matching import MatchReason

_PHONE = re.compile(
    r"(?<![\w-])((?:\+?1[ .-]?)?(?:\(\d{3}\) ?|\d{3}[ .-]?)\d{3}[ .-]?\d{4})(?![\d-])"
)
#: Any one of these alone may be a truck on the road, or the house next door.
_CLUES = {MatchReason.NAME, MatchReason.ADDRESS, MatchReason.PERSON}


@dataclass(frozen=True)
class ShownPlan:
    facility: Facility
    plan: Plan
    #: Why Spillwire matched it, if that leaves room for doubt.
    guessed_by: tuple[str, ...] = ()

    @staticmethod
    def with_phones(text: str) -> Iterator[tuple[str, str]]:
        """The text in pieces, each with the number to dial if it is one."""
        for at, piece in enumerate(_PHONE.split(text)):
            yield piece, "+1" + re.sub(r"\D", "", piece)[-10:] if at % 2 else ""


def preplan_for(tx: Transaction, release: Release, holder: str | None) -> ShownPlan | None:
    """`holder` is the address to which a link was sent, or None for staff who have signed in."""
    if not release.facility_id or not (holder is None or _responds(tx, release, holder)):
        return None
    facility = surviving(tx, tx.session.get_one(Facility, release.facility_id))
    match = last_match(tx, release)
    grounds = tuple(match.details.get("grounds", ())) if match else (MatchReason.NAME,)
    is_sure = not grounds or MatchReason.POSTER in grounds or len(_CLUES & set(grounds)) > 1
    return ShownPlan(facility, plan_of(tx, facility), () if is_sure else grounds)


def _responds(tx: Transaction, release: Release, holder: str) -> bool:
    """Of a body that must answer an alert, or paged to this one because it reached water."""
    town, theirs = tx.town, {each.body for each in with_address(tx, holder)}
    answering = town.with_copies([*town.escalation.must_acknowledge, town.escalation.lead])
    if release.urgent_since and release.reached_water:
        answering = town.with_copies([*answering, *town.immediate_notice.also_if_reached_water])
    return not theirs.isdisjoint(answering)
