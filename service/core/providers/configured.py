"""The senders that the settings allow. A channel without credentials has none, and waits."""

import logging
from functools import partial
from typing import TYPE_CHECKING

from service.core.providers.sending import (
    FELL_BACK,
    RELAYED,
    Channel,
    Fault,
    Outgoing,
    Sender,
    SendError,
    Senders,
)
from service.core.settings import Settings

if TYPE_CHECKING:
    from service.core.providers.twilio import Twilio

log = logging.getLogger(__name__)

TWILIO, SENDGRID, RELAY = "Twilio", "SendGrid", "The mail relay"
_NEEDS = {
    TWILIO: ("twilio_account_sid", "twilio_auth_token", "twilio_from_number"),
    SENDGRID: ("sendgrid_api_key", "sendgrid_from_email"),
    RELAY: ("smtp_host", "smtp_from_email"),
}


def _lacking(settings: Settings, provider: str) -> list[str]:
    return [name.upper() for name in _NEEDS[provider] if not getattr(settings, name)]


def set_up(settings: Settings) -> list[str]:
    return [provider for provider in _NEEDS if not _lacking(settings, provider)]


def provider_of(settings: Settings, channel: Channel) -> str:
    """The one that is tried first."""
    if channel is not Channel.EMAIL:
        return TWILIO
    return RELAY if settings.smtp_host and _lacking(settings, SENDGRID) else SENDGRID


def missing_settings(settings: Settings) -> dict[str, list[str]]:
    """For each provider that a channel waits for, the variables that it lacks."""
    needed = (provider_of(settings, channel) for channel in Channel)
    return {provider: names for provider in needed if (names := _lacking(settings, provider))}


def configured_channels(settings: Settings) -> frozenset[Channel]:
    return frozenset(each for each in Channel if provider_of(settings, each) in set_up(settings))


def real_senders(settings: Settings, town_name: str) -> Senders:
    senders: dict[Channel, Sender] = {}
    if twilio := real_carrier(settings):
        senders |= {Channel.SMS: twilio.send_text, Channel.VOICE: twilio.place_call}
    mailers, name = [], f"{town_name} Spillwire"
    if SENDGRID in set_up(settings):
        from service.core.providers.sendgrid import SendGrid

        mailers.append(SendGrid(settings, name).send_email)
    if RELAY in set_up(settings):
        from service.core.providers.smtp import Relay

        mailers.append(Relay(settings, name).send_email)
    if mailers:
        senders[Channel.EMAIL] = (
            partial(_by_either, mailers[0], mailers[1]) if mailers[1:] else mailers[0]
        )
    return senders


def _by_either(sendgrid: Sender, relay: Sender, message: Outgoing) -> str:
    def fall_back() -> str:
        return FELL_BACK + relay(message).removeprefix(RELAYED)

    if message.by_relay:
        return fall_back()
    try:
        return sendgrid(message)
    except SendError as first:
        if first.fault is Fault.PERMANENT:
            raise
        log.warning("Message %d goes to the mail relay: %s", message.id, first)
        try:
            return fall_back()
        except SendError as second:
            # It is tried again as long as either may yet take it.
            fault = second.fault if first.fault is Fault.REJECTED else first.fault
            raise SendError(fault, f"{first}. {second}", second.wait_seconds) from None


def real_carrier(settings: Settings) -> "Twilio | None":
    if TWILIO not in set_up(settings):
        return None
    from service.core.providers.twilio import Twilio

    return Twilio(settings)
