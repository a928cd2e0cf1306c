"""Which parcels someone means by what they typed. A near miss is offered, never taken."""

import re

from service import limits
from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.places.shapes.measuring import Lot, find_lots, has_parcels, lots
from service.places.shapes.parcel_names import numbers_in, spelled, tidy_id, with_plain_numbers
from service.wetlands.permits.models import PermitFile

FIELD = "parcels"
_LONGEST_NAME = 100
_BETWEEN = re.compile(
    r"[,;\n]|(?<=[0-9]) (?:and|&) (?=[0-9]+-)| (?=[FM]_[0-9]+_[0-9])", re.IGNORECASE
)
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


def loc_id_of(tx: Transaction, name: str) -> str | None:
    """If exactly one parcel goes by it."""
    exact = [lot for lot in find_lots(tx, name) if lot.goes_by(name)]
    return exact[0].loc_id if len(exact) == 1 else None


def parcels_named_in(tx: Transaction, words: str) -> tuple[str, ...]:
    """By map and lot. Some of them cannot stand for all, so if any is in doubt there are none."""
    numbers = numbers_in(words)
    if len(numbers) > limits.PARCELS_PER_FILING:
        return ()
    found = [loc_id for number in numbers if (loc_id := loc_id_of(tx, number))]
    return tuple(dict.fromkeys(found)) if len(found) == len(numbers) else ()


def is_other_land(tx: Transaction, request: PermitFile, permit: PermitFile) -> bool:
    """Part of the permit's land is not other land. Addresses decide where parcels cannot."""
    asked, granted = (_land_of(tx, each) for each in (request, permit))
    if asked and granted:
        return not asked <= granted
    ones, others = (_addresses_of(tx, each) for each in (request, permit))
    is_shared = any(one in other or other in one for one in ones for other in others)
    return bool(ones and others) and not is_shared


def _addresses_of(tx: Transaction, file: PermitFile) -> list[str]:
    sites = (lot.site_address for lot in lots(tx, file.parcels).values())
    places = map(spelled, (file.location.partition(",")[0], *sites))
    return [each for each in places if each.strip()]


def _land_of(tx: Transaction, file: PermitFile) -> set[str]:
    named = file.parcels or [loc_id_of(tx, file.location.partition(",")[0]) or ""]
    return {tidy_id(each) for each in named if each}


def _names_in(tx: Transaction, typed: str) -> list[str]:
    """The town and ZIP code that end an address or a map and lot are no parcels of their own."""
    ending = re.compile(rf"({re.escape(tx.town.name)})? ?([A-Z]{{2}})? ?([0-9]{{5}})?", re.I)
    names = []
    for line in re.split(r"[;\n]", with_plain_numbers(typed)):
        first, *rest = (" ".join(each.split()) for each in _BETWEEN.split(line))
        is_place = " " in first or first[:1].isdigit()
        names += [first, *(each for each in rest if not (is_place and ending.fullmatch(each)))]
    return list(dict.fromkeys(filter(None, names)))


def _one(tx: Transaction, name: str) -> Lot:
    found = find_lots(tx, name)
    exact = [lot for lot in found if lot.goes_by(name)]
    if len(exact) == 1:
        return exact[0]
    if not found:
        raise Refusal("filing_parcels.unknown", name=name, field=FIELD)
    words = say("filing_parcels.which", name=name, lots=exact or found, is_exact=bool(exact))
    raise Refusal.worded(words, field=FIELD)
