import pytest

from workflows.triage import gallons_in


@pytest.mark.parametrize(
    ("text", "gallons"),
    [
        ("5gal", 5),
        ("1,200 gallons", 1200),
        ("2 1/2 gal", 2.5),
        ("1½ gallons", 1.5),
        ("half a gallon", 0.5),
        ("a gallon and a half", 1.5),
        ("two hundred and fifty gallons", 250),
        ("10-15 gallons", 15),
        ("3 qts", 0.75),
        ("20 litres", 5.283),
        ("2 barrels", 84),
        ("a drum of solvent", 55),
        ("two 5 gallon pails", 10),
        ("half a 55 gallon drum", 27.5),
        ("about 20 gal out of a 275 gallon tank", 20),
    ],
)
def test_an_amount_is_given_in_gallons(text, gallons):
    assert gallons_in(text) == pytest.approx(gallons, rel=0.001)


@pytest.mark.parametrize(
    "text",
    ["", "a lot", "12", "1/0 gal", "a drum is leaking", "275 gallon tank is dripping", "12 G St"],
)
def test_a_text_that_does_not_say_how_much_was_lost_gives_no_amount(text):
    assert gallons_in(text) is None
