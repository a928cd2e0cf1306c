"""Telling the administrator of what goes wrong while nobody is looking."""

from service.app.health import measurements
from service.app.health.backups import backup_state
from service.core.installation import Transaction
from service.core.journal.records import town_record
from service.core.obligations.timers import Handler, Job, set_timer
from service.core.outbox import refused_channels
from service.releases.alerts.admin_warnings import own_routes, warn_administrator
from service.releases.inbound_sms import catching_up
from service.releases.responders.failed_messages import warn_of_refusal

WATCH_BACKUPS, WATCH_CHANNELS = "watch_backups", "watch_channels"
_BACKUP_DUE = "backup_due"


def watch_backups(tx: Transaction) -> None:
    state = backup_state(tx)
    # With no administrator, the board tells the desk.
    if state.trouble and own_routes(tx):
        warn_administrator(tx, state.trouble, about="", **vars(state))
    elif state.due_at and state.due_at > tx.now:
        set_timer(tx, town_record(tx).id, _BACKUP_DUE, state.due_at)


def watch_channels(tx: Transaction) -> None:
    refused_channels.drop_cured(tx)
    for refusal in refused_channels.standing(tx).values():
        warn_of_refusal(tx, refusal)
    if measurements.is_on_the_relay(tx):
        warn_administrator(tx, "on_the_relay", about="")
    for said in catching_up.troubles(tx):
        warn_administrator(tx, "passed_on", about=said, said=said)


HANDLERS: dict[str, Handler] = {_BACKUP_DUE: lambda tx, _due: watch_backups(tx)}
MORNING_JOBS: dict[str, Job] = {WATCH_BACKUPS: watch_backups, WATCH_CHANNELS: watch_channels}
