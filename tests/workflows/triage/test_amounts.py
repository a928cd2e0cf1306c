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
        ("12,5 gal de diesel", 12.5),
        ("se derramaron 1.200 galones de gasolina", 1200),
        ("1.200,5 gal", 1200.5),
        ("1,200.5 gal", 1200.5),
        ("0.250 gal", 0.25),
        ("3.785 litres", 1),
        ("3 x 5 gal cans of gas tipped over", 15),
        ("2 x 55 gal drums of oil emptied into the ditch", 110),
        ("3x5gal", 15),
        ("3 × 5 gal", 15),
        ("5 gal x 3", 15),
        ("two 55 gallon drums", 110),
        ("3 cans, 5 gal each", 15),
        ("2 latas de 5 galones", 10),
        ("meant 20 not 200", 20),
        ("20, not 200 gallons", 20),
        ("not 200, 20 gallons", 20),
        ("20 gallons not 200 gallons", 20),
        ("10 gallons, pumped into a 55 gallon drum", 10),
    ],
)
def test_an_amount_is_given_in_gallons(text, gallons):
    assert gallons_in(text) == pytest.approx(gallons, rel=0.001)


@pytest.mark.parametrize(
    "text",
    [
        *("", "a lot", "12", "1/0 gal", "a drum is leaking", "275 gallon tank is dripping"),
        *("12 G St", "not 200 gallons", "meant 14 not 12 Main St"),
        *("pumped into a 55 gallon drum", "put it in two 5 gal buckets", "filled 2 drums"),
    ],
)
def test_a_text_that_does_not_say_how_much_was_lost_gives_no_amount(text):
    assert gallons_in(text) is None
