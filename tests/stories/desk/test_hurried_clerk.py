"""A clerk's slips at a release's page reach no wrong person, and split no figure."""

import csv
import io

import pytest

from tests.stories.releases.test_confirmation import SIGNED
from tests.support.town import DIESEL, MUD, assert_says, link_in

PAGE = "/staff/releases/R-2027-0001"


@pytest.mark.slow
def test_a_phone_typed_for_one_party_is_not_given_to_the_party_named_meanwhile(town):
    town.report()
    acme, bolt = town.stranger("0160"), town.stranger("0161")
    town.staff(PAGE).submit("Name them", name="Acme", email=acme.email)
    stale, untouched = town.staff(f"{PAGE}/party"), town.staff(f"{PAGE}/party")
    town.staff(PAGE).submit("Name them", name="Bolt", email=bolt.email)
    assert "nothing was changed" in untouched.submit("Name them").text
    bolt.catch_up()

    stale.submit("Name them", 422, phone=acme.phone)
    assert_says(stale.text, "changed this to “Bolt”", f"changed this to “{bolt.email}”")
    assert not acme.texts()
    assert "of Acme by the end" in stale.submit("Name them").text
    bolt.expect_email("no longer recorded as responsible")


def test_a_new_name_over_the_old_addresses_says_that_it_keeps_them(town):
    town.report()
    desk = town.staff(PAGE).submit("Name them", name="Acme", email="acme@example.org")
    assert "They keep" not in desk.submit("Name them", name="ACME, Inc.").text
    assert "keep the e-mail given for ACME" in desk.submit("Name them", name="Bolt").text


def test_a_typed_address_does_not_learn_the_callers_name_from_the_amount(town):
    caller = town.stranger("0160")
    said = {"description": DIESEL, "amount": "Gwen says 20 gallons", "reporter_name": "Gwen Quill"}
    town.staff("/staff/log").submit(
        "Log it", reporter_email=caller.email, reporter_responsible="yes", **said
    )
    theirs = town.browser().open(link_in(caller.expect_email("R-2027-0001").text))
    assert "says 20 gallons" in theirs.text
    assert "Gwen" not in theirs.text


def test_the_spreadsheet_spells_an_unmatched_facility_one_way(town):
    for name in ("Quux Marine", "quux marine, LLC"):
        town.report(facility={"name": name})
    sheet = town.staff("/staff/exports/releases.csv").response.data.decode("utf-8-sig")
    names = [row["counted_facility"] for row in csv.DictReader(io.StringIO(sheet))]
    assert names == ["Quux Marine"] * 2


@pytest.mark.slow
def test_a_files_address_gives_the_same_bytes_once_it_is_outdated(town):
    reporter = town.fill_in_form(MUD).follow("Confirm in writing").submit("Sign", **SIGNED)
    responder = town.browser().open(link_in(town.chief.emails()[-1].text))
    readers = [reporter.open(reporter.url), responder, town.staff(PAGE)]
    (filed,) = {each.follow("confirmation.pdf").response.data for each in readers}
    town.staff(PAGE).submit("Save the class", hazard_class="hazardous")
    for reader in readers:
        response = reader.open(reader.url).response
        assert response.data == filed
        assert "OUTDATED-" in response.headers["Content-Disposition"]
