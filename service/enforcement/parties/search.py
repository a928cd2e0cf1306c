"""Searching the parties, by any name or address that they have had."""

import re

import sqlalchemy as sa

from service.core.installation import Transaction
from service.enforcement.parties.models import Party
from workflows.releases.facility_matching import name_key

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
