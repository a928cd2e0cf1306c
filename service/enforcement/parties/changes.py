"""Correcting a party's particulars, and merging two that are one."""

from collections.abc import Iterator

import sqlalchemy as sa

from service.core.db import Model
from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.models import Record
from service.core.journal.records import TOWN_REFERENCE, find_record, town_record
from service.core.obligations.timers import set_recounts
from service.enforcement.parties.matching import (
    Named,
    as_one_line,
    fill_gaps,
    keys_of,
    known_as,
    spellings_of,
    vouch_for,
)
from service.enforcement.parties.models import Party

CORRECTED, MERGED = "party_corrected", "parties_merged"
_FIELDS = ("name", "address", "phone", "email")


def correct_party(tx: Transaction, party: Party, named: Named, actor: str) -> None:
    pairs = {field: [getattr(party, field), getattr(named, field)] for field in _FIELDS}
    if not (changes := {field: pair for field, pair in pairs.items() if pair[0] != pair[1]}):
        return
    was = as_one_line(party)
    if "name" in changes or "address" in changes:
        _respell(tx, party, named)
    party.call_only = party.call_only and "phone" not in changes
    party.phone, party.email = named.phone, named.email
    entries.append(tx, town_record(tx).id, CORRECTED, actor, party=party.id, changes=changes)
    if (now := as_one_line(party)) != was:
        for record_id in (naming := records_naming(tx, party)):
            entries.append(tx, record_id, "party_respelled", actor, was=was, now=now)
        # Their papers bear the old name or address.
        set_recounts(tx, Record.kind.expression, sa.select(Record.id).where(Record.id.in_(naming)))


def _respell(tx: Transaction, party: Party, named: Named) -> None:
    """The old spelling stays as a row of its own, or it would start a new ladder of fines."""
    keys, old = keys_of(named.name, named.address), keys_of(party.name, party.address)
    if (other := known_as(tx, keys)) and other is not party:
        raise Refusal("parties.name_taken", other=as_one_line(other), field="name")
    if keys != old:
        _keep_spelling(tx, party)
    party.name, party.address = named.name, named.address
    party.name_key, party.address_key = keys["name_key"], keys["address_key"]


def _keep_spelling(tx: Transaction, party: Party) -> None:
    keys = {"name_key": party.name_key, "address_key": party.address_key}
    kept = {(each.name_key, each.address_key) for each in spellings_of(tx, party)}
    if (party.name_key, party.address_key) not in kept:
        spelled = {
            "name": party.name,
            "address": party.address,
            "is_from_public": party.is_from_public,
            **keys,
        }
        tx.session.add(Party(phone="", email="", merged_into_id=party.id, **spelled))


def merge_parties(tx: Transaction, duplicate: Party, kept: Party, actor: str) -> None:
    """The caller must then bring the deadlines of the kept party's records up to date."""
    if duplicate is kept or duplicate.merged_into_id or kept.merged_into_id:
        raise Refusal("parties.not_two")
    names = {"duplicate": as_one_line(duplicate), "kept": as_one_line(kept)}
    touched = records_naming(tx, duplicate) | records_naming(tx, kept)
    for column in references():
        moved = sa.update(column.table).where(column == duplicate.id)
        tx.session.execute(moved.values({column.name: kept.id}))
    duplicate.merged_into_id = kept.id
    fill_gaps(kept, duplicate)
    if not (kept.is_from_public and duplicate.is_from_public):
        vouch_for(tx, kept)
        vouch_for(tx, duplicate)
    if duplicate.address and not kept.address:
        _keep_spelling(tx, kept)
        kept.address, kept.address_key = duplicate.address, duplicate.address_key
    for record_id in (town_record(tx).id, *sorted(touched)):
        entries.append(tx, record_id, MERGED, actor, party=kept.id, **names)
    tx.forget()
    # The updates went past the session, whose rows still name the duplicate.
    tx.session.expire_all()


def changes_to(tx: Transaction, party: Party) -> list[entries.JournalLine]:
    """With those to any party that was merged into it."""
    ids = {party.id, *(each.id for each in spellings_of(tx, party))}
    record = find_record(tx, TOWN_REFERENCE)
    lines = entries.read(tx, record.id, CORRECTED, MERGED) if record else []
    return [line for line in lines if line.details.get("party") in ids]


def references() -> Iterator[sa.Column[int]]:
    """Every column that points at a party, so that a new table needs no code here."""
    for table in Model.metadata.tables.values():
        yield from (key.parent for key in table.foreign_keys if key.references(Party.__table__))


def records_naming(tx: Transaction, party: Party) -> set[int]:
    """Those whose own row names it, as a case's does."""
    return {
        record_id
        for column in references()
        for key in column.table.foreign_keys
        if key.parent.primary_key and key.references(Record.__table__)
        for record_id in tx.session.scalars(sa.select(key.parent).where(column == party.id))
    }
