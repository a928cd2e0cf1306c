"""What a responder reads behind the link in an alert, and staff behind "The scene"."""

import pytest

from service import limits
from service.places.addresses.importing import import_addresses
from service.toolkit.web.access import Role
from service.town.facilities.changes import add_facility
from tests.support import drain_scene
from tests.support.town import DIESEL, MUD, assert_says, link_in, on_both_databases

SHEEN = "There is an oil sheen on the cove by the outfall"


@pytest.fixture
def mapped(town):
    drain_scene.load(town.installation)
    return town


def fires_page(town):
    return town.browser().open(link_in(town.fire.texts()[-1].body))


def legend(page):
    return page.section("#map .drawing-legend")


def register(town, **addresses):
    with town.installation.writing() as tx:
        for name, address in addresses.items():
            add_facility(tx, "a test", name=name, type=None, address=address)


def test_the_page_opens_with_what_how_much_where_and_the_three_things_to_do(mapped):
    mapped.report()
    mapped.advance(minutes=3)
    page = fires_page(mapped)
    assert page.section("h1") == "Diesel"
    assert_says(page.section("#glance"), "20 gallons, in a drain", "12 Main St", "3 min ago")
    call, directions = (each["href"] for each in page.page.select(".ways a"))
    longitude, latitude = drain_scene.at(20, 300)
    assert call == "tel:+19785550150"
    assert directions.endswith(f"destination={latitude:.6f},{longitude:.6f}")
    page.submit("Acknowledge for Fire")
    assert page.section("#acknowledge") == "Fire has acknowledged: fire contact, 10:03 AM."


def test_a_sure_trace_gives_the_basin_the_distance_the_outfall_and_what_lies_there(mapped):
    mapped.report()
    page = fires_page(mapped)
    assert page.section(".headline-sure") == (
        "The drain comes out at outfall OF-1, 800 ft by pipe, at Gull Cove."
    )
    assert_says(page.section("#drains"), "20 ft: CB-M3", "A boom would go here", "Gull Cove")
    assert_says(legend(page), "The spill", "Catch basin", "Path", "Outfall", "Stay back 150 ft")
    assert_says(page.section("#map svg"), "OF-1", " ft N")
    assert "sure" not in page.section("#drains")


def test_a_guess_is_called_one_in_words_and_on_the_map_and_says_why(mapped):
    mapped.report(location="12 Elm St")
    page = fires_page(mapped)
    assert page.section(".headline-unsure").startswith("Not sure where it comes out.")
    assert_says(page.section("#drains"), "Check on the ground", "gap", "May come out at")
    assert_says(legend(page), "Possible path", "Possible outfall")
    assert "OF-3?" in page.section("#map svg")
    assert "boom" not in page.text


def test_with_no_network_the_page_says_not_mapped(town):
    town.report()
    page = fires_page(town)
    assert page.section(".headline-unsure") == "Where it comes out: not mapped."
    assert page.page.select(".ways a")[1]["href"].endswith("12%20Main%20St,%20Rockport,%20MA")


def test_a_report_with_no_place_and_no_number_offers_nothing_that_it_lacks(mapped):
    mapped.report("something is leaking from a truck", location="", reporter={})
    page = fires_page(mapped)
    assert_says(page.section("#glance"), "Material not known", "Amount not known", "No place given")
    assert_says(page.section("#ways"), "No call-back number", "No place for", "unidentified")
    assert not page.page.select(".ways a, #map svg")


@on_both_databases
def test_recent_reports_nearby_are_listed_without_their_reporters(mapped):
    mapped.report("5 gal of antifreeze")
    mapped.set_time("2027-03-20T10:00")
    mapped.report("2 gal of gasoline, says Ida Secret", location="20 Main St")
    mapped.report("3 gal of kerosene", location="20 Dock St")
    mapped.report()
    nearby = fires_page(mapped).section("#nearby")
    assert_says(nearby, "gasoline, 2 gallons, 20 Main St", "R-2027-0002", "200 ft away")
    assert not [each for each in ("antifreeze", "kerosene", "Secret", "0004") if each in nearby]


@pytest.mark.parametrize("place", ["40 Main St", "Main St"])
def test_a_sheen_shows_what_lies_upstream_and_blames_nobody(mapped, place):
    register(mapped, Garage="8 Main St", Bakery="8 Dock St", Hauler="PO Box 4")
    mapped.report("2 gal of gasoline", location="5 Main St")
    mapped.report("3 gal of kerosene", location="5 Dock St")
    mapped.report(SHEEN, location=place)
    page = fires_page(mapped)
    said = page.section("#drains")
    assert_says(said, "Upstream of outfall OF-1", "None of them is known to be the cause")
    assert_says(said, "Garage", "gasoline", "Catch basins: 5", "Not checked", "1 in the register")
    assert not [each for each in ("Bakery", "kerosene") if each in said]
    assert_says(legend(page), "Drains upstream", "Facility", "Other report")
    assert place != "Main St" or "Not sure" in page.section(".headline-unsure")


@pytest.mark.slow
def test_a_spill_whose_source_is_known_is_traced_down_even_if_a_sheen_was_seen(mapped):
    mapped.report(f"{DIESEL}, and there is a sheen on the cove")
    page = fires_page(mapped)
    assert page.section("#drains h2") == "Where it comes out"
    assert "If it came out of a drain instead" in page.section("#drains")


def test_a_fault_in_the_map_costs_neither_the_page_nor_its_button(mapped, monkeypatch):
    mapped.report()
    monkeypatch.setattr("service.places.drains.tracing.follow", lambda *_: 1 / 0)
    page = fires_page(mapped)
    assert_says(page.text, "A fault kept the map", "Stay back 150 ft")
    monkeypatch.setattr("service.places.mapping.draw_map", lambda *_, **__: 1 / 0)
    assert_says(page.submit("Acknowledge").text, "Fire has acknowledged", "could not be drawn")


@pytest.mark.slow
def test_a_summary_lists_each_report_and_opens_only_its_own(mapped):
    for number in range(limits.FLOOD_PER_SENDER + 2):
        mapped.fill_in_form(location=f"{number + 1} Main St")
    mapped.advance(minutes=1)
    page = mapped.browser().open(link_in(mapped.fire.emails()[-1].text))
    members = [each.get_text() for each in page.page.select(".member")]
    assert members
    assert all("outfall OF-1" in each and "Directions" in each for each in members)

    page.follow("Map, photos and all of").submit("Acknowledge the whole summary for Fire")
    assert_says(page.text, "All of summary S-2027-0001", "Fire has acknowledged", "A boom would")
    page.submit("The call was made", remark="RTN 3-1")
    assert "RTN 3-1" in page.section("#state")
    page.open(f"{page.url}?report=R-2027-0001", 404)


@pytest.mark.slow
def test_a_routine_notice_asks_for_no_answer_and_gives_no_distance(mapped):
    mapped.report(MUD)
    mapped.advance(to="2027-03-03T09:00")
    page = mapped.browser().open(link_in(mapped.fire.expect_email().text))
    assert_says(page.text, "You need not answer", "comes out at outfall OF-1", "Who has been told")
    assert "Stay back" not in page.text


@pytest.mark.slow
def test_an_ended_alert_says_so_before_anything_else(mapped):
    mapped.report()
    page = fires_page(mapped).submit("Stand down")
    assert page.text.partition("Stood down by fire contact")[2].count("Diesel")
    assert not page.section("#acknowledge")


@pytest.mark.slow
def test_a_large_circle_gets_a_close_up_as_well(mapped):
    mapped.report(DIESEL)
    assert len(fires_page(mapped).page.select("#map figure")) == 1
    mapped.report("A ton cylinder of chlorine has split open")
    assert len(fires_page(mapped).page.select("#map figure")) == 2


@pytest.mark.slow
def test_staff_reach_the_scene_from_the_release_and_its_other_reports_from_there(mapped):
    mapped.report("2 gal of gasoline", location="20 Main St")
    mapped.report()
    page = mapped.staff("/staff/releases/R-2027-0002", Role.VIEWER)
    assert "The drain comes out at outfall OF-1" in page.text
    page.follow("The scene")
    assert_says(page.text, "A boom would go here", "Who has answered")
    assert page.follow("R-2027-0001").url == "/staff/releases/R-2027-0001"


def test_a_viewer_learns_nothing_of_a_complainant_from_the_scene(mapped):
    form = mapped.browser().open("/complain")
    words = "I am Ida Secret. Diesel is pouring into the drain right now"
    form.submit(
        "Send", description=words, location="12 Main St", name="Ida Secret", phone="978-555-0177"
    )
    scene = "/staff/releases/R-2027-0001/scene"
    assert_says(mapped.staff(scene).text, "Ida Secret", "555-0177")
    shown = mapped.staff(scene, Role.VIEWER).response.text
    assert not [each for each in ("Secret", "0177") if each in shown]


@pytest.mark.parametrize(
    ("description", "location", "line"),
    [
        ("oil sheen at OF-1", "", "Seen near outfall OF-1. 5 catch basins"),
        ("oil sheen on the water", "outfall #7", "Seen near outfall 7."),
        ("oil sheen at the outfall 7 feet from shore", "", "not known"),
        ("20 gal of diesel is heading for OF-1", "", "not known"),
        ("oil sheen between outfall OF-1 and OF-3", "", "not known"),
    ],
)
def test_a_sighting_may_name_its_outfall(mapped, description, location, line):
    mapped.report(description, location=location)
    assert line in fires_page(mapped).section(".headline")


def test_a_sighting_on_a_long_street_finds_the_outfall_at_its_end(mapped):
    ends = {1: drain_scene.at(0, 1_300), 99: drain_scene.at(0, 6_000)}
    rows = [f"{number} Long Wharf,{east},{north}" for number, (east, north) in ends.items()]
    listing = "\n".join(["address,longitude,latitude", *rows])
    import_addresses(mapped.installation, listing.encode(), "a test")
    mapped.report(SHEEN, location="Long Wharf")
    assert "Not sure: it may be from outfall OF-1" in fires_page(mapped).section(".headline")


def test_an_amount_that_is_ours_says_what_it_was_read_from(town):
    town.report("some chemical leaking from a drum")
    assert "55 gallons (from “a drum”)" in fires_page(town).section("#glance")
