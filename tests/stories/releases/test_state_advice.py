"""Advice on state and federal calls errs towards calling, wherever it shows."""

import pytest

from service.core.errors import Refusal
from service.releases.models import Release
from tests.support.imports import import_materials, read_listing
from tests.support.town import assert_says, link_in, on_both_databases
from workflows.common.text import segments

PAGE = "/staff/releases/R-2027-0001"
TO_BE_SAFE = "call to be safe: MassDEP 1-888-304-1133 within 2 hours"
ANTIFREEZE = "400 gallons of antifreeze in the brook"


def load(town, *lines, **options):
    import_materials(town.installation, read_listing("\n".join(lines).encode()), "clerk", **options)


def watched(town, reference="R-2027-0001"):
    owed = town.release(reference)["obligations"]
    return {each["occurrence"] for each in owed if each["kind"] == "agency_call"}


@pytest.mark.parametrize("spill", [ANTIFREEZE, "30 gallons of sulfuric acid in the brook"])
def test_under_the_federal_quantity_everyone_is_still_told_to_call_the_state(town, spill):
    contact = {"reporter_phone": town.reporter.phone, "reporter_email": town.reporter.email}
    reporter = town.fill_in_form(spill, **contact)
    text = town.reporter.expect_text(TO_BE_SAFE, "Other notice may be due too.")
    assert segments(text.body) <= 5
    town.reporter.expect_email(TO_BE_SAFE)
    assert TO_BE_SAFE in town.release()["advice"]
    responder = town.browser().open(link_in(town.fire.expect_text().body))
    for page in (reporter, responder, town.staff(PAGE).follow("State and federal calls")):
        assert_says(page.text, "MassDEP", "At any amount, call to be safe", "never complete")
    assert watched(town) == set()
    assert "MassDEP" not in town.staff().text


def test_beside_a_likely_call_the_states_line_still_reads_call_to_be_safe_and_is_watched(town):
    town.report("300 gallons of sulfuric acid on the lot")
    assert_says(town.release()["advice"], "required: National Response Center", TO_BE_SAFE)
    assert watched(town) == {"massdep"}


@on_both_databases
def test_once_the_states_figure_is_loaded_it_decides(town):
    load(town, "Chemical name,DEP RQ (Pounds)", "SULFURIC ACID,50", "Sulfuric acid,70")
    load(town, "name,RQ", "sulfuric acid,1000")
    town.report("4 gallons of sulfuric acid on the lot")
    assert "May also be required: MassDEP" in town.release()["advice"]
    assert watched(town) == {"massdep"}

    town.report("3 gallons of sulfuric acid on the lot")
    advice = town.release("R-2027-0002")["advice"]
    assert "MassDEP" not in advice and "State and federal notice may also be required" in advice
    page = (
        town.staff("/staff/releases/R-2027-0002")
        .follow("State and federal calls")
        .section("#calls")
    )
    assert_says(page, "imminent hazard", "only threatened", "If in doubt, call MassDEP")


def test_a_figure_in_the_federal_column_is_never_taken_for_the_states(town):
    load(town, "name,reportable quantity,density", "Zorbex,100,9")
    town.report("1 gallon of zorbex spilled")
    assert TO_BE_SAFE in town.release()["advice"]


def test_a_state_figure_that_is_not_in_pounds_is_refused():
    with pytest.raises(Refusal, match=r"10 gal.*number of pounds"):
        read_listing(b"name,state RQ\nZorbex,10 gal")


def test_a_material_that_has_left_the_towns_list_is_a_call_to_be_safe(town):
    load(town, "name,state RQ,RQ,density", "Zorbex,100,100,9")
    town.report("1 gallon of zorbex and diesel spilled on the lot", reached_water=False)
    assert "MassDEP" not in town.release()["advice"]
    load(town, "name", "Quellite", replace=True)
    assert TO_BE_SAFE in town.release()["advice"]


def test_a_sewer_overflow_names_the_state_and_the_operators_public_advisory(town):
    town.report("Sewer manhole overflowing into the brook", reached_water=True)
    warning = "its operator may have to warn the public within 2 hours"
    assert_says(town.release()["advice"], TO_BE_SAFE, warning)
    assert watched(town) == {"epa"}
    staff = town.staff(PAGE).follow("State and federal calls")
    assert_says(staff.section("#calls"), warning, "314 CMR 16", "The Town's duty")
    staff.submit("The call was made", agency="sewage_advisory", at="2027-03-02T10:00")
    assert "Public advisory Issued" in staff.section("#calls")


def test_a_release_stored_with_older_terms_gets_the_safe_advice(town):
    town.report("30 gallons of sulfuric acid and sewage in the brook", reached_water=True)
    with town.installation.writing() as tx:
        release = tx.session.query(Release).one()
        agencies = {
            key: {k: v for k, v in its.items() if k not in ("federal", "public_advisory")}
            for key, its in release.stored_terms["agencies"].items()
            if key != "sewage_advisory"
        }
        release.stored_terms = release.stored_terms | {"agencies": agencies}
    advice = town.release()["advice"]
    assert_says(advice, TO_BE_SAFE, "warn the public")
    assert "National Response Center" not in advice
