"""Which parcels someone means by what they typed. A near miss is offered, never taken."""

import re

from service import limits
from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.places.shapes.measuring import Lot, find_lots, has_parcels, lots
from service.places.shapes.parcel_names import spelled

FIELD = "parcels"
_LONGEST_NAME = 100
_BETWEEN = re.compile(r"[,;\n]| (?=[FM]_[0-9]+_[0-9])", re.IGNORECASE)
_COULD_BE_LOC_ID = re.compile(r"[A-Za-z][\w.-]*", re.ASCII)


def resolve_parcels(tx: Transaction, typed: str) -> tuple[str, ...]:
    """The `LOC_ID` of each, from that, its map-parcel number or its street address."""
    names = _names_in(tx, typed)
    if len(names) > limits.PARCELS_PER_FILING:
        raise Refusal("filing_parcels.too_many", field=FIELD)
    if any(len(name) > _LONGEST_NAME for name in names):
        raise Refusal("filing_parcels.one_to_a_line", field=FIELD)
    if has_parcels(tx):
        known = lots(tx, names)
        return tuple(dict.fromkeys((known.get(name) or _one(tx, name)).loc_id for name in names))
    if other := next((name for name in names if not _COULD_BE_LOC_ID.fullmatch(name)), None):
        raise Refusal("filing_parcels.no_map", name=other, field=FIELD)
    return tuple(names)


def _names_in(tx: Transaction, typed: str) -> list[str]:
    """The town and ZIP code that end an address are no parcels of their own."""
    ending = re.compile(rf"({re.escape(tx.town.name)})? ?([A-Z]{{2}})? ?([0-9]{{5}})?", re.I)
    names = []
    for line in re.split(r"[;\n]", typed):
        first, *rest = (" ".join(each.split()) for each in _BETWEEN.split(line))
        is_address = " " in first
        names += [first, *(each for each in rest if not (is_address and ending.fullmatch(each)))]
    return list(dict.fromkeys(filter(None, names)))


def _one(tx: Transaction, name: str) -> Lot:
    found = find_lots(tx, name)
    exact = [
        lot for lot in found if spelled(name) in map(spelled, (lot.map_par_id, lot.site_address))
    ]
    if len(exact) == 1:
        return exact[0]
    if not found:
        raise Refusal("filing_parcels.unknown", name=name, field=FIELD)
    words = say("filing_parcels.which", name=name, lots=exact or found, is_exact=bool(exact))
    raise Refusal.worded(words, field=FIELD)
