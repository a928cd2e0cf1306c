"""Where to look upstream from, when a sighting has no point."""

from service.core.installation import Transaction
from service.places.addresses.gazetteer import current_gazetteer
from service.places.drains import tracing
from service.places.drains.answers import Finding, Spot, Upstream
from service.places.drains.current import network_at_hand
from service.places.models import Place, PlaceBasis
from service.releases.models import Release
from workflows.common.places import FEET_PER_METER, meters_between
from workflows.releases.sightings import outfall_key, outfalls_named


def named_outfall(tx: Transaction, release: Release) -> Spot | None:
    """None unless the report names exactly one that is on the map."""
    keys = outfalls_named(release.location) or outfalls_named(release.description)
    if not keys or isinstance(network := network_at_hand(tx), Finding):
        return None
    found = [at for at in network.pipes_above if outfall_key(network.nodes[at].name) in keys]
    if not found or not all(network.is_one_place(found[0], each) for each in found):
        return None
    return Spot(*network.flat.degrees(network.nodes[found[0]].at))


def along_street(tx: Transaction, place: Place | None) -> Upstream:
    """Someone who sees a sheen often names the wharf, and no number.

    It looks from the street's middle, and failing that from its ends inwards.
    """
    gazetteer = current_gazetteer(tx)
    is_street = place and place.basis is PlaceBasis.STREET
    street = [
        (point.latitude, point.longitude)
        for point in (gazetteer.points if gazetteer and is_street else ())
        if place and point.street == place.street
    ]
    if not street:
        return tracing.upstream(tx, None)
    latitude, longitude = ((min(each) + max(each)) / 2 for each in zip(*street, strict=True))
    middle = latitude, longitude
    street.sort(key=lambda point: meters_between(middle, point), reverse=True)
    feet = meters_between(middle, street[0]) * FEET_PER_METER
    for spot in (Spot(*middle, feet), *(Spot(*point, 2 * feet) for point in street)):
        if (found := tracing.upstream(tx, spot)).finding is not Finding.NOTHING_NEAR:
            break
    return found
