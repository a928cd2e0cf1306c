"""What providers say afterwards, and what is done about a failure."""

from itertools import permutations

import pytest

from tests.support.town import CONTACTS, MUD, assert_says, on_both_databases


def status_of(town, sent):
    id_ = (
        sent.status_callback.rpartition("/")[2]
        if hasattr(sent, "sid")
        else sent.custom_args["outbox_id"]
    )
    return town.rows(f"SELECT status FROM messages WHERE id = {id_}")[0][0]


@on_both_databases
def test_twilio_receipts_end_the_same_in_any_order_and_any_number_of_times(town):
    for order in permutations(["queued", "sent", "delivered"]):
        town.report()
        text = town.dpw.expect_text()
        for status in order * 2:
            town.receipt(text, status)
        assert status_of(town, text) == "delivered"
    assert town.rows("SELECT count(*) FROM journal_entries WHERE kind = 'message_delivered'") == [
        (6,)
    ]


def test_a_bounce_outweighs_delivered_in_any_order_and_an_open_counts_for_nothing(town):
    for order in permutations(["processed", "delivered", "bounce"]):
        town.report()
        email = town.police.expect_email()
        town.email_events(email, "open", "click")
        assert status_of(town, email) == "sent"
        town.email_events(email, *order)
        assert status_of(town, email) == "failed"


@pytest.mark.parametrize("change", ["body", "signature", "none"])
def test_an_unsigned_or_altered_receipt_is_refused(town, change):
    town.report()
    email, text = town.dpw.expect_email(), town.dpw.expect_text()
    body = b'[{"event": "delivered", "outbox_id": "%s"}]' % email.custom_args["outbox_id"].encode()
    headers = {} if change == "none" else town.sendgrid.sign(body + b" ")
    if change == "signature":
        headers["X-Twilio-Email-Event-Webhook-Signature"] = "not base64!"
    assert (
        town.client.post("/webhooks/sendgrid/events", data=body, headers=headers).status_code == 403
    )
    assert (
        town.client.post(text.status_callback, data={"MessageStatus": "delivered"}).status_code
        == 403
    )
    assert town.stages()["dpw"] == "sent"


def test_a_permanent_failure_tries_the_contacts_other_channel_and_then_the_next_step(paged):
    paged.report()
    paged.receipt(paged.dpw.expect_text(), "undelivered", "30006")
    (call,) = paged.dpw.calls()
    paged.dpw_backup.expect_nothing()
    paged.admin.expect_email("dpw contact (DPW)", "landline")
    paged.receipt(call, "failed")
    paged.dpw_backup.expect_text("diesel")
    assert "landline" in paged.staff().section("#undelivered")


def test_a_number_that_twilio_refuses_outright_goes_to_the_next_step_at_once(paged):
    paged.twilio.fail(400, 21211, to=paged.fire.phone)
    paged.report()
    paged.fire_backup.expect_text("diesel")
    paged.police_backup.expect_nothing()


def test_a_bounced_notice_is_owed_again_until_it_goes_by_text(paged):
    paged.report(MUD, notified_at="2027-03-01T10:00")
    email = paged.select_board.expect_email()
    paged.twilio.fail(500)
    paged.email_events(email, "delivered", "bounce")
    assert paged.obligation("routine_notice", "select_board")["state"] == "open"
    paged.admin.expect_email("select_board@example.org", "bounced")
    paged.twilio.recover()
    paged.advance(minutes=1)
    paged.select_board.expect_text("Nonhazardous spill R-2027-0001", "/p/")
    assert paged.obligation("routine_notice", "select_board")["state"] == "met"


def test_a_phone_that_was_off_is_texted_once_more(make_town):
    town = make_town(contacts=CONTACTS | {"select_board": ("select_board", "0105", "sms", 1)})
    town.report()
    town.receipt(town.select_board.expect_text(), "undelivered", "30003")
    town.select_board.expect_email("diesel")
    town.advance(minutes=1)
    town.receipt(town.select_board.expect_text("diesel"), "undelivered", "30003")
    town.advance(minutes=30)
    town.select_board.expect_nothing()


def test_after_stop_a_responder_is_reached_in_other_ways_and_after_start_by_text_again(paged):
    assert paged.dpw.text("Stop") == ""
    paged.admin.expect_email("dpw contact (DPW)", "STOP")
    paged.report()
    assert (len(paged.dpw.texts()), len(paged.dpw.calls()), len(paged.dpw.emails())) == (0, 1, 1)
    assert paged.dpw.text("START") == ""
    paged.report()
    assert (len(paged.dpw.texts()), len(paged.dpw.calls())) == (1, 0)
    assert len(paged.api("GET", "/releases")) == 2


def test_a_reporter_who_texts_stop_is_left_to_dpw(town):
    town.report(MUD)
    town.reporter.text("STOP")
    town.reporter.catch_up()
    town.advance(days=2)
    town.reporter.expect_nothing()
    assert any("take over" in email.subject for email in town.dpw.emails())


def test_refused_credentials_warn_the_administrator_once_and_nothing_is_lost(paged):
    paged.twilio.fail(401, 20003)
    paged.report()
    paged.advance(minutes=3)
    paged.admin.expect_email("refusing", "credentials")
    assert_says(paged.client.get("/healthz").text, "credentials", "3 minutes unsent")
    paged.twilio.recover()
    paged.advance(minutes=1)
    paged.fire.expect_text("diesel")
    assert paged.client.get("/healthz").status_code == 200
