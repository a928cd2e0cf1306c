"""Sorting the sandbox's items into each person's phone and inbox."""

from collections import defaultdict
from dataclasses import dataclass

import sqlalchemy as sa

from service.app.demo.invented import INVENTED
from service.app.demo.progress import Story
from service.app.demo.sandbox import SandboxMessage
from service.core.installation import Transaction
from service.core.providers.sending import Channel
from service.town.contacts.models import Contact

_MOST_IN_VIEW = 4
_MOST_FOLDED = 6
_MOST_OTHERS = 6


@dataclass(frozen=True)
class Tray:
    """A phone or an inbox, newest first."""

    in_view: list[SandboxMessage]
    folded: list[SandboxMessage]


@dataclass(frozen=True)
class SandboxPerson:
    name: str
    phone: str
    email: str
    texts_and_calls: Tray
    inbox: Tray
    latest_id: int
    #: None for a reporter.
    contact: Contact | None


@dataclass(frozen=True)
class People:
    #: Any backups who have been paged, and then each body's first step.
    town: list[SandboxPerson]
    idle_backups: list[SandboxPerson]
    #: Whoever the story is about, and any address that the visitor has typed since it began.
    reporters: list[SandboxPerson]
    other_reporters: list[SandboxPerson]
    #: Accounts that are no contact's, for their digests and warnings.
    staff: list[SandboxPerson]


def people(tx: Transaction, story: Story) -> People:
    held: defaultdict[str, list[SandboxMessage]] = defaultdict(list)
    for item in tx.session.scalars(sa.select(SandboxMessage).order_by(SandboxMessage.id.desc())):
        held[item.address].append(item)

    def person(name: str, phone: str, email: str, contact: Contact | None = None) -> SandboxPerson:
        texts, emails = held.get(phone, []), held.get(email, [])
        latest_id = max((item.id for item in (*texts, *emails)), default=0)
        trays = _tray(texts, story), _tray(emails, story)
        return SandboxPerson(name, phone, email, *trays, latest_id, contact)

    contacts = [(c.step, person(c.name, c.phone, c.email, c)) for c in _contacts(tx)]
    named = {
        r.reporter_name: (r.reporter_phone, r.reporter_email) for r in INVENTED.reports.values()
    }
    named |= {each.person: (each.phone, each.email) for each in INVENTED.facilities.values()}
    named |= {each.name: (each.phone, "") for each in INVENTED.passers_by}
    reporters = [person(name, *addresses) for name, addresses in named.items()]
    known = {a for p in (*reporters, *(p for _, p in contacts)) for a in (p.phone, p.email)}
    staff = [person("", "", email) for email in INVENTED.staff.values() if email not in known]
    for address in held.keys() - known - set(INVENTED.staff.values()):
        by_email = held[address][0].channel is Channel.EMAIL
        reporters.append(person("", "", address) if by_email else person("", address, ""))
    reporters.sort(key=lambda each: -each.latest_id)

    def in_story(each: SandboxPerson) -> bool:
        return each.latest_id > story.began_after

    def leads(each: SandboxPerson) -> bool:
        return (story.phone or None) in (each.phone, each.email) or (
            in_story(each) and not each.name
        )

    backups = [each for step, each in contacts if step > 1]
    others = [each for each in reporters if each.latest_id and not leads(each)]
    return People(
        town=[*filter(in_story, backups), *(each for step, each in contacts if step == 1)],
        idle_backups=[each for each in backups if not in_story(each)],
        reporters=[each for each in reporters if leads(each)],
        other_reporters=others[:_MOST_OTHERS],
        staff=[each for each in staff if each.latest_id],
    )


def is_contact(tx: Transaction, phone: str) -> bool:
    return any(contact.phone == phone for contact in _contacts(tx))


def _contacts(tx: Transaction) -> list[Contact]:
    active = sa.select(Contact).where(Contact.retired_at.is_(None))
    return list(tx.session.scalars(active.order_by(Contact.step, Contact.id)))


def _tray(items: list[SandboxMessage], story: Story) -> Tray:
    shown = min(sum(item.id > story.began_after for item in items), _MOST_IN_VIEW)
    return Tray(items[:shown], items[shown : shown + _MOST_FOLDED])
