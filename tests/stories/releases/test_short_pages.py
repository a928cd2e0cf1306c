"""A release's page leads with what is next, hides no warning, and has its forms a step away."""

from service.toolkit.web.access import Role
from tests.stories.releases.test_facilities import matched, register
from tests.support.town import MUD, assert_says

PAGE = "/staff/releases/R-2027-0001"


def facility_form(town, words=""):
    return town.staff(f"{PAGE}/facility?q={words}")


def choice(desk, name):
    return desk.page.select_one(f"label:-soup-contains('{name}') input")["value"]


def test_the_first_two_things_to_do_have_buttons_and_the_rest_are_named(town):
    town.report()
    desk = town.staff(PAGE)
    assert len(desk.page.select("#state .step")) == 2
    assert_says(desk.section("#state"), "Reached Fire by radio", "After that: the written conf")
    assert desk.section("#told").count("No answer yet") == 3
    assert not desk.page.select("main textarea, main select, main input:not([type=hidden])")


def test_a_notice_is_something_to_do_only_while_it_waits_or_is_held_up(town):
    town.report(MUD)
    desk = town.staff(PAGE)
    assert_says(desk.section("#state"), "goes by itself on Wed Mar 3", "Send the notices now")
    town.worker_is_up = False
    desk.submit("Send the notices now")
    assert "going out now" in desk.section("#state")
    assert "written confirmation" in desk.section("#state .step")
    town.advance(minutes=15)
    assert_says(desk.open(PAGE).section("#state .step"), "has not reached", "See each message")


def test_what_to_do_names_the_call_its_time_and_the_missing_party(town):
    town.report(reached_water=True, reporter={"responsible": False})
    town.everyone_acknowledges()
    desk = town.staff(PAGE)
    assert_says(desk.section("#state .step"), "Due by Mar 2", "MassDEP")
    assert "After that: who is responsible" in desk.section("#state")
    town.advance(hours=3)
    assert "Overdue since Mar 2" in desk.open(PAGE).section("#state .step")
    desk.submit("The call was made")
    assert_says(desk.section("#state"), "Nobody is named", "Close it", "required: National")


def test_a_call_that_is_due_at_once_stays_in_what_to_do_until_it_is_recorded(town):
    town.report("There is an oil sheen on the harbor")
    desk = town.staff(PAGE).submit("The call was made", agency="massdep")
    assert "National Response Center is likely to be required" in desk.section("#at-once")
    assert not desk.submit("The call was made", agency="nrc").page.select("#at-once")


def test_a_refused_form_keeps_what_was_typed_on_its_own_page_then_returns_to_the_release(town):
    town.report(MUD)
    desk = town.staff(PAGE).follow("Name the responsible party")
    desk.submit("Name them", 422, name="Tern Builders", email="office")
    assert desk.section("h1") == "Name the responsible party"
    assert desk.submit("Name them", email="office@example.org").url == PAGE
    assert "of Tern Builders" in desk.section("#confirmation")

    desk.submit("Take back the naming", 422, reason=(reason := "Too long. " * 200))
    assert desk.page.select_one("details[open] [name=reason]")["value"] == reason
    assert desk.submit("Name them", address="1 Tern St").url == PAGE
    desk.submit("Link them", other="R-2027-0099")
    assert desk.page.select_one("#link-other")["value"] == "R-2027-0099"


def test_a_failed_message_stays_in_view_however_much_happens_after_it(town):
    town.report()
    town.receipt(town.police.texts()[0], "undelivered", 30003)
    desk = town.staff(PAGE)
    assert_says(desk.section("#undelivered"), "text to police contact", "Failed")
    for number in range(9):
        desk.submit("Save the note", note=f"Visit {number}")
    timeline = desk.section(".timeline")
    assert "failed" in timeline and "Visit 8" in timeline and "Visit 0" not in timeline
    assert "Visit 0" in desk.follow("The whole timeline").text


def test_a_viewer_is_offered_no_form_and_cannot_open_one(town):
    town.report()
    viewer = town.staff(PAGE, Role.VIEWER)
    assert not viewer.page.select("main form, main .btn")
    for page in ("party", "class", "facility"):
        assert not viewer.open(PAGE).page.select(f"a[href='{PAGE}/{page}']")
        viewer.open(f"{PAGE}/{page}", 403)


def test_one_form_matches_retypes_registers_and_clears_the_facility(town):
    town.report(MUD, facility={"name": "The yard"}, location="")
    register(town, "Net Loft", type="industrial")
    desk = facility_form(town, "loft")
    desk.submit("Save", facility=choice(desk, "Net Loft"), facility_name="Back yard").post_again()
    assert matched(town) == ["Net Loft"]
    assert town.release()["facility"]["type"] == "industrial"

    desk = facility_form(town).submit("Save", facility_type="municipal")
    assert matched(town) == ["Net Loft"]
    assert "the register’s is industrial" in desk.section("#warnings")

    desk = facility_form(town).submit(
        "Save", 422, facility="new", facility_name="", address="9 Elm"
    )
    desk.submit("Save", facility_name="Elm Depot").post_again()
    assert town.rows("SELECT address FROM facilities WHERE name = 'Elm Depot'") == [("9 Elm",)]
    assert matched(town) == ["Elm Depot"]
    facility_form(town).submit("Save", facility="none")
    assert matched(town) == [None]


def test_a_facility_form_left_open_undoes_no_match_made_meanwhile(town):
    town.report(MUD, location="")
    register(town, "Net Loft", type="industrial")
    retyping, clearing, desk = facility_form(town), facility_form(town), facility_form(town, "loft")
    desk.submit("Save", facility=choice(desk, "Net Loft"))
    retyping.submit("Save", facility_name="The loft")
    assert "Net Loft" in clearing.submit("Save", 422, facility="none").section(".field-error + *")
    assert matched(town) == ["Net Loft"]
