"""Reports and replies by e-mail. Every message here is invented."""

import random
import re
import sqlite3
from datetime import timedelta
from email import message_from_bytes
from email.utils import format_datetime

import pytest
import sqlalchemy as sa

from service import limits
from service.core.journal.records import find_record
from service.core.outbox import queue
from service.core.outbox.models import Audience
from service.core.providers.sending import Channel
from service.releases.inbound_mail import receiving, routing
from service.toolkit.web.access import Role
from service.town.accounts.rotate_keys import rotate_links
from tests.service.releases.test_disposal import dispose
from tests.stories.releases.test_retention import ask, harbor, morning  # noqa: F401
from tests.support.mail import (
    INBOUND,
    PAT,
    REPLIES,
    SCAN,
    SPILLS,
    answer,
    compose,
    deliver,
    picture,
    sample,
)
from tests.support.town import DIESEL, assert_says, link_in, on_both_databases

R1, PAGE = "R-2027-0001", "/staff/releases/R-2027-0001"
AT_MAIN = f"{DIESEL} at 12 Main St"
FORGED = {"dkim": "{@elsewhere.example : pass}", "return_path": "x@elsewhere.example"}
slow = pytest.mark.slow


def slowly(*values):
    return [pytest.param(value, marks=slow) for value in values]


def references(town):
    return [row[0] for row in town.rows("SELECT reference FROM records WHERE kind = 'release'")]


def waiting(town, role=Role.DPW):
    return town.staff("/staff/board/other-texts", role).text


def reported(town, words=AT_MAIN):
    """Returns the answer to a report by e-mail, and Fire's alert."""
    deliver(town, compose(words, "Spill at our yard"))
    found = town.reporter.expect_email(R1), town.fire.expect_email(R1)
    town.catch_up()
    return found


def says(town, email, words, **options):
    answer(town, email, words, **options)
    return town.reporter.expect_email()


def written_to(town, reference, address, audience=Audience.REPORTER):
    """Any letter about a record."""
    with town.installation.writing() as tx:
        route = queue.Route(Channel.EMAIL, address, "the addressee", audience)
        draft = queue.Draft(route, queue.Words("Please answer.", f"About {reference}"))
        queue.enqueue(tx, find_record(tx, reference).id, "reminder", [draft])
    town.work()
    return town.sendgrid.emails[-1]


# Reports


@pytest.mark.parametrize(
    ("program", "material", "gallons", "name"),
    [
        ("outlook_report", "hydraulic", 15, "Doe, Pat"),
        pytest.param("gmail_report", "diesel", 30, "José Peña", marks=slow),
        pytest.param("iphone_report", "gasoline", 5, "Pat Doe", marks=slow),
    ],
)
def test_mail_is_a_report_with_its_photo_and_without_its_signature(
    town, program, material, gallons, name
):
    deliver(town, sample(program, town.clock.now()))

    alert = town.fire.expect_text(R1, material, f"{gallons} gal", "12 Main St")
    release = town.release()
    assert (release["via"], len(release["materials"])) == ("email", 1)
    assert (release["reporter"]["name"], release["reporter"]["email"]) == (name, PAT)
    assert not re.search("Propane|Solventes|CONFID|iPhone", release["description"] + alert.body)
    assert town.rows("SELECT width, height FROM photos") == [(640, 480)]
    assert R1 in town.browser().open(link_in(town.reporter.expect_email(R1).text)).text


@pytest.mark.parametrize("charset", ["iso-8859-1", *slowly("utf-16", "x-no-such")])
def test_an_html_body_in_any_charset_is_read_whatever_the_recipient(town, charset):
    html = "<html><body><p>20 gal of diesel by the caf\xe9</p><script>acid</script></body>"
    body = html.encode("cp1252" if charset == "x-no-such" else charset)
    head = f"From: {PAT}\nContent-Type: text/html; charset={charset}\n\n".encode()
    deliver(town, head + body, to="anyone@town.example.org")

    assert town.release()["description"] == "20 gal of diesel by the café"


def test_a_subject_alone_is_a_report(town):
    deliver(town, compose("Sent from my iPhone", "Diesel leaking at 12 Main St"))

    town.fire.expect_text("diesel", "12 Main St")


@slow
@on_both_databases
def test_an_email_of_30_megabytes_is_taken_whole(town):
    film = b"\0\0\0\x18ftypmp42" + random.Random(1).randbytes(21_500_000)
    raw = compose(AT_MAIN, files=[("film.mp4", film), ("a.jpg", picture())])
    assert 29_000_000 < len(raw) < 30_000_000
    deliver(town, raw)

    town.fire.expect_text("diesel")
    page = town.staff(PAGE).follow("Open the e-mail and its 2 files")
    assert page.follow("film.mp4").response.data == film


@slow
def test_with_no_room_the_words_are_kept_and_the_files_named(town, monkeypatch):
    monkeypatch.setattr(limits, "MAIL_BYTES_PER_30_DAYS", 100)
    deliver(town, compose(AT_MAIN, files=[("log.pdf", SCAN)]))

    town.fire.expect_text("diesel")
    page = town.staff(PAGE).follow("Open the e-mail")
    assert_says(page.text, "no room to keep these", "log.pdf", DIESEL)
    assert not page.page.select("a[href*='/files/']")


@pytest.mark.parametrize("way", ["outlook", *slowly("gmail", "attached")])
def test_a_forwarded_report_is_still_a_report(town, way):
    heads = "From: Sam Roe <sam@example.net>\nSent: Tuesday\nTo: DPW\nSubject: By the wharf\n\n"
    raw = {
        "gmail": compose(f"FYI\n\n---------- Forwarded message ---------\n{heads}{AT_MAIN}", "Hi"),
        "outlook": compose(f"See below.\n\n{heads}{AT_MAIN}\n\nThanks,\nSam", "FW: By the wharf"),
        "attached": f"From: {PAT}\nContent-Type: message/rfc822\n\n".encode() + compose(AT_MAIN),
    }[way]
    deliver(town, raw)

    town.fire.expect_text("diesel", "20 gal", "12 Main St")


def test_other_business_goes_to_the_board_and_SPILL_makes_it_a_report(town):
    deliver(town, compose("When is leaf pickup on Pier Ave?", "Question", Message_ID="<q@x.test>"))

    told = town.reporter.expect_email("Re: Question", "Nobody was alerted")
    assert told.payload["headers"]["In-Reply-To"] == "<q@x.test>"
    assert_says(waiting(town), PAT, "leaf pickup")
    town.expect_silence()

    answer(town, told, "SPILL")
    town.fire.expect_text("UNKNOWN", "leaf pickup")
    assert "leaf pickup" not in waiting(town)


@slow
@pytest.mark.parametrize(("proof", "receipts"), [({}, 1), (FORGED, 0)])
def test_staff_make_other_business_a_report_and_only_a_proven_sender_hears(town, proof, receipts):
    deliver(town, compose("Please phone me about the wharf"), **proof)
    town.catch_up()
    town.staff().submit("It is a spill")

    assert (town.release()["via"], town.release()["reporter"]["email"]) == ("email", PAT)
    assert len(town.reporter.emails()) == receipts


@slow
def test_a_post_that_is_not_in_raw_mode_loses_no_report(town):
    fields = {"headers": f"From: {PAT}\nSubject: Help", "charsets": '{"text": "iso-8859-1"}'}
    deliver(town, None, text=f"{AT_MAIN}, café".encode("latin-1"), **fields)

    assert "12 Main St, café" in town.release()["description"]


def test_only_the_secret_opens_the_webhook_and_without_one_no_reply_is_invited(make_town):
    town = make_town()
    for auth in (None, ("spillwire", "wrong"), ("other", town.sendgrid.inbound_secret), ("é", "é")):
        deliver(town, compose(AT_MAIN), 403, auth)
    assert "raw, full MIME" in deliver(town, None, 400).text
    town.close()

    town = make_town(SENDGRID_INBOUND_SECRET="", contacts={})
    deliver(town, compose(AT_MAIN), 403, ("spillwire", ""))
    assert references(town) == []
    town.report()
    assert {email.reply_to for email in town.sendgrid.emails} == {None}
    assert all("are not read" in email.text for email in town.sendgrid.emails)


# The conversation


@on_both_databases
def test_a_reporter_does_the_whole_job_by_replying(town):
    email, _ = reported(town)
    assert_says(email.text, "diesel, 20 gal, 12 Main St", "MINE or SAW", "You can reply")

    email = says(town, email, "MINE", program="outlook_reply")
    assert_says(email.text, "on record as your spill", "Which company")
    town.advance(days=1)
    town.catch_up()
    email = says(town, email, "Harbor Fuel", program="iphone_reply")
    assert town.release()["facility"]["name"] == "Harbor Fuel"
    assert "Written confirmation: due" in says(town, email, "Status").text
    for words in ("CONFIRM", "We put pads down and swept up", "We replaced the hose"):
        email = says(town, email, words, program="outlook_reply_html")
    assert_says(email.text, "pads down", "replaced the hose", "SIGN")
    assert "signed by Pat Doe" in says(town, email, "SIGN Pat Doe", program="outlook_reply").text

    assert town.obligation("confirmation")["state"] == "met"
    assert town.rows("SELECT via, signed_by FROM confirmations") == [("email", "Pat Doe")]
    assert references(town) == [R1]
    mine = [each.text for each in town.sendgrid.emails if each.to == PAT]
    assert not re.search(r"\btext\b|this number", " ".join(mine))


@pytest.mark.parametrize(
    "program", [x if x == "outlook_reply" else pytest.param(x, marks=slow) for x in REPLIES]
)
def test_quoted_text_is_not_news_and_worse_news_reaches_responders(town, program):
    receipt, alert = reported(town)
    answer(town, alert, "ACK", program)
    assert "acknowledged" in town.fire.expect_email(R1).text.lower()
    assert town.rows("SELECT acknowledged_via FROM pages WHERE body = 'fire'") == [("email",)]
    answer(town, receipt, "Thanks", program)
    town.advance(seconds=90)
    town.expect_silence()

    answer(town, receipt, "It is more like 200 gallons now", program)
    town.fire.expect_text(R1, "200 gal")
    assert town.rows("SELECT text FROM additions") == [("It is more like 200 gallons now",)]
    assert (references(town), town.release()["materials"]) == ([R1], ["diesel"])


@slow
@pytest.mark.parametrize(
    ("language", "report", "mine", "worse", "greeting"),
    [
        (
            "es",
            "Se derramaron 20 galones de diésel en la calle",
            "MÍO",
            "Ahora son 200 galones",
            "su",
        ),
        (
            "pt",
            "Vazaram 20 galões de diesel na rua, está no chão",
            "MEU",
            "Agora são 200 galões",
            "seu",
        ),
    ],
)
def test_a_reporter_is_answered_in_the_language_of_the_email(
    town, language, report, mine, worse, greeting
):
    deliver(town, compose(report))
    email = town.reporter.expect_email(R1)
    town.catch_up()
    says(town, email, mine, program=f"iphone_reply_{language}")
    says(town, email, worse, program=f"outlook_reply_{language}")

    release = town.release()
    assert (release["language"], release["gallons"]) == (language, 200)
    assert release["reporter"]["responsible"] is True
    town.fire.expect_text("UPDATE", "200 gal")
    for each in (each for each in town.sendgrid.emails if each.to == PAT):
        assert not re.search(r"\b(the|your|reply|to|is)\b", f"{each.subject} {each.text}", re.I)
    assert f" {greeting} " in email.text


@slow
def test_a_reply_goes_to_its_own_report_among_several_and_days_later(town):
    first, alert = reported(town)
    deliver(town, compose("5 gal of gasoline spilled at 9 Tern Street"))
    answer(town, alert, "ACK")
    acknowledged = "SELECT reference FROM pages JOIN records ON id = alert_id WHERE NOT is_awaited"
    assert town.rows(f"{acknowledged} AND body = 'fire'") == [(R1,)]

    town.advance(days=2)
    answer(town, first, "We measured: 90 gallons of diesel spilled")
    assert [town.release(each)["gallons"] for each in references(town)] == [90, 5]
    answer(town, first, "Another spill: bleach at 3 Elm St")
    assert len(references(town)) == 3


@slow
def test_someone_who_used_the_form_replies_to_the_receipt_with_a_photo(town):
    town.fill_in_form(reporter_email=PAT)
    receipt = town.reporter.expect_email()
    town.catch_up()
    answer(town, receipt, "Now it is 80 gallons", files=[("a.jpg", picture())])

    town.fire.expect_text("80 gal")
    assert town.rows("SELECT actor, width FROM photos") == [("the reporter", 640)]


@slow
def test_a_responder_answers_from_another_mailbox_and_only_the_contact_hears(town):
    _, alert = reported(town)
    answer(town, alert, "On our way", sender="captain@example.net")
    town.fire.expect_email("NOT acknowledged")
    answer(town, alert, "Acknowledged, engine 2 en route", sender="captain@example.net")

    assert town.rows("SELECT acknowledged_by FROM pages WHERE body = 'fire'") == [("fire contact",)]
    assert "captain@example.net" not in {email.to for email in town.sendgrid.emails}


@on_both_databases
def test_a_signed_confirmation_waits_for_staff_and_counts_from_its_email(town):
    receipt, _ = reported(town)
    files = [("notes.docx", b"PK"), ("signed.pdf", SCAN)]
    told = says(town, receipt, "Signed confirmation of the diesel spill attached.", files=files)
    assert "Until then it is still owed" in told.text
    assert town.obligation("confirmation")["state"] == "open"
    town.expect_silence()

    town.set_time("2027-03-09 09:00")
    page = town.staff().follow("Open the e-mail and its 2 files")
    assert "Choose the file" in page.submit("Accept it", 422, signed_by="Pat Doe").text
    assert "received on Tue Mar 2" in page.submit("Accept it", scan="1").text
    page.post_again()

    assert town.obligation("confirmation")["state"] == "met"
    assert len(town.rows("SELECT * FROM confirmations")) == 1
    assert SCAN in [file for e in town.dpw.emails() for _, _, file in e.attachments]
    assert "Signed confirmation" not in waiting(town)


# Replies for a person to read


@slow
def test_an_applicants_answer_waits_for_conservation_and_pages_nobody(town):
    applicant = {"name": "Sam Roe", "address": "1 Elm St"}
    filed = {"kind": "permit", "description": "A deck", "parcels": ["F_1"], "applicant": applicant}
    reference = town.api("POST", "/permits", filed)["reference"]
    letter = written_to(town, reference, PAT)
    town.catch_up()
    answer(town, letter, "The old oil tank will be removed first.", files=[("plan.pdf", SCAN)])

    town.expect_silence()
    assert "oil tank" in town.staff("/staff?kind=permit", Role.CONSERVATION).text
    page = town.staff(f"/staff/go/{reference}", Role.CONSERVATION)
    assert_says(page.section("#mail"), PAT, "oil tank", "Dealt with")
    page.submit("Dealt with").follow("The whole file")
    assert "Dealt with by conservation" in page.section("#mail")
    assert "oil tank" not in waiting(town, Role.CONSERVATION)
    page.submit("Put it back")
    assert "oil tank" in waiting(town, Role.CONSERVATION)
    assert page.follow("Open the e-mail").follow("plan.pdf").response.data == SCAN


@pytest.mark.parametrize(
    ("words", "pages"),
    [
        ("The record of the diesel spill is in our office.", False),
        ("We never dumped any paint there.", False),
        ("Diesel is pouring out of our tank at 12 Main St right now", True),
    ],
)
def test_a_violators_answer_is_filed_and_only_a_fresh_spill_in_it_pages(town, words, pages):
    party = {"name": "Harbor Fuel", "address": "1 Elm St"}
    town.api("POST", "/cases", {"violation": "discharge", "location": "1 Elm St", "party": party})
    answer(town, written_to(town, "C-2027-0001", PAT), words)

    assert (bool(town.fire.texts()), words in waiting(town)) == (pages, True)
    desk = town.staff("/staff/go/C-2027-0001")
    assert pages or words in desk.text
    assert "An e-mail reply came in" in desk.follow("The whole file").text


@slow
def test_a_complainants_reply_is_private_even_when_it_reports_a_spill(town):
    form = town.browser().open("/complain")
    form.submit("Send", description="A pipe into the brook", location="3 Elm St", email=PAT)
    receipt = town.reporter.expect_email()
    answer(town, receipt, "Diesel is pouring out of it now", files=[("Pat Doe.pdf", SCAN)])

    town.fire.expect_text("diesel")
    reference = re.search(r"[A-Z]+-2027-\d+", receipt.text)[0]
    assert PAT in town.staff(f"/staff/go/{reference}").section("#mail")
    for role in (Role.VIEWER, Role.CONSERVATION):
        paths = ("/staff", "/staff/board/texts", "/staff/mail/1", PAGE, f"/staff/go/{reference}")
        pages = " ".join(town.staff(path, role).response.text for path in paths)
        assert not re.search("pat@|Pat Doe", pages)
        for path in ("files/0", "original.eml"):
            town.staff(role=role).open(f"/staff/mail/1/{path}", 403)


@slow
def test_a_staff_members_answer_waits_on_the_board(town):
    town.report()
    answer(town, written_to(town, "TOWN", "clerk@example.org", Audience.STAFF), "I am off Friday")
    answer(town, written_to(town, R1, town.dpw.email, Audience.OFFICE), "Who chases this one?")

    assert_says(waiting(town), "I am off Friday", "Who chases this one?")
    assert "Who chases" in town.staff(PAGE).section("#mail")


# Machines


@pytest.mark.parametrize("to_reply_address", [False, *slowly(True)])
@pytest.mark.parametrize("kind", ["outlook_away", "bounce"])
def test_an_automatic_answer_is_kept_and_does_nothing(town, kind, to_reply_address):
    _, alert = reported(town)
    to = alert.reply_to if to_reply_address else SPILLS
    raw = sample(kind, town.clock.now(), answering=alert, sender=alert.to, to=to)
    deliver(town, raw, sender=alert.to, to=to, return_path="")

    town.expect_silence()
    assert references(town) == [R1]
    assert town.rows("SELECT * FROM pages WHERE acknowledged_at IS NOT NULL") == []
    assert town.rows("SELECT outcome FROM inbound_texts ORDER BY id")[-1] == ("automatic",)


@slow
def test_a_tank_monitors_alarm_pages_and_is_never_answered(town):
    monitor = "monitor@harbor.example.net"
    deliver(town, sample("tank_monitor", town.clock.now()), sender=monitor)
    deliver(town, compose("Weekly self-test passed", sender=monitor, Precedence="bulk"))
    town.fire.expect_text("diesel", "140 gal", "12 Main St")
    town.everyone_acknowledges()
    town.advance(days=4)

    assert monitor not in {email.to for email in town.sendgrid.emails}
    assert_says(waiting(town), "Automatic", "self-test")


def test_our_mail_is_marked_and_starts_nothing_if_it_comes_back(town):
    receipt, alert = reported(town)
    marks = [email.payload["headers"]["Auto-Submitted"] for email in (alert, receipt)]
    assert marks == ["auto-generated", "auto-replied"]
    assert alert.payload["headers"]["X-Auto-Response-Suppress"] == "All"
    assert all(
        re.fullmatch(r"spills\+.+@town.example.org", e.reply_to) for e in town.sendgrid.emails
    )

    for kept in ({"Reply-To": alert.reply_to}, alert.payload["headers"]):
        deliver(town, compose(alert.text, alert.subject, SPILLS, alert.to, **kept), sender=SPILLS)
    deliver(town, compose(alert.text, alert.subject, SPILLS, alert.to), sender=SPILLS)
    ticket = compose(f"Ticket 7 is open.\n{alert.text}", f"[#7] {alert.subject}", "it@example.net")
    deliver(town, ticket, **FORGED)
    heads = f"From: Rockport Spillwire <{SPILLS}>\nTo: Fire\nSubject: {alert.subject}\n\n"
    deliver(
        town, compose(heads + alert.text, f"FW: {alert.subject}", "relay@example.net"), **FORGED
    )

    town.expect_silence()
    assert references(town) == [R1]


@slow
def test_a_robot_that_does_not_say_so_is_answered_only_so_often(town):
    email, _ = reported(town)
    for turn in range(limits.MAIL_ANSWERS_PER_DAY + 5):
        town.clock.instant += timedelta(minutes=2)
        answer(town, email, "MINE" if turn % 2 else "STATUS")

    answers = [each for each in town.sendgrid.emails if each.subject.startswith("Re:")]
    assert len(answers) == limits.MAIL_ANSWERS_PER_DAY


# Forgery


def test_a_forged_sender_changes_no_record_and_is_not_written_to(town):
    receipt, alert = reported(town)
    before = town.rows("SELECT reference, journal_head FROM records")
    guessed = re.sub(r"-\w{20}@", f"-{'a' * 20}@", alert.reply_to)
    for sender, words, to, proof in [
        (town.fire.email, "ACK 1", SPILLS, FORGED),
        (town.fire.email, "NO RELEASE 1", guessed, {"dkim": "{@example.org : fail}"}),
        (PAT, "STATUS", SPILLS, FORGED),
        (PAT, "SAW", SPILLS, {"dkim": "none", "SPF": "softfail"}),
    ]:
        raw = compose(words, f"Re: {receipt.subject}", sender, to)
        deliver(town, raw, sender=sender, to=to, **proof)

    town.expect_silence()
    assert town.rows("SELECT reference, journal_head FROM records") == before
    assert waiting(town).count("Sender not proven") == 4


@slow
def test_a_hazard_in_forged_mail_is_a_report_of_its_own(town):
    reported(town)
    deliver(town, compose("Now 500 gallons of diesel at 12 Main St"), **FORGED)

    town.fire.expect_text("R-2027-0002", "500 gal")
    assert town.release()["gallons"] == 20
    town.everyone_acknowledges()
    town.advance(days=4)
    assert not [e for e in town.sendgrid.emails if e.to == PAT and "R-2027-0002" in e.text]


@slow
def test_unsigned_mail_from_its_own_server_is_answered_and_joins_nothing(town):
    deliver(town, compose(AT_MAIN), dkim="none")
    receipt = town.reporter.expect_email(R1)
    deliver(town, compose("SAW"), dkim="none")
    assert town.release()["reporter"]["responsible"] is None
    answer(town, receipt, "SAW")
    assert town.release()["reporter"]["responsible"] is False


def test_a_responder_whose_domain_signs_needs_no_reply_address(town):
    reported(town)
    deliver(town, compose("ACK 1", sender=town.fire.email), sender=town.fire.email)

    assert town.rows("SELECT body FROM pages WHERE acknowledged_at IS NOT NULL") == [("fire",)]


def test_a_copy_of_the_database_holds_no_reply_address_or_link(town):
    receipt, alert = reported(town)
    for program in ("gmail_reply", "outlook_reply_html"):
        answer(town, receipt, f"Is this my page? {link_in(receipt.text)}", program)
    deliver(town, sample("bounce", town.clock.now(), answering=alert), return_path="")

    with sqlite3.connect(town.installation.settings.data_dir / "spillwire.db") as copy:
        dump = "\n".join(copy.iterdump())
    copy.close()
    for (original,) in town.rows("SELECT original FROM inbound_texts"):
        parts = message_from_bytes(original).walk()
        dump += str([original, *(part.get_payload(decode=True) for part in parts)])
    for email in (receipt, alert):
        assert email.reply_to.partition("@")[0][-20:] not in dump
        assert link_in(email.text)[-20:] not in dump


@slow
def test_a_reply_address_ends_when_links_are_rotated(town):
    _, alert = reported(town)
    town.clock.instant += timedelta(seconds=1)
    with town.installation.writing() as tx:
        rotate_links(tx, "a test")
    answer(town, alert, "ACK")

    assert town.rows("SELECT * FROM pages WHERE acknowledged_at IS NOT NULL") == []
    assert (references(town), "ACK" in waiting(town)) == ([R1], True)


# Faults


@pytest.mark.parametrize("message_id", ["<one@x.test>", None])
def test_redelivery_makes_no_second_report_but_other_words_do(town, message_id):
    raw = compose(AT_MAIN, Message_ID=message_id, Date=format_datetime(town.clock.now()))
    deliver(town, raw, **FORGED)
    town.catch_up()
    deliver(town, b"Received: by another.example; whenever\n" + raw, **FORGED)
    town.expect_silence()
    assert len(town.rows("SELECT id FROM inbound_texts")) == 1

    deliver(town, compose("Gasoline spilled at 3 Elm St", Message_ID=message_id), **FORGED)
    assert len(references(town)) == 2


def test_mail_that_cannot_be_saved_is_refused_and_later_filed_with_its_true_time(town, monkeypatch):
    def disk_is_full(*_arguments):
        raise sa.exc.OperationalError("INSERT", {}, sqlite3.OperationalError("disk is full"))

    stamp = f"by mx.sendgrid.net; {format_datetime(town.clock.now())}"
    raw = compose(AT_MAIN, Received=stamp, Date="Mon, 1 Mar 2027 08:00:00 -0500")
    with monkeypatch.context() as patch:
        patch.setattr(receiving, "row_for", disk_is_full)
        deliver(town, raw, 503)
    assert references(town) == []
    town.advance(hours=20)
    deliver(town, raw)

    assert town.release()["notified_at"] == "2027-03-02T15:00:00+00:00"
    assert town.release()["confirmation_due"] == "2027-03-05"
    town.fire.expect_text("LATE")
    town.reporter.expect_email("LATE reply", R1)


@slow
def test_a_fault_in_the_conversation_loses_no_hazard(town, monkeypatch):
    monkeypatch.setattr(routing, "answer_reporter", None)
    deliver(town, compose(AT_MAIN))
    town.fire.expect_text("diesel")

    monkeypatch.setattr(routing, "report_release", None)
    deliver(town, compose("Gasoline spilled at 3 Elm St"))
    assert_says(waiting(town), "could not read this e-mail", "Gasoline")


@slow
def test_flood_control_bundles_a_senders_reports(town):
    for number in range(limits.FLOOD_PER_SENDER + 2):
        deliver(town, compose(f"{DIESEL} at {number + 1} Main St"), **FORGED)
    assert len(town.fire.texts()) == limits.FLOOD_PER_SENDER

    town.advance(minutes=1)
    town.fire.expect_text("SUMMARY of 2")


def test_a_body_that_is_no_form_is_refused(town):
    auth = "spillwire", town.sendgrid.inbound_secret
    for kind in ("multipart/form-data; boundary=x", "application/json"):
        assert town.client.post(INBOUND, data=b"{", content_type=kind, auth=auth).status_code == 400


@slow
@on_both_databases
def test_disposal_erases_mail_on_the_record_and_mail_that_quotes_it(town):
    receipt, alert = reported(town, "A cup of diesel spilled at 12 Main St")
    town.api("POST", f"/releases/{R1}/confirmation", {"signed_by": "Pat Doe"})
    answer(town, receipt, "Here", files=[("a.pdf", SCAN)])
    deliver(town, sample("bounce", town.clock.now(), answering=alert), return_path="")
    town.everyone_acknowledges()
    town.staff().submit("Dealt with")
    morning(town, "2034-04-04")
    dispose(town, *town.rows("SELECT id FROM releases")[0])

    kept = str(town.rows("SELECT * FROM inbound_texts") + town.rows("SELECT * FROM messages"))
    assert not re.search("diesel|Main St", kept)
    assert town.rows("SELECT original FROM inbound_texts") == [(None,)]
    assert "erased" in town.staff("/staff/mail/3").text


@slow
def test_a_drill_is_acknowledged_by_replying(town):
    town.staff("/staff/drills", Role.ADMIN).submit("drill")
    answer(town, town.fire.expect_email("DRILL"), "Ack", "iphone_reply")

    assert town.rows("SELECT body FROM pages WHERE acknowledged_at IS NOT NULL") == [("fire",)]


@slow
def test_an_operators_answer_waits_on_the_audit(harbor):  # noqa: F811
    ask(harbor)
    answer(harbor, harbor.operator.expect_email("A-2027-0001"), "We moved the files to Beverly")

    assert "Beverly" in harbor.staff("/staff/go/A-2027-0001").section("#mail")
    assert "Beverly" in waiting(harbor)
