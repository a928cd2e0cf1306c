"""A provider that refuses the whole town, one message, or only for the moment."""

import pytest

from service.app.health.doctor import examine
from service.toolkit.web.access import Role
from tests.support.processes import free_port
from tests.support.town import CONTACTS, LADDER, MUD, Person, assert_says, on_both_databases

ADMIN_PHONE = "+19785550199"
CALLED = {key: (*CONTACTS[key][:2], "voice", 1) for key in ("fire", "police", "dpw")}
slow = pytest.mark.slow


def with_admin(make_town, phone="", **changes):
    nowhere = f"http://127.0.0.1:{free_port()}"
    town = make_town(SPILLWIRE_ADMIN_PHONE=phone, SPILLWIRE_PUBLIC_URL=nowhere, **changes)
    town.admin = Person(town, phone, town.staff(role=Role.ADMIN).email)
    town.people.append(town.admin)
    return town


def reasons(town):
    return " ".join(town.client.get("/healthz").json["reasons"])


def faults(town):
    found = [each for each in examine(town.installation) if each.level == "fail"]
    return " ".join(each.words(town.installation) for each in found)


def warnings(messages):
    return [each for each in messages if "needs attention" in repr(each)]


def refuse_calls(town, code):
    answer = town.twilio._answer

    def refusing(request):
        if request.path.endswith("/Calls.json"):
            town.twilio.fail(400, code, times=1)
        return answer(request)

    return refusing


def drill(town):
    town.catch_up()
    return town.staff("/staff/checklist", Role.ADMIN).submit("Send a drill now")


@on_both_databases
@pytest.mark.slow
def test_a_suspended_campaign_fails_the_health_check_until_a_later_text_arrives(make_town):
    town = with_admin(make_town, contacts=CONTACTS | {"dpw": ("dpw", "0104", "sms", 1)})
    town.report(reporter={})
    early = town.select_board.expect_text()
    town.everyone_acknowledges()
    town.advance(minutes=1)
    town.report("Gasoline on the pier", reporter={})
    town.receipt(town.fire.expect_text(), "undelivered", "30033")
    town.receipt(early, "delivered")
    assert_says(reasons(town), "Texts are being blocked", "campaign is suspended")
    assert "30033" in faults(town)
    assert 'spillwire_channel_refused{channel="sms"} 1' in town.client.get("/metrics").text
    town.admin.expect_email("refusing", "30033")
    assert town.stages("R-2027-0002")["dpw"] == "stuck"

    town.everyone_acknowledges()
    town.advance(days=1)
    (reminder,) = warnings(town.admin.emails())
    assert "30033" in reminder.text
    town.report("Acid in the brook", reporter={})
    assert len(town.dpw.calls()) == 1 and town.select_board.calls() == []
    town.receipt(town.dpw.expect_text("Acid"), "delivered")
    assert reasons(town) == ""
    town.report("Oil in the harbor", reporter={})
    assert town.dpw.calls() == []


@slow
@pytest.mark.parametrize("in_receipt", [False, True])
@pytest.mark.parametrize("code", [20005, 21608, 30007, 30032, 30034, 30035, 21408, 39999])
def test_a_refusal_of_every_text_is_noticed_however_it_comes(make_town, code, in_receipt):
    texted = {key: (*row[:2], "sms", 1) for key, row in CONTACTS.items()}
    town = with_admin(make_town, contacts=texted)
    if not in_receipt:
        town.twilio.fail(400, code)
    town.report(reporter={})
    for text in list(town.twilio.texts):
        town.receipt(text, "undelivered", str(code))
    assert str(code) in reasons(town)
    assert any(
        "refusing" in each.subject and str(code) in each.text for each in town.admin.emails()
    )
    town.select_board.expect_email("diesel")

    town.twilio.recover()
    town.advance(minutes=1)
    drill(town)
    town.receipt(town.twilio.texts[-1], "delivered")
    town.advance(seconds=30)
    assert reasons(town) == ""


@pytest.mark.parametrize("code", [21216, pytest.param(10005, marks=slow)])
def test_going_live_does_not_pass_while_every_call_is_refused(make_town, monkeypatch, code):
    town = with_admin(make_town, contacts=LADDER)
    with monkeypatch.context() as patch:
        patch.setattr(town.twilio, "_answer", refuse_calls(town, code))
        admin = drill(town)
        town.email_events(town.fire.expect_email("DRILL"), "delivered")
        assert any(str(code) in each.text for each in town.admin.emails())
        town.everyone_acknowledges()
    assert_says(reasons(town), "Calls are being refused", str(code))
    assert_says(faults(town), "Calls are being refused", "No drill's call is known to have rung")
    assert_says(admin.open("/staff/checklist").section("#drill"), "Not done")

    town.advance(minutes=1)
    drill(town)
    assert reasons(town) == "" and "rung" in faults(town)
    town.receipt(town.fire.calls()[0], "no-answer")
    assert faults(town) == ""


@slow
@on_both_databases
@pytest.mark.parametrize("code", [None, "21216", "10005"])
def test_calls_that_all_fail_after_they_are_placed_are_refused_until_one_rings(make_town, code):
    town = with_admin(make_town, contacts=CONTACTS | CALLED)
    town.report(reporter={})
    for call in list(town.twilio.calls):
        town.receipt(call, "failed", code)
    assert "Calls are being blocked" in reasons(town)
    town.everyone_acknowledges()
    town.advance(minutes=1)
    town.report("Gasoline on the pier", reporter={})
    town.fire.expect_text("Gasoline")
    town.receipt(town.fire.calls()[0], "busy")
    assert reasons(town) == ""


def test_a_town_that_calls_only_fire_learns_that_its_every_call_is_refused(make_town, monkeypatch):
    town = with_admin(make_town, contacts=CONTACTS | {"fire": LADDER["fire"]})
    monkeypatch.setattr(town.twilio, "_answer", refuse_calls(town, 21216))
    town.report(reporter={})
    assert_says(reasons(town), "Calls are being refused", "21216")


def test_one_blocked_number_or_filtered_text_blames_no_channel(paged):
    paged.twilio.fail(400, 21216, to=paged.fire.phone)
    paged.report(reporter={})
    paged.receipt(paged.dpw.expect_text(), "undelivered", "30007")
    assert reasons(paged) == "" and len(paged.dpw.calls()) == 1
    assert all("turned down" in each.subject for each in warnings(paged.admin.emails()))


@pytest.mark.parametrize(
    ("status", "code"),
    [(400, 21606), *(pytest.param(*each, marks=slow) for each in [(400, 30007), (403, 29999)])],
)
def test_strangers_odd_numbers_cannot_fail_the_health_check(town, status, code):
    for digits in ("0161", "0162", "0163"):
        town.twilio.fail(status, code, to=(phone := town.stranger(digits).phone))
        town.fill_in_form(MUD, address=f"203.0.113.{digits[1:]}", reporter_phone=phone)
        town.report(MUD, reporter={"phone": phone})
    town.advance(seconds=5)
    assert town.rows(f"SELECT 1 FROM messages WHERE fault_detail LIKE '%{code}%'")[2:]
    assert reasons(town) == ""


@slow
def test_a_restricted_account_stays_refused_though_it_reaches_verified_numbers(paged):
    paged.twilio.fail(400, 21608, to=paged.select_board.phone)
    paged.report(reporter={})
    paged.report("Gasoline on the pier", reporter={})
    paged.receipt(paged.fire.texts()[-1], "delivered")
    assert "Primary Customer Profile" in reasons(paged)


def test_sendgrids_ended_trial_is_named_and_the_desk_is_texted_for_the_administrator(make_town):
    mailed = CONTACTS | {"select_board": ("select_board", "0105", "email", 1)}
    town = with_admin(make_town, contacts=mailed)
    town.sendgrid.trial_has_ended = True
    town.report(reporter={})
    assert_says(reasons(town), "E-mails are being refused", "trial has ended")
    assert "The key is good" in faults(town)
    town.select_board.expect_text("diesel")
    (warning,) = warnings(town.dpw.texts())
    assert "trial has ended" in warning.body

    town.sendgrid.trial_has_ended = False
    town.advance(seconds=5)
    town.select_board.expect_email("diesel")
    assert reasons(town) == ""


def test_a_warning_that_fails_goes_another_way_until_one_is_on_its_way(make_town):
    town = with_admin(make_town, ADMIN_PHONE)
    town.dpw.text("STOP")
    town.email_events(town.admin.expect_email("STOP"), "bounce")
    assert town.admin.calls() == []
    town.receipt(town.admin.expect_text("STOP"), "undelivered", "30006")
    (call,) = town.admin.calls()
    assert call.twiml.count("needs attention") == 1 and "has replied STOP" in call.twiml
    town.receipt(call, "no-answer")
    passed_on = town.dpw.expect_email("needs attention", "has replied STOP")
    assert "Press 1" not in passed_on.text
    town.advance(minutes=5)
    town.expect_silence()


@slow
def test_an_administrator_with_only_a_phone_is_called_when_texts_are_refused(make_town):
    town = make_town(SPILLWIRE_ADMIN_PHONE=ADMIN_PHONE)
    town.report(reporter={})
    town.receipt(town.fire.expect_text(), "undelivered", "30035")
    (call,) = Person(town, ADMIN_PHONE, "").calls()
    assert "still being registered" in call.twiml


@slow
def test_a_routine_notice_goes_by_text_while_e_mail_is_refused(town):
    town.sendgrid.fail(403)
    town.report(MUD, notified_at="2027-03-01T10:00")
    town.select_board.expect_text("R-2027-0001", "/p/")
    assert town.obligation("routine_notice", "select_board")["state"] == "met"


@slow
def test_a_drill_tries_a_channel_that_only_a_later_step_takes(make_town):
    town = make_town(contacts=CONTACTS | {"fire_backup": ("fire", "0111", "voice", 2)})
    drill(town)
    assert [call.to for call in town.twilio.calls] == [town.fire_backup.phone]


def test_too_fast_is_tried_again_and_a_days_cap_is_not(make_town):
    town = with_admin(make_town, contacts=LADDER)
    town.twilio.fail(400, 30022, to=town.chief.phone, times=1)
    town.report(reporter={})
    town.receipt(town.fire.calls()[0], "failed", "10004")
    town.receipt(town.select_board.expect_text(), "failed", "30022")
    for person in (town.fire, town.police, town.dpw):
        town.receipt(person.expect_text(), "undelivered", "30023")
    assert len(town.dpw.calls()) == 1 and reasons(town) == ""
    town.advance(minutes=1)
    town.chief.expect_text("diesel")
    town.select_board.expect_text("diesel")
    assert (len(town.fire.calls()), town.dpw.texts()) == (1, [])


@on_both_databases
def test_an_urgent_e_mail_that_is_deferred_goes_another_way_once(make_town):
    town = make_town(contacts=CONTACTS | {"fire": ("fire", "0101", "email", 1)})
    town.report(reporter={})
    email = town.fire.expect_email()
    town.twilio.fail(500)
    town.email_events(email, "processed", "deferred", "deferred")
    assert town.stages()["fire"] == "stuck"
    assert "deferred it" in town.staff("/staff/releases/R-2027-0001").text
    town.twilio.recover()
    town.advance(seconds=5)
    town.fire.expect_text("diesel")
    town.email_events(email, "deferred", "delivered", "deferred")
    town.fire.expect_nothing()
    assert town.stages()["fire"] == "delivered" and reasons(town) == ""
    assert "deferred it" not in town.staff("/staff/releases/R-2027-0001").text


@slow
def test_a_routine_e_mail_that_is_deferred_is_left_to_sendgrid(town):
    town.report(MUD, notified_at="2027-03-01T10:00")
    town.email_events(town.select_board.expect_email(), "deferred")
    town.select_board.expect_nothing()


@on_both_databases
def test_a_reporters_number_is_given_up_only_if_it_is_still_unknown_on_another_day(town):
    town.report(MUD)
    town.receipt(town.reporter.expect_text(), "undelivered", "30005")
    assert town.rows("SELECT 1 FROM dead_ends") == []
    town.advance(days=2)
    town.receipt(town.reporter.texts()[-1], "undelivered", "30005")
    town.advance(days=1)
    town.reporter.expect_nothing()
    assert "take over" in " ".join(email.subject for email in town.dpw.emails())


@slow
def test_texts_that_cannot_be_caught_up_on_reach_the_administrator(paged):
    paged.twilio.list_status = 403
    paged.advance(hours=1)
    paged.worker.follow_up()
    paged.advance(days=1)
    assert reasons(paged)
    assert reasons(paged) in warnings(paged.admin.emails())[-1].text
