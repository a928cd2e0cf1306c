"""Drawing up a filing's list of abutters from the loaded parcels."""

from collections.abc import Iterable
from dataclasses import dataclass

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.enforcement.event_log import storage
from service.places.shapes import measuring
from service.places.shapes.measuring import Lot, Neighborhood
from service.toolkit.spreadsheets.problems import quoted
from service.wetlands.permits.abutters.edits import kept_list, note_change
from service.wetlands.permits.abutters.status import abutters_of, list_of, needs_list, rows_of
from service.wetlands.permits.models import Abutter, AbutterList, PermitFile

REDRAWN = "abutters_redrawn"
#: A parcel's `LOC_ID`, with an owner's name and address.
Key = tuple[str, str | None, str | None]


@dataclass(frozen=True)
class Changes:
    came: list[str]
    went: list[str]


def draw_up(tx: Transaction, file: PermitFile, actor: str) -> Changes:
    """What staff added, corrected or struck stays so. It is safe to repeat."""
    found, earlier = _measure(tx, file), list_of(tx, file)
    if found and found.unknown:
        raise Refusal.worded(
            tx.phrase("abutter_list", "unknown", ids=[*map(quoted, found.unknown)]),
            field="parcels",
        )
    if not needs_list(file) or not (found or earlier):
        return Changes([], [])
    was_drawn, before = bool(earlier and earlier.drawn_at), _listed(tx, file) if earlier else {}
    kept = kept_list(tx, file)
    _keep_map(tx, kept, found)
    _keep_owners(tx, file, _owners_in(found))
    changes = Changes([], [])
    if earlier:
        after = _listed(tx, file)
        changes = Changes(_only_in(tx, after, before), _only_in(tx, before, after))
    if found and not was_drawn:
        counted = {"parcels": len(found.lots), "feet": file.rules.abutter_feet}
        entries.append(tx, file.id, "abutters_drawn_up", actor, subjects=file.parcels, **counted)
        # A list that comes with its filing is no change, even if it was certified long ago.
        if storage.next_number(tx, file.id) > 1:
            note_change(tx, file)
    elif changes.came or changes.went:
        entries.append(tx, file.id, REDRAWN, actor, came=changes.came, went=changes.went)
        note_change(tx, file)
    return changes


def redraw(tx: Transaction, file: PermitFile, actor: str) -> Changes:
    if not file.parcels:
        raise Refusal("abutter_refusals.no_parcel")
    if not measuring.has_parcels(tx):
        raise Refusal("abutter_refusals.not_loaded")
    return draw_up(tx, file, actor)


def is_out_of_date(tx: Transaction, file: PermitFile) -> bool:
    """Whether the parcels that are loaded now would give other owners."""
    if not (found := _measure(tx, file)):
        return False
    recorded = {_recorded(row) for row in rows_of(tx, file) if not row.is_added}
    return bool(found.unknown) or recorded != _owners_in(found).keys()


def _measure(tx: Transaction, file: PermitFile) -> Neighborhood | None:
    if not file.parcels or not measuring.has_parcels(tx):
        return None
    return measuring.neighbors(tx, file.parcels, file.rules.abutter_feet)


def _owners_in(found: Neighborhood | None) -> dict[Key, tuple[Lot, float]]:
    return {
        (lot.loc_id, name, address): (lot, feet)
        for lot, feet in (found.lots if found else ())
        for name, address in [(each.name, each.address) for each in lot.owners] or [("", "")]
    }


def _keep_map(tx: Transaction, kept: AbutterList, found: Neighborhood | None) -> None:
    import shapely

    kept.drawn_at = tx.now if found else None
    kept.past_loaded = bool(found and found.past_loaded)
    kept.past_town_line = bool(found and found.past_town_line)
    kept.lots, kept.outlines = [], None
    if found and found.circle:
        nearest_first = sorted(found.lots, key=lambda each: (round(each[1], 1), each[0].loc_id))
        lots = [*found.subjects, *(lot for lot, _ in nearest_first)]
        kept.lots = [
            {"loc_id": lot.loc_id, "label": lot.map_par_id, "is_subject": at < len(found.subjects)}
            for at, lot in enumerate(lots)
        ]
        outlines = [found.circle, *(lot.geometry for lot in lots)]
        kept.outlines = shapely.GeometryCollection(outlines).wkb


def _keep_owners(tx: Transaction, file: PermitFile, owners: dict[Key, tuple[Lot, float]]) -> None:
    query = sa.select(Abutter).filter_by(permit_id=file.id).order_by(Abutter.id)
    rows = {_recorded(row): row for row in tx.session.scalars(query) if not row.is_added}
    left = [row for key, row in rows.items() if key not in owners]
    edited = {_recorded(row)[:2]: row for row in left if row.is_struck or row.is_corrected}
    for row in left:
        row.is_dropped = True
    for key, (lot, feet) in owners.items():
        loc_id, owner, address = key
        now = {
            "map_par_id": lot.map_par_id,
            "site_address": lot.site_address,
            "feet": round(feet, 1),
            "recorded_address": address,
            "is_dropped": False,
        }
        # An owner who has only moved is still the one whom staff struck or corrected.
        if same := rows.get(key) or edited.pop(key[:2], None):
            if same.address == same.recorded_address:
                now["address"] = address
            for name, value in now.items():
                setattr(same, name, value)
        else:
            who = {"owner": owner, "recorded_owner": owner, "address": address}
            tx.session.add(Abutter(permit_id=file.id, loc_id=loc_id, **who, **now))
    tx.session.flush()


def _recorded(row: Abutter) -> Key:
    return row.loc_id, row.recorded_owner, row.recorded_address


def _listed(tx: Transaction, file: PermitFile) -> dict[Key, str]:
    rows = abutters_of(tx, file)
    return {(row.loc_id, row.owner, row.address): row.map_par_id or row.loc_id for row in rows}


def _only_in(tx: Transaction, these: dict[Key, str], others: Iterable[Key]) -> list[str]:
    phrase, known = tx.installation.renderer.phrase, set(others)
    return [
        phrase("abutter_list", "line", owner=key[1], address=key[2], parcel=parcel)
        for key, parcel in these.items()
        if key not in known
    ]
