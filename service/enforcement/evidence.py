"""Findings and cases that rest on another record, flagged once it no longer bears them out."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.issued.comparing import Issued
from service.core.obligations.ledger import business_calendar
from service.enforcement.exemptions import grounds
from service.enforcement.exemptions.grounds import Incident
from service.releases.lookup import live_obligation
from service.releases.models import Release
from service.releases.retention.issued import doubts_about
from service.releases.retention.models import Finding
from workflows.common.changed_facts import Facts
from workflows.enforcement.fines import observed_days
from workflows.enforcement.rules import Violation
from workflows.enforcement.status import CaseStatus
from workflows.releases.duties import CONFIRMATION

if TYPE_CHECKING:
    from service.enforcement.cases.models import CaseFile


def evidence_of(tx: Transaction, file: "CaseFile", standing: CaseStatus) -> Iterator[Issued]:
    """To be compared together with the case's papers."""
    if excuse := standing.excuse:
        incident = Incident(file.id, file.location, observed_days(standing.log))
        gaps = grounds.gaps_in(tx, incident, excuse.event.letter or "", excuse.event.rests_on)
        title = tx.phrase("finding_titles", "case", entry=excuse)
        yield grounds.as_issued(tx, f"finding:{excuse.number}", title, gaps, "case")
    if standing.closing and all(each.is_dismissed for each in standing.penalties):
        return
    if release := tx.find(Release, file.source_id):
        yield _ground(tx, "source", release, _doubts_about_source(tx, release, standing))
    for finding in tx.session.scalars(sa.select(Finding).filter_by(referred_to=file.id)):
        gone_on = finding.withdrawn_at and business_calendar(tx).local_date(finding.withdrawn_at)
        facts = {**doubts_about(tx, finding), "taken_back": gone_on}
        yield _ground(tx, f"missing:{finding.id}", finding.release, facts)


def _doubts_about_source(tx: Transaction, release: Release, standing: CaseStatus) -> Facts:
    day_of, unowed = business_calendar(tx).local_date, []
    if standing.case.violation is Violation.FAILURE_TO_CONFIRM and not release.no_release_at:
        owed = live_obligation(tx, release, CONFIRMATION)
        unowed = [
            day
            for day in observed_days(standing.log)
            if not (owed and owed.required and owed.due_on < day <= day_of(owed.met_at or tx.now))
        ]
    no_release = release.no_release_at and day_of(release.no_release_at)
    return {"no_release": no_release, "not_overdue": tuple(unowed)}


def _ground(tx: Transaction, key: str, release: Release, facts: Facts) -> Issued:
    return Issued(
        key=key,
        title=tx.phrase("finding_titles", "ground", release=release),
        facts=dict.fromkeys(facts) if release.disposed_at else facts,
        facts_then=lambda: dict.fromkeys(facts),
        labels="audit_facts",
        remedy=tx.phrase("finding_remedies", "ground"),
    )
