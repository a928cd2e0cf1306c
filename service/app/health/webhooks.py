"""The addresses to paste into the providers' consoles, and whether each has ever been called."""

from dataclasses import dataclass
from datetime import datetime

from service.app.health import findings
from service.core.installation import Installation, Transaction
from service.core.journal import entries
from service.core.providers.twilio_limits import with_retries
from service.core.settings import Settings
from service.releases.inbound_mail.webhook import PATH, USER


@dataclass(frozen=True)
class Webhook:
    name: str
    path: str
    is_twilios: bool
    #: Reports still get through without it.
    is_optional: bool = False

    def address(self, settings: Settings) -> str:
        url = settings.public_url + self.path
        if self is MAIL:
            return url.replace("://", f"://{USER}:SENDGRID_INBOUND_SECRET@", 1)
        return with_retries(url) if self.is_twilios else url

    def seen_at(self, tx: Transaction) -> datetime | None:
        line = findings.latest(tx, findings.WEBHOOK_SEEN, self._basis(tx.installation.settings))
        return line.at if line else None

    def note_signed_request(self, installation: Installation) -> None:
        with installation.writing() as tx:
            if not self.seen_at(tx):
                basis = self._basis(installation.settings)
                findings.keep(tx, findings.WEBHOOK_SEEN, entries.SYSTEM, basis, webhook=self.name)

    def _basis(self, settings: Settings) -> list[str]:
        # While the old token is set, a good signature may be its doing.
        tokens = settings.twilio_auth_token, settings.twilio_old_auth_token
        twilio = [*tokens, settings.twilio_from_number]
        key = settings.sendgrid_inbound_secret if self is MAIL else settings.sendgrid_webhook_key
        signer = twilio if self.is_twilios else [key]
        return [self.address(settings), *signer]


MAIL = Webhook("mail", PATH, is_twilios=False)
EVENTS = Webhook("events", "/webhooks/sendgrid/events", is_twilios=False)
WEBHOOKS = (
    Webhook("texts", "/webhooks/twilio/sms", is_twilios=True),
    Webhook("calls", "/webhooks/twilio/voice", is_twilios=True),
    Webhook("call_ends", "/webhooks/twilio/call-ended", is_twilios=True, is_optional=True),
    EVENTS,
    MAIL,
)
