import pytest

from workflows.triage import triage


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("oil at 12 Main St", "12 Main St"),
        ("12 main st", "12 main st"),
        ("DIESEL ON GRANITE ST", "GRANITE ST"),
        ("paint spill curtis st", "curtis st"),
        ("5 gal of bleach on Pigeon Hill St, none in the drain", "Pigeon Hill St"),
        ("milk behind the Net Loft Cafe on Wharf Rd", "behind the Net Loft Cafe on Wharf Rd"),
        ("mud at High St and King St", "High St and King St"),
        ("it is by the church", "by the church"),
        ("sand on Route 127", "Route 127"),
        ("sheen at T Wharf", "T Wharf"),
        ("diesel at Main & Beach", "Main & Beach"),
        ("diesel at main & beach", "main & beach"),
        ("Main and Beach", "Main and Beach"),
        ("oil on Main St & Beach", "Main St & Beach"),
        ("gas at the corner of main and beach", "main and beach"),
        ("paint at Pigeon Hill and Granite St", "Pigeon Hill and Granite St"),
    ],
)
def test_the_place_is_given_as_it_was_written(text, place):
    assert triage(text).place == place


@pytest.mark.parametrize(
    "text",
    [
        "oil in the drain",
        "gas in my driveway",
        "mud all down the street",
        "about 5 gallons",
        "Oil and Gas",
        "mud and sand",
    ],
)
def test_a_place_that_nobody_could_find_is_no_place(text):
    assert triage(text).place is None
