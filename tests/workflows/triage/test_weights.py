import pytest

from workflows.triage import pounds_in, triage


@pytest.mark.parametrize(
    ("text", "pounds"),
    [
        ("40lbs", 40),
        ("twenty five pounds", 25),
        ("2 tons of salt", 4000),
        ("half a ton", 1000),
        ("10 kg", 22.05),
        ("10-20 lb", 20),
        ("three 50 lb bags", 150),
        ("half a 50 lb bag", 25),
        ("six sacks of flour, 25 lbs each", 150),
        ("2 sacos de 25 kilos", 110.23),
    ],
)
def test_a_weight_is_given_in_pounds(text, pounds):
    assert pounds_in(text) == pytest.approx(pounds, rel=0.001)


@pytest.mark.parametrize("text", ["", "a ton of mud", "our 1 ton truck", "3 bags", "5 gallons"])
def test_a_text_that_gives_no_weight_has_no_pounds(text):
    assert pounds_in(text) is None


def test_a_reading_carries_the_weight():
    assert triage("a 25 lb pail of pool shock split").pounds == 25
