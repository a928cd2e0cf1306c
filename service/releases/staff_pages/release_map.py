"""The map on a release's page: where it is, and where the reports linked to it are."""

from dataclasses import dataclass

from flask import url_for

from service.core.installation import Transaction
from service.drawings.maps import Mark
from service.drawings.shapes import Drawing
from service.places.locating import place_of
from service.places.mapping import town_map
from service.releases.duplicate_reports.groups import group_of
from service.releases.models import Release
from workflows.common.places import FEET_PER_METER, meters_between

_LEAST_RADIUS_FEET = 600
_MARGIN = 1.2


@dataclass(frozen=True)
class ReleaseMap:
    drawing: Drawing | None
    is_located: bool
    #: The references of linked reports that are not on it.
    unlocated: list[str]


def map_of(tx: Transaction, release: Release) -> ReleaseMap:
    marks, unlocated, own = [], [], None
    for each in group_of(tx, release):
        place, is_own = place_of(tx, each.id), each.id == release.id
        if not place or place.latitude is None or place.longitude is None:
            unlocated += [] if is_own else [each.reference]
        elif is_own:
            own = Mark(place.latitude, place.longitude, "focus", each.reference)
        else:
            href = url_for("release.show", reference=each.reference)
            marks.append(Mark(place.latitude, place.longitude, "other", each.reference, href))
    farthest = max((_feet_apart(own, mark) for mark in marks), default=0) if own else 0
    phrase = tx.installation.renderer.phrase
    drawing = town_map(
        tx,
        [own, *marks] if own else marks,
        phrase("release_map", "description", reference=release.reference),
        around=own,
        radius_feet=max(_LEAST_RADIUS_FEET, farthest * _MARGIN),
        legend={style: phrase("release_map", style) for style in ("focus", "other")},
    )
    return ReleaseMap(drawing, own is not None, unlocated)


def _feet_apart(one: Mark, other: Mark) -> float:
    meters = meters_between((one.latitude, one.longitude), (other.latitude, other.longitude))
    return meters * FEET_PER_METER
