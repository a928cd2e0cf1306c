"""What staff know of a filing's abutters that the loaded parcels do not."""

from dataclasses import dataclass

from service import limits
from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.enforcement.event_log import storage
from service.wetlands.permits.abutters.status import list_of, plain, rows_of
from service.wetlands.permits.models import Abutter, AbutterList, PermitFile


@dataclass(frozen=True, kw_only=True)
class AddedAbutter:
    owner: str
    address: str
    reason: str
    map_par_id: str = ""
    site_address: str = ""


def add(tx: Transaction, file: PermitFile, new: AddedAbutter, actor: str) -> None:
    """One who is already listed for the same land is not listed twice."""
    rows, wanted = rows_of(tx, file), _identity(new)
    if same := next((row for row in rows if _identity(row) == wanted), None):
        restore(tx, file, same, actor)
        return
    if sum(row.is_added for row in rows) >= limits.ADDED_ABUTTERS:
        raise Refusal("abutter_refusals.too_many")
    row = Abutter(permit_id=file.id, loc_id="", **vars(new))
    tx.session.add(row)
    _journal(tx, file, row, "abutter_added", actor, reason=new.reason)


def correct(
    tx: Transaction,
    file: PermitFile,
    row: Abutter,
    owner: str,
    address: str,
    reason: str,
    actor: str,
) -> None:
    if (owner, address) != (row.owner, row.address):
        was = _line_of(tx, row)
        row.owner, row.address, row.reason = owner, address, reason
        _journal(tx, file, row, "abutter_corrected", actor, was=was, reason=reason)


def strike(tx: Transaction, file: PermitFile, row: Abutter, reason: str, actor: str) -> None:
    if not row.is_struck:
        row.is_struck, row.reason = True, reason
        _journal(tx, file, row, "abutter_struck", actor, reason=reason)


def restore(tx: Transaction, file: PermitFile, row: Abutter, actor: str) -> None:
    if row.is_struck:
        row.is_struck, row.reason = False, ""
        _journal(tx, file, row, "abutter_restored", actor)


def kept_list(tx: Transaction, file: PermitFile) -> AbutterList:
    if not (kept := list_of(tx, file)):
        kept = AbutterList(permit_id=file.id)
        tx.session.add(kept)
    return kept


def note_change(tx: Transaction, file: PermitFile) -> None:
    kept = kept_list(tx, file)
    kept.changed_at, kept.changed_after_event = tx.now, storage.next_number(tx, file.id) - 1


def _journal(
    tx: Transaction, file: PermitFile, row: Abutter, kind: str, actor: str, **details: str
) -> None:
    entries.append(tx, file.id, kind, actor, abutter=_line_of(tx, row), **details)
    note_change(tx, file)


def _line_of(tx: Transaction, row: Abutter) -> str:
    said = {"owner": row.owner, "address": row.address, "parcel": row.map_par_id or row.loc_id}
    return tx.phrase("abutter_list", "line", **said)


def _identity(row: Abutter | AddedAbutter) -> list[str]:
    return [plain(part) for part in (row.owner, row.address, row.map_par_id)]
