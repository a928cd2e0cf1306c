"""What every page about a release shows beside its own columns."""

from dataclasses import dataclass

from service.photos.gallery import Shot, gallery
from service.places.locating import place_of
from service.places.models import Place
from service.releases.agencies import Call, calls_for, guide_for
from service.releases.forms import CallForm
from service.releases.models import Release
from service.site import Transaction


@dataclass(frozen=True)
class Scene:
    place: Place | None
    shots: list[Shot]
    guide: str
    calls: list[Call]


def scene_of(tx: Transaction, release: Release) -> Scene:
    return Scene(
        place_of(tx, release.id),
        gallery(tx, release.id),
        guide_for(tx, release),
        calls_for(tx, release),
    )


def blank_call_form(tx: Transaction) -> CallForm:
    return CallForm(None, at=tx.now.astimezone(tx.town.zone))
