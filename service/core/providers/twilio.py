"""Texts and calls, through the Twilio SDK."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import requests
from twilio.base.exceptions import TwilioException
from twilio.http.http_client import TwilioHttpClient
from twilio.rest import Client
from twilio.twiml.voice_response import VoiceResponse

from service.core.providers.sending import Channel, Fate, Fault, News, Outgoing, SendError
from service.core.providers.twilio_codes import explain, news_of_call, news_of_text
from service.core.providers.twilio_limits import LONGEST_TWIML, cut, with_retries
from service.core.settings import Settings

# Twilio's default is ten hours, by which time an alert would mislead and a reminder would wake.
_URGENT_VALIDITY_SECONDS = 15 * 60
_VALIDITY_SECONDS = 60 * 60
_LEAST_SPOKEN = 300
_UNREADABLE = "Twilio's answer could not be read"
_LARGEST_PAGE = 1000


@dataclass(frozen=True)
class Received:
    """A text to the town's number, as Twilio lists it."""

    sid: str
    sender: str
    body: str
    #: In whole seconds.
    at: datetime
    #: How many photos and cards came with it.
    media: int
    #: Twilio has given up on its webhook.
    has_failed: bool


class Twilio:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._local = threading.local()

    def send_text(self, message: Outgoing) -> str:
        with _translated_errors():
            sent = self._client.messages.create(
                to=message.address,
                from_=self._settings.twilio_from_number,
                body=cut(message.text),
                validity_period=_URGENT_VALIDITY_SECONDS if message.urgent else _VALIDITY_SECONDS,
                **self._receipts(message),
            )
        return _sid_of(sent)

    def place_call(self, message: Outgoing) -> str:
        with _translated_errors():
            call = self._client.calls.create(
                to=message.address,
                from_=self._settings.twilio_from_number,
                twiml=_speech(message.text, self._callback("key", message)),
                **self._receipts(message),
            )
        return _sid_of(call)

    def ask_after(self, channel: Channel, provider_id: str) -> News:
        with _translated_errors():
            try:
                if channel is Channel.VOICE:
                    return news_of_call(str(self._client.calls(provider_id).fetch().status))
                text = self._client.messages(provider_id).fetch()
            except TwilioException as error:
                if getattr(error, "status", None) != 404:
                    raise
                return News(Fate.PENDING, "Twilio has no record of it")
        return news_of_text(str(text.status), text.error_code)

    def hang_up(self, provider_id: str) -> News:
        """Ends a call that is queued or ringing. Unlike "completed", it cuts off no listener."""
        with _translated_errors():
            try:
                call = self._client.calls(provider_id).update(status="canceled")
            except TwilioException as error:
                if getattr(error, "status", None) not in (400, 404):
                    raise
                return News(Fate.PENDING, "it was no longer ringing")
        return news_of_call(str(call.status))

    def received_since(self, since: datetime) -> list[Received]:
        """Oldest first."""
        with _translated_errors():
            listed = self._client.messages.list(
                to=self._settings.twilio_from_number, date_sent_after=since, page_size=_LARGEST_PAGE
            )
            # One that comes while the pages are being turned can push another onto two of them.
            found = {
                each.sid: Received(
                    str(each.sid),
                    str(each.from_),
                    each.body or "",
                    min(filter(None, (each.date_created, each.date_sent))),
                    int(each.num_media or 0),
                    bool(each.error_code),
                )
                for each in reversed(listed)
                if each.direction == "inbound" and each.status != "receiving"
            }
        return sorted((x for x in found.values() if x.at >= since), key=lambda each: each.at)

    def media_of(self, sid: str) -> dict[str, str]:
        """The content type of each of a text's photos and cards, by URL."""
        with _translated_errors():
            try:
                listed = self._client.messages(sid).media.list()
            except TwilioException as error:
                if _status_of(error) != 404:
                    raise
                return {}
        url = self._client.api.absolute_url
        return {url(str(x.uri).removesuffix(".json")): x.content_type or "" for x in listed}

    def recording_url(self, sid: str) -> str:
        """Made here, so that no webhook chooses where the account's credentials are sent."""
        account = f"/2010-04-01/Accounts/{self._settings.twilio_account_sid}"
        return str(self._client.api.absolute_url(f"{account}/Recordings/{sid}"))

    def delete_recording(self, sid: str) -> None:
        with _translated_errors():
            try:
                self._client.recordings(sid).delete()
            except TwilioException as error:
                # It is gone already if an earlier answer was lost.
                if _status_of(error) != 404:
                    raise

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
        return with_retries(f"{self._settings.public_url}/webhooks/twilio/{name}/{message.id}")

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


def _speech(text: str, action: str) -> str:
    room = LONGEST_TWIML
    while True:
        twiml = VoiceResponse()
        # Said over again, since a greeting or a half-asleep hello covers the start.
        twiml.gather(num_digits=1, timeout=10, action=action).say(cut(text, room), loop=3)
        # Escaping can make one character five, so only the finished document can be measured.
        if len(str(twiml).encode()) <= LONGEST_TWIML or room <= _LEAST_SPOKEN:
            return str(twiml)
        room -= 100


def _sid_of(created: Any) -> str:
    if not created.sid:
        raise SendError(Fault.TEMPORARY, _UNREADABLE)
    return str(created.sid)


def _status_of(error: TwilioException) -> int:
    # For a page of a list, the SDK gives only the response.
    of_page = getattr(error.args[-1], "status_code", 500) if error.args else 500
    return int(getattr(error, "status", of_page))


@contextmanager
def _translated_errors() -> Iterator[None]:
    # `from None`: the SDK's own messages quote the number.
    try:
        yield
    except TwilioException as error:
        raise SendError(*explain(getattr(error, "code", None), _status_of(error))) from None
    except requests.Timeout:
        raise SendError(Fault.TEMPORARY, "Twilio did not answer in time") from None
    except requests.RequestException:
        raise SendError(Fault.TEMPORARY, "Twilio could not be reached") from None
    except ValueError:
        raise SendError(Fault.TEMPORARY, _UNREADABLE) from None
