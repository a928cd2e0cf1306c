"""Searching the parties, and knowing one again: fines rise over a person's whole history."""

import re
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
    #: The phone was given without consent to texts.
    call_only: bool = False
    #: Anyone could have typed the phone and e-mail, so a party on file does not get them.
    is_from_public: bool = False


def party_for(tx: Transaction, named: Named, field: str) -> Party:
    """The same name at another address is another party, until staff merge the two."""
    if named.id is not None:
        if not (party := tx.find(Party, named.id)):
            raise Refusal("parties.no_such_id", named=named, field=field)
        vouch_for(tx, surviving(tx, party))
    elif not named.name:
        raise Refusal("parties.ask_name", field=field)
    else:
        keys = keys_of(named.name, named.address)
        if not (party := known_as(tx, keys)):
            party = Party(name=named.name, address=named.address, phone="", email="", **keys)
            tx.session.add(party)
        elif named.is_from_public:
            return party
    party = surviving(tx, party)
    fill_gaps(party, named)
    tx.session.flush()
    return party


def party_from_public(tx: Transaction, named: Named) -> Party:
    """Always a new one: a stranger must neither join a party's history nor learn its address."""
    keys = keys_of(named.name, named.address)
    party = Party(
        name=named.name, address=named.address, phone="", email="", is_from_public=True, **keys
    )
    tx.session.add(party)
    return party


def fill_gaps(party: Party, source: Party | Named) -> None:
    if source.phone and not party.phone:
        party.phone, party.call_only = source.phone, source.call_only
    party.email = party.email or source.email


def vouch_for(tx: Transaction, party: Party) -> None:
    """Staff have chosen it, so its spelling is matched from now on, unless it is another's."""
    if party.is_from_public:
        other = known_as(tx, {"name_key": party.name_key, "address_key": party.address_key})
        party.is_from_public = other not in (None, surviving(tx, party))


def known_as(tx: Transaction, keys: dict[str, str]) -> Party | None:
    same = sa.select(Party).filter_by(is_from_public=False, **keys)
    party = tx.session.scalar(same.order_by(Party.id).limit(1))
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


_MOST_WORDS = 12


def search(words: str) -> sa.Select[Party]:
    query = sa.select(Party).filter_by(merged_into_id=None).order_by(Party.name_key, Party.id)
    for word in words.split()[:_MOST_WORDS]:
        spelled = sa.select(sa.func.coalesce(Party.merged_into_id, Party.id)).where(_holds(word))
        query = query.where(Party.id.in_(spelled.correlate(None)))
    return query


def shared_names(tx: Transaction, parties: list[Party]) -> set[str]:
    """The keys of those whose name another party has too."""
    query = sa.select(Party.name_key).filter_by(merged_into_id=None)
    query = query.where(Party.name_key.in_({each.name_key for each in parties}))
    return set(tx.session.scalars(query.group_by(Party.name_key).having(sa.func.count() > 1)))


def _holds(word: str) -> sa.ColumnElement[bool]:
    columns = (Party.name, Party.address, Party.email)
    ways = [column.icontains(word, autoescape=True) for column in columns]
    if key := name_key(word):
        ways += [
            each.contains(key, autoescape=True) for each in (Party.name_key, Party.address_key)
        ]
    if re.fullmatch(r"[0-9()+.-]+", word) and len(digits := re.sub(r"\D", "", word)) >= 3:
        ways.append(Party.phone.contains(digits))
    return sa.or_(*ways)
