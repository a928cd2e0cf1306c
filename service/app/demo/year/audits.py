"""The year's audits of records kept on site, and a legal hold."""

from datetime import time
from functools import partial
from random import Random

import sqlalchemy as sa

from service.app.demo.invented import CLERK, INVENTED
from service.app.demo.timeline import Timeline
from service.core.installation import Transaction
from service.releases.retention import audits, findings, holds
from service.releases.retention.findings import InspectionResult
from service.releases.retention.record_keepers import OPERATOR
from service.town.facilities.models import Facility

_NOT_FOUND = InspectionResult(False, "Not in the binder, and the manager could not find it.")


def set_down(timeline: Timeline, random: Random) -> None:
    """Late in the year, by when each of these has had a release whatever the season."""
    for key, business_days_ago, action in (
        ("builders", 62, _ask),
        ("builders", 58, _attest),
        ("fuel", 45, _ask),
        ("fuel", 33, _attest),
        ("fuel", 30, _inspect),
        ("excavating", 28, _ask),
        ("excavating", 24, _attest),
        ("excavating", 17, partial(_inspect, one_missing=True)),
        ("excavating", 16, _hold),
        ("linen", 13, _ask),
    ):
        at = time(random.randint(9, 14), random.randrange(60))
        when = timeline.business_days(-business_days_ago, timeline.present, at)
        timeline.act(when, partial(action, key=key))


def _ask(tx: Transaction, key: str) -> None:
    if (facility := _facility(tx, key)) and audits.kept_by(tx, facility):
        audits.request_attestation(tx, facility, CLERK)


def _attest(tx: Transaction, key: str) -> None:
    if (facility := _facility(tx, key)) and (audit := audits.outstanding(tx, facility)):
        on_site = {item.release_id: True for item in audit.items}
        audits.attest(tx, audit, on_site, INVENTED.facilities[key].person, OPERATOR)


def _inspect(tx: Transaction, key: str, one_missing: bool = False) -> None:
    if (facility := _facility(tx, key)) and (kept := audits.kept_by(tx, facility)):
        results = {release.id: InspectionResult(True) for release in kept}
        if one_missing:
            results[kept[0].id] = _NOT_FOUND
        findings.record_inspection(tx, facility, results, tx.today, CLERK)


def _hold(tx: Transaction, key: str) -> None:
    if facility := _facility(tx, key):
        reason = "Town Counsel is reviewing the missing record (invented)."
        holds.place_hold(tx, facility, reason, CLERK)


def _facility(tx: Transaction, key: str) -> Facility | None:
    """A visitor may have renamed or merged it before playing the year."""
    named = sa.select(Facility).filter_by(name=INVENTED.facilities[key].name, merged_into_id=None)
    return tx.session.scalar(named)
