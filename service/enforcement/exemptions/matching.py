"""The exemptions on file at a report's place and time, sought for each page and never at intake."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal.entries import JournalLine
from service.core.journal.models import Record
from service.enforcement.exemptions import findings
from service.enforcement.exemptions.models import Exemption
from service.places.addresses.gazetteer import current_gazetteer
from service.places.addresses.matching import match
from service.places.addresses.spelling import (
    split_address,
    street_key,
    tidy_number,
    tidy_street,
    words_of,
)
from service.places.locating import place_of
from service.places.models import Place, PlaceBasis
from service.releases.models import Release
from service.toolkit.web import current_installation
from workflows.common.places import FEET_PER_METER, Doubt
from workflows.enforcement import exemptions
from workflows.enforcement.exemptions import ExemptionKind, ExemptionNearness, Spot
from workflows.enforcement.fines import observed_days
from workflows.enforcement.status import CaseStatus

_CHARACTERS_READ = 300


@dataclass(frozen=True)
class ExemptionMatch:
    exemption: Exemption
    nearness: ExemptionNearness
    #: How many of the days asked about fall within its own.
    days_covered: int


def matches_for(
    tx: Transaction, record_id: int, words: str, days: Collection[date]
) -> list[ExemptionMatch]:
    """The strongest first. Denied and failed ones are among them: they show what was known."""
    earliest = min(days) - timedelta(days=exemptions.DAYS_AFTER)
    query = (
        sa.select(Exemption, Place)
        .outerjoin(Place, Place.record_id == Exemption.id)
        .where(Exemption.first_on <= max(days) + timedelta(days=exemptions.DAYS_BEFORE))
        .where(sa.or_(Exemption.last_on.is_(None), Exemption.last_on >= earliest))
        .order_by(Exemption.id)
    )
    if not (candidates := tx.session.execute(query).all()):
        return []
    here, found = _spot(tx, place_of(tx, record_id), words), []
    for exemption, place in candidates:
        if exemption.kind is ExemptionKind.EMERGENCY:
            near = None if exemption.withdrawn_at else ExemptionNearness.TOWN_WIDE
        else:
            near = exemptions.nearness(here, _spot(tx, place, exemption.location))
        if near and exemptions.is_about_then(exemption.first_on, exemption.last_on, days):
            covered = exemptions.days_covered(exemption.first_on, exemption.last_on, days)
            found.append(ExemptionMatch(exemption, near, len(covered)))
    strengths = list(ExemptionNearness)
    return sorted(found, key=lambda each: (strengths.index(each.nearness), -each.days_covered))


def _spot(tx: Transaction, place: Place | None, words: str) -> Spot:
    words = words[:_CHARACTERS_READ]
    if not place:
        # A permit may be older than the address list.
        gazetteer = tx.once(current_gazetteer)
        if not (found := gazetteer and match(gazetteer, words_of(words))):
            return _as_written(words)
        point = (found.point.latitude, found.point.longitude) if found.point else None
        is_exact = found.basis is PlaceBasis.ADDRESS
        return _as_written(found.address if is_exact else found.street.name, point)
    if place.doubt is Doubt.OUTSIDE_TOWN:
        return Spot()
    point = None
    if place.latitude is not None and place.longitude is not None and not place.is_at_vague_pin:
        point = place.latitude, place.longitude
    written = _as_written(place.address if place.basis is PlaceBasis.ADDRESS else words, point)
    if place.street and street_key(place.street) != written.street:
        return Spot("", street_key(place.street), point)
    return written


def _as_written(address: str, point: tuple[float, float] | None = None) -> Spot:
    number, street = split_address(address)
    return Spot(tidy_number(number), street_key(tidy_street(street)), point)


@dataclass(frozen=True)
class ExemptionPanel:
    matches: list[ExemptionMatch]
    #: How many days the matches were sought for.
    days: int
    #: Why its finding could not be made today, as when the approval has been withdrawn.
    doubt: str
    finding: JournalLine | None = None

    days_before = exemptions.DAYS_BEFORE
    days_after = exemptions.DAYS_AFTER
    close_feet = round(exemptions.CLOSE_METERS * FEET_PER_METER, -2)


def exemptions_of_release(release: Release) -> ExemptionPanel:
    with current_installation().reading() as tx:
        day = release.notified_at.astimezone(tx.town.zone).date()
        finding, doubt = findings.finding_on(tx, release.id), ""
        if finding and finding.details["exempts"]:
            letter, rests_on = finding.details["letter"], finding.details["rests_on"]
            doubt = findings.objection_to(tx, letter, rests_on, tx.today)
        matches = matches_for(tx, release.id, release.location, [day])
        return ExemptionPanel(matches, 1, doubt, finding)


def exemptions_of_case(
    tx: Transaction, record: Record, location: str, standing: CaseStatus
) -> ExemptionPanel | None:
    """For the days on which it was observed or, until there are any, the day it was opened."""
    if not tx.town.exemptions or standing.case.violation.is_wetlands:
        return None
    days = observed_days(standing.log) or [record.created_at.astimezone(tx.town.zone).date()]
    doubt = ""
    if excuse := standing.excuse:
        doubt = findings.objection_to(tx, excuse.event.letter, excuse.event.rests_on, tx.today)
    return ExemptionPanel(matches_for(tx, record.id, location, days), len(days), doubt)
