"""SendGrid's Mail Send, and the key with which it signs events."""

import base64
import json
import secrets
import time
from dataclasses import dataclass, field

from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.loopback import Answer, FakeProvider

_ERRORS = {
    400: ("personalizations.0.to.0.email", "Does not contain a valid address."),
    401: (None, "The provided authorization grant is invalid, expired, or revoked"),
    403: ("from", "The from address does not match a verified Sender Identity."),
    404: (None, "not found"),
    429: (None, "too many requests"),
    500: (None, "internal server error"),
}


@dataclass(frozen=True)
class Email:
    """What one recipient gets. A request with several recipients makes several."""

    message_id: str
    to: str
    subject: str
    text: str
    #: Each is (filename, type, bytes).
    attachments: list = field(repr=False)
    custom_args: dict
    payload: dict = field(repr=False)
    received_at: float = field(default_factory=lambda: time.monotonic(), repr=False)

    @property
    def reply_to(self):
        return self.payload.get("reply_to", {}).get("email")


class FakeSendGrid(FakeProvider):
    """The `code` given to `fail` is the field that the error blames."""

    spec_name = "sendgrid"
    api_key = "SG.fake-sendgrid-api-key"
    from_email = "spills@town.example.org"
    inbound_secret = "fake-inbound-secret"

    def __init__(self, *, validate=True):
        self._signing_key = ec.generate_private_key(ec.SECP256R1())
        public_key = self._signing_key.public_key().public_bytes(
            serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
        )
        self.webhook_key = base64.b64encode(public_key).decode()
        super().__init__(validate=validate)

    @property
    def environ(self):
        return {
            "SENDGRID_API_KEY": self.api_key,
            "SENDGRID_FROM_EMAIL": self.from_email,
            "SENDGRID_WEBHOOK_KEY": self.webhook_key,
            "SENDGRID_BASE_URL": self.url,
            "SENDGRID_INBOUND_SECRET": self.inbound_secret,
        }

    def sign(self, body, timestamp=None):
        """The two headers of a signed Event Webhook."""
        stamp = str(int(time.time() if timestamp is None else timestamp))
        signature = self._signing_key.sign(stamp.encode() + body, ec.ECDSA(hashes.SHA256()))
        return {
            "X-Twilio-Email-Event-Webhook-Signature": base64.b64encode(signature).decode(),
            "X-Twilio-Email-Event-Webhook-Timestamp": stamp,
        }

    def _forget(self):
        self.emails = []
        self.trial_has_ended = False

    def _answer(self, request):
        if request.headers.get("Authorization") != f"Bearer {self.api_key}":
            return _error(401)
        if self.trial_has_ended:
            return _error(401, message="Maximum credits exceeded")
        if (request.method, request.path) != ("POST", "/v3/mail/send"):
            self._note(request, ["no such operation"])
            return _error(404)
        if len(request.body) > 30_000_000:
            self._note(request, ["the e-mail is over 30 MB"])
            return _error(413)

        mail = json.loads(request.body)
        if mismatches := self._mismatches(request, mail):
            self._note(request, mismatches)
            return _error(400, "request", mismatches[0])
        if broken := list(_broken_rules(mail)):
            self._note(request, [f"{blamed}: {problem}" for blamed, problem in broken])
            return _error(400, *broken[0])
        if mail["from"]["email"] != self.from_email:
            return _error(403)

        message_id = secrets.token_urlsafe(16)
        emails = list(_emails(message_id, mail))
        if failure := self._failure_for(*(email.to for email in emails)):
            return _error(failure.status, failure.code)
        if mail.get("mail_settings", {}).get("sandbox_mode", {}).get("enable"):
            return Answer(200)
        self.emails += emails
        return Answer(202, headers={"X-Message-Id": message_id})


def _recipients(personalization):
    return [each["email"] for role in ("to", "cc", "bcc") for each in personalization.get(role, [])]


def _broken_rules(mail):
    if not mail.get("from", {}).get("email"):
        yield "from.email", "is missing"
    if not any(part["value"] for part in mail.get("content", [])):
        yield "content", "is missing"
    if "reply-to" in map(str.lower, mail.get("headers", {})):
        yield "headers", "may not set Reply-To"
    if not mail.get("personalizations"):
        yield "personalizations", "is missing"
    for index, personalization in enumerate(mail.get("personalizations", [])):
        blamed = f"personalizations.{index}"
        addresses = [address.lower() for address in _recipients(personalization)]
        if not personalization.get("to"):
            yield f"{blamed}.to", "is missing"
        if len(set(addresses)) < len(addresses):
            yield blamed, "repeats an address among to, cc and bcc"
        if not personalization.get("subject", mail.get("subject")):
            yield "subject", "is missing"
        custom_args = personalization.get("custom_args", {})
        if not all(isinstance(value, str) for value in custom_args.values()):
            yield f"{blamed}.custom_args", "holds a value that is not a string"
        if len(json.dumps(custom_args)) > 10_000:
            yield f"{blamed}.custom_args", "is over 10,000 bytes"
    for index, attachment in enumerate(mail.get("attachments", [])):
        for name in ("type", "filename"):
            if set(attachment.get(name, "")) & set(";\r\n"):
                yield f"attachments.{index}.{name}", "holds a semicolon or a line break"


def _emails(message_id, mail):
    text = next((part["value"] for part in mail["content"] if part["type"] == "text/plain"), "")
    attachments = [
        (each["filename"], each.get("type"), base64.b64decode(each["content"], validate=True))
        for each in mail.get("attachments", [])
    ]
    for personalization in mail["personalizations"]:
        subject = personalization.get("subject", mail.get("subject"))
        custom_args = personalization.get("custom_args", {})
        for address in _recipients(personalization):
            yield Email(message_id, address, subject, text, attachments, custom_args, mail)


def _error(status, blamed=None, message=None):
    if status not in _ERRORS:
        # A gateway in front of the API does not speak its JSON.
        return Answer(status, f"<html><body><h1>{status}</h1></body></html>")
    usually_blamed, usual_message = _ERRORS[status]
    error = {"message": message or usual_message, "field": blamed or usually_blamed, "help": None}
    limits = {"Limit": 600, "Remaining": 0, "Reset": int(time.time()) + 1} if status == 429 else {}
    headers = {f"X-RateLimit-{name}": value for name, value in limits.items()}
    return Answer(status, {"errors": [error]}, headers)
