"""E-mail, through the SendGrid SDK."""

import base64
import http.client
import json
from email.utils import parsedate_to_datetime
from typing import Any

from python_http_client.exceptions import HTTPError
from sendgrid import SendGridAPIClient

from service.core.providers.sending import Channel, Fault, Outgoing, SendError
from service.core.settings import Settings

#: SendGrid stops at 30 MB, and base64 makes a file a third larger.
_MOST_FILE_BYTES = 22_000_000
_TOO_LARGE = "the e-mail is too large for SendGrid"
NO_CREDITS = "SendGrid's trial has ended, or the plan's allowance of e-mail is used up"


class SendGrid:
    def __init__(self, settings: Settings, sender_name: str) -> None:
        self._from = {"email": settings.sendgrid_from_email, "name": sender_name}
        host = settings.sendgrid_base_url or "https://api.sendgrid.com"
        self._client = SendGridAPIClient(settings.sendgrid_api_key, host=host)
        self._client.client.timeout = settings.provider_timeout_seconds

    def send_email(self, message: Outgoing) -> str:
        # An upload that is cut off for its size looks like an outage, and would be tried for ever.
        if sum(len(file.content) for file in message.files) > _MOST_FILE_BYTES:
            raise SendError(Fault.REJECTED, _TOO_LARGE)
        response = self._post(self._mail(message))
        if response.status_code != 202:
            detail = f"SendGrid did not say that it took the e-mail (HTTP {response.status_code})"
            raise SendError(Fault.TEMPORARY, detail)
        return str(response.headers.get("X-Message-Id", ""))

    def check(self) -> None:
        """Sandbox mode tries the key and the sender, and sends nothing."""
        trial = Outgoing(0, Channel.EMAIL, self._from["email"], "Check", "Check")
        self._post(self._mail(trial) | {"mail_settings": {"sandbox_mode": {"enable": True}}})

    def _mail(self, message: Outgoing) -> dict[str, Any]:
        mail: dict[str, Any] = {
            "personalizations": [
                {"to": [{"email": message.address}], "custom_args": {"outbox_id": str(message.id)}}
            ],
            "from": self._from,
            "subject": message.subject,
            "content": [{"type": "text/plain", "value": message.text}],
            "headers": message.headers,
            # Tracking would pass private links through SendGrid's servers.
            "tracking_settings": {
                "click_tracking": {"enable": False, "enable_text": False},
                "open_tracking": {"enable": False},
                # One press of an added "unsubscribe" link would stop every later alert.
                "subscription_tracking": {"enable": False},
            },
        }
        if message.reply_to:
            mail["reply_to"] = self._from | {"email": message.reply_to}
        if message.files:
            mail["attachments"] = [
                {
                    "content": base64.b64encode(file.content).decode(),
                    "type": file.content_type,
                    "filename": file.filename,
                    "disposition": "attachment",
                }
                for file in message.files
            ]
        return mail

    def _post(self, mail: dict[str, Any]) -> Any:
        try:
            return self._client.send(mail)
        except HTTPError as error:
            fault, detail = _explain(error.status_code, error.body)
            wait = _seconds_to_reset(error.headers) if error.status_code == 429 else 0
            raise SendError(fault, detail, wait) from None
        except (OSError, http.client.HTTPException):
            detail = "SendGrid could not be reached, or did not answer in time"
            raise SendError(Fault.TEMPORARY, detail) from None


def _explain(status: int, body: bytes) -> tuple[Fault, str]:
    if status in (408, 429) or status >= 500:
        return Fault.TEMPORARY, f"SendGrid is busy or down (HTTP {status})"
    if status == 413:
        return Fault.REJECTED, f"{_TOO_LARGE} (HTTP 413)"
    # The key is good, though the status says otherwise.
    if b"maximum credits exceeded" in body.lower():
        return Fault.TECHNICAL, NO_CREDITS
    field = _faulty_field(body)
    if status == 400 and field.startswith("personalizations.0.to"):
        return Fault.PERMANENT, "SendGrid refused the address (HTTP 400)"
    if status == 400 and not field.startswith("from"):
        return Fault.REJECTED, f"SendGrid refused the {field or 'e-mail'} (HTTP 400)"
    return Fault.TECHNICAL, f"SendGrid refused the API key or the sender (HTTP {status})"


def _seconds_to_reset(headers: Any) -> int:
    """Both times are SendGrid's, so this machine's clock need not agree with theirs."""
    try:
        now = parsedate_to_datetime(headers["Date"]).timestamp()
        return int(headers["X-RateLimit-Reset"]) - int(now)
    except (TypeError, ValueError):
        return 0


def _faulty_field(body: bytes) -> str:
    try:
        return str(json.loads(body)["errors"][0]["field"] or "")
    except (ValueError, LookupError, TypeError):
        return ""
