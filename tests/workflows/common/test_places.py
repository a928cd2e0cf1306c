"""Pins, distances and map links."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workflows.common.places import Pin, map_url, meters_between, parse_pin

SEARCH = "https://maps.example.org/?q={query}"


@pytest.mark.parametrize(
    ("text", "pin"),
    [
        ("42.65,-70.62,12", Pin(42.65, -70.62, 12)),
        (" 42.65 , −70.62 ", Pin(42.65, -70.62)),
        ("42.65,-70.62,null", Pin(42.65, -70.62)),
        ("42.65,-70.62,-1", Pin(42.65, -70.62)),
        ("42.65,-70.62,inf", Pin(42.65, -70.62)),
    ],
)
def test_a_pin_is_read_with_or_without_its_accuracy(text, pin):
    assert parse_pin(text) == pin


@pytest.mark.parametrize(
    "text", [None, "", "here", "42.65", "0,0,5", "91,10,5", "10,181", "nan,nan", "42,65,-70,62"]
)
def test_nonsense_is_no_pin(text):
    assert parse_pin(text) is None


@given(st.text() | st.lists(st.floats().map(str), max_size=4).map(",".join))
def test_any_pin_that_is_read_is_on_the_earth(text):
    pin = parse_pin(text)
    assert pin is None or (abs(pin.latitude) <= 90 and abs(pin.longitude) <= 180)


def test_a_degree_of_longitude_is_shorter_than_one_of_latitude():
    assert meters_between((42.65, -70.62), (42.66, -70.62)) == pytest.approx(1111, abs=5)
    assert meters_between((42.65, -70.62), (42.65, -70.61)) == pytest.approx(820, abs=5)


def test_a_map_link_prefers_the_point_to_the_words():
    url = map_url(SEARCH, "Rockport", "MA", "12 Main St", 42.65, -70.62)
    assert url == "https://maps.example.org/?q=42.650000,-70.620000"


def test_typed_words_cannot_change_a_map_link_beyond_its_query():
    url = map_url(SEARCH, "Rockport", "MA", "A&B #2\n{x}\ud800", None, None)
    assert url == "https://maps.example.org/?q=A%26B%20%232%20%7Bx%7D,%20Rockport,%20MA"
