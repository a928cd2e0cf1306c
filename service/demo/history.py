"""The town as the demo finds it: contacts, staff, and two weeks of releases."""

import secrets
from datetime import datetime, time, timedelta

import msgspec

from service.accounts.actions import create_user
from service.contacts.directory import announce_change
from service.contacts.models import Contact
from service.demo import acting
from service.demo.invented import INVENTED
from service.demo.story import Story, bookmark
from service.demo.worker import DemoWorker
from service.obligations.ledger import business_calendar
from service.places.importing import import_addresses

#: Longer than the history, however many holidays fall within it.
LEAD_TIME = timedelta(days=21)


def populate(worker: DemoWorker, present: datetime) -> Story:
    """Counted in business days, so the board has one of each kind whatever today is."""
    site = worker.site
    with site.writing() as tx:
        tx.session.add_all(Contact(**msgspec.structs.asdict(each)) for each in INVENTED.contacts)
        announce_change(tx)
        import_addresses(tx, _address_file(), "the demo")
        for role, email in INVENTED.staff.items():
            # No password has this for its hash, so the demo's button is the only way in.
            create_user(tx, email, role, f"!{secrets.token_hex(16)}", "the demo")
        calendar = business_calendar(tx)

    def ago(business_days: int, hour: int, minute: int) -> datetime:
        day = calendar.add(calendar.local_date(present), -business_days)
        return calendar.at(day, time(hour, minute))

    def reported(name: str, at: datetime) -> int | None:
        worker.run_until(at)
        release_id = acting.report(site, name)
        acting.acknowledge(worker, release_id)
        return release_id

    def confirmed(name: str, release_id: int | None, at: datetime) -> None:
        worker.run_until(at)
        acting.confirm(site, release_id, name)

    confirmed("heating_oil", reported("heating_oil", ago(9, 10, 42)), ago(8, 15, 5))
    reported("hydraulic_oil", ago(6, 13, 17))
    confirmed("sand", reported("sand", ago(4, 9, 26)), ago(3, 11, 48))
    reported("paint", ago(2, 14, 8))

    sheen_at = present - timedelta(minutes=40)
    worker.run_until(sheen_at)
    began_after = bookmark(site)
    sheen_id = reported("sheen", sheen_at)
    reported("soapy_water", present - timedelta(minutes=10))
    worker.run_until(present)
    phone = INVENTED.reports["sheen"].reporter_phone
    return Story("opening", sheen_id, began_after, bookmark(site), phone)


def _address_file() -> bytes:
    rows = (
        f"{number} {street.name},{street.latitude + number / 10_000:.5f},{street.longitude}"
        for street in INVENTED.streets
        for number in range(1, 41)
    )
    return "\n".join(("address,latitude,longitude", *rows)).encode()
