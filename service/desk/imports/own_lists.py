"""Addresses and materials, which have no pages but these: shown, downloaded and removed."""

from dataclasses import dataclass

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Installation, Transaction
from service.core.turns import in_the_background
from service.drawings.maps import draw_map
from service.drawings.shapes import Drawing
from service.materials import importing as materials
from service.materials.models import MATERIALS, StoredMaterial
from service.materials.reading import listed
from service.places.addresses import importing as addresses
from service.places.addresses.gazetteer import Gazetteer, Listed, stored_addresses
from service.places.models import ADDRESSES, AddressPoint
from service.toolkit.spreadsheets.import_plans import Plan, carry_out
from service.toolkit.spreadsheets.writing import Listing
from service.toolkit.staging import editions

#: As an import counts them. One address may have several points.
LOADED_ADDRESSES = (
    sa.select(AddressPoint.number, AddressPoint.street)
    .where(AddressPoint.edition == editions.live(ADDRESSES))
    .distinct()
)
TOWN_MATERIALS = sa.select(StoredMaterial.name).where(
    StoredMaterial.edition == editions.live(MATERIALS)
)
REMOVALS = {ADDRESSES: addresses.plan_removal, MATERIALS: materials.plan_removal}
_NAMES_SHOWN = 30


@dataclass(frozen=True)
class Loaded:
    edition: int
    map: Drawing | None = None
    names: tuple[str, ...] = ()


def loaded_addresses(tx: Transaction) -> Loaded:
    return Loaded(editions.live_number(tx, ADDRESSES), address_map(stored_addresses(tx)))


def loaded_materials(tx: Transaction) -> Loaded:
    names = tx.session.scalars(TOWN_MATERIALS.order_by(StoredMaterial.key).limit(_NAMES_SHOWN))
    return Loaded(editions.live_number(tx, MATERIALS), names=tuple(names))


def address_map(rows: list[Listed]) -> Drawing | None:
    if not rows:
        return None
    with in_the_background():
        return draw_map([], [], Gazetteer(rows).points, say("imports.address_map", count=len(rows)))


def listing(tx: Transaction, kind: str) -> Listing:
    """Importing it brings back the list as it is now."""
    if kind == ADDRESSES:
        headings = ("number", "street", "latitude", "longitude")
        return Listing(kind.capitalize(), headings, stored_addresses(tx))
    rows = [materials.cells_of(each) for each in sorted(listed(tx), key=lambda each: each.key)]
    return Listing(
        kind.capitalize(),
        list(rows[0] if rows else ["name"]),
        [list(each.values()) for each in rows],
    )


def remove(installation: Installation, kind: str, seen: str, actor: str) -> Plan:
    """`seen` is the edition that the page showed. A second press finds nothing left to remove."""

    def make_plan(installation: Installation) -> Plan:
        with in_the_background(), installation.reading() as tx:
            is_as_seen = str(editions.live_number(tx, kind)) == seen
            plan = REMOVALS[kind](tx)
        if plan.changes_anything and not is_as_seen:
            raise Refusal("imports.not_removed", kind=kind)
        return plan

    return carry_out(installation, make_plan, actor)
