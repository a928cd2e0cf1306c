"""A filing's list of abutters: drawing it up from the parcels, staff's edits, and warnings."""

from collections.abc import Iterable

import sqlalchemy as sa

from service import limits
from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.enforcement.event_log import storage
from service.places.shapes import measuring
from service.places.shapes.measuring import Lot, Neighborhood
from service.toolkit.spreadsheets.import_plans import quoted
from service.wetlands.permits.lookup import stale_proofs
from service.wetlands.permits.models import Abutter, AbutterList, PermitFile
from workflows.wetlands.rules import FilingKind


def needs_list(file: PermitFile) -> bool:
    return file.kind is not FilingKind.CERTIFICATE


def list_of(tx: Transaction, file: PermitFile) -> AbutterList | None:
    return tx.session.get(AbutterList, file.id)


def rows_of(tx: Transaction, file: PermitFile) -> list[Abutter]:
    """With those that are struck. The nearest come first, and those whom staff added last."""
    query = sa.select(Abutter).filter_by(permit_id=file.id, is_dropped=False)
    order = (Abutter.feet.nulls_last(), Abutter.loc_id, Abutter.id)
    return list(tx.session.scalars(query.order_by(*order)))


def abutters_of(tx: Transaction, file: PermitFile) -> list[Abutter]:
    return [row for row in rows_of(tx, file) if not row.is_struck]


def addressees_among(abutters: Iterable[Abutter]) -> list[list[Abutter]]:
    """An owner of several parcels gets one notice. A parcel with no owner gets its own."""
    groups: dict[object, list[Abutter]] = {}
    for row in abutters:
        key = (plain(row.owner), plain(row.address)) if row.owner else row.id
        groups.setdefault(key, []).append(row)
    return list(groups.values())


def plain(words: str) -> str:
    """The Assessors' table is not consistent in its capitals, commas or stops."""
    return " ".join(words.casefold().replace(".", "").replace(",", " ").split())


def warnings_of(tx: Transaction, file: PermitFile, listed: list[Abutter]) -> list[str]:
    if not needs_list(file):
        return []
    kept = list_of(tx, file)
    nameless = [row.map_par_id or row.loc_id for row in listed if not row.owner]
    homeless = list(dict.fromkeys(row.owner for row in listed if row.owner and not row.address))
    proofs = stale_proofs(tx, file, storage.log_of(tx, file))
    stale = {name: fact for _, changed in proofs for name, fact in changed.items()}
    unserved = stale.get("not_served")
    unplaced = measuring.unplaced_parcels(tx) if kept and kept.drawn_at else []
    doubts = {
        "not_loaded" if file.parcels else "no_parcels": not (kept and kept.drawn_at),
        "past_loaded": kept and kept.past_loaded,
        "past_town_line": kept and kept.past_town_line,
        "unplaced": unplaced,
        "no_owner": nameless,
        "no_address": homeless,
        "changed": "abutters" in stale,
        "not_served": unserved,
    }
    facts = {"rules": file.rules, "nameless": nameless, "homeless": homeless, "unserved": unserved}
    facts["unplaced"] = unplaced
    return [tx.phrase("abutter_warnings", key, **facts) for key, holds in doubts.items() if holds]


def add(tx: Transaction, file: PermitFile, new: Abutter, actor: str) -> None:
    """One who is already listed for the same land is not listed twice."""
    rows, wanted = rows_of(tx, file), _identity(new)
    if same := next((row for row in rows if _identity(row) == wanted), None):
        restore(tx, file, same, new.reason, actor)
        return
    if sum(row.is_added for row in rows) >= limits.ADDED_ABUTTERS:
        raise Refusal("abutter_refusals.too_many")
    _kept_list(tx, file)
    new.permit_id, new.loc_id = file.id, ""
    tx.session.add(new)
    _journal(tx, file, new, "abutter_added", actor, reason=new.reason)


def correct(
    tx: Transaction,
    file: PermitFile,
    row: Abutter,
    owner: str,
    address: str,
    reason: str,
    actor: str,
) -> None:
    if row.is_struck:
        raise Refusal("abutter_refusals.struck")
    if (owner, address) != (row.owner, row.address):
        was = line_of(tx, row)
        row.owner, row.address, row.reason = owner, address, reason
        _journal(tx, file, row, "abutter_corrected", actor, was=was, reason=reason)


def strike(tx: Transaction, file: PermitFile, row: Abutter, reason: str, actor: str) -> None:
    if not row.is_struck:
        row.is_struck, row.reason = True, reason
        _journal(tx, file, row, "abutter_struck", actor, reason=reason)


def restore(tx: Transaction, file: PermitFile, row: Abutter, reason: str, actor: str) -> None:
    if row.is_struck:
        row.is_struck, row.reason = False, ""
        _journal(tx, file, row, "abutter_restored", actor, reason=reason)


def _kept_list(tx: Transaction, file: PermitFile) -> AbutterList:
    if not (kept := list_of(tx, file)):
        kept = AbutterList(permit_id=file.id)
        tx.session.add(kept)
    return kept


def _journal(
    tx: Transaction, file: PermitFile, row: Abutter, kind: str, actor: str, **details: str
) -> None:
    entries.append(tx, file.id, kind, actor, abutter=line_of(tx, row), **details)


def line_of(tx: Transaction, row: Abutter) -> str:
    said = {"owner": row.owner, "address": row.address, "parcel": row.map_par_id or row.loc_id}
    return tx.phrase("abutter_list", "line", **said)


def _identity(row: Abutter) -> list[str]:
    return [plain(part) for part in (row.owner, row.address, row.map_par_id)]


DRAWN, REDRAWN = "abutters_drawn_up", "abutters_redrawn"
EDITS = ("abutter_added", "abutter_corrected", "abutter_struck", "abutter_restored")
#: A parcel's `LOC_ID`, with an owner's name and address.
Key = tuple[str, str | None, str | None]


def draw_up(tx: Transaction, file: PermitFile, actor: str) -> tuple[int, int]:
    """Returns how many owners came and went. What staff added, corrected or struck stays so."""
    found, earlier = _measure(tx, file), list_of(tx, file)
    if found and found.unknown:
        words = tx.phrase("abutter_list", "unknown", ids=[*map(quoted, found.unknown)])
        raise Refusal.worded(words, field="parcels")
    if not needs_list(file) or not (found or earlier):
        return 0, 0
    was_drawn, before = bool(earlier and earlier.drawn_at), _listed(tx, file)
    _keep_map(tx, _kept_list(tx, file), found)
    _keep_owners(tx, file, _owners_in(found))
    after = _listed(tx, file) if earlier else {}
    came = [line for key, line in after.items() if key not in before]
    went = [line for key, line in before.items() if key not in after]
    if found and not was_drawn:
        counted = {"parcels": len(found.lots), "feet": file.rules.abutter_feet}
        entries.append(tx, file.id, DRAWN, actor, subjects=file.parcels, **counted)
    elif came or went:
        entries.append(tx, file.id, REDRAWN, actor, came=came, went=went)
    return len(came), len(went)


def redraw(tx: Transaction, file: PermitFile, actor: str) -> tuple[int, int]:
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
    return {(r.loc_id, r.owner, r.address): line_of(tx, r) for r in abutters_of(tx, file)}
