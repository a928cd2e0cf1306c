"""An alert outlives a shift, and sometimes a contact."""

from service.town.contacts.directory import announce_change
from service.town.contacts.models import Contact
from tests.support.town import DIESEL, link_in


def change(town, person, **values):
    with town.installation.writing() as tx:
        contact = tx.session.get_one(Contact, person.contact_id)
        for name, value in values.items():
            setattr(contact, name, value)
        announce_change(tx)
    town.work()


def test_worse_news_reaches_whoever_is_on_duty_by_then(town):
    change(town, town.fire, hours="Mon-Fri 08:00-12:00")
    relief = town.add_contact("relief", "fire", "0121", "sms voice", 1)
    change(town, relief, hours="Mon-Fri 12:00-20:00")
    town.reporter.text(f"{DIESEL} at 12 Main St")
    town.everyone_acknowledges()
    town.advance(hours=3)
    town.reporter.text("now 200 gallons, still leaking")
    text = relief.expect_text("200")
    assert "12 Main St" in town.browser().open(link_in(text.body)).text
    assert relief.calls() == []


def test_a_retired_contact_hears_reads_and_calls_off_nothing_more(town):
    town.reporter.text(f"{DIESEL} at 12 Main St")
    link = link_in(town.fire.expect_text().body)
    successor = town.add_contact("successor", "fire", "0121", "sms", 1)
    change(town, town.fire, retired_at=town.clock.now())
    town.catch_up()

    town.fire.text("NO RELEASE")
    assert town.obligation("confirmation")["state"] == "open"
    assert "no longer on the Town's list" in town.browser().open(link, 403).text
    town.reporter.text("it is only 15 gallons")
    town.advance(minutes=1)
    town.fire.expect_nothing()
    assert any("15 gal" in text.body for text in successor.texts())


def test_an_alert_that_waited_for_a_mistyped_number_goes_to_the_corrected_one(town):
    town.twilio.fail(503)
    town.sendgrid.fail(503)
    town.report()
    right = town.stranger("0121")
    change(town, town.fire, phone=right.phone, email=right.email)
    town.twilio.recover()
    town.sendgrid.recover()
    town.advance(minutes=1)
    town.fire.expect_nothing()
    right.expect_text("diesel")


def test_words_about_a_reference_that_is_not_on_record_land_on_no_other_spill(town):
    town.report()
    reply = town.fire.text("R-2027-0007 all cleaned up, 500 gallons recovered")
    assert "There is no R-2027-0007" in reply
    assert (
        "recovered" not in town.staff("/staff/releases/R-2027-0001").follow("whole timeline").text
    )
    assert "500 gallons recovered" in town.staff().text
    assert "R-2027-0002" in town.fire.text("R-2027-0008 gasoline is pouring into the harbor")


def test_a_firefighter_who_texts_cancel_and_a_number_is_told_how_to_call_it_off(town):
    town.report()
    assert "reply only STAND DOWN 1" in town.fire.text("Cancel 1")
