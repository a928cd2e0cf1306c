"""Who is reminded of each of a filing's deadlines, and when. An appeal period reminds nobody."""

from collections.abc import Iterator

from service.core.installation import Transaction
from service.core.obligations.ledger import obligations_of
from service.core.obligations.models import Obligation
from service.enforcement.event_log import reminders
from service.enforcement.event_log.reminders import Chase, Schedule
from service.wetlands.permits import notifications, private_links
from service.wetlands.permits.lookup import standing_of
from service.wetlands.permits.models import PermitFile
from workflows.wetlands import events, hearings, permits
from workflows.wetlands.status import FilingStatus

_TIMER = "permit_reminder"
_FOR_DESK, _FOR_HOLDER = "permit_deadline_for_desk", "permit_deadline"
_THE_COMMISSIONS = {
    hearings.HEARING: Schedule(days_before=(7,)),
    # A weekly paper closes for copy days before it comes out.
    hearings.NEWSPAPER_NOTICE: Schedule(days_before=(7, 3)),
    hearings.DECISION: Schedule(days_before=(7,)),
}
_YEARLY = Schedule(days_before=(30, 7), last_days=False)


def arrange(
    tx: Transaction, file: PermitFile, standing: FilingStatus, owed: list[Obligation]
) -> None:
    reminders.arrange(tx, file.id, _TIMER, list(_chases(tx, file, standing, owed)))


def _chases_of(tx: Transaction, record_id: int) -> list[Chase]:
    file = tx.session.get_one(PermitFile, record_id)
    return list(_chases(tx, file, standing_of(tx, file), obligations_of(tx, record_id)))


def _chases(
    tx: Transaction, file: PermitFile, standing: FilingStatus, owed: list[Obligation]
) -> Iterator[Chase]:
    if not tx.town.wetlands:
        return
    desk = tx.town.wetlands.desk
    context = {
        "file": file,
        "standing": standing,
        "renewal": standing.log.last(events.RenewalRequested, events.RenewalDenied),
        "has_yearly_notice": bool(standing.log.first(events.YearlyNoticeReceived)),
    }

    def to_holder(row: Obligation, schedule: Schedule) -> Chase:
        return Chase(
            row,
            lambda tx: private_links.routes_for(tx, file),
            _FOR_HOLDER,
            schedule,
            context,
            personal=lambda tx, route: notifications.for_recipient(tx, file, route),
        )

    for row in owed:
        if row.kind in _THE_COMMISSIONS:
            yield Chase(row, desk, _FOR_DESK, _THE_COMMISSIONS[row.kind], context)
        elif row.kind == permits.EXPIRY:
            warnings = Schedule(file.rules.expiry_warning_days, last_days=False, after=False)
            yield Chase(row, desk, _FOR_DESK, warnings, context)
            yield to_holder(row, warnings)
        elif row.kind == permits.YEARLY_NOTICE:
            yield to_holder(row, _YEARLY)


HANDLERS = reminders.handlers(_TIMER, _chases_of)
