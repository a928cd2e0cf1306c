"""Checks the set-up, and says how to mend each fault. It sends no message to anyone."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import requests
import sqlalchemy as sa

from service import migrations
from service.contacts import directory
from service.contacts.coverage import gaps
from service.contacts.lookup import with_address
from service.health import vitals
from service.health.troubles import HEARTBEAT_LOST
from service.outbox.dead_ends import dead_ends
from service.paging.administrator import administrators
from service.providers.configured import missing_settings
from service.providers.sending import SendError
from service.settings import Settings
from service.site import Site, Transaction


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "warn", "fail"]
    #: Its wording is under this name in templates/messages/doctor.txt.
    kind: str
    facts: dict[str, Any] = field(default_factory=dict)

    def words(self, site: Site) -> str:
        said = site.wording.render("messages/doctor.txt", kind=self.kind, **self.facts)
        return " ".join(said.split())


def examine(site: Site) -> Iterator[Finding]:
    yield Finding("ok", "settings")
    yield from _providers(site)
    yield _public_url(site.settings)
    try:
        is_current = migrations.is_current(site.database)
    except sa.exc.DBAPIError as error:
        yield Finding("fail", "no_database", {"cause": " ".join(str(error.orig).split())})
        return
    yield Finding("ok", "migrated") if is_current else Finding("fail", "not_migrated")
    if is_current:
        with site.reading() as tx:
            yield from _people(tx)
            beat_at = vitals.last_heartbeat_at(tx)
            is_alive = beat_at and tx.now - beat_at <= HEARTBEAT_LOST
            yield Finding("ok", "worker") if is_alive else Finding("warn", "no_worker")


def _providers(site: Site) -> Iterator[Finding]:
    from service.providers.sendgrid import SendGrid
    from service.providers.twilio import Twilio

    settings = site.settings
    missing = missing_settings(settings)
    for provider in ("Twilio", "SendGrid"):
        if provider in missing:
            yield Finding("fail", "not_set_up", {"provider": provider, "names": missing[provider]})
            continue
        try:
            if provider == "SendGrid":
                SendGrid(settings, site.town.name).check()
            elif Twilio(settings).check() == "Trial":
                yield Finding("warn", "trial")
        except SendError as error:
            yield Finding("fail", "refused", {"provider": provider, "detail": str(error)})
        else:
            yield Finding("ok", "credentials", {"provider": provider})
    if "SendGrid" not in missing:
        yield _webhook_key(settings.sendgrid_webhook_key)


def _webhook_key(key: str) -> Finding:
    from sendgrid.helpers.eventwebhook import EventWebhook

    if not key:
        return Finding("warn", "no_webhook_key")
    try:
        EventWebhook(key)
    except ValueError:
        return Finding("fail", "bad_webhook_key")
    return Finding("ok", "webhook_key")


def _public_url(settings: Settings) -> Finding:
    if settings.is_local and not settings.twilio_base_url:
        return Finding("fail", "local_url")
    if "_" in settings.public_url.split("/")[2]:
        return Finding("fail", "underscore_in_url")
    try:
        answer = requests.get(f"{settings.public_url}/healthz", timeout=5, allow_redirects=False)
    except requests.RequestException as error:
        return Finding("warn", "url_silent", {"cause": type(error).__name__})
    if '"reasons"' not in answer.text:
        return Finding("fail", "url_elsewhere", {"status": answer.status_code})
    return Finding("ok", "url")


def _people(tx: Transaction) -> Iterator[Finding]:
    nobody = directory.unreachable(tx, tx.town.required_bodies)
    yield Finding("fail", "nobody", {"bodies": nobody}) if nobody else Finding("ok", "contacts")
    for body, uncovered in gaps(tx).items():
        if uncovered:
            yield Finding("warn", "uncovered", {"body": body, "gap": uncovered[0]})
    for row in dead_ends(tx).values():
        for person in with_address(tx, row.address)[:1]:
            yield Finding("warn", "dead_end", {"person": person, "detail": row.detail})
    yield (
        Finding("ok", "administrator")
        if administrators(tx)
        else Finding("warn", "no_administrator")
    )
