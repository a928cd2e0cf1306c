"""A chief, just woken, on a small phone."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_wharf import wharf  # noqa: F401
from tests.support import drain_scene
from tests.support.town import DIESEL, link_in

pytestmark = pytest.mark.xdist_group("wharf")

LONG_WINDED = {
    "description": "Sulfuric acid, sodium hypochlorite, gasoline and diesel in the drain. " * 20,
    "location": "round the back of the long grey shed past the old granite wharf, " * 4,
    "amount": "it is very hard to say but I would think a good deal of each of them",
    "facility_name": "Cape Ann Amalgamated Marine Salvage and Storage Company",
}


@pytest.fixture
def phone(wharf):  # noqa: F811
    drain_scene.load(wharf.town.installation)
    return wharf


def open_alert(phone):
    link = link_in(phone.town.fire.texts()[-1].body)
    return phone.open(link.removeprefix(phone.url))


def refresh(page):
    page.evaluate("""() => new Promise((resolve) => {
      for (const name of ["live:fresh", "live:lost"]) document.addEventListener(name, resolve);
      dispatchEvent(new Event("online"));
    }).then(() => true)""")


@pytest.mark.parametrize("typed", [{"description": DIESEL, "location": "12 Main St"}, LONG_WINDED])
def test_what_how_much_where_and_the_three_buttons_fit_the_first_screen(phone, typed):
    phone.town.fill_in_form(**typed, reporter_phone="978-555-0150")
    page = open_alert(phone)
    needed = [page.locator("h1"), *page.locator(".glance").all()]
    needed += [page.get_by_role("button", name="Acknowledge for Fire")]
    needed += [page.locator(".ways").get_by_text(each) for each in ("Call the rep", "Directions")]
    needed += page.locator(".headline").all() if typed is not LONG_WINDED else []
    for each in needed:
        expect(each).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_news_comes_by_itself_and_disturbs_neither_typing_nor_folds_nor_the_place_read(phone):
    town = phone.town
    town.report()
    page = open_alert(phone)
    # As in Safari.
    page.evaluate("document.body.style.overflowAnchor = 'none'")
    for fold in ("State and federal calls", "Record a call", "The whole report", "Add a note"):
        page.locator("summary", has_text=fold).click()
    page.locator("[name=remark]").fill("RTN 3-0")
    note = page.get_by_label("Add a note for the record")
    note.fill("Boom is on its")
    note.evaluate("field => field.scrollIntoView({block: 'center', behavior: 'instant'})")
    was = note.bounding_box()["y"]

    town.police.text("ACK")
    town.reporter.text("It is more like 300 gallons now and it is still running down the hill")
    refresh(page)
    expect(page.locator("#answers")).to_contain_text("by police contact")
    expect(page.locator("#glance")).to_contain_text("300 gallons")
    expect(page.locator("#report dl")).to_be_visible()
    expect(page.locator("[name=remark]")).to_have_value("RTN 3-0")
    page.keyboard.type(" way")
    expect(note).to_have_value("Boom is on its way")
    assert note.bounding_box()["y"] == pytest.approx(was, abs=2)


def test_focus_stays_on_its_own_button_and_never_passes_to_another(phone):
    phone.town.report()
    page = open_alert(phone)
    dpw = page.get_by_role("button", name="I reached DPW")
    dpw.focus()
    phone.town.police.text("ACK")
    refresh(page)
    expect(page.get_by_role("button", name="I reached Police")).to_have_count(0)
    expect(dpw).to_be_focused()


def test_the_page_says_when_it_has_lost_the_server_wherever_it_is_scrolled_to(phone):
    phone.town.report()
    page = open_alert(phone)
    page.evaluate("scrollTo({top: 1200, behavior: 'instant'})")
    phone.cut()
    refresh(page)
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("alert")).to_contain_text("No connection to Spillwire")
    expect(page.locator(".lost time")).to_contain_text(":")
    phone.connect()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_press_with_no_connection_costs_neither_the_page_nor_the_note(phone):
    phone.town.report()
    page = open_alert(phone)
    page.locator("summary", has_text="Add a note").click()
    note = page.get_by_label("Add a note for the record")
    note.fill("Boom is set")
    page.route("**/p/**", lambda route: route.abort())
    refresh(page)
    page.get_by_role("button", name="Save the note").click()
    expect(page.get_by_text("That was not sent.")).to_be_in_viewport()
    expect(note).to_have_value("Boom is set")
    page.unroute("**/p/**")
    page.get_by_role("button", name="Save the note").click()
    expect(page.locator("#notes")).to_contain_text("Boom is set")
