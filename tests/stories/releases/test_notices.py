"""Who is told, and what staff can do about it."""

from tests.support.town import CONTACTS, DIESEL, MUD, assert_says, link_in

PAGE = "/staff/releases/R-2027-0001"


def without(key):
    return {name: row for name, row in CONTACTS.items() if name != key}


def test_a_body_with_nobody_to_reach_is_shown_loudly_and_told_once_it_has_someone(make_town):
    town = make_town(contacts=without("police"))
    reply = town.reporter.text(DIESEL)
    assert "CANNOT reach Police" in reply
    assert "not been able to tell Police" in town.browser().open(link_in(reply)).text
    assert "nobody to tell for Police" in town.client.get("/healthz").text
    town.advance(minutes=6)
    board = town.staff()
    assert "nobody to tell for Police" in board.text
    assert "Immediate notice to Police" in board.section("#overdue")
    assert "There was nobody to tell for Police" in board.open(PAGE).text

    town.select_board.catch_up()
    town.add_contact("police", *CONTACTS["police"])
    town.work()
    town.police.expect_text("diesel")
    town.select_board.expect_nothing()
    assert town.obligation("immediate_notice", "police")["state"] == "met_late"


def test_fire_and_its_chief_sharing_a_mailbox_get_one_email_that_serves_both(make_town):
    town = make_town(contacts=without("chief"))
    town.add_contact("chief", *CONTACTS["chief"], email=town.fire.email)
    town.report()
    town.fire.expect_email("Fire and Fire Chief")
    staff = town.staff(PAGE).follow("whole timeline")
    assert "fire@example.org (Fire and Fire Chief) Sent" in staff.text
    assert_says(staff.section(".timeline"), "Alert sent to", "Fire Chief", "in 9 messages")


def test_the_harbormaster_is_told_only_when_it_reached_water(town):
    harbormaster = town.add_contact("harbormaster", "harbormaster", "0106", "sms", 1)
    town.report("Diesel on the asphalt", reached_water=False)
    harbormaster.expect_nothing()
    town.report("Diesel in the harbor")
    harbormaster.expect_text("R-2027-0002")


def test_a_contact_with_no_email_gets_the_routine_notice_as_a_text(make_town):
    town = make_town(contacts=CONTACTS | {"dpw": ("dpw", "0104", "sms", 1)})
    town.report(MUD)
    town.advance(to="2027-03-03 08:00")
    town.dpw.expect_text("Nonhazardous", "R-2027-0001")


def test_a_routine_notice_whose_hour_has_passed_goes_at_once(town):
    town.report(MUD, notified_at="2027-03-01T09:00")
    town.dpw.expect_email("Nonhazardous")


def test_the_routine_notice_goes_at_eight_local_time_after_the_clocks_change(town):
    town.set_time("2027-03-12 15:00")
    town.report(MUD)
    town.advance(to="2027-03-15 07:59")
    town.dpw.expect_nothing()
    town.advance(minutes=1)
    town.dpw.expect_email("R-2027-0001")
    assert town.clock.instant.hour == 12


def test_staff_can_send_a_routine_notice_now_and_it_is_not_sent_again(town):
    town.report(MUD)
    town.staff(PAGE).submit("Send the notices now")
    town.select_board.expect_email(MUD)
    town.advance(days=1)
    town.select_board.expect_nothing()


def test_raising_the_class_sends_the_immediate_notices_at_once(town):
    town.report(MUD)
    town.advance(hours=1)
    town.staff(PAGE).submit("Save the class", hazard_class="hazardous")
    town.police.expect_text("HAZARDOUS")
    assert town.obligation("routine_notice", "dpw")["state"] == "cancelled"
    assert town.obligation("immediate_notice", "police")["state"] == "met"
    town.select_board.catch_up()
    town.advance(days=1)
    town.select_board.expect_nothing()


def test_lowering_the_class_needs_a_reason_and_tells_those_who_were_paged(town):
    town.report("something is leaking from a truck")
    town.catch_up()
    staff = town.staff(PAGE).submit("Save the class", 422, hazard_class="nonhazardous")
    assert "Say why" in staff.text
    staff.submit("Save the class", reason="It was melting ice")
    assert_says(staff.text, "from unknown to nonhazardous", "melting ice", staff.email)
    town.police.expect_text("NONHAZARDOUS", "melting ice")
    town.catch_up()
    town.advance(days=1)
    town.expect_silence()


def test_a_class_that_is_lowered_and_raised_again_pages_again(town):
    town.report()
    staff = town.staff(PAGE).submit("Save the class", hazard_class="nonhazardous", reason="Water")
    town.advance(minutes=1)
    town.catch_up()
    staff.submit("Save the class", hazard_class="hazardous")
    town.police.expect_text("HAZARDOUS")


def test_a_reporters_nonhazardous_falls_to_a_named_hazard_and_is_flagged_beside_an_unknown(town):
    assert town.report(DIESEL, hazard="nonhazardous")["hazard_class"] == "hazardous"
    assert town.report("Zorblex spilled", hazard="nonhazardous")["hazard_class"] == "nonhazardous"
    assert town.report(MUD, hazard="hazardous")["hazard_class"] == "hazardous"
    assert town.staff().section("#new").count("Check the class") == 1


def test_details_that_reveal_a_hazard_alert_at_once(town):
    town.fill_in_form(MUD).follow("Add or correct").submit(
        "Save", text="It has hydraulic oil in it"
    )
    town.police.expect_text("HAZARDOUS", "hydraulic oil")


def test_details_reach_responders_at_most_three_times_a_minute(town):
    reporter = town.fill_in_form()
    town.catch_up()
    reporter.follow("Add or correct").submit("Save", location="2 Wharf Road")
    town.fire.expect_text("UPDATE", "2 Wharf Road")
    for words in ("One", "Two", "The gate is open", "The valve is shut"):
        reporter.follow("Add or correct").submit("Save", text=words)
    assert len(town.fire.texts()) == 2
    town.advance(minutes=1)
    town.fire.expect_text("gate is open", "valve is shut")


def test_staff_can_read_what_was_sent_but_not_its_private_link(town):
    town.report()
    page = town.staff(PAGE).follow("whole timeline").response.text
    assert "[private link]" in page and link_in(town.fire.texts()[0].body)[-20:] not in page


def test_news_of_an_old_release_goes_by_email_alone(town):
    reporter = town.fill_in_form()
    town.everyone_acknowledges()
    town.advance(hours=25)
    town.catch_up()
    reporter.follow("Add or correct").submit("Save", text="The contractor has finished")
    town.fire.expect_email("contractor has finished")
    town.fire.expect_nothing()
