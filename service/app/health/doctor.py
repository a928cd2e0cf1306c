"""Checks the set-up, and says how to mend each fault. It sends no message to anyone."""

from collections.abc import Iterator, Sequence
from urllib.parse import quote

import sqlalchemy as sa
from sqlalchemy.orm import selectinload

from service import limits
from service.app.health import later_steps, measurements, provider_checks
from service.app.health.alert_blockers import HEARTBEAT_LOST
from service.app.health.backups import backup_state
from service.app.health.findings import Level, SetupFinding, SetupStep
from service.app.health.webhooks import EVENTS, MAIL, WEBHOOKS
from service.core import migrations
from service.core.installation import Installation, Transaction
from service.core.journal.attachments import free_bytes
from service.core.journal.models import Record
from service.core.obligations import timers
from service.core.obligations.models import Timer
from service.core.outbox import refused_channels
from service.core.outbox.blocked_addresses import all_blocked
from service.core.outbox.models import IS_RELAYED, Message, Status
from service.core.providers.configured import SENDGRID, missing_settings, provider_of
from service.core.providers.sending import Channel
from service.core.settings import Settings
from service.desk.board.held import HELD_MESSAGES, HELD_PAGES
from service.releases.alerts.models import Alert, Page
from service.releases.inbound_calls.recordings import DELETE
from service.releases.inbound_calls.ringing import barred, dispatch_number, numbers_to_ring
from service.releases.responders.drills import DRILL
from service.releases.retention.leftovers import copies_of_database
from service.town.accounts.actions import has_administrator
from service.town.accounts.models import ApiToken
from service.town.contacts import directory
from service.town.contacts.directory import with_address
from service.town.contacts.warnings import gaps, rotation_warnings


def examine(installation: Installation) -> Iterator[SetupFinding]:
    """Everything, asked afresh. It changes nothing, and works without a database."""
    yield SetupFinding(None, "ok", "settings")
    probed = provider_checks.probe(installation)
    if fault := _database_fault(installation):
        yield from (*_settings(installation.settings), *probed, fault)
        return
    yield SetupFinding(None, "ok", "migrated")
    if not installation.database.can_write():
        yield SetupFinding(None, "fail", "cannot_write")
    with installation.reading() as tx:
        yield from (*findings(tx, probed), *later_steps.findings(tx))


def findings(tx: Transaction, probed: list[SetupFinding]) -> list[SetupFinding]:
    """Step by step: what the settings and the database show, with what the probes found."""
    webhooks = list(_webhooks(tx))
    if any(each.level == "ok" for each in webhooks):
        # Many a server cannot call its own public address, which the providers have reached.
        reached = SetupStep.ADDRESS.finding("ok", "url_reached")
        unsure = ("url_untried", "url_silent")
        probed = [reached if each.kind in unsure else each for each in probed]
    found = [*_administrator(tx), *_contacts(tx), *webhooks, *_settings(tx.installation.settings)]
    found += [*probed, *_refusals(tx), *_calls(tx), _worker(tx), *_drill(tx)]
    found += [*_disk(tx.installation), *_backup(tx)]
    return [each for step in SetupStep for each in found if each.step is step]


def _database_fault(installation: Installation) -> SetupFinding | None:
    try:
        is_current = migrations.is_current(installation.database)
    except sa.exc.DBAPIError as error:
        cause = " ".join(str(error.orig).split())
        return SetupFinding(None, "fail", "no_database", {"cause": cause})
    return None if is_current else SetupFinding(None, "fail", "not_migrated")


def _settings(settings: Settings) -> Iterator[SetupFinding]:
    for provider, names in missing_settings(settings).items():
        yield SetupStep.PROVIDERS.finding("fail", "not_set_up", provider=provider, names=names)
    if settings.twilio_old_auth_token:
        yield SetupStep.PROVIDERS.finding("warn", "old_token")
    if fault := provider_checks.address_fault(settings):
        yield fault
    if not (secret := settings.sendgrid_inbound_secret):
        yield SetupStep.WEBHOOKS.finding("warn", "no_inbound_secret")
    elif len(secret) < 16 or quote(secret, safe="") != secret:
        yield SetupStep.WEBHOOKS.finding("warn", "weak_inbound_secret")
    if not _has_receipts(settings):
        return
    if not settings.sendgrid_webhook_key:
        yield SetupStep.WEBHOOKS.finding("warn", "no_webhook_key")
    elif not _is_public_key(settings.sendgrid_webhook_key):
        yield SetupStep.WEBHOOKS.finding("fail", "bad_webhook_key")


def _has_receipts(settings: Settings) -> bool:
    return provider_of(settings, Channel.EMAIL) == SENDGRID


def _is_public_key(key: str) -> bool:
    from sendgrid.helpers.eventwebhook import EventWebhook

    try:
        EventWebhook(key)
    except ValueError:
        return False
    return True


def _administrator(tx: Transaction) -> Iterator[SetupFinding]:
    if has_administrator(tx):
        yield SetupStep.ADMINISTRATOR.finding("ok", "administrator")
    else:
        yield SetupStep.ADMINISTRATOR.finding("warn", "no_administrator")
    if not tx.installation.settings.admin_phone:
        yield SetupStep.ADMINISTRATOR.finding("warn", "no_admin_phone")
    for doubt in tx.installation.profile_doubts:
        yield SetupStep.ADMINISTRATOR.finding("warn", "profile_doubt", doubt=doubt)
    for token in tx.session.scalars(sa.select(ApiToken).filter_by(revoked_at=None)):
        if token.owner and not token.has_administrator:
            yield SetupStep.ADMINISTRATOR.finding("warn", "orphaned_token", token=token)
    if any(tx.session.scalar(sa.select(each.exists())) for each in (HELD_MESSAGES, HELD_PAGES)):
        yield SetupStep.ADMINISTRATOR.finding("warn", "held")
    for path in copies_of_database(tx.installation.settings.data_dir):
        yield SetupStep.ADMINISTRATOR.finding("warn", "leftover_copy", path=path)


def _disk(installation: Installation) -> Iterator[SetupFinding]:
    """From when the largest form's files, which are written twice, would find no room."""
    free, kept = free_bytes(installation), limits.FREE_DISK_BYTES
    if free is not None and free < kept + 2 * limits.UPLOAD_BYTES:
        free, kept = free // limits.MEGABYTE, kept // limits.MEGABYTE
        yield SetupStep.ADMINISTRATOR.finding("warn", "low_disk", free=free, kept=kept)


def _backup(tx: Transaction) -> Iterator[SetupFinding]:
    state = backup_state(tx)
    if state.trouble:
        yield SetupStep.ADMINISTRATOR.finding("fail", state.trouble, **vars(state))
    elif state.taken_at:
        yield SetupStep.ADMINISTRATOR.finding("ok", "backup", taken_at=state.taken_at)


def _refusals(tx: Transaction) -> Iterator[SetupFinding]:
    """Good credentials do not show these."""
    for refusal in refused_channels.standing(tx).values():
        yield SetupStep.PROVIDERS.finding("fail", "refused_channel", refusal=refusal)
    if measurements.is_on_the_relay(tx):
        yield SetupStep.PROVIDERS.finding("warn", "on_the_relay")


def _contacts(tx: Transaction) -> Iterator[SetupFinding]:
    required = tx.town.required_bodies
    if nobody := directory.unreachable(tx, required):
        yield SetupStep.CONTACTS.finding("fail", "nobody", bodies=nobody)
    else:
        yield SetupStep.CONTACTS.finding("ok", "contacts")
    if cut_off := [body for body in required if directory.is_cut_off(tx, body)]:
        yield SetupStep.CONTACTS.finding("warn", "cut_off", bodies=cut_off)
    for body, uncovered in gaps(tx).items():
        yield SetupStep.CONTACTS.finding("warn", "uncovered", body=body, gap=uncovered[0])
    for said in rotation_warnings(tx):
        yield SetupStep.CONTACTS.finding("warn", "rotation", said=said)
    for row in all_blocked(tx).values():
        for person in with_address(tx, row.address)[:1]:
            yield SetupStep.CONTACTS.finding("warn", "dead_end", person=person, detail=row.detail)


def _calls(tx: Transaction) -> Iterator[SetupFinding]:
    ourselves = barred(tx.installation, {}) - {""}
    if dispatch_number(tx.installation) in ourselves:
        yield SetupStep.CONTACTS.finding("warn", "dispatch_is_the_line")
    if numbers := numbers_to_ring(tx, ourselves):
        yield SetupStep.CONTACTS.finding("ok", "calls_ring", numbers=numbers)
    else:
        yield SetupStep.CONTACTS.finding("warn", "nobody_to_ring")
    # A deletion is put off by hours only after it has failed several times.
    put_off = Timer.kind == DELETE, Timer.fire_at > tx.now + timers.JOB_LEASE
    if sids := tx.session.scalars(sa.select(Timer.key).where(*put_off)).all():
        yield SetupStep.PROVIDERS.finding("warn", "recordings_left", sids=sids)


def _worker(tx: Transaction) -> SetupFinding:
    beat_at = measurements.last_heartbeat_at(tx)
    if beat_at and tx.now - beat_at <= HEARTBEAT_LOST:
        return SetupStep.PROVIDERS.finding("ok", "worker")
    return SetupStep.PROVIDERS.finding("warn", "no_worker")


def _webhooks(tx: Transaction) -> Iterator[SetupFinding]:
    settings = tx.installation.settings
    is_needed = {MAIL: settings.sendgrid_inbound_secret, EVENTS: _has_receipts(settings)}
    for webhook in (each for each in WEBHOOKS if is_needed.get(each, True)):
        at, address = webhook.seen_at(tx), webhook.address(settings)
        level: Level = "ok" if at else "todo"
        facts: dict[str, object] = {"name": webhook.name, "address": address, "at": at}
        facts |= {"is_optional": True} if webhook.is_optional else {}
        yield SetupStep.WEBHOOKS.finding(level, "webhook", **facts)


def _drill(tx: Transaction) -> Iterator[SetupFinding]:
    query = sa.select(Alert).join(Record).where(Record.kind == DRILL).order_by(Alert.id.desc())
    drills = tx.session.scalars(query.options(selectinload(Alert.pages))).all()
    if passed := next((drill for drill in drills if not _unheard(drill.pages)), None):
        yield SetupStep.DRILL.finding("ok", "drill", drill=passed)
        # Reporters rely on texts, even if no contact does.
        needed = {Channel.SMS, *directory.channels_relied_on(tx)} - _proved(tx, drills)
        has_receipts = _has_receipts(tx.installation.settings)
        relayed = sa.exists().where(Message.record_id.in_(d.id for d in drills), IS_RELAYED)
        if Channel.EMAIL in needed and not has_receipts and tx.session.scalar(relayed.select()):
            needed.remove(Channel.EMAIL)
            yield SetupStep.DRILL.finding("warn", "relayed_drill")
        elif Channel.EMAIL in needed and measurements.is_on_the_relay(tx):
            needed.remove(Channel.EMAIL)
            yield SetupStep.DRILL.finding("fail", "drill_fell_back")
        for channel in sorted(needed):
            yield SetupStep.DRILL.finding(
                "fail", "unproved", channel=channel, has_receipts=has_receipts
            )
    elif drills:
        unheard = _unheard(pages := drills[0].pages)
        is_paging = all(page.escalate_at for page in pages if page.body in unheard)
        yield SetupStep.DRILL.finding(
            "todo", "drill_unanswered", drill=drills[0], bodies=unheard, is_paging=is_paging
        )
    else:
        yield SetupStep.DRILL.finding("todo", "no_drill")


def _proved(tx: Transaction, drills: Sequence[Alert]) -> set[Channel]:
    """Everyone can answer a drill by one channel while another is blocked."""
    texted_back = [d.id for d in drills if any(p.acknowledged_via == "text" for p in d.pages)]
    was_answered = sa.and_(
        Message.channel == Channel.SMS,
        Message.status == Status.SENT,
        Message.record_id.in_(texted_back),
    )
    of_drills = sa.select(Message.channel).where(Message.record_id.in_(d.id for d in drills))
    return set(tx.session.scalars(of_drills.where(refused_channels.GOT_THROUGH | was_answered)))


def _unheard(pages: list[Page]) -> list[str]:
    """An answer entered by someone else, as heard by radio, does not show that a page arrived."""
    return [p.body for p in pages if p.must_acknowledge and p.acknowledged_via in (None, "radio")]


def checklist(tx: Transaction, *, whole: bool = False) -> dict[SetupStep, list[SetupFinding]]:
    """The doctor's findings as the steps to going live, or all. Reading it calls nobody."""
    found = findings(tx, provider_checks.remembered(tx))
    found += later_steps.findings(tx) if whole else ()
    return {step: [each for each in found if each.step is step] for step in SetupStep}


def unfinished(steps: dict[SetupStep, list[SetupFinding]]) -> list[SetupStep]:
    return [step for step in steps if any(each.stands_in_the_way for each in steps[step])]
