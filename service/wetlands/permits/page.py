"""Everything that one filing's page shows."""

from collections import defaultdict
from typing import Any

from flask.typing import ResponseReturnValue

from service.core.installation import Transaction
from service.enforcement.event_log.pages import to_record
from service.toolkit.web import current_installation
from service.wetlands.permits import drafts, papers
from service.wetlands.permits.abutters.papers import summary
from service.wetlands.permits.abutters.status import needs_list
from service.wetlands.permits.lookup import requests_for_certificate, standing_of
from service.wetlands.permits.models import PermitFile
from service.wetlands.permits.private_links import holders_of
from workflows.wetlands.steps import grouped_steps, next_steps
from workflows.wetlands.submissions import sent_in


def page_context(tx: Transaction, file: PermitFile) -> dict[str, Any]:
    standing, by_type = standing_of(tx, file), defaultdict(list)
    for entry in standing.log.entries:
        by_type[entry.event.name()].append(entry)
    sitting, rules = standing.hearing.next_sitting, tx.town.wetlands
    return {
        "standing": standing,
        "by_type": by_type,
        "steps": next_steps(standing),
        "groups": grouped_steps(standing),
        "requests": requests_for_certificate(tx, file),
        "concerned": tx.session.get(PermitFile, file.concerns_id) if file.concerns_id else None,
        "papers": papers.papers_of(tx, file),
        "drafts": drafts.waiting(tx, file),
        "notice": rules and sitting and papers.advertisement(tx, file, standing, sitting),
        "abutters": rules and needs_list(file) and summary(tx, file),
        "holders": holders_of(tx, file),
        "unchecked": [each for each in sent_in(standing.application) if each.awaits],
    }


def to_filing(reference: str, said: str, **context: object) -> ResponseReturnValue:
    words = current_installation().renderer.phrase("filing_gists", said, **context)
    return to_record("permits.show", reference, words)
