"""What staff type: hours, street addresses, coordinates, search words and references."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from service.core.errors import Refusal
from service.places.addresses import spelling
from service.places.addresses.points import read_point
from service.places.shapes.parcel_names import spelled
from service.releases.search.filters import ARGUMENTS, Filters
from service.releases.search.indexed_text import terms_of, words_in
from service.releases.search.references import page_of
from service.town.contacts.duty_hours import HoursError, parse_hours, show_hours
from tests.support import land
from tests.support.fuzzing import examples, jumbles, untidy

HOURS = (
    *("Mon-Fri 08:00-16:00; Sat 8am-noon", "weekdays 4 pm to 8 am", "every day 22:00-06:00"),
    *("Sat and Sun all day", "8:30 a.m. - 5 p.m. Tue", "any time"),
)
ADDRESSES = ("12A Mt Pleasant Street, Rockport", "17 1/2 Main St", "3-5 T Wharf", "9 King's Way")
street_words = jumbles(*" ".join(ADDRESSES).split(), "UNIT", "#", "Mc", "0", ".5")
search_words = jumbles("diesel", "O'Neil", "Conceição", "(978) 555-0142", "+44 20 7946", "20")


@pytest.fixture
def profile(town):
    return town.installation.town


@examples(20)
@given(st.sampled_from(HOURS), st.data())
def test_untidy_hours_are_read_like_tidy_ones(hours, data):
    assert parse_hours(data.draw(untidy(hours))) == parse_hours(hours)


@examples(40)
@given(jumbles("mon", "fri", "weekends", "8am", "4:30pm", "00:00", "24:00", "noon", "-", "-", ";"))
def test_any_hours_that_are_taken_are_shown_in_words_that_mean_the_same(typed):
    try:
        hours = parse_hours(typed)
    except HoursError:
        return
    assert parse_hours(show_hours(hours)) == hours


def read_address(text):
    number, street = spelling.split_address(text)
    return spelling.tidy_number(number), spelling.tidy_street(street)


@examples(30)
@given(st.sampled_from(ADDRESSES), st.data())
def test_an_untidy_street_address_is_read_like_a_tidy_one(address, data):
    typed = data.draw(untidy(address))
    for read in (read_address, spelling.words_of, spelled):
        assert read(typed) == read(address)


@examples(40)
@given(street_words)
def test_any_text_gives_a_street_key_and_a_few_house_numbers(text):
    number, street = read_address(text)
    assert spelling.BREAK not in spelling.street_key(street)
    houses = spelling.houses_in(number)
    assert len(houses) <= 7 and all(map(str.isdecimal, houses))


@examples(10)
@given(st.integers(-9000, 9000), st.integers(-9000, 9000), st.sampled_from(".,"), st.data())
def test_a_point_is_the_same_in_degrees_or_meters_with_either_decimal_mark(
    profile, east, north, mark, data
):
    def cells(**numbers):
        written = {name: f"{number:.7f}".replace(".", mark) for name, number in numbers.items()}
        return {name: data.draw(untidy(text)) for name, text in written.items()}

    longitude, latitude = land.degrees(east, north)
    x, y = land.transformer("EPSG:4326", profile.state_plane).transform(longitude, latitude)
    for given_as in (cells(latitude=latitude, longitude=longitude), cells(x=x, y=y)):
        assert read_point(profile, given_as) == pytest.approx((latitude, longitude), abs=2e-6)


@examples(30)
@given(
    st.sampled_from([("latitude", "longitude"), ("x", "y")]),
    *[jumbles("42.65", "-70.62", "272,000", "934500", "°") | st.floats().map(str)] * 2,
)
def test_any_two_cells_are_refused_or_are_a_point_in_the_state(profile, names, one, other):
    with suppress(Refusal):
        latitude, longitude = read_point(profile, dict(zip(names, (one, other), strict=True)))
        assert 41 < latitude < 43 and -74 < longitude < -69


@examples(50)
@given(search_words)
def test_any_text_is_found_by_itself_through_terms_that_are_no_operators(text):
    words = words_in(text)
    for term in terms_of(text):
        assert term.word.isalnum() and term.is_among(words)


@examples(20)
@given(untidy("O'Neil's Conceição diesel (978) 555-0142 at 12 Main"))
def test_an_untidy_search_asks_for_the_same_terms(typed):
    assert terms_of(typed) == terms_of("oneils conceicao diesel 9785550142 at 12 main")


@examples(20)
@given(st.dictionaries(st.sampled_from(ARGUMENTS), jumbles("2027-03-02", "yes", "7"), max_size=2))
def test_any_filters_are_refused_by_name_or_survive_a_link_to_the_next_page(arguments):
    try:
        filters = Filters.from_args(arguments)
    except Refusal as refusal:
        assert refusal.field in arguments
    else:
        assert Filters.from_args(filters.as_args()) == filters


def test_a_reference_leads_to_its_record_however_untidy_and_other_words_lead_nowhere(town):
    town.report()

    @examples(20)
    @given(st.sampled_from(["R-2027-0001", "#2027-1", "r 2027 01"]).flatmap(untidy), search_words)
    def check(reference, other_words):
        assert page_of(tx, reference).endswith("R-2027-0001")
        assert page_of(tx, other_words) is None

    with town.app.test_request_context(), town.installation.reading() as tx:
        check()
