"""Suggestions, "Use my location" and linking, in a browser."""

import pytest
from playwright.sync_api import expect

from tests.support.town import assert_says

pytestmark = pytest.mark.xdist_group("browser")

AT_NUMBER_NINE = {"latitude": 42.65091, "longitude": -70.61401, "accuracy": 12}


def ask_for_location(tab, words="Hydraulic oil on the ramp"):
    tab.open("/report")
    tab.page.get_by_label("What happened?").fill(words)
    tab.page.get_by_role("button", name="Use my location").click()
    return tab.page.locator("#place-helpers [role=status]")


def allow_location(tab):
    tab.page.context.grant_permissions(["geolocation"])
    tab.page.context.set_geolocation(AT_NUMBER_NINE)


def test_addresses_are_suggested_while_typing(tab):
    tab.open("/report")
    where = tab.page.get_by_label("Where?")
    where.press_sequentially("7 bayb")
    expect(tab.page.locator("datalist option[value='7 Bayberry Court']")).to_be_attached()
    assert "7 Bayberry Court" in where.evaluate(
        "input => [...input.list.options].map(o => o.value)"
    )


def test_a_granted_location_places_the_report_and_staff_can_link_it(tab):
    allow_location(tab)
    for words in ("Hydraulic oil on the ramp", "The ramp is covered in hydraulic oil"):
        expect(ask_for_location(tab, words)).to_contain_text("will be sent")
        tab.press("Send the report")
    assert_says(tab.says(), "Nearest address", "9 Bayberry Court", "to within 39 feet")
    assert "42.650910" in tab.page.get_by_role("link", name="Open the map").get_attribute("href")

    tab.press("DPW’s board", within="header")
    tab.open("/staff/releases")
    tab.follow("R-", within="main")
    assert "at the same place" in tab.says("#offered")
    tab.check("offered")
    tab.press("Link as the same spill")
    tab.follow("Same spill")
    assert "Earliest" in tab.says("#linked")


def test_a_location_can_be_taken_back(tab):
    allow_location(tab)
    status = ask_for_location(tab)
    tab.page.get_by_role("button", name="Remove my location").click()
    expect(status).to_contain_text("will not be sent")
    expect(tab.page.locator("[name=pin]")).to_have_value("")
    expect(tab.page.get_by_role("button", name="Use my location")).to_be_focused()


def test_a_denied_location_is_said_and_the_form_still_sends(tab):
    tab.page.context.grant_permissions([])
    expect(ask_for_location(tab)).to_contain_text("not allowed to use your location")
    tab.check("location-denied")
    tab.page.get_by_label("Where?").fill("7 bayberyy court")
    tab.press("Send the report")
    assert_says(tab.says(), "Matched address", "7 Bayberry Court")


def test_without_javascript_there_is_no_button_that_does_nothing(chromium, origin):
    with chromium.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(f"{origin}/report")
        expect(page.get_by_label("Where?")).to_be_visible()
        expect(page.get_by_text("Use my location")).to_be_hidden()
