"""What every page about a release shows beside its own columns."""

from dataclasses import dataclass

from service.core.installation import Transaction
from service.places.locating import place_of
from service.places.models import Place
from service.releases.agency_calls import Call, calls_for, guide_for
from service.releases.forms import CallForm
from service.releases.models import Release
from service.toolkit.photos.intake import Shot, gallery


@dataclass(frozen=True)
class PageContext:
    place: Place | None
    shots: list[Shot]
    guide: str
    calls: list[Call]
    #: Whether state and federal advice applies, even if it names no call.
    is_urgent: bool


def page_context_of(tx: Transaction, release: Release) -> PageContext:
    return PageContext(
        place_of(tx, release.id),
        gallery(tx, release.id),
        guide_for(tx, release),
        calls_for(tx, release),
        bool(release.urgent_since and not release.no_release_at),
    )


def blank_call_form(tx: Transaction) -> CallForm:
    return CallForm(None, at=tx.now.astimezone(tx.town.zone))
