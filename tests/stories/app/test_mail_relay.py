"""E-mail through the town's own relay, alone or behind SendGrid."""

import json

import pytest

from service.core.errors import Refusal
from service.core.providers.sending import Channel, Fault, File, Outgoing, SendError
from service.core.providers.smtp import Relay
from service.core.settings import read_settings
from service.toolkit.web.access import Role
from tests.support.fake_relay import FakeRelay
from tests.support.nginx import make_certificate
from tests.support.processes import free_port
from tests.support.town import assert_says

NO_SENDGRID = dict.fromkeys(
    ("SENDGRID_API_KEY", "SENDGRID_FROM_EMAIL", "SENDGRID_WEBHOOK_KEY", "SENDGRID_INBOUND_SECRET"),
    "",
)
HELLO = Outgoing(1, Channel.EMAIL, "pat@example.org", "Hello", "Hello")
CHECKLIST = "/staff/checklist"


@pytest.fixture
def relay():
    with FakeRelay() as relay:
        yield relay


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    make_certificate(folder := tmp_path_factory.mktemp("certificate"))
    return folder


def sender(relay, **changes):
    return Relay(read_settings(relay.environ | changes), "Rockport Spillwire")


def refusal_of(send):
    with pytest.raises(SendError) as raised:
        send(HELLO)
    return raised.value.fault, str(raised.value)


def statuses(town):
    return {row[0] for row in town.rows("SELECT status FROM messages WHERE channel = 'email'")}


def test_a_town_with_no_sendgrid_sends_by_its_relay_and_nothing_shows_as_delivered(
    make_town, relay
):
    town = make_town(**NO_SENDGRID, **relay.environ)
    town.report()
    (alert,) = relay.to(town.select_board)
    assert "R-2027-0001" in alert["Subject"] and "diesel" in alert.get_content()
    assert alert["Date"] and alert["Message-ID"] and alert["Auto-Submitted"] == "auto-generated"
    assert not town.sendgrid.requests and statuses(town) == {"sent"}
    assert "SendGrid" not in town.client.get("/healthz").text


def test_words_files_and_threads_come_through_the_relay_whole(relay):
    thread = f"<{'x' * 120}@example.org>"
    text, subject = f"Óleo\n.\n{'long ' * 400}\n", f"Óleo {'derramado ' * 20}\r\nBcc: x@example.org"
    file = File("confirmação.pdf", "application/pdf", bytes(range(256)))
    message = Outgoing(
        *(1, Channel.EMAIL, "pat@example.org", subject, text, False, (file,)),
        reply_to="spills+r1@town.example.org",
        in_reply_to=thread,
    )
    sender(relay).send_email(message)
    (mail,) = relay.mail
    assert mail["Subject"] == " ".join(subject.split()) and "Bcc" not in mail
    assert mail.get_body().get_content().replace("\r\n", "\n") == text
    assert dict(mail.raw_items())["In-Reply-To"] == thread
    assert mail["Reply-To"].addresses[0].addr_spec == message.reply_to
    (attached,) = mail.iter_attachments()
    assert (attached.get_filename(), attached.get_content()) == (file.filename, file.content)


def test_each_refusal_is_put_down_to_its_cause_and_names_no_address(relay):
    send = sender(relay).send_email
    for stage, answer, fault in [
        ("MAIL", "451 4.7.500 Busy", Fault.TEMPORARY),
        ("RCPT", "450 4.2.0 <{address}> greylisted", Fault.TEMPORARY),
        ("DATA", "432 4.3.2 Too many connections", Fault.TEMPORARY),
        ("MAIL", "550 5.7.60 May not send as this sender", Fault.TECHNICAL),
        ("RCPT", "530 5.7.0 Sign in first", Fault.TECHNICAL),
        ("RCPT", "550 5.7.1 <{address}>: Relaying denied", Fault.REJECTED),
        ("DATA", "554 5.7.1 Spam", Fault.REJECTED),
        ("MAIL", "552 5.3.4 Too large", Fault.REJECTED),
        ("RCPT", "550 5.1.1 <{address}> is unknown", Fault.PERMANENT),
    ]:
        relay.refusals = {stage: answer}
        found, detail = refusal_of(send)
        assert found is fault and answer[:9] in detail and "@" not in detail, answer
    assert refusal_of(sender(relay, SMTP_PORT=str(free_port())).send_email)[0] is Fault.TEMPORARY


@pytest.mark.parametrize("implicit_tls", [False, True])
def test_the_password_goes_only_to_a_relay_whose_certificate_is_trusted(
    certificate, monkeypatch, implicit_tls
):
    with FakeRelay(certificate, implicit_tls=implicit_tls) as relay:
        assert "certificate is not trusted" in refusal_of(sender(relay).send_email)[1]
        assert not relay.sign_ins
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate / "fullchain.pem"))
        fault, detail = refusal_of(sender(relay, SMTP_PASSWORD="wrong").send_email)
        assert fault is Fault.TECHNICAL and "535" in detail
        sender(relay).check()
        assert not relay.mail
        sender(relay).send_email(HELLO)
        assert len(relay.mail) == 1


def test_a_relay_that_offers_no_encryption_is_sent_nothing_unless_the_town_says_so(relay):
    assert "STARTTLS" in refusal_of(sender(relay, SMTP_SECURITY="starttls").send_email)[1]
    elsewhere = {"SMTP_HOST": "mail.town.example.org"}
    assert read_settings(elsewhere).smtp_security == "starttls"
    assert read_settings(elsewhere | {"SMTP_PORT": "465"}).smtp_security == "tls"
    for mistake, cause in [
        ({"SMTP_SECURITY": "none", "SMTP_PASSWORD": "secret"}, "unencrypted"),
        ({"SMTP_HOST": "mail.town.example.org:587"}, "port goes in SMTP_PORT"),
        ({"SMTP_PORT": "tls"}, "SMTP_PORT"),
        ({"SMTP_SECURITY": "yes"}, "starttls, tls or none"),
    ]:
        with pytest.raises(Refusal, match=cause):
            read_settings(elsewhere | mistake)


@pytest.mark.slow
def test_what_sendgrid_refuses_goes_by_the_relay_and_the_administrator_is_told(make_town, relay):
    town = make_town(**relay.environ)
    admin = town.staff(CHECKLIST, Role.ADMIN)
    town.report()
    assert not relay.mail
    town.everyone_acknowledges()

    town.sendgrid.fail(401)
    town.report("5 gallons of gasoline at 9 Beach St")
    assert "R-2027-0002" in relay.to(town.select_board)[0]["Subject"]
    assert statuses(town) == {"sent"}
    assert "went by the town's relay" in admin.open(CHECKLIST).section("#providers")
    town.everyone_acknowledges()
    town.advance(days=1)
    assert any("going by the relay" in each["Subject"] for each in relay.to(admin))

    town.sendgrid.recover()
    admin.submit("Send a drill now")
    assert "went by the town's relay" not in admin.open(CHECKLIST).section("#providers")


@pytest.mark.slow
def test_an_email_that_neither_will_take_waits_for_whichever_is_mended(make_town, relay):
    town = make_town(**relay.environ)
    town.sendgrid.fail(503)
    relay.refusals = {"RCPT": "550 5.7.1 Relaying denied"}
    town.report()
    assert statuses(town) == {"queued"}
    relay.refusals = {}
    town.advance(minutes=1)
    assert len(relay.to(town.select_board)) == 1


@pytest.mark.slow
def test_an_email_that_sendgrid_takes_and_then_drops_goes_by_the_relay_with_its_file(
    make_town, relay
):
    town = make_town(**relay.environ)
    town.report()
    signed = {"signed_by": "Pat Doe", "actions_taken": "Pads", "prevention": "A new hose"}
    town.api("POST", "/releases/R-2027-0001/confirmation", signed)
    taken = town.select_board.emails()[-1]

    def tell(**event):
        body = json.dumps([{"email": taken.to} | event]).encode()
        town.client.post("/webhooks/sendgrid/events", data=body, headers=town.sendgrid.sign(body))
        town.work()

    for _ in range(2):
        tell(event="dropped", reason="Recipient List over Package Quota", **taken.custom_args)
    (again,) = relay.to(town.select_board)
    assert again["Subject"] == taken.subject
    assert next(again.iter_attachments()).get_content().startswith(b"%PDF")
    # SendGrid knows nothing of what the relay took.
    tell(event="bounce", sg_event_id="late")
    assert {
        row[0] for row in town.rows("SELECT status FROM messages WHERE round LIKE '%/relay'")
    } == {"sent"}


@pytest.mark.slow
def test_the_checklist_asks_a_town_with_a_relay_for_nothing_of_sendgrids(make_town, relay):
    town = make_town(**NO_SENDGRID, **relay.environ)
    admin = town.staff(CHECKLIST, Role.ADMIN).submit("Try the credentials")
    assert "The mail relay accepts" in admin.section("#providers") and not relay.mail
    assert "Event Webhook" not in admin.text
    admin.submit("Send a drill now")
    town.everyone_acknowledges()
    assert_says(admin.open(CHECKLIST).section("#drill"), "Drill Done", "gives no receipt")


@pytest.mark.slow
def test_sendgrid_is_blamed_only_for_email_that_it_was_given(make_town, relay):
    alone = make_town(**NO_SENDGRID, **relay.environ)
    alone.staff(CHECKLIST, Role.ADMIN).submit("Send a drill now")
    alone.everyone_acknowledges()

    town = make_town(contacts={}, **relay.environ)
    admin = town.staff(CHECKLIST, Role.ADMIN)
    assert "went by the town's relay" not in admin.text
    town.sendgrid.fail(401)
    admin.submit("Send a drill now")
    assert "went by the town's relay" in admin.open(CHECKLIST).section("#providers")
    assert "SendGrid is not getting e-mail through" in admin.section("#drill")
    assert "Event Webhook" not in admin.section("#drill")
