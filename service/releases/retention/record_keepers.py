"""Which records must be kept on site, and who answers for each."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.languages import ENGLISH
from service.core.obligations.models import Obligation
from service.core.outbox.blocked_addresses import fault_at
from service.core.outbox.models import Audience
from service.core.outbox.queue import Route
from service.core.providers.sending import Channel, Fault
from service.releases.confirmation_reminders import chased
from service.releases.models import Release
from service.releases.reporter_messages import language_for
from service.town.facilities.models import Facility, FacilityPerson
from workflows.common.addresses import is_textable
from workflows.releases.duties import RETENTION

OPERATOR = "the operator"
#: Joins a release to its duty to keep a record, if it has one.
ITS_PERIOD = sa.and_(
    Obligation.record_id == Release.id,
    Obligation.kind == RETENTION,
    Obligation.cancelled_at.is_(None),
)


@dataclass
class Keeper:
    """One address, and the records that its owner answers for."""

    channel: Channel
    address: str
    #: False for someone known only from a report.
    registered: bool
    releases: list[Release] = field(default_factory=list)

    @property
    def route(self) -> Route:
        return Route(self.channel, self.address, OPERATOR, Audience.REPORTER)

    def language(self, tx: Transaction) -> str:
        return language_at(tx, self.address, self.releases)


def language_at(tx: Transaction, address: str, releases: Iterable[Release] = ()) -> str:
    """The one that a facility's person chose, or else that of their own last report."""
    chosen = (person.language for person in people_at(tx, address))
    reported = (
        language_for(release, address)
        for release in reversed(list(releases))
        if any(row.address == address for row in release.correspondents)
    )
    return next(filter(None, chain(chosen, reported)), ENGLISH)


def people_at(tx: Transaction, address: str) -> list[FacilityPerson]:
    is_theirs = (FacilityPerson.email == address) | (FacilityPerson.phone == address)
    return list(tx.session.scalars(sa.select(FacilityPerson).where(is_theirs)))


def still_kept(tx: Transaction) -> sa.Select[Release]:
    kept = sa.select(Release).join(Obligation, ITS_PERIOD).where(Obligation.due_at >= tx.now)
    return kept.order_by(Release.id)


def keepers_of(tx: Transaction, releases: Iterable[Release]) -> list[Keeper]:
    """The facility's people or, if none can be reached, whoever is chased for the release.

    The second kind answers only for their own report, since anyone can name any facility in one.
    """
    found: dict[str, Keeper] = {}
    for release in releases:
        registered = _reachable(tx, _registered(tx, release))
        for channel, address in registered or _reachable(tx, _from_report(release)):
            keeper = found.setdefault(address, Keeper(channel, address, bool(registered)))
            keeper.releases.append(release)
    return list(found.values())


def answers_for(tx: Transaction, address: str, release: Release) -> bool:
    """Reachable or not: a number that has since replied STOP may still use its link."""
    return any(address == own for _, own in _registered(tx, release) + _from_report(release))


def _registered(tx: Transaction, release: Release) -> list[tuple[Channel, str]]:
    if not release.facility_id:
        return []
    people = tx.session.get_one(Facility, release.facility_id).people
    texts = [(Channel.SMS, each.phone) for each in people if each.phone and is_textable(each.phone)]
    emails = [(Channel.EMAIL, each.email) for each in people if each.email]
    return list(dict.fromkeys(texts + emails))


def _from_report(release: Release) -> list[tuple[Channel, str]]:
    return [(row.channel, row.address) for row in chased(release) if not row.unproven]


def _reachable(tx: Transaction, ways: list[tuple[Channel, str]]) -> list[tuple[Channel, str]]:
    return [way for way in ways if fault_at(tx, *way) not in (Fault.OPTED_OUT, Fault.PERMANENT)]
