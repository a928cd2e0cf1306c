"""What stands between a report and a person. The health check and staff pages both show this."""

from datetime import timedelta

from service.app.health import measurements
from service.core.installation import Transaction
from service.core.outbox import refused_channels
from service.core.providers.configured import missing_settings, provider_of
from service.releases.inbound_sms import catching_up
from service.town.contacts import directory

HEARTBEAT_LOST = timedelta(seconds=30)
_LONGEST_WAIT = timedelta(minutes=2)


def troubles(tx: Transaction) -> list[str]:
    found, refusals = setup_troubles(tx), refused_channels.standing(tx).values()
    beat_at = measurements.last_heartbeat_at(tx)
    if not beat_at or tx.now - beat_at > HEARTBEAT_LOST:
        found.append(_say(tx, "no_worker", since=beat_at))
    found += [_say(tx, "refused_channel", refusal=each) for each in refusals]
    if bodies := [body for body in tx.town.required_bodies if directory.is_cut_off(tx, body)]:
        found.append(_say(tx, "cut_off", bodies=bodies))
    if waited := measurements.longest_stuck(tx, over=_LONGEST_WAIT):
        found.append(_say(tx, "unsent", minutes=waited // timedelta(minutes=1)))
    if kinds := measurements.failing_timers(tx):
        found.append(_say(tx, "timers", kinds=kinds))
    return found + catching_up.troubles(tx)


def setup_troubles(tx: Transaction) -> list[str]:
    settings = tx.installation.settings
    working = {provider_of(settings, channel) for channel in tx.installation.channels}
    found = [
        _say(tx, "not_set_up", provider=provider, names=names)
        for provider, names in missing_settings(settings).items()
        if provider not in working
    ]
    if settings.twilio_auth_token and settings.is_local and not settings.twilio_base_url:
        found.append(_say(tx, "local_url"))
    if bodies := directory.unreachable(tx, tx.town.required_bodies):
        found.append(_say(tx, "nobody", bodies=bodies))
    return found


def _say(tx: Transaction, kind: str, **context: object) -> str:
    return tx.render("messages/troubles.txt", kind=kind, **context)
