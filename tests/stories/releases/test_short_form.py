"""The form asks four things, and its receipt asks the rest."""

from tests.support.town import assert_says, link_in

ADD = "Add to the report"
MUD = "Muddy water is running off our site"


def asked(browser):
    return {field["name"] for field in browser.page.select("#more [name]")} - {"photos"}


def test_what_is_answered_on_the_receipt_reaches_fire_and_is_not_asked_again(town):
    receipt = town.fill_in_form("Diesel is leaking from our truck", location="12 Main St")
    assert {"amount", "reached_water", "reporter_responsible", "reporter_phone"} <= asked(receipt)
    assert "location" not in asked(receipt)
    town.catch_up()

    receipt.submit(
        ADD,
        amount="40 gallons",
        reached_water="yes",
        reporter_responsible="yes",
        facility_name="Harbor Fuel",
        facility_type="industrial",
        reporter_name="Pat Doe",
        reporter_phone="978-555-0171",
        wants_texts="yes",
    )
    town.fire.expect_text("40 gallons")
    town.stranger("0171").expect_text("R-2027-0001")
    release = town.release()
    assert (release["gallons"], release["facility"]["type"]) == (40, "industrial")
    assert asked(receipt) == {"reporter_email"}


def test_a_number_given_on_the_receipt_is_not_texted_unless_the_box_is_ticked(town):
    town.fill_in_form().submit(ADD, reporter_phone="978-555-0171")
    assert town.release()["reporter"]["phone"] == "+19785550171"
    town.stranger("0171").expect_nothing()


def test_a_wrong_answer_keeps_the_others_and_no_answer_is_not_called_saved(town):
    receipt = town.fill_in_form("Diesel on the road")
    assert_says(receipt.submit(ADD).text, "changed nothing")
    receipt.submit(ADD, status=422, amount="40 gallons", reporter_phone="555")
    receipt.submit(ADD, reporter_phone="")
    assert town.release()["gallons"] == 40


def test_a_link_that_may_be_a_strangers_cannot_name_the_reporter(town):
    town.fill_in_form(reporter_phone="978-555-0171")
    link = link_in(town.stranger("0171").expect_text("R-2027-0001").body)
    page = town.browser().open(link)
    assert not asked(page) & {"reporter_name", "reporter_email"}
    assert page.client.post(f"{link}/more", data={"reporter_name": "Eve"}).status_code == 403


def test_a_reporter_who_knows_better_than_the_reading_pages_everyone(town):
    receipt = town.fill_in_form(MUD)
    town.fire.expect_nothing()
    receipt.submit("It is hazardous")
    town.fire.expect_text("R-2027-0001")
    assert_says(receipt.text, "Phone dispatch now")
    town.catch_up()
    receipt.post_again()
    town.fire.expect_nothing()


def test_a_class_that_staff_have_lowered_is_not_raised_by_the_button(town):
    receipt = town.fill_in_form(MUD).submit("It is hazardous")
    town.staff("/staff/releases/R-2027-0001").submit(
        "Save the class", hazard_class="nonhazardous", reason="Only silt"
    )
    assert_says(receipt.post_again(status=409).text, "nobody was alerted")
    assert town.release()["hazard_class"] == "nonhazardous"


def test_a_note_of_staffs_on_a_state_call_is_not_shown_to_the_reporter(town):
    receipt = town.fill_in_form(reporter_responsible="yes")
    desk = town.staff("/staff/releases/R-2027-0001")
    desk.submit("The call was made", remark="Third time for this outfit")
    page = receipt.open(receipt.url).text
    assert "says the Town" in page
    assert "outfit" not in page and "@example.org" not in page
