"""The webhooks, against what Twilio and SendGrid say that they send."""

import json
import time
from email.utils import formatdate

from service import limits
from service.core.db import Database
from service.core.patience import Patience
from service.core.providers.sending import Fault
from service.core.providers.twilio_codes import news_of_text
from tests.support.loopback import Answer
from tests.support.town import DIESEL, MUD, assert_says, on_both_databases
from workflows.common.text import to_gsm


def post_events(town, *events):
    body = json.dumps(events).encode() + b"\r\n"
    headers = town.sendgrid.sign(body)
    assert (
        town.client.post("/webhooks/sendgrid/events", data=body, headers=headers).status_code == 204
    )
    town.work()


def event(email, kind, /, **fields):
    return {"event": kind, "email": email.to} | email.custom_args | fields


def statuses(town, *emails):
    found = dict(town.rows("SELECT id, status FROM messages"))
    return [found[int(email.custom_args["outbox_id"])] for email in emails]


def dead_ends(town):
    return [address for (address,) in town.rows("SELECT address FROM dead_ends")]


def test_each_code_in_a_receipt_has_its_fault():
    codes = {
        Fault.TEMPORARY: (30001, 30003, 30008, None),
        Fault.PERMANENT: (30004, 30005, 30006),
        Fault.REJECTED: (30007, 30036, 30999),
        Fault.TECHNICAL: (30002, 30032, 30034),
        Fault.OPTED_OUT: (21610,),
    }
    for fault, its in codes.items():
        assert {news_of_text("undelivered", code).fault for code in its} == {fault}


def test_a_signature_is_checked_against_the_public_address_as_twilio_wrote_it(make_town, caplog):
    town = make_town(SPILLWIRE_PUBLIC_URL="https://town.example/spills")
    path = "/spills/webhooks/twilio/sms?to=a%40b%2Fc%3A&a=1"
    fields = {"MessageSid": "SM1", "From": town.reporter.phone, "Body": " HELP ", "New": "王"}

    def status(signed, headers=()):
        headers = {"X-Twilio-Signature": town.twilio.sign(signed, fields), **dict(headers)}
        return town.client.post(path, data=fields, headers=headers).status_code

    assert status(f"https://town.example{path}#rc=3") == 200
    assert status(f"https://town.example:443{path}") == 200
    assert not caplog.text
    assert status(f"http://town.example{path}") == status(f"https://localhost{path}") == 403
    assert status(f"https://town.example{path.replace('%40', '@')}") == 403
    assert "SPILLWIRE_PUBLIC_URL" in caplog.text and "shared key" not in caplog.text
    shared = {"X-Twilio-Webhooks-Signature-Settings": "key=k,algorithm=HMAC_SHA256"}
    assert status("signed with another secret", shared) == 403
    assert "shared key" in caplog.text


@on_both_databases
def test_a_text_that_has_queued_for_the_database_is_answered_within_twilios_limit(town):
    database, other_process = town.installation.database, Database(town.installation.settings)
    town.worker_is_up = False
    # As if all but a moment of its wait had gone on this process's other requests.
    with other_process.writing(), Patience(0.05).shared():
        began = time.monotonic()
        assert_says(town.reporter.text(DIESEL), "NOT saved", "911")
        assert time.monotonic() - began < limits.LOCK_WAIT_SECONDS
    other_process.engine.dispose()
    assert "R-2027-0001" in town.reporter.text(DIESEL)
    if database.is_sqlite:
        assert town.rows("PRAGMA busy_timeout") == [(limits.LOCK_WAIT_SECONDS * 1000,)]


def test_the_towns_own_keywords_count_and_no_reserved_word_is_a_report(paged):
    assert paged.dpw.text("Parar", OptOutType="STOP") == ""
    assert dead_ends(paged) == [paged.dpw.phone]
    assert paged.dpw.text("Volver", OptOutType="START") == ""
    assert dead_ends(paged) == []
    for word in ("STOPALL", "unsubscribe", "Cancel", "END", "quit", "REVOKE", "optout"):
        assert paged.dpw.text(word) == "" and dead_ends(paged) == [paged.dpw.phone]
        assert paged.dpw.text("Yes") == "" and dead_ends(paged) == []
    paged.dpw.text("cancel 12")
    assert dead_ends(paged) == []

    assert paged.reporter.text("Ayuda", OptOutType="HELP") == paged.reporter.text("info") == ""
    assert_says(paged.stranger("0177").text("Help!"), "spill line", "911")
    assert paged.api("GET", "/releases") == []


def test_yes_does_not_lift_a_stop_on_a_toll_free_number(make_town, providers, monkeypatch):
    monkeypatch.setattr(providers[0], "number", "+18885550100")
    town = make_town(TWILIO_FROM_NUMBER="+18885550100")
    town.dpw.text("STOP")
    town.dpw.text("YES")
    assert dead_ends(town) == [town.dpw.phone]
    town.dpw.text("UNSTOP")
    assert dead_ends(town) == []


def test_a_reply_is_in_the_gsm_alphabet_whoever_it_names(town):
    town.report()
    with town.installation.writing() as tx:
        tx.session.connection().exec_driver_sql("UPDATE messages SET recipient = 'Zoë O’Neil'")
    town.fire.text("ACK")
    reply = town.chief.text("ACK")
    assert "by Zoe O'Neil" in reply and to_gsm(reply) == reply


def test_a_message_that_is_turned_down_goes_another_way_and_condemns_no_address(paged):
    paged.twilio.fail(400, 29999, to=paged.police.phone)
    paged.report()
    paged.police_backup.expect_text("diesel")
    paged.admin.expect_email("29999")

    paged.receipt(paged.dpw.expect_text(), "failed", "30036")
    assert len(paged.dpw.calls()) == 1
    paged.admin.expect_email("expired in Twilio's queue")
    paged.receipt(paged.reporter.expect_text(), "undelivered", "30007")
    paged.admin.expect_email("filtered")

    blocked, dropped = paged.fire.expect_email(), paged.chief.expect_email()
    post_events(
        paged,
        event(blocked, "bounce", type="blocked"),
        event(dropped, "dropped", reason="Recipient List over Package Quota"),
    )
    assert statuses(paged, blocked, dropped) == ["failed", "failed"]
    assert_says(" ".join(email.text for email in paged.admin.emails()), "blocked it", "quota")
    assert dead_ends(paged) == []
    assert paged.rows("SELECT 1 FROM correspondents WHERE muted") == []


def test_a_reporter_whose_phone_was_off_is_texted_once_more(town):
    town.report()
    town.receipt(town.reporter.expect_text(), "undelivered", "30003")
    town.advance(minutes=1)
    town.receipt(town.reporter.expect_text("R-2027-0001"), "undelivered", "30003")
    town.advance(minutes=1)
    town.reporter.expect_nothing()


def test_a_suppressed_address_is_known_at_the_complaint_or_else_at_the_drop(paged):
    paged.report()
    complaint = event(paged.dpw.expect_email(), "spamreport")
    post_events(paged, complaint)
    paged.admin.expect_email("dpw@example.org", "marked as spam")
    post_events(paged, event(paged.police.expect_email(), "dropped", reason="Bounced Address"))
    paged.admin.expect_email("police@example.org", "dropped")

    paged.report()
    post_events(paged, event(paged.dpw.expect_email(), "delivered"), complaint)
    assert dead_ends(paged) == [paged.police.email]


@on_both_databases
def test_a_late_bounce_that_names_only_the_address_undoes_one_email_once(town):
    for _ in range(3):
        town.report(MUD, notified_at="2027-03-01T10:00", reporter={})
        town.advance(minutes=1)
    emails = town.select_board.emails()
    post_events(town, *(event(email, "delivered") for email in emails))
    town.twilio.fail(500)
    bounce = {
        "event": "bounce",
        "email": town.select_board.email.upper(),
        "timestamp": int(town.clock.now().timestamp()) - 90,
        "sg_message_id": "",
        "sg_event_id": "one",
    }

    post_events(town, bounce | {"sg_message_id": "other-mail.0"}, bounce | {"email": "a@b.org"})
    assert statuses(town, *emails) == ["delivered"] * 3
    post_events(town, bounce, bounce)
    assert statuses(town, *emails) == ["delivered", "failed", "delivered"]
    assert town.obligation("routine_notice", "select_board", "R-2027-0002")["state"] == "open"
    post_events(town, bounce | {"sg_message_id": f"{emails[2].message_id}.filter0001.0"})
    assert statuses(town, *emails) == ["delivered", "failed", "failed"]


def test_a_full_batch_is_taken_whole_and_what_is_not_ours_changes_nothing(town):
    town.report(DIESEL)
    email, text = town.dpw.expect_email(), town.dpw.expect_text()
    odd = [
        7,
        None,
        {},
        {"event": ["bounce"]},
        {"event": "bounce", "email": "\0", "timestamp": 9e99},
    ]
    elsewhere = event(email, "bounce", email="trial@example.org")
    opens = [event(email, "open", useragent="x" * 680)] * 1000
    post_events(town, *odd, *opens, *[elsewhere] * 30, event(email, "delivered"))
    assert statuses(town, email) == ["delivered"]

    fields = {"MessageStatus": "failed", "ErrorCode": "30006", "To": "+19785550199"}
    assert town.from_twilio(text.status_callback, fields).status_code == 204
    assert dead_ends(town) == []


def test_after_a_429_an_email_waits_for_sendgrids_reset_but_an_alert_not_for_long(town):
    # SendGrid's clock is nowhere near the town's.
    throttled = Answer(429, headers={"Date": formatdate(1000), "X-RateLimit-Reset": 1045})
    for description, fields, seconds in (
        (MUD, {"notified_at": "2027-03-01T10:00"}, 45),
        (DIESEL, {}, 30),
    ):
        for _ in range(5):
            town.sendgrid.answer_next(throttled)
        town.report(description, reporter={}, **fields)
        town.sendgrid.recover()
        town.advance(seconds=seconds - 1)
        assert town.dpw.emails() == []
        town.advance(seconds=1)
        town.dpw.expect_email()
