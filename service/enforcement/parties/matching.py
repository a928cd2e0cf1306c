"""Knowing a party again, since the ladder of fines runs over a person's whole history."""

from dataclasses import dataclass

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.enforcement.parties.models import Party
from workflows.releases.facility_matching import address_key, name_key


@dataclass(frozen=True, kw_only=True)
class Named:
    """A party as someone has given it: by its id, or by name and address."""

    id: int | None = None
    name: str = ""
    address: str = ""
    phone: str = ""
    email: str = ""


def party_for(tx: Transaction, named: Named, field: str) -> Party:
    """The same name at another address is another party, until staff merge the two."""
    if named.id is not None:
        if not (party := tx.find(Party, named.id)):
            raise Refusal("parties.no_such_id", named=named, field=field)
    elif not named.name:
        raise Refusal("parties.ask_name", field=field)
    else:
        keys = keys_of(named.name, named.address)
        if not (party := known_as(tx, keys)):
            party = Party(name=named.name, address=named.address, phone="", email="", **keys)
            tx.session.add(party)
    party = surviving(tx, party)
    party.phone, party.email = party.phone or named.phone, party.email or named.email
    tx.session.flush()
    return party


def known_as(tx: Transaction, keys: dict[str, str]) -> Party | None:
    party = tx.session.scalar(sa.select(Party).filter_by(**keys).order_by(Party.id).limit(1))
    return surviving(tx, party) if party else None


def surviving(tx: Transaction, party: Party) -> Party:
    while party.merged_into_id:
        party = tx.session.get_one(Party, party.merged_into_id)
    return party


def spellings_of(tx: Transaction, party: Party) -> list[Party]:
    """The other names and addresses by which it is known."""
    query = sa.select(Party).filter_by(merged_into_id=party.id).order_by(Party.id)
    return list(tx.session.scalars(query))


def keys_of(name: str, address: str) -> dict[str, str]:
    """A post office box has no house number, so all of its words count."""
    street = address_key(address.replace("\n", ", "))
    return {"name_key": name_key(name) or name, "address_key": street or name_key(address)}


def namesakes(tx: Transaction, party: Party) -> list[Party]:
    """Other parties that have, or once had, a name that this one has or had."""
    kept_id = sa.func.coalesce(Party.merged_into_id, Party.id)
    names = {party.name_key, *(each.name_key for each in spellings_of(tx, party))}
    alike = sa.select(kept_id).where(Party.name_key.in_(names), kept_id != party.id)
    query = sa.select(Party).where(Party.id.in_(alike.correlate(None))).order_by(Party.id)
    return list(tx.session.scalars(query))


def as_one_line(party: Party | None) -> str:
    return ", ".join(filter(None, (party.name, *party.address.splitlines()))) if party else ""
