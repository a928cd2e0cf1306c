"""A fact has one current value, however it was corrected."""

import pytest

from tests.support.outputs import outputs_of
from tests.support.town import assert_says, link_in

PAGE = "/staff/releases/R-2027-0001"
SIGNED = {"signed_by": "Pat Doe", "actions_taken": "Put down pads"}


def by_text(town, _link):
    for words in ("meant 2 not 200", "sorry, it's at 45 South St", "it is gasoline not diesel"):
        town.reporter.text(words)


def by_link(town, link):
    typed = {"amount": "2 gallons", "location": "45 South St", "text": "gasoline, not diesel"}
    town.browser().open(f"{link}/details").submit("Save", **typed)


def by_confirmation(town, link):
    typed = {"description": "2 gallons of gasoline", "location": "45 South St"}
    town.browser().open(f"{link}/confirm").submit("Sign", **typed, **SIGNED)


def by_staff(town, _link):
    typed = {"amount": "2 gallons", "location": "45 South St", "materials": "gasoline"}
    town.staff(f"{PAGE}/correct").submit("Save the correction", reason="Seen", **typed)


@pytest.mark.parametrize("correct", [by_text, by_link, by_confirmation, by_staff])
def test_a_correction_reaches_every_output_and_the_old_value_and_advice_are_kept(town, correct):
    link = link_in(town.reporter.text("200 gallons of diesel at 12 Main St"))
    correct(town, link)
    town.advance(minutes=5)
    for name, facts in outputs_of(town).items():
        assert facts == ("gasoline", 2, "45 South St"), name
    assert_says(town.fire.texts()[-1].body, "NO ANSWER YET", "gasoline, 2 gal", "45 South St")
    assert "200" in town.staff(PAGE).section(".timeline")
    assert_says(town.browser().open(link).text, "MassDEP", "Advised earlier", "The advice stands")
    assert "We advised calling MassDEP" in town.release()["advice"]
    assert town.obligation("agency_call", "massdep")["state"] == "open"


def test_the_reporter_who_lowers_an_amount_is_told_what_becomes_of_the_advice(town):
    town.reporter.text("200 gallons of diesel at 12 Main St")
    assert_says(town.reporter.text("meant 2 not 200"), "2 gal", "We advised calling MassDEP")
    town.staff(PAGE).submit("No call is needed", remark="Two gallons")
    assert town.obligation("agency_call", "massdep")["state"] == "waived"


def test_the_drum_that_it_was_pumped_into_is_not_the_amount(town):
    town.reporter.text("10 gallons of diesel at 12 Main St")
    town.reporter.text("pumped into a 55 gallon drum")
    assert town.release()["gallons"] == 10


def test_a_hazard_taken_back_by_the_reporter_leaves_the_class_for_staff_to_lower(town):
    town.reporter.text("diesel at 12 Main St")
    town.reporter.text("it was milk, not diesel")
    release = town.release()
    assert (release["materials"], release["hazard_class"]) == (["milk"], "hazardous")
    assert "Check the class" in town.staff(PAGE).text


def test_the_form_to_amend_opens_with_the_current_amount_and_not_the_signed_one(town):
    link = link_in(town.reporter.text("200 gallons of diesel at 12 Main St"))
    town.browser().open(f"{link}/confirm").submit("Sign", **SIGNED)
    town.reporter.text("meant 20 not 200")
    town.browser().open(f"{link}/confirm").submit("Sign", signed_by="Pat Doe")
    assert town.rows("SELECT amount FROM confirmations ORDER BY id") == [
        ("200 gallons",),
        ("20 gallons",),
    ]
    assert town.release()["gallons"] == 20
