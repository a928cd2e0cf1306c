"""From an empty installation to a finished checklist, with no shell after the first account.

The town's files are invented, and have a clerk's own headings.
"""

import re

import pytest
import requests
from openpyxl import Workbook
from playwright.sync_api import expect

from tests.browser.tabs import DESKTOP, Tab
from tests.support import land
from tests.support.fake_relay import FakeRelay
from tests.support.processes import Server, free_port, run
from tests.support.town import assert_says

pytestmark = pytest.mark.xdist_group("browser")

PHONES = {"+19785550111", "+19785550112", "+19785550113"}
CALL_LIST = [
    ["Emergency call list"],
    ["Dept.", "Contact Person", "Cell #", "E-Mail Address"],
    ["Fire Dept", "Al Sample", 9785550111, "fire@example.org"],
    ["Fire Chief", "Bo Sample", None, "chief@example.org"],
    ["Police Department", "Cy Sample", "(978) 555-0112", None],
    ["Public Works", "Di Sample", "978.555.0113", None],
    ["Board of Selectmen", "Ed Sample", None, "select@example.org"],
]
ADDRESSES = [["ADDR_NUM", "FULL_STR", "lon", "lat"], [5, "SAMPLE ST", *land.degrees(0, 0)]]
SPILL_LOG = [
    ["Log #", "Date of Spill", "Where", "What was spilled", "How much", "Action Taken"],
    ["19-01", "3/25/19", "5 Sample St", "Heating oil", "20 gal", "Pads"],
    ["23-01", "spring 2023", None, "Paint", None, "Swept"],
    ["24-01", "11/2/24", "Sample Wharf", "Diesel", "1 qt", "Boom"],
]


def saved(path, content):
    if isinstance(content, bytes):
        path.write_bytes(content)
    else:
        book = Workbook()
        for row in content:
            book.active.append(row)
        book.save(path)
    return path


def test_the_checklist_leads_from_an_empty_installation_to_every_step_done(
    chromium, providers, tmp_path
):
    twilio, port = providers[0], free_port()
    profile = b'based_on = "rockport"\ndispatch_phone = "978-555-0140"\n'

    def from_twilio(url, **fields):
        headers = {"X-Twilio-Signature": twilio.sign(url, fields)}
        with requests.Session() as session:
            session.trust_env = False
            session.post(url, fields, headers=headers, timeout=30).raise_for_status()

    def go_back():
        tab.follow("Back to the set-up checklist")

    def load(link, name, content, confirm="Import these changes"):
        tab.follow(link)
        page.locator("[type=file]").set_input_files(saved(tmp_path / name, content))
        tab.press("Preview the")
        tab.press(confirm)
        assert f"{name} is imported" in tab.says()
        go_back()

    with FakeRelay() as relay, chromium.new_context(viewport=DESKTOP) as context:
        settings = twilio.environ | relay.environ
        settings |= {
            "SPILLWIRE_DATA_DIR": tmp_path / "data",
            "SPILLWIRE_PUBLIC_URL": f"http://127.0.0.1:{port}",
            "SPILLWIRE_TOWN": saved(tmp_path / "town.toml", profile),
        }
        with Server(settings, port=port) as server:
            made = run(settings, "user", "create", "it@example.org", "--role", "admin")
            tab = Tab(context, server.url)
            page, password = tab.page, made.stdout.strip()
            tab.open("/login")
            page.fill("[name=email]", "it@example.org")
            page.fill("[name=password]", password)
            tab.press("Sign in")

            load("Import them from a spreadsheet", "calls.xlsx", CALL_LIST)
            tab.press("Try the credentials")
            texts, calls = (tab.says(f"#webhook-{name}") for name in ("texts", "calls"))
            from_twilio(calls, CallSid="CA1", From="+19785550198")
            tab.press("Send a drill now")
            go_back()

            load("Load the addresses", "addresses.xlsx", ADDRESSES)
            load("Load the parcels", "parcels.geojson", land.parcels(1), "Import this map")
            load("Load the drains", "drains.geojson", land.drains(), "Import this map")
            load("Load the old spill log", "log.xlsx", SPILL_LOG)

            twilio.wait_for(lambda: len(twilio.texts) >= 3 and twilio.calls)
            from_twilio(
                twilio.calls[0].status_callback, CallSid=twilio.calls[0].sid, CallStatus="no-answer"
            )
            for number, text in enumerate(twilio.texts[:3]):
                reply = re.search(r"Reply (ACK \w+)", text.body)[1]
                from_twilio(texts, MessageSid=f"SM{number}", From=text.to, Body=reply)

            tab.follow("Rehearse a restore")
            page.fill("[name=password]", password)
            with page.expect_download() as download:
                page.get_by_role("button", name="Download a backup").click()
            page.locator("[type=file]").set_input_files(download.value.path())
            tab.press("Restore it as a rehearsal")
            go_back()

            expect(page.locator("#ready")).to_contain_text("Every step is done")
            assert_says(tab.says(), "Address points: 1.", "Parcels: 9.", "Old spills: 3.")
            assert "None of these" not in tab.says()
    assert {text.to for text in twilio.texts} == PHONES
    assert relay.mail and all("DRILL" in each["Subject"] for each in relay.mail)
    assert tab.faults == [] and "Traceback" not in server.log
