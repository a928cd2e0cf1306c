"""Write what this release promises the next.

    python -m tests.promises.snapshot

It replaces the head revision's two files in schemas/, and openapi-surface.json. Every person,
key and link in them is invented for the run.
"""

import hashlib
import io
import json
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from alembic.script import ScriptDirectory
from flask_security import hash_password
from PIL import Image

from service.app.demo import on_call
from service.core import migrations
from service.places.addresses.importing import import_addresses
from service.places.layers import import_layer
from service.toolkit.web.access import Role
from service.town.accounts.actions import create_user
from tests.promises import event_logs
from tests.promises.surface import SURFACE, breaches, promised_surface, surface_of
from tests.support import land
from tests.support.fake_caller import Caller
from tests.support.fakes import FakeSendGrid, FakeTwilio
from tests.support.imports import import_facilities, import_materials, import_table, read_listing
from tests.support.mail import deliver, sample
from tests.support.town import MUD, Town, link_in

SCHEMAS = Path(__file__).with_name("schemas")
STAFF = {"email": "lee@example.org", "password": "an invented password"}
#: Fields that hold wording, which any release may improve.
_WORDING = ("advice", "flags", "abutter_warnings")
_SCAN = b"%PDF-1.4\n% An invented scan.\n%%EOF\n"


def head_revision():
    return ScriptDirectory.from_config(migrations.alembic_config()).get_current_head()


def sign_in(town):
    return town.browser().open("/staff").submit("Sign in", **STAFF)


def populate(town):
    """A week of releases, by each way in. Returns the private links that people were given."""
    with town.app.app_context():
        password_hash = hash_password(STAFF["password"])
    with town.installation.writing() as tx:
        create_user(tx, STAFF["email"], Role.DPW, password_hash, "a test")
    facilities = b"name,type,contact,phone\nHarbor Fuel,commercial,Lee,978-555-0160"
    import_facilities(town.installation, facilities, "a test")
    addresses = b"address,latitude,longitude\n12 Main St,42.6584,-70.6190"
    import_addresses(town.installation, addresses, "a test")
    import_materials(
        town.installation,
        read_listing(b"name,guide,state reportable quantity\nzorblex,171,10"),
        "a test",
    )
    staff, links = sign_in(town), {}
    staff.open("/staff/calendar").submit("Enter it", day="2027-02-09", reason="Snow")
    staff.open("/staff/drills").submit("Save the schedule", day_of_month="28", at="10:00")
    Image.new("RGB", (16, 16), "teal").save(photo := io.BytesIO(), "PNG")

    reporter = town.fill_in_form(
        "Óleo diesel, about 20 gal, ran into the catch basin 🛢",
        location="12 Main St",
        facility_name="Harbor Fuel",
        facility_type="commercial",
        reporter_name="Pat Doe",
        reporter_email=town.reporter.email,
        photos=(io.BytesIO(photo.getvalue()), "photo.png"),
    )
    town.receipt(town.dpw.texts()[0], "delivered")
    town.fire.text("on our way")
    town.everyone_acknowledges()
    town.stranger("0152").text("STOP")
    reporter.submit("The call was made", remark="RTN 3-0001")
    reporter.follow("Add or correct").submit("Save", text="The valve is shut")
    links["R-2027-0001"] = reporter.url
    town.advance(days=1)
    reporter.follow("Confirm in writing").submit(
        "Sign", actions_taken="Pads and a boom", prevention="A new hose", signed_by="Pat Doe"
    )

    town.report(MUD, notified_at="2027-02-22T09:30", reporter={"name": "Sam O'Roe"})
    staff.open("/staff/releases/R-2027-0002").submit(
        "Record it", signed_by="Somebody else", scan=(io.BytesIO(_SCAN), "scan.pdf")
    )
    staff.submit("Take back the confirmation", reason="It was for another report")
    staff.submit("Record it", signed_by="Sam O'Roe", scan=(io.BytesIO(_SCAN), "scan.pdf"))

    links["R-2027-0003"] = link_in(town.stranger("0151").text("Sand washed into the street"))
    staff.open("/staff/releases/R-2027-0003").submit("Waive it", why="The Town's own sand")

    event_logs.audit_a_facility(town, staff)
    event_logs.enforce(town, staff, STAFF["email"])
    event_logs.permit(town)

    # Left with its notices unsent and its confirmation owed.
    town.advance(to="2027-03-05 17:00")
    town.report(MUD, facility={"name": "Granite Works", "type": "industrial"})
    links["R-2027-0004"] = link_in(town.reporter.texts()[-1].body)

    Caller(town, "+19785550177").hang_up()
    Caller(town, "+19785550178").reach_the_line().say("diesel in the drain at 4 Tern St").hang_up()
    deliver(town, sample("outlook_report", town.clock.now()))
    town.stranger("0153").text("Se derramaron 5 galones de gasolina en la calle")
    town.everyone_acknowledges()
    _prepare_for_the_scene(town, staff)
    old_log = b"Spill No,Date,Description,Weather\n19-04,5/14/2019,Diesel on the lot,Rain\n"
    import_table("releases", town.installation, old_log, "a test")
    return links


def _prepare_for_the_scene(town, staff):
    import_layer(town.installation, land.drains(), "a test", name="Basins", kind="drain")
    for words in ("Red valve", "Red valve, by the gate"):
        staff.open("/staff/facilities/1/preplan").submit("Save", shut_offs=words)
    with town.installation.writing() as tx:
        on_call.set_up(tx)
    town.work()


def readers_view(town, links):
    releases = [town.release(each["reference"]) for each in town.api("GET", "/releases")]
    files = town.rows(
        "SELECT reference, attachments.id, content FROM attachments "
        "JOIN records ON records.id = record_id WHERE records.kind = 'release' "
        "ORDER BY attachments.id"
    )
    return {
        "now": town.clock.now().isoformat(),
        "releases": [_unworded(each) for each in releases],
        "records": {path: _unworded(town.api("GET", path)) for path in event_logs.RECORDS},
        "pages": event_logs.PAGES,
        "links": links,
        "files": {
            f"/staff/releases/{reference}/files/{file_id}": hashlib.sha256(content).hexdigest()
            for reference, file_id, content in files
        },
        "unfinished": "R-2027-0004",
    }


def _unworded(record):
    return {name: value for name, value in record.items() if name not in _WORDING}


def write_json(path, value):
    path.write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def main():
    with tempfile.TemporaryDirectory() as folder, FakeTwilio() as twilio, FakeSendGrid() as mail:
        environ = twilio.environ | mail.environ | {"SPILLWIRE_DATA_DIR": folder}
        with closing(Town(environ, twilio, mail)) as town:
            view = readers_view(town, populate(town))
            surface = surface_of(town.api("GET", "/openapi.json"))
        with closing(sqlite3.connect(Path(folder) / "spillwire.db")) as database:
            # A virtual table's rows are in its shadow tables, which are dumped too.
            kept = (
                s for s in database.iterdump() if not s.startswith('INSERT INTO "search_index" ')
            )
            statements = "".join(f"{statement}\n" for statement in kept)

    for breach in breaches(promised_surface(), surface) if SURFACE.exists() else ():
        print(f"Do not commit this if the old API was released. {breach}")
    dump = SCHEMAS / f"{head_revision()}.sql"
    SCHEMAS.mkdir(exist_ok=True)
    dump.write_bytes(statements.encode())
    write_json(dump.with_suffix(".json"), view)
    write_json(SURFACE, surface)
    for path in (dump, dump.with_suffix(".json"), SURFACE):
        print(f"Wrote {path.name}: {path.stat().st_size // 1000} KB")


if __name__ == "__main__":
    main()
