"""Texts and calls, through the Twilio SDK."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import requests
from twilio.base.exceptions import TwilioException
from twilio.http.http_client import TwilioHttpClient
from twilio.rest import Client
from twilio.twiml.voice_response import VoiceResponse

from service.providers.sending import Fault, Outgoing, SendError
from service.settings import Settings

#: Twilio's default is ten hours, by which time an alert would only mislead.
_URGENT_VALIDITY_SECONDS = 15 * 60
_LONGEST_TEXT = 1600
#: Inline TwiML stops at 4,000 characters, and escaping can make one character five.
_LONGEST_SPEECH = 740

_CODES = {
    20003: (Fault.TECHNICAL, "Twilio refused the account's credentials"),
    20404: (Fault.TECHNICAL, "Twilio does not know this account"),
    20429: (Fault.TEMPORARY, "Twilio is throttling the account"),
    21210: (Fault.TECHNICAL, "the town's number is not verified for calls"),
    21211: (Fault.PERMANENT, "the number is not valid"),
    21212: (Fault.TECHNICAL, "the town's number is not valid"),
    21408: (Fault.TECHNICAL, "the account may not text this region"),
    21606: (Fault.TECHNICAL, "the town's number cannot send texts"),
    21608: (Fault.TECHNICAL, "a trial account reaches only verified numbers"),
    21610: (Fault.OPTED_OUT, "the number has replied STOP"),
    21611: (Fault.TEMPORARY, "Twilio's queue is full"),
    21614: (Fault.PERMANENT, "the number is not a mobile"),
    30001: (Fault.TEMPORARY, "Twilio's queue is full"),
    30003: (Fault.TEMPORARY, "the phone is off or out of range"),
    30004: (Fault.PERMANENT, "the number blocks these texts"),
    30005: (Fault.PERMANENT, "the number is unknown"),
    30006: (Fault.PERMANENT, "the number is a landline"),
    30007: (Fault.PERMANENT, "the carrier filtered the text"),
    30008: (Fault.TEMPORARY, "the carrier failed without saying why"),
    30032: (Fault.TECHNICAL, "the town's toll-free number is not verified"),
    30034: (Fault.TECHNICAL, "the town's number is not registered for texting (10DLC)"),
    30036: (Fault.PERMANENT, "the text expired in Twilio's queue"),
}


def explain(code: int | None, http_status: int = 400) -> tuple[Fault, str]:
    """Twilio warns that its codes may change, so an unknown one is judged by its HTTP status."""
    if code in _CODES:
        fault, meaning = _CODES[code]
        return fault, f"{meaning} (Twilio {code})"
    detail = f"Twilio reported error {code}" if code else f"Twilio answered HTTP {http_status}"
    if http_status in (408, 429) or http_status >= 500:
        return Fault.TEMPORARY, detail
    return (Fault.PERMANENT if http_status == 400 else Fault.TECHNICAL), detail


class Twilio:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._local = threading.local()

    def send_text(self, message: Outgoing) -> str:
        options = self._receipts(message)
        if message.urgent:
            options["validity_period"] = _URGENT_VALIDITY_SECONDS
        with _translated_errors():
            sent = self._client.messages.create(
                to=message.address,
                from_=self._settings.twilio_from_number,
                body=message.text[:_LONGEST_TEXT],
                **options,
            )
        return str(sent.sid)

    def place_call(self, message: Outgoing) -> str:
        twiml = VoiceResponse()
        gather = twiml.gather(num_digits=1, timeout=10, action=self._callback("key", message))
        # Said over again, since a greeting or a half-asleep hello covers the start.
        gather.say(message.text[:_LONGEST_SPEECH], loop=3)
        with _translated_errors():
            call = self._client.calls.create(
                to=message.address,
                from_=self._settings.twilio_from_number,
                twiml=str(twiml),
                **self._receipts(message),
            )
        return str(call.sid)

    def check(self) -> str:
        """Try the credentials without sending anything. Returns "Trial" or "Full"."""
        with _translated_errors():
            account = self._client.api.accounts(self._settings.twilio_account_sid).fetch()
        if account.status != "active":
            raise SendError(Fault.TECHNICAL, f"the Twilio account is {account.status}")
        return str(account.type)

    def _receipts(self, message: Outgoing) -> dict[str, Any]:
        # Twilio would refuse the whole message over a callback to loopback.
        if self._settings.is_local and not self._settings.twilio_base_url:
            return {}
        return {"status_callback": self._callback("status", message)}

    def _callback(self, name: str, message: Outgoing) -> str:
        return f"{self._settings.public_url}/webhooks/twilio/{name}/{message.id}"

    @property
    def _client(self) -> Client:
        """One per thread: the SDK passes each response through an attribute of its client."""
        if not hasattr(self._local, "client"):
            settings = self._settings
            client = Client(
                settings.twilio_account_sid,
                settings.twilio_auth_token,
                http_client=TwilioHttpClient(timeout=settings.provider_timeout_seconds),
            )
            if settings.twilio_base_url:
                client.api.base_url = settings.twilio_base_url
                # TWILIO_REGION and TWILIO_EDGE would rewrite that host.
                client.region = client.edge = None
            self._local.client = client
        return self._local.client


@contextmanager
def _translated_errors() -> Iterator[None]:
    # `from None`: the SDK's own messages quote the number.
    try:
        yield
    except TwilioException as error:
        code, status = getattr(error, "code", None), getattr(error, "status", 500)
        raise SendError(*explain(code, status)) from None
    except requests.Timeout:
        raise SendError(Fault.TEMPORARY, "Twilio did not answer in time") from None
    except requests.RequestException:
        raise SendError(Fault.TEMPORARY, "Twilio could not be reached") from None
    except ValueError:
        raise SendError(Fault.TEMPORARY, "Twilio's answer could not be read") from None
