"""The form, a text, the API and a logged call."""

import pytest

from tests.support.town import DIESEL, MUD, assert_says, link_in, on_both_databases
from workflows.common.text import TWO_SEGMENTS, septets, to_gsm


def by_form(town, words):
    town.fill_in_form(words, reporter_phone="(978) 555-0150")


def by_text(town, words):
    town.reporter.text(words)


def by_api(town, words):
    town.report(words)


def by_logged_call(town, words):
    town.staff("/staff/log").submit("Log it", description=words, reporter_phone="978 555 0150")


each_way_in = pytest.mark.parametrize("report", [by_form, by_text, by_api, by_logged_call])


@on_both_databases
@each_way_in
def test_diesel_at_two_on_a_sunday_morning_reaches_four_bodies_at_once(town, report):
    town.set_time("2027-03-07 02:00")
    report(town, f"{DIESEL} at 12 Main St")
    for office in (town.fire, town.chief, town.police, town.dpw, town.select_board):
        office.expect_text(
            "HAZARDOUS", "diesel", "20 gal", "12 Main St", "978-555-0150", "R-2027-0001"
        )
        office.expect_email("R-2027-0001", DIESEL, "978-555-0150")
    for body in ("fire", "police", "dpw", "select_board"):
        assert town.obligation("immediate_notice", body)["state"] == "met"


@each_way_in
def test_mud_on_the_friday_before_patriots_day_reaches_three_bodies_on_tuesday(town, report):
    town.set_time("2027-04-16 14:00")
    report(town, MUD)
    assert "R-2027-0001" in town.staff().section("#new")
    town.reporter.catch_up()
    town.advance(to="2027-04-20 07:59")
    town.expect_silence()

    town.advance(minutes=1)
    for office in (town.fire, town.chief, town.dpw, town.select_board):
        office.expect_email("Nonhazardous", "R-2027-0001", MUD)
    town.expect_silence()
    assert town.release()["confirmation_due"] == "2027-04-22"
    assert town.obligation("routine_notice", "dpw")["state"] == "met"


def test_the_answer_to_a_text_begins_with_dispatch_and_gives_reference_and_link(town):
    reply = town.reporter.text("oil all over the road")
    assert reply.startswith("Phone dispatch now: 911.")
    assert_says(reply, "stop the source", "Do not hose", "R-2027-0001", "Fri Mar 5")
    assert "oil all over the road" in town.browser().open(link_in(reply)).text
    town.reporter.expect_nothing()


def test_a_text_that_twilio_delivers_twice_makes_one_report(town):
    replies = {town.reporter.text(DIESEL, MessageSid="SM" + "a" * 32) for _ in range(2)}
    assert len(replies) == len(town.api("GET", "/releases")) == len(town.fire.texts()) == 1


@pytest.mark.parametrize(
    "headers", [{}, {"X-Twilio-Signature": "bm90IGl0"}, {"X-Twilio-Signature": "é"}]
)
def test_a_text_without_twilios_signature_is_refused(town, headers):
    fields = {"MessageSid": "SM1", "From": town.reporter.phone, "Body": DIESEL}
    assert town.client.post("/webhooks/twilio/sms", data=fields, headers=headers).status_code == 403
    assert town.api("GET", "/releases") == []


def test_a_double_tap_makes_one_report_and_one_round_of_pages(town):
    browser = town.fill_in_form()
    first = browser.url
    assert browser.post_again().url == first
    assert len(town.api("GET", "/releases")) == len(town.fire.texts()) == 1


def test_going_back_and_typing_another_spill_makes_another_report(town):
    browser = town.fill_in_form()
    browser.posted[1]["description"] = "and gasoline on Broadway"
    assert "R-2027-0002" in browser.post_again().text


def test_an_error_keeps_what_was_typed_and_the_next_send_works(town):
    browser = town.browser().open("/report")
    browser.submit("Send", 422, description=MUD, reached_water="yes", reporter_phone="555")
    assert_says(browser.text, "has not been sent", "area code", MUD)
    town.expect_silence()
    browser.submit("Send", reporter_phone="\u202a(978) 555\u20110142\u202c")
    release = town.release()
    assert (release["description"], release["reached_water"]) == (MUD, True)
    assert release["reporter"]["phone"] == "+19785550142"


def test_only_what_happened_is_required_and_it_is_never_classed_none(town):
    assert "Tell us what happened" in town.browser().open("/report").submit("Send", 422).text
    town.fill_in_form("hi")
    assert town.release()["hazard_class"] == "unknown"
    town.police.expect_text("UNKNOWN")


def test_a_description_over_the_limit_is_kept_for_shortening(town):
    browser = town.browser().open("/report").submit("Send", 422, description="oil " * 6000)
    assert_says(browser.text, "20,000 characters", "oil " * 5000)


def test_a_hazard_named_under_how_much_is_not_missed(town):
    town.fill_in_form("water from the bilge pump ran out", amount="about 5 gallons, mostly diesel")
    town.police.expect_text("HAZARDOUS", "diesel", "5 gal")


def test_bodies_that_already_know_get_an_email_and_no_page(town):
    town.staff("/staff/log").submit(
        "Log it",
        description=DIESEL,
        notified_at="2027-03-01T23:30",
        already_told=["fire", "police"],
    )
    for office in (town.fire, town.chief, town.police):
        office.expect_email("already knew", DIESEL)
        office.expect_nothing()
    town.dpw.expect_text("diesel")
    assert town.obligation("immediate_notice", "fire")["state"] == "met"
    confirmation = town.obligation("confirmation")
    assert (confirmation["due"], confirmation["required"]) == ("2027-03-04", True)


def test_a_call_cannot_be_logged_in_the_future(town):
    staff = town.staff("/staff/log")
    staff.submit("Log it", 422, description=DIESEL, notified_at="2027-03-03T10:00")
    assert_says(staff.text, "in the future", DIESEL)


def test_a_long_description_is_shortened_but_place_reference_and_link_stay_whole(town):
    place = "Behind the São Miguel fish house, 1204 Thatcher Road, by the second hydrant"
    town.report("Diesel “everywhere” 🛢️ " + "and more words " * 130, location=place)
    text = town.fire.expect_text(to_gsm(place), "R-2027-0001", "978-555-0150", "...").body
    assert text == to_gsm(text) and septets(text) <= TWO_SEGMENTS
    assert "🛢️" in town.browser().open(link_in(text)).text


@on_both_databases
def test_reporters_text_stays_text_everywhere(town):
    words = "<script>alert(1)</script> oil {{ 7*7 }} 王芳 Nguyễn 🛢️ '); DROP TABLE releases;--"
    town.fill_in_form(words + "\x00", location="Main St\r\nBcc: someone@example.org")
    email = town.fire.expect_email(words)
    assert "\n" not in email.subject and "Main St Bcc:" in email.subject
    for browser in (
        town.staff("/staff/releases/R-2027-0001"),
        town.browser().open(link_in(email.text)),
    ):
        assert words in browser.text and not browser.page.select("main script")


def test_every_link_keeps_the_public_scheme_host_and_prefix(make_town):
    town = make_town(SPILLWIRE_PUBLIC_URL="https://town.example/spills")
    reply = town.reporter.text(DIESEL)
    town.advance(days=5)
    said = [
        reply,
        *(each.body for each in town.twilio.texts),
        *(e.text for e in town.sendgrid.emails),
    ]
    links = [word for text in said for word in text.split() if "://" in word]
    assert len(links) > 10 and all(
        link.startswith("https://town.example/spills/") for link in links
    )
    for path in ("/report", "/spills/report"):
        page = town.browser().open(path).page
        assert page.form["action"] == "/spills/report"
        assert all(link["href"].startswith("/spills/") for link in page.select("link"))
