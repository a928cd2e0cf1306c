"""The town as the demo finds it: its people, its land, and two weeks or a year of work."""

import secrets
from datetime import datetime, time, timedelta
from functools import partial

import msgspec

from service.app.demo import actors, commission, land, year
from service.app.demo.invented import AGENT, CLERK, INVENTED
from service.app.demo.progress import Story
from service.app.demo.timeline import Timeline
from service.app.demo.worker import DemoWorker
from service.core.installation import Installation, Transaction
from service.enforcement.signers.mandates import appoint_commissioner
from service.places.addresses.importing import import_addresses
from service.places.drains.current import refresh
from service.releases.preplans import plans
from service.town.accounts.actions import create_user
from service.town.accounts.models import User
from service.town.contacts.directory import announce_change
from service.town.contacts.models import Contact
from service.town.facilities.changes import add_facility, add_person

#: Longer than the two weeks, however many holidays fall within them.
_FORTNIGHT = timedelta(days=21)
_ACTOR = "the demo"


def lead_time(with_year: bool) -> timedelta:
    return year.LENGTH if with_year else _FORTNIGHT


def found_town(installation: Installation) -> None:
    assert installation.town.enforcement
    assert installation.town.wetlands
    signs = {CLERK: installation.town.enforcement.bylaw, AGENT: installation.town.wetlands.bylaw}
    land.load(installation, _ACTOR)
    import_addresses(installation, land.address_file(), _ACTOR)
    refresh(installation)
    with installation.writing() as tx:
        tx.session.add_all(Contact(**msgspec.structs.asdict(each)) for each in INVENTED.contacts)
        announce_change(tx)
        for role, email in INVENTED.staff.items():
            # No password has this for its hash, so the demo's button is the only way in.
            user = create_user(tx, email, role, f"!{secrets.token_hex(16)}", _ACTOR)
            if email in signs:
                _appoint(tx, user, signs[email])
        for each in INVENTED.facilities.values():
            row = add_facility(tx, _ACTOR, name=each.name, type=each.type, address=each.address)
            add_person(tx, row, _ACTOR, name=each.person, phone=each.phone, email=each.email)
            if each is INVENTED.facilities["fuel"]:
                plans.save(tx, row, INVENTED.preplan["staff"], CLERK)
                plans.save(tx, row, INVENTED.preplan["operator"], each.person, by_operator=True)


def _appoint(tx: Transaction, user: User, bylaw: str) -> None:
    """In office for a year already, so that a visitor can date a paper in the past."""
    name = next(each.name for each in INVENTED.contacts if each.email == user.email)
    from_on = tx.today - timedelta(days=365)
    appoint_commissioner(tx, user.id, bylaw=bylaw, name=name, from_on=from_on, actor=_ACTOR)


def live_until(worker: DemoWorker, present: datetime, with_year: bool) -> Story:
    timeline = Timeline(worker, present)
    if with_year:
        year.set_down(timeline)
    _set_down_fortnight(timeline)
    timeline.act(present - timedelta(hours=1), commission.book_meetings)

    timeline.play(present - timedelta(minutes=40))
    began_after = worker.bookmark()
    sheen_id = _report(worker, "sheen")
    timeline.play(present - timedelta(minutes=10))
    _report(worker, "soapy_water")
    timeline.play(present)
    name, phone = "year" if with_year else "opening", INVENTED.reports["sheen"].reporter_phone
    return Story(name, sheen_id, began_after, worker.bookmark(), phone)


def _set_down_fortnight(timeline: Timeline) -> None:
    """Counted in business days, so the board has one of each kind whatever today is."""

    def ago(business_days: int, hour: int, minute: int) -> datetime:
        return timeline.business_days(-business_days, timeline.present, time(hour, minute))

    def release(name: str, confirmed_at: datetime | None = None) -> None:
        release_id = _report(timeline.worker, name)
        if confirmed_at:
            timeline.act(confirmed_at, partial(actors.confirm, release_id=release_id, name=name))

    timeline.at(ago(9, 10, 42), partial(release, "heating_oil", ago(8, 15, 5)))
    timeline.at(ago(6, 13, 17), partial(release, "hydraulic_oil"))
    timeline.at(ago(4, 9, 26), partial(release, "sand", ago(3, 11, 48)))
    timeline.at(ago(2, 14, 8), partial(release, "paint"))


def _report(worker: DemoWorker, name: str) -> int | None:
    release_id = actors.report(worker.installation, INVENTED.reports[name])
    actors.acknowledge(worker, release_id)
    return release_id
