"""What a release's page and a case's page show of exemptions."""

from dataclasses import dataclass

from service.core.journal.entries import JournalLine
from service.core.journal.models import Record
from service.enforcement.exemptions import findings
from service.enforcement.exemptions.matching import ExemptionMatch, matches_for
from service.releases.models import Release
from service.toolkit.web import current_installation
from workflows.common.places import FEET_PER_METER
from workflows.enforcement import events, exemptions
from workflows.enforcement.status import CaseStatus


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
        return ExemptionPanel(
            matches_for(tx, release.id, release.location, [day]), 1, doubt, finding
        )


def exemptions_of_case(record: Record, location: str, standing: CaseStatus) -> ExemptionPanel:
    """For the days on which it was observed or, until there are any, the day it was opened."""
    with current_installation().reading() as tx:
        seen = standing.log.all(events.ViolationObserved)
        days = {day for entry in seen for day in entry.event.days}
        days = days or {record.created_at.astimezone(tx.town.zone).date()}
        match standing.excuse and standing.excuse.event:
            case events.ExemptionFound(letter=letter, rests_on=rests_on):
                doubt = findings.objection_to(tx, letter, rests_on, tx.today)
            case events.ApprovalFound(rests_on=rests_on):
                doubt = findings.objection_to(tx, None, rests_on, tx.today)
            case _:
                doubt = ""
        return ExemptionPanel(matches_for(tx, record.id, location, days), len(days), doubt)
