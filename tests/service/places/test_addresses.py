"""Placing reports among invented addresses, through the real routes."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from service.core.journal.records import open_record
from service.places.addresses.importing import import_addresses
from service.places.locating import locate, place_of
from tests.support.town import assert_says
from workflows.common.places import Pin


def point(east, north):
    """So many meters from the village's south-west corner."""
    return round(42.65 + north / 111_195, 6), round(-70.62 + east / 81_785, 6)


def pin(east, north, accuracy=10):
    return "{},{},{}".format(*point(east, north), accuracy)


#: Each runs east, 100 m north of the one before, with a house every 20 m.
STREETS = (
    *("MAIN ST", "GRANITE ST", "PLEASANT ST", "MT PLEASANT ST", "HILL TOP LN", "BROADWAY"),
    *("BROADWAY AVE", "SMITH ST", "SMITH RD", "T WHARF", "WEST WHARF RD", "GALE AVE"),
    *("MARTIN ST", "MARVIN ST"),
)
ROWS = [
    *((n, name, *point(20 * n, 100 * i)) for i, name in enumerate(STREETS) for n in range(1, 21)),
    ("1A", "MAIN ST", *point(20, 15)),
    ("40-40", "MAIN ST", *point(420, 0)),
    ("42-46", "MAIN ST", *point(440, 0)),
    ("17.5", "MAIN ST", *point(350, 0)),
    ("1", "TERN CT", *point(100, -30)),
]
ADDRESSES = "\n".join(["number,street,lat,lon", *(",".join(map(str, row)) for row in ROWS)])


@pytest.fixture
def village(town):
    import_addresses(town.installation, ADDRESSES.encode(), "a test")
    return town


def placed(town, words, at=None):
    with town.installation.writing() as tx:
        return locate(tx, open_record(tx, "release", "R").id, words, at)


def test_an_address_is_matched_however_it_is_typed(village):
    cases = {
        "12 Main St": ["12 MAIN STREET", "12 main st.", "12 Mian Stret", "12 Main", "12B Main St"],
        "5 Granite St": [
            *("5 Granit St", "Apt 2, 5 Granite St", "5 Granite Street unit 3", "#5 Granite St"),
            *("the drain behind 5 Granite St, Rockport MA 01966", "５\u200b Granite\u00a0St"),
            "5 Granite St near Main St",
        ],
        "3 Hill Top Ln": ["3 Hilltop Lane", "3 hill top LN"],
        "7 Mt Pleasant St": ["7 Mount Pleasant St", "7 mt. plesant st"],
        "1A Main St": ["1a Main St", "1 A Main St", "1-A Main St"],
        "40 Main St": ["40 Main St", "40-40 Main St"],
        "42-46 Main St": ["44 Main St"],
        "17.5 Main St": ["17 1/2 Main St", "17½ Main St"],
        "2 Broadway": ["2 Broadway", "2 Brodway"],
        "2 Broadway Ave": ["2 Broadway Avenue"],
        "2 T Wharf": ["2 T-Wharf"],
        "Main St": ["main street", "999 Main St", "Route 12 Main St", "Unit 3 Main St"],
        "Main St at Tern Ct": ["corner of Main St and Tern Court"],
    }
    wanted = {typed: address for address, spellings in cases.items() for typed in spellings}
    assert {typed: placed(village, typed).address for typed in wanted} == wanted


def test_words_that_could_mean_another_place_match_nothing(village):
    for typed in (
        *("12 East Main St", "12 Main Rd", "Main St Ext", "4 Smith", "4 Dale Ave", "4 Wharf Rd"),
        *("4 Markin St", "4 Rocky Granite St", "Broadway Ter", "2 granite blocks", "the roadway"),
        *("3 Main St or 9 Granite St", "Main St and Gale Ave", "Gloucester Rd", "Essex County"),
    ):
        place = placed(village, typed)
        assert (typed, place.address, place.latitude, place.doubt) == (typed, "", None, "unmatched")


def test_a_street_alone_claims_no_point(village):
    assert placed(village, "Granite St").latitude is None


def test_naming_a_neighbor_is_flagged_and_matches_none_of_our_streets(village):
    for typed in ("12 Main St, Gloucester", "12 Main St Glouster MA", "in Essex"):
        place = placed(village, typed, Pin(*point(240, 0), 5))
        assert (place.address, place.latitude, place.doubt) == ("", None, "outside_town")
    assert placed(village, "Main St at the Gloucester line").doubt == "near_town_line"
    assert placed(village, "Main St toward Gloucester").doubt is None


def test_a_pin_takes_the_nearest_address_unless_it_is_vague(village):
    exact, vague = (placed(village, "", Pin(*point(101, 105), meters)) for meters in (8, 3000))
    assert (exact.address, exact.doubt, exact.is_at_pin) == ("5 Granite St", None, True)
    assert (vague.address, vague.doubt) == ("", "unmatched")


def test_a_typed_address_stands_against_a_pin_from_across_town(village):
    village.fill_in_form(location="12 Main St", pin=pin(100, 900))
    page = village.staff("/staff/releases/R-2027-0001")
    assert_says(page.section("dl.facts"), "Matched address 12 Main St", "Where the phone was")
    assert str(point(240, 0)[0]) in page.page.find("a", string="Open the map")["href"]


def test_new_words_replace_the_match_and_keep_the_pin(village):
    here = Pin(*point(240, 0), 5)
    with village.installation.writing() as tx:
        record_id = open_record(tx, "release", "R").id
        locate(tx, record_id, "by the drain", here)
        locate(tx, record_id, "5 Gale Ave")
    with village.installation.reading() as tx:
        place = place_of(tx, record_id)
        assert (place.address, place.pin) == ("5 Gale Ave", here)


def test_words_that_are_taken_back_leave_no_place(village):
    with village.installation.writing() as tx:
        record_id = open_record(tx, "release", "R").id
        locate(tx, record_id, "5 Gale Ave")
        assert locate(tx, record_id, " ") is None
        assert place_of(tx, record_id) is None


def test_with_no_addresses_placing_stores_nothing(town):
    with town.installation.writing() as tx:
        record_id = open_record(tx, "release", "R").id
        assert locate(tx, record_id, "12 Main St") is None


def test_with_no_addresses_a_pin_is_kept_and_nothing_is_claimed_of_it(town):
    place = placed(town, "", Pin(48.85, 2.35, 5))
    assert (place.address, place.latitude, place.doubt) == ("", 48.85, None)


def test_an_import_is_seen_by_the_next_report(village):
    assert placed(village, "9 Plover Way").address == ""
    import_addresses(
        village.installation, b"address,lat,lon\n9 Plover Way,42.651,-70.621", "a test"
    )
    assert placed(village, "9 Plover Way").address == "9 Plover Way"


_FRAGMENTS = st.sampled_from(["12", "٣", "²", "1/2", "0", "-", ",", "a", "Main", "St", "9" * 700])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text() | st.lists(_FRAGMENTS).map(" ".join), st.floats(), st.floats())
def test_no_words_or_pin_can_fail_a_report(village, words, latitude, longitude):
    placed(village, words, Pin(latitude, longitude, 5))
    assert village.client.get("/places/suggestions", query_string={"q": words}).status_code == 200


@pytest.mark.parametrize(
    ("typed", "on_the_page", "in_the_email"),
    [
        ({"pin": pin(-120, 500)}, "may be over the town line", "town line"),
        ({"pin": pin(-3000, 500)}, "may be outside Rockport", "outside the town"),
        ({"location": "4 Elm St, Gloucester"}, "names another town", "outside the town"),
        ({"location": "by the old quarry", "pin": "undefined"}, "matches no address", "no known"),
    ],
)
def test_a_doubtful_place_is_accepted_paged_and_flagged(village, typed, on_the_page, in_the_email):
    village.fill_in_form(**typed)
    village.fire.expect_text("R-2027-0001")
    village.fire.expect_email(in_the_email, "openstreetmap.org")
    assert on_the_page in village.staff("/staff/releases/R-2027-0001").section("dl.facts")


def test_a_pin_alone_tells_responders_the_nearest_address(village):
    village.fill_in_form(pin=pin(101, 105))
    village.fire.expect_text("near 5 Granite St")


def test_the_pin_survives_a_form_that_is_sent_back(village):
    form = village.browser().open("/report").submit("Send", 422, description="", pin=pin(101, 105))
    form.submit("Send", description="Diesel in the drain")
    assert "Nearest address 5 Granite St" in form.text


def test_anyone_gets_a_few_suggestions(village):
    def suggested(typed):
        return village.client.get("/places/suggestions", query_string={"q": typed}).json[
            "suggestions"
        ]

    assert suggested("12 gr") == suggested("12 Granite Stre") == ["12 Granite St"]
    assert suggested("mount pl") == ["Mt Pleasant St"]
    assert suggested("1 main") == ["1 Main St", "1A Main St"]
    assert suggested("") == suggested("%") == suggested("m" * 5000) == []


def test_suggestions_are_never_more_than_eight(town):
    rows = "".join(f"1 Tern{letter} St,42.65,-70.62\n" for letter in "abcdefghijkl")
    assert town.client.get("/places/suggestions?q=tern").json == {"suggestions": []}
    import_addresses(town.installation, f"address,lat,lon\n{rows}".encode(), "a test")
    for typed in ("tern", "1 tern"):
        assert len(town.client.get(f"/places/suggestions?q={typed}").json["suggestions"]) == 8
