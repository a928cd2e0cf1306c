"""Asking the town's drains. Only `sure_outfall` may be called under the writer's lock."""

from service.core.installation import Installation, Transaction
from service.places.drains.answers import Downstream, Finding, LatLon, Line, Outfall, Spot, Upstream
from service.places.models import Place
from workflows.common.places import Pin


def downstream(tx: Transaction, spot: Spot | None) -> Downstream:
    return Downstream(Finding.NOT_MAPPED)


def upstream(tx: Transaction, spot: Spot | None) -> Upstream:
    return Upstream(Finding.NOT_MAPPED)


def drains_to(tx: Transaction, spot: Spot, outfall: Outfall) -> bool | None:
    return False


def pipes_within(tx: Transaction, south_west: LatLon, north_east: LatLon) -> list[Line]:
    return []


def look_ahead(installation: Installation, pin: Pin | None) -> None:
    return


def sure_outfall(tx: Transaction, place: Place | None) -> str:
    return ""
