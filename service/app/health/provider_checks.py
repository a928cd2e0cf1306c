"""The checks that call a provider or the public address. They are slow: hold no transaction."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import requests

from service.app.health import findings
from service.app.health.findings import SetupFinding, SetupStep
from service.core.installation import Installation, Transaction
from service.core.providers.configured import RELAY, SENDGRID, set_up
from service.core.providers.sending import SendError
from service.core.settings import Settings


def probe(installation: Installation) -> list[SetupFinding]:
    """All at once, so that it takes one provider's timeout at worst. Nobody is sent anything."""
    settings = installation.settings
    with ThreadPoolExecutor(thread_name_prefix="probe") as pool:
        running = [pool.submit(_credentials, installation, name) for name in set_up(settings)]
        if not address_fault(settings):
            running.append(pool.submit(_public_url, settings))
    return [each.result() for each in running]


def remember(tx: Transaction, found: list[SetupFinding], actor: str) -> None:
    basis = _basis(tx.installation.settings)
    findings.keep(tx, findings.CHECKED, actor, basis, found=[asdict(each) for each in found])


def remembered(tx: Transaction) -> list[SetupFinding]:
    """What the last probe of the present settings found, or that there has been none."""
    settings = tx.installation.settings
    if line := findings.latest(tx, findings.CHECKED, _basis(settings)):
        when = {"checked_at": line.at}
        return [
            SetupFinding(SetupStep(each["step"]), each["level"], each["kind"], each["facts"] | when)
            for each in line.details["found"]
        ]
    found = [
        SetupStep.PROVIDERS.finding("todo", "untried", provider=name) for name in set_up(settings)
    ]
    if not address_fault(settings):
        found.append(SetupStep.ADDRESS.finding("todo", "url_untried"))
    return found


def address_fault(settings: Settings) -> SetupFinding | None:
    """What is wrong with the public address on its face."""
    if settings.is_local and not settings.twilio_base_url:
        return SetupStep.ADDRESS.finding("fail", "local_url")
    if "_" in settings.public_url.split("/")[2]:
        return SetupStep.ADDRESS.finding("fail", "underscore_in_url")
    return None


def _basis(settings: Settings) -> list[str]:
    # A person may have chosen the relay's password, so not even its digest is kept.
    relay = (
        settings.smtp_host,
        str(settings.smtp_port),
        settings.smtp_user,
        settings.smtp_from_email,
    )
    return [
        settings.public_url,
        *(settings.twilio_account_sid, settings.twilio_auth_token, settings.twilio_from_number),
        *(settings.sendgrid_api_key, settings.sendgrid_from_email),
        *(settings.twilio_base_url, settings.sendgrid_base_url),
        *(relay if settings.smtp_host else ()),
    ]


def _credentials(installation: Installation, provider: str) -> SetupFinding:
    from service.core.providers.sendgrid import NO_CREDITS, SendGrid
    from service.core.providers.smtp import Relay
    from service.core.providers.twilio import Twilio

    try:
        if provider in (SENDGRID, RELAY):
            mailer = SendGrid if provider == SENDGRID else Relay
            mailer(installation.settings, installation.town.name).check()
        elif Twilio(installation.settings).check() == "Trial":
            return SetupStep.PROVIDERS.finding("warn", "trial")
    except SendError as error:
        kind = "no_credits" if str(error) == NO_CREDITS else "refused"
        return SetupStep.PROVIDERS.finding("fail", kind, provider=provider, detail=str(error))
    return SetupStep.PROVIDERS.finding("ok", "credentials", provider=provider)


def _public_url(settings: Settings) -> SetupFinding:
    try:
        answer = requests.get(f"{settings.public_url}/healthz", timeout=5, allow_redirects=False)
    except requests.exceptions.SSLError:
        return SetupStep.ADDRESS.finding("warn", "url_untrusted")
    except requests.RequestException as error:
        return SetupStep.ADDRESS.finding("warn", "url_silent", cause=type(error).__name__)
    if answer.status_code in (502, 504):
        return SetupStep.ADDRESS.finding("fail", "url_proxy_alone", status=answer.status_code)
    if '"reasons"' not in answer.text:
        return SetupStep.ADDRESS.finding("fail", "url_elsewhere", status=answer.status_code)
    return SetupStep.ADDRESS.finding("ok", "url")
