"""Who is on a filing's list of abutters, and what its reader should be warned of."""

from collections.abc import Iterable, Iterator

import sqlalchemy as sa

from service.core.installation import Transaction
from service.enforcement.event_log import storage
from service.wetlands.permits.models import Abutter, AbutterList, PermitFile
from workflows.common.event_log import Flag
from workflows.wetlands.events import AbuttersCertified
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
    flags = _flags(tx, file, listed)
    return [tx.phrase("abutter_warnings", flag.code, d=flag.details) for flag in flags]


def has_changed_since_certified(tx: Transaction, file: PermitFile) -> bool:
    kept = list_of(tx, file)
    if not kept or not kept.changed_at:
        return False
    certified = storage.log_of(tx, file).last(AbuttersCertified)
    changed_on = kept.changed_at.astimezone(tx.town.zone).date()
    # A certification is often entered days after it was given.
    return bool(
        certified and (kept.changed_after_event >= certified.number or changed_on > certified.on)
    )


def _flags(tx: Transaction, file: PermitFile, listed: list[Abutter]) -> Iterator[Flag]:
    if not needs_list(file):
        return
    kept, feet = list_of(tx, file), {"feet": file.rules.abutter_feet}
    if not (kept and kept.drawn_at):
        yield Flag("not_loaded" if file.parcels else "no_parcels")
    if not kept:
        return
    if kept.past_loaded:
        yield Flag("past_loaded", None, feet)
    if kept.past_town_line:
        yield Flag("past_town_line", None, feet)
    if nameless := [row.map_par_id or row.loc_id for row in listed if not row.owner]:
        yield Flag("no_owner", None, {"names": nameless})
    if homeless := [row.owner for row in listed if row.owner and not row.address]:
        yield Flag("no_address", None, {"names": list(dict.fromkeys(homeless))})
    if has_changed_since_certified(tx, file):
        yield Flag("changed", None, {"at": kept.changed_at})
