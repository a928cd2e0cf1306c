"""The senders that the settings allow. A channel without credentials has none, and waits."""

from typing import TYPE_CHECKING

from service.core.providers.sending import Channel, Sender, Senders
from service.core.settings import Settings

if TYPE_CHECKING:
    from service.core.providers.twilio import Twilio

PROVIDER_OF = {Channel.SMS: "Twilio", Channel.VOICE: "Twilio", Channel.EMAIL: "SendGrid"}
_NEEDS = {
    "Twilio": ("twilio_account_sid", "twilio_auth_token", "twilio_from_number"),
    "SendGrid": ("sendgrid_api_key", "sendgrid_from_email"),
}


def missing_settings(settings: Settings) -> dict[str, list[str]]:
    """For each provider that is not set up, the variables that it lacks."""
    lacking = {
        provider: [name.upper() for name in names if not getattr(settings, name)]
        for provider, names in _NEEDS.items()
    }
    return {provider: names for provider, names in lacking.items() if names}


def configured_channels(settings: Settings) -> frozenset[Channel]:
    missing = missing_settings(settings)
    return frozenset(channel for channel in Channel if PROVIDER_OF[channel] not in missing)


def real_senders(settings: Settings, town_name: str) -> Senders:
    missing = missing_settings(settings)
    senders: dict[Channel, Sender] = {}
    if "Twilio" not in missing:
        from service.core.providers.twilio import Twilio

        twilio = Twilio(settings)
        senders |= {Channel.SMS: twilio.send_text, Channel.VOICE: twilio.place_call}
    if "SendGrid" not in missing:
        from service.core.providers.sendgrid import SendGrid

        senders[Channel.EMAIL] = SendGrid(settings, f"{town_name} Spillwire").send_email
    return senders


def real_carrier(settings: Settings) -> "Twilio | None":
    if "Twilio" in missing_settings(settings):
        return None
    from service.core.providers.twilio import Twilio

    return Twilio(settings)
