"""The one way in which a release's facts change, whoever changes them."""

from collections.abc import Mapping
from typing import Any

from service.core.installation import Transaction
from service.places.locating import locate
from service.releases.agency_calls import calls_for
from service.releases.facility_matching import match_again
from service.releases.models import Release
from workflows.common.places import Pin
from workflows.conversation.news import Spill


def spill_of(release: Release) -> Spill:
    return Spill(
        hazard_class=release.hazard_class,
        materials=tuple(release.materials),
        amount=release.amount,
        gallons=release.gallons,
        pounds=release.pounds,
        location=release.location,
        reached_water=release.reached_water,
    )


def set_facts(
    tx: Transaction, release: Release, new: Mapping[str, Any], pin: Pin | None = None
) -> None:
    """The caller journals the change, tells those who must know, and syncs the deadlines."""
    if advised := {call.key: call.advice.certainty for call in calls_for(tx, release)}:
        release.earlier_advice = advised
    for name, value in new.items():
        setattr(release, name, value)
    if unusable := release.unusable_answers:
        release.unusable_answers = {name: unusable[name] for name in unusable if name not in new}
    release.last_written_at = tx.now
    if pin or "location" in new:
        locate(tx, release.id, release.location, pin)
    if new.keys() & {"facility_name", "location"}:
        match_again(tx, release)
