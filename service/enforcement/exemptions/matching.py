"""The exemptions on file at a report's place and time, sought for each page and never at intake."""

from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal.entries import JournalLine
from service.core.journal.models import Record
from service.enforcement.exemptions import findings, grounds
from service.enforcement.exemptions.grounds import Incident
from service.enforcement.exemptions.models import Exemption
from service.enforcement.exemptions.spots import spot_at, spot_of
from service.places.models import Place
from service.releases.models import Release
from service.toolkit.web import current_installation
from workflows.common.places import FEET_PER_METER
from workflows.enforcement import exemptions
from workflows.enforcement.exemptions import ExemptionKind, ExemptionNearness
from workflows.enforcement.fines import observed_days
from workflows.enforcement.status import CaseStatus


@dataclass(frozen=True)
class ExemptionMatch:
    exemption: Exemption
    nearness: ExemptionNearness
    #: How many of the days asked about fall within its own.
    days_covered: int
    #: A finding could rest on it alone.
    supports: bool


def matches_for(tx: Transaction, incident: Incident) -> list[ExemptionMatch]:
    """The strongest first. Denied and failed ones are among them: they show what was known."""
    days = incident.days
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
    here, found = spot_of(tx, incident.record_id, incident.location), []
    for exemption, place in candidates:
        if exemption.kind is ExemptionKind.EMERGENCY:
            near = None if exemption.withdrawn_at else ExemptionNearness.TOWN_WIDE
        else:
            near = exemptions.nearness(here, spot_at(tx, place, exemption.location))
        if near and exemptions.is_about_then(exemption.first_on, exemption.last_on, days):
            covered = exemptions.days_covered(exemption.first_on, exemption.last_on, days)
            supports = not grounds.gaps_in(tx, incident, None, exemption.reference).objection
            found.append(ExemptionMatch(exemption, near, len(covered), supports))
    strengths = list(ExemptionNearness)
    return sorted(found, key=lambda each: (strengths.index(each.nearness), -each.days_covered))


@dataclass(frozen=True)
class ExemptionPanel:
    matches: list[ExemptionMatch]
    #: How many days the matches were sought for.
    days: int
    finding: JournalLine | None = None

    days_before = exemptions.DAYS_BEFORE
    days_after = exemptions.DAYS_AFTER
    close_feet = round(exemptions.CLOSE_METERS * FEET_PER_METER, -2)


def exemptions_of_release(release: Release) -> ExemptionPanel:
    with current_installation().reading() as tx:
        matches = matches_for(tx, Incident.of(tx, release))
        return ExemptionPanel(matches, 1, findings.finding_on(tx, release.id))


def exemptions_of_case(
    tx: Transaction, record: Record, location: str, standing: CaseStatus
) -> ExemptionPanel | None:
    """For the days on which it was observed or, until there are any, the day it was opened."""
    if not tx.town.exemptions or standing.case.violation.is_wetlands:
        return None
    days = observed_days(standing.log) or [record.created_at.astimezone(tx.town.zone).date()]
    return ExemptionPanel(matches_for(tx, Incident(record.id, location, days)), len(days))
