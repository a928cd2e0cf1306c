"""What a release's materials call for: Fire's guides, and the call to the state."""

from tests.support.town import assert_says, link_in
from workflows.common.text import TWO_SEGMENTS, septets


def test_fire_gets_each_materials_guide_and_the_gravest_first(town):
    town.report("diesel and chlorine leaking from a truck")
    guides = "124 (chlorine); 128 (diesel)"
    page = town.fire.expect_text(f"ERG guide {guides}.")
    town.fire.expect_email(guides)
    assert guides in town.browser().open(link_in(page.body)).text


def test_many_guides_leave_room_in_a_text_for_the_place(town):
    town.report("diesel, toluene, acetone, mercury, bleach, propane and ammonia are leaking")
    page = town.fire.expect_text("ERG guide 125 (ammonia); 115 (propane)", "and more", "12 Main St")
    assert septets(page.body) <= TWO_SEGMENTS
    town.fire.expect_email("172 (mercury)")


def test_a_guide_says_whose_it_is_when_another_material_has_none(town):
    town.report("paint and diesel in the brook")
    town.fire.expect_text("ERG guide 128 (diesel).")


def test_the_reporter_is_told_to_call_the_state_now_and_is_given_no_time_to_wait_for(town):
    town.report(released_on="2027-02-26")
    theirs = town.browser().open(link_in(town.reporter.texts()[0].body)).text
    assert "Call now. The 2 hours allowed run from when you first knew" in theirs
    assert "12:00" not in theirs
    desk = town.staff("/staff/releases/R-2027-0001")
    assert_says(desk.section("#calls"), "MassDEP", "No call recorded", "12:00 PM at the latest")
    desk.follow("State and federal calls")
    assert_says(desk.section("#calls"), "Call now", "12:00 PM at the latest")
    assert "due sooner if known before the report" in desk.open("/staff").section("#due-today")
