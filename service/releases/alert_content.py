"""A release, as an alert tells it."""

from typing import Any

from service.core.installation import Transaction
from service.places.locating import place_of
from service.releases.agency_calls import guide_for
from service.releases.alerts.briefing import Briefing
from service.releases.models import Release
from workflows.common.places import Doubt, map_url


def briefing_of(tx: Transaction, release: Release) -> Briefing:
    unusable = release.unusable_answers or {}
    return Briefing(
        reference=release.reference,
        hazard_class=release.hazard_class,
        reported_at=release.notified_at,
        description=release.description,
        materials=tuple(release.materials),
        gallons=release.gallons,
        pounds=release.pounds,
        amount=release.amount,
        guide=guide_for(tx, release),
        place=release.location,
        reached_water=release.reached_water,
        facility=release.facility_name,
        reporter=release.reporter_name,
        call_back_phone=release.reporter_phone,
        call_back_email=release.reporter_email,
        mistyped=tuple(typed for name, typed in unusable.items() if name.startswith("reporter_")),
        additions=tuple(addition.text for addition in release.additions),
        **_whereabouts(tx, release),
    )


def _whereabouts(tx: Transaction, release: Release) -> dict[str, Any]:
    place, town = place_of(tx, release.id), tx.town
    point = (place.latitude, place.longitude) if place else (None, None)
    found = {"address": place.address, "doubt": place.doubt or ""} if place else {}
    if point[0] is not None:
        found["point"] = f"{point[0]:.5f},{point[1]:.5f}"
    if place and place.is_at_vague_pin:
        found["doubt"] = found["doubt"] or "vague_pin"
    if release.location or "point" in found:
        name = "" if place and place.doubt is Doubt.OUTSIDE_TOWN else town.name
        found["map_url"] = map_url(town.map_search_url, name, town.state, release.location, *point)
    return found
