"""What the public sent in the year's last days: a complaint, a pool notice and a request."""

from datetime import time, timedelta
from decimal import Decimal
from random import Random
from typing import Any

from service.app.demo.invented import INVENTED
from service.app.demo.timeline import Timeline
from service.core.installation import Transaction
from service.core.journal.idempotency import Once
from service.enforcement.complaints.intake import ComplaintParticulars, take_complaint
from service.enforcement.exemptions.intake import ExemptionParticulars, take_exemption
from service.enforcement.exemptions.messages import SENDER
from workflows.enforcement.complaints import Timing
from workflows.enforcement.exemptions import ExemptionKind, Pool
from workflows.enforcement.rules import Violation
from workflows.town.profile import Via


def set_down(timeline: Timeline, random: Random) -> None:
    for business_days_ago, action in ((4, _notify), (3, _request), (1, _complain)):
        at = time(random.randint(9, 16), random.randrange(60))
        timeline.act(timeline.business_days(-business_days_ago, timeline.present, at), action)


def _complain(tx: Transaction) -> None:
    neighbor = INVENTED.passers_by[0]
    said = ComplaintParticulars(
        via=Via.WEB,
        description="A crew rakes leaves and grass clippings into the catch basin.",
        about=Violation.OBSTRUCTION,
        location="19 Bayberry Court",
        timing=Timing.RECURRING,
        seen_when="Most Thursday mornings",
        name=neighbor.name,
        phone=neighbor.phone,
    )
    take_complaint(tx, said, "the complainant", Once.of("demo", "complaint"))


def _notify(tx: Transaction) -> None:
    pool = Pool(Decimal("0.2"), tx.today - timedelta(days=9), avoids_nuisance=True)
    what = "Across the lawn, to the catch basin."
    _file(tx, "inn", ExemptionKind.POOL, 8, description=what, pool=pool)


def _request(tx: Transaction) -> None:
    what = "Clear groundwater from a cellar hole, through a filter bag, into the catch basin."
    need = "The hole is undermining the sidewalk."
    _file(tx, "builders", ExemptionKind.DISCHARGE, 21, description=what, need=need)


def _file(tx: Transaction, key: str, kind: ExemptionKind, days_ahead: int, **said: Any) -> None:
    sender, first_on = INVENTED.facilities[key], tx.today + timedelta(days=days_ahead)
    given = ExemptionParticulars(
        kind=kind,
        via=Via.WEB,
        name=sender.person,
        email=sender.email,
        location=sender.address,
        first_on=first_on,
        last_on=first_on + timedelta(days=2),
        **said,
    )
    assert tx.town.exemptions
    take_exemption(tx, tx.town.exemptions, given, SENDER, Once.of("demo", kind))
