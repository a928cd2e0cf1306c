"""What someone who was paged can do, by text, by key or behind their link."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.outbox.models import Message
from service.releases import closing, hazard_class, updates
from service.releases.alerts import acknowledgements, sending
from service.releases.alerts.models import Alert, Ending, Page
from service.releases.models import Release
from service.releases.notes import NOTE, standing_notes
from service.town.contacts.directory import with_address


@dataclass(frozen=True)
class Paged:
    """One person's part in one alert."""

    alert: Alert
    name: str
    bodies: frozenset[str]
    pages: list[Page]

    @property
    def is_open(self) -> bool:
        return not self.alert.ended_at and any(not page.acknowledged_at for page in self.pages)

    def was_open(self, at: datetime) -> bool:
        def is_to_come(instant: datetime | None) -> bool:
            return not instant or instant > at

        is_unanswered = any(is_to_come(page.acknowledged_at) for page in self.pages)
        return is_to_come(self.alert.ended_at) and is_unanswered

    def is_of(self, tx: Transaction, bodies: Iterable[str]) -> bool:
        return bool(self.bodies & set(tx.town.with_copies(bodies)))

    def leads(self, tx: Transaction) -> bool:
        return self.is_of(tx, [tx.town.escalation.lead])


def paged_at(tx: Transaction, address: str, *conditions: sa.ColumnElement[bool]) -> list[Paged]:
    """The alerts that went to an address, newest first. A retired contact has none."""
    if not sending.is_contact(tx, address):
        return []
    sent = tx.session.execute(
        sa.select(Alert, Message.recipient, Message.bodies)
        .join(Message, Message.record_id == Alert.id)
        .where(Message.address == address, Message.cause == sending.ALERT, *conditions)
        .order_by(Alert.opened_at.desc(), Alert.id.desc())
    )
    found: dict[int, Paged] = {}
    for alert, name, bodies in sent.all():
        known = found[alert.id].bodies if alert.id in found else frozenset()
        theirs = known | set(bodies)
        found[alert.id] = Paged(alert, name, theirs, sending.pages_for(tx, alert, theirs))
    return list(found.values())


def paged_in(
    tx: Transaction, alert_id: int, address: str, by: datetime | None = None
) -> Paged | None:
    # By `Alert.id`, SQLite would go through every message that the address was ever sent.
    return next(iter(paged_at(tx, address, Message.record_id == alert_id, _sent_by(by))), None)


def paged_since(
    tx: Transaction, address: str, since: datetime, by: datetime | None = None
) -> list[Paged]:
    return paged_at(tx, address, Message.created_at > since, _sent_by(by))


def _sent_by(instant: datetime | None) -> sa.ColumnElement[bool]:
    return Message.sent_at <= instant if instant else sa.true()


def led_by(tx: Transaction, phone: str, since: datetime, besides: list[Paged]) -> list[Paged]:
    """Other recent alerts, if this is the number of someone of the lead body."""
    leaders = tx.town.with_copies([tx.town.escalation.lead])
    person = next((each for each in with_address(tx, phone) if each.body in leaders), None)
    if not person:
        return []
    others = Alert.id.not_in(each.alert.id for each in besides)
    found = tx.session.scalars(sa.select(Alert).where(Alert.opened_at > since, others)).all()
    theirs = frozenset([person.body])
    return [Paged(each, person.name, theirs, sending.pages_for(tx, each, theirs)) for each in found]


def acknowledge(tx: Transaction, paged: Paged, via: str, at: datetime | None = None) -> str:
    """Returns what to say back: what this did, or what had already happened."""
    alert = paged.alert
    pages = [] if alert.ended_at else paged.pages
    fresh = acknowledgements.acknowledge(tx, alert, pages, paged.name, via)
    for page in fresh:
        page.acknowledged_at = at or tx.now
    said = tx.render("messages/acknowledged/sms.txt", alert=alert, pages=paged.pages, fresh=fresh)
    return " ".join(said.split())


def acknowledge_by_radio(tx: Transaction, alert: Alert, body: str, by: str) -> None:
    if not (page := alert.page_of(body)):
        raise Refusal("alert_actions.not_paged")
    acknowledgements.acknowledge(tx, alert, [page], by, "radio")


def call_off(tx: Transaction, alert: Alert, ending: Ending, by: str) -> None:
    release = tx.session.get(Release, alert.id)
    if ending is Ending.NO_RELEASE and not release:
        raise Refusal("alert_actions.single_report_only")
    if alert.ending not in (ending, Ending.NO_RELEASE):
        acknowledgements.announce_end(tx, alert, ending, by)
    if release and ending is Ending.NO_RELEASE:
        hazard_class.find_no_release(tx, release, by)


def undo_no_release(tx: Transaction, alert: Alert, by: str) -> None:
    """Back to a stand-down if there was one. Otherwise all were sent home, and are paged again."""
    release = tx.session.get(Release, alert.id)
    if not (release and release.no_release_at):
        raise Refusal("alert_actions.nothing_to_undo")
    was_stood_down = any(
        line.at >= alert.opened_at and line.details.get("ending") == Ending.STOOD_DOWN
        for line in entries.read(tx, alert.id, sending.CALLED_OFF)
    )
    with closing.kept_true(tx, release):
        hazard_class.undo_no_release(tx, release, by, pages_again=not was_stood_down)
        if was_stood_down:
            acknowledgements.announce_end(tx, alert, Ending.STOOD_DOWN, by, is_undoing=True)


def undo_no_release_as(tx: Transaction, paged: Paged) -> None:
    _check_leads(tx, paged)
    undo_no_release(tx, paged.alert, paged.name)


def _check_leads(tx: Transaction, paged: Paged) -> None:
    if not paged.leads(tx):
        raise Refusal.worded(tx.phrase("alert_actions", "only_the_lead"))


def call_off_as(tx: Transaction, paged: Paged, ending: Ending, via: str) -> None:
    _check_leads(tx, paged)
    acknowledgements.acknowledge(tx, paged.alert, paged.pages, paged.name, via)
    call_off(tx, paged.alert, ending, paged.name)


def add_note(tx: Transaction, record_id: int, text: str, by: str) -> None:
    """A phone that answers every text with the same words adds them once."""
    earlier = standing_notes(tx, record_id)
    if not any((line.actor, line.details.get("text")) == (by, text) for line in earlier):
        entries.append(tx, record_id, NOTE, by, text=text)
        if release := tx.session.get(Release, record_id):
            updates.pass_on_placard(tx, release, text)
