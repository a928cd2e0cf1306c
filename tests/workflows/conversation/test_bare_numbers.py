import pytest

from workflows.conversation.bare_numbers import gallons_answered
from workflows.triage import gallons_in


@pytest.mark.parametrize(
    ("words", "gallons"),
    [
        ("About fifty.", 50),
        ("Um, probably like 30 or 40.", 40),
        ("10-15", 15),
        ("Between ten and twenty", 20),
        ("A hundred.", 100),
        ("Two hundred and fifty", 250),
        ("Around 5, I think.", 5),
        ("A couple", 2),
        ("More than twenty-five", 25),
        ("Unos treinta y cinco, creo", 35),
        ("Uns quinze.", 15),
        ("Mais ou menos 30", 30),
    ],
)
def test_a_number_is_read_however_it_is_said(words, gallons):
    assert gallons_in(gallons_answered(words)) == gallons


@pytest.mark.parametrize(
    "words",
    ["", "Um.", "A", "No", "12 Main St", "Two drums", "One second", "978-555-0150", "5 or", "0"],
)
def test_other_words_give_no_amount(words):
    assert gallons_answered(words) == ""
