"""A notice that is logged long after it was given."""

from tests.support.town import DIESEL


def test_a_spill_of_years_ago_is_passed_on_in_writing_and_wakes_nobody(town):
    town.report(notified_at="2019-05-14T10:00")
    town.advance(hours=1)
    assert not town.fire.texts() and not town.fire.calls()
    town.fire.expect_email("R-2027-0001")


def test_whoever_mistypes_the_year_is_told_that_nobody_was_paged_and_correcting_it_pages(town):
    desk = town.staff("/staff/log").submit(
        "Log", description=DIESEL, notified_at="2026-03-02T09:55"
    )
    assert "Nobody was paged" in desk.section("#warnings") and not town.fire.texts()
    desk.follow("correct the date").submit(
        "Save", notified_at="2027-03-02T09:55", reason="The year"
    )
    assert "Nobody was paged" not in desk.text
    town.fire.expect_text("HAZARDOUS", "Reply ACK")
    town.advance(minutes=6)
    assert any("NO ANSWER YET" in each.body for each in town.fire.texts())
