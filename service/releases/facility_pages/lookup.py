"""Finding facilities, by their number or by words."""

import re

import sqlalchemy as sa
from flask import abort

from service.core.glossary import say
from service.core.installation import Transaction
from service.town.facilities.lookup import live_facilities, surviving
from service.town.facilities.models import Facility, FacilityPerson
from workflows.releases import facility_matching as rules

_MOST_WORDS = 8


def search(words: str) -> sa.Select[Facility]:
    """Each word must be in a name or address that it has or had, or in one of its people's."""
    query = live_facilities()
    for word in words.split()[:_MOST_WORDS]:
        named = Facility.__table__.alias()
        in_facility = [named.c[c].icontains(word, autoescape=True) for c in ("name", "address")]
        if key := rules.name_key(word):
            in_facility += [named.c[c].contains(key) for c in ("name_key", "address_key")]
        in_person = [
            column.icontains(word, autoescape=True)
            for column in (FacilityPerson.name, FacilityPerson.email)
        ]
        if re.fullmatch(r"[\d()+.-]{3,}", word) and (digits := re.sub(r"\D", "", word)):
            in_person.append(FacilityPerson.phone.contains(digits))
        kept = sa.func.coalesce(named.c.merged_into_id, named.c.id)
        query = query.where(
            Facility.id.in_(sa.select(kept).where(sa.or_(*in_facility)))
            | Facility.id.in_(sa.select(FacilityPerson.facility_id).where(sa.or_(*in_person)))
        )
    return query


def stored_or_404(tx: Transaction, facility_id: int | None) -> Facility:
    found = tx.find(Facility, facility_id)
    return found or abort(404, say("facility_pages.not_found"))


def facility_or_404(tx: Transaction, facility_id: int | None) -> Facility:
    return surviving(tx, stored_or_404(tx, facility_id))
