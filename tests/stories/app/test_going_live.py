"""From an empty installation to an acknowledged drill, by the checklist."""

import json
import threading
from urllib.parse import urlsplit

import pytest

from service.places.shapes.models import ImportStage, LayerKind, Source
from service.toolkit.web.access import Role
from service.town.accounts import passwords
from service.town.accounts.actions import create_user
from tests.support.mail import compose, deliver
from tests.support.processes import free_port
from tests.support.serving import serving
from tests.support.town import CONTACTS, assert_says, link_in

CHECKLIST = "/staff/checklist"
PASSWORD = "seven gulls on a granite pier"
STEPS = ["administrator", "contacts", "providers", "address", "webhooks", "drill"]


def nowhere():
    return f"http://127.0.0.1:{free_port()}"


def left(admin):
    sections = admin.open(CHECKLIST).page.select("main section")[: len(STEPS)]
    return [each["id"] for each in sections if each.select_one(".badge").get_text() != "Done"]


def pasted(admin, name):
    return admin.open(CHECKLIST).page.select_one(f"#webhook-{name}").get_text()


def call_webhooks(town, admin):
    """At the addresses that the page gives. A server closes each response, as here."""
    status = {"MessageSid": "SM1", "From": town.fire.phone, "Body": "STATUS"}
    town.from_twilio(pasted(admin, "texts"), status).close()
    call = {"CallSid": "CA1", "From": town.fire.phone}
    town.from_twilio(pasted(admin, "calls"), call).close()
    town.from_twilio(pasted(admin, "call_ends"), call | {"CallStatus": "completed"}).close()
    deliver(town, compose("STATUS")).close()
    town.reporter.expect_email()
    body = json.dumps([{"event": "delivered"}]).encode()
    town.client.post(pasted(admin, "events"), data=body, headers=town.sendgrid.sign(body)).close()


def sign_in(town):
    login = town.browser().open("/login")
    return login.submit("Sign in", email="clerk@example.org", password=PASSWORD)


@pytest.mark.slow
def test_the_checklist_leads_from_nothing_to_a_drill_and_ticks_only_what_was_seen(make_town):
    town = make_town(contacts={}, SPILLWIRE_PUBLIC_URL=nowhere())
    assert "spillwire user create EMAIL --role admin" in town.browser().open("/login").text
    with town.app.app_context():
        hashed = passwords.hashed(PASSWORD)
    with town.installation.writing() as tx:
        create_user(tx, "clerk@example.org", Role.ADMIN, hashed, "a test")
    assert "user create" not in town.browser().open("/login").text

    admin = sign_in(town)
    assert admin.url == CHECKLIST and left(admin) == STEPS[1:]
    assert admin.open("/staff").follow("Go on with the checklist: contacts").url == CHECKLIST
    assert "checklist" not in town.staff().text

    for key, row in CONTACTS.items():
        town.add_contact(key, *row)
    assert left(admin) == STEPS[2:]
    assert "does not answer from here" in admin.submit("Try the credentials").section("#address")
    assert left(admin) == STEPS[3:]
    with serving(town.app, urlsplit(town.installation.settings.public_url).port):
        assert left(admin.submit("Try the address")) == STEPS[4:]

    assert pasted(admin, "texts").endswith("/webhooks/twilio/sms#rc=3&rp=ct,rt,5xx")
    for path in ("twilio/sms", "twilio/voice", "sendgrid/events"):
        with town.client.post(f"/webhooks/{path}", data={"MessageSid": "SM0"}) as unsigned:
            assert unsigned.status_code == 403
        town.client.options(f"/webhooks/{path}").close()
    assert "Seen working" not in admin.open(CHECKLIST).text
    call_webhooks(town, admin)
    assert left(admin) == ["drill"]
    town.expect_silence()

    admin.submit("Send a drill now")
    assert "still paging" in admin.open(CHECKLIST).section("#drill")
    town.fire.text("ACK")
    town.police.text("ACK")
    radio = admin.open("/staff/alerts/D-2027-0001").page.select_one("[action$=radio] button")
    admin.submit(radio.get_text())
    assert left(admin) == ["drill"]
    assert "no acknowledgement by text, call or link from DPW." in admin.section("#drill")
    assert "still paging" not in admin.section("#drill")

    admin.submit("Send a drill now")
    town.everyone_acknowledges()
    town.email_events(town.sendgrid.emails[-1], "delivered")
    assert left(admin) == [] and "acknowledged D-2027-0002" in admin.section("#drill")
    board = sign_in(town)
    assert board.url == "/staff" and "checklist" not in board.text


def test_a_drill_answered_by_link_is_not_done_while_the_carriers_block_its_texts(town):
    admin = town.staff(CHECKLIST, Role.ADMIN).submit("Send a drill now")
    for person in (town.fire, town.police, town.dpw):
        town.receipt(person.expect_text("DRILL"), "undelivered", "30034")
        town.browser().open(link_in(person.emails()[0].text)).submit("Acknowledge")
    assert "drill" in left(admin)
    assert_says(admin.section("#drill"), "acknowledged D-2027-0001", "registered for texting")
    town.email_events(town.select_board.expect_email("DRILL"), "delivered")
    town.receipt(town.select_board.expect_text("DRILL"), "delivered")
    assert "drill" not in left(admin)


def test_a_changed_key_has_to_be_proved_again(make_town):
    url = nowhere()
    town = make_town(SPILLWIRE_PUBLIC_URL=url)
    admin = town.staff(CHECKLIST, Role.ADMIN).submit("Try the credentials")
    call_webhooks(town, admin)
    # The server cannot call itself, but the providers have reached it.
    assert left(admin) == ["drill"]

    changed = make_town(contacts={}, SPILLWIRE_PUBLIC_URL=url, TWILIO_AUTH_TOKEN="mistyped")
    admin = changed.staff(CHECKLIST, Role.ADMIN)
    assert left(admin) == ["providers", "webhooks", "drill"]
    assert admin.text.count("Seen working") == 2
    refused = admin.submit("Try the credentials").section("#providers")
    assert_says(refused, "Twilio refused the account's credentials", "TWILIO_AUTH_TOKEN")
    assert "providers" in left(admin)


def test_a_hanging_provider_holds_up_only_the_button_that_called_it(make_town):
    town = make_town(SPILLWIRE_PUBLIC_URL=nowhere())
    first, second = (town.staff(CHECKLIST, Role.ADMIN) for _ in range(2))
    town.worker_is_up = False
    town.twilio.hang()
    pressing = threading.Thread(target=first.submit, args=("Try the credentials",))
    pressing.start()
    try:
        town.twilio.wait_for(lambda: town.twilio.requests)
        assert "already running" in second.submit("Try the credentials").text
        town.report()
        assert "have not been tried" in second.open(CHECKLIST).text and pressing.is_alive()
    finally:
        town.twilio.recover()
        pressing.join()


def test_every_box_for_a_number_says_what_a_carrier_requires(town):
    admin = town.staff(role=Role.ADMIN)
    public = ("/report", "/complain", "/exemptions/pool", "/wetlands/file/permit")
    pages = [town.browser().open(path) for path in public]
    pages.append(admin.open("/staff/contacts").follow("Add a contact"))
    for page in pages:
        assert_says(page.text, "text messages from the Town of Rockport", "frequency varies")
        assert_says(page.text, "Message and data rates may apply", "STOP", "HELP")
    terms = pages[0].follow("Texting terms and privacy").text
    assert_says(terms, "978-555-0100", "not shared with third parties", "call 911")
    town.fill_in_form(reporter_phone=town.reporter.phone)
    town.reporter.expect_text("Rockport", "Reply STOP to opt out.")


def test_the_checklist_says_when_dispatch_is_the_line_itself_or_a_map_is_of_elsewhere(
    make_town, tmp_path
):
    (profile := tmp_path / "town.toml").write_text(
        'based_on = "rockport"\ndispatch_phone = "978-555-0100"'
    )
    town = make_town(SPILLWIRE_TOWN=str(profile))
    with town.installation.writing() as tx:
        for kind, x, y in [(LayerKind.PARCELS, -71.12, 42.4), (LayerKind.DRAIN, -70.62, 42.66)]:
            box = {"west": x, "south": y, "east": x + 0.01, "north": y + 0.01}
            loaded = {"stage": ImportStage.LIVE, "count": 1, "imported_at": tx.now}
            tx.session.add(Source(kind=kind, name="", town_id="", **box, **loaded))
    admin = town.staff(CHECKLIST, Role.ADMIN)
    assert "the spill line's own number" in admin.section("#contacts")
    assert "rings 978-555-0100" not in admin.text
    assert "None of these parcels is in or near Rockport" in admin.section("#parcels")
    assert "None of these" not in admin.section("#drains")
