"""The real SDKs, through `service.core.providers`, against the fakes; then the fakes themselves."""

import traceback
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pytest
import requests
from sendgrid.helpers.eventwebhook import EventWebhook
from twilio.request_validator import RequestValidator

from service import limits
from service.core.providers.configured import missing_settings, real_senders
from service.core.providers.sending import Channel, Fault, File, Outgoing, SendError
from service.core.settings import read_settings
from tests.support.fakes import FakeSendGrid, FakeTwilio
from tests.support.loopback import Answer
from tests.support.specs import load_spec

TEXT = Outgoing(7, Channel.SMS, "+19785550111", "", "Diesel at T Wharf, says Nguyễn")
EMAIL = Outgoing(8, Channel.EMAIL, "chief@example.org", "Diesel", "At T Wharf, says 王芳")
CALL_FORM = {"To": TEXT.address, "From": FakeTwilio.number, "Twiml": "<Response/>"}
TEXT_FORM = {"To": TEXT.address, "From": FakeTwilio.number, "Body": "Diesel"}
MAIL = {
    "personalizations": [{"to": [{"email": EMAIL.address}]}],
    "from": {"email": FakeSendGrid.from_email},
    "subject": "Diesel",
    "content": [{"type": "text/plain", "value": "At T Wharf"}],
}

either_channel = pytest.mark.parametrize("message", [TEXT, EMAIL], ids=["text", "email"])
needs_specs = pytest.mark.skipif(
    not (load_spec("twilio") and load_spec("sendgrid")), reason="the OpenAPI documents are absent"
)


@pytest.fixture
def twilio():
    with FakeTwilio() as fake:
        yield fake


@pytest.fixture
def sendgrid():
    with FakeSendGrid() as fake:
        yield fake


@pytest.fixture
def provider(message, twilio, sendgrid):
    return twilio if message.channel is Channel.SMS else sendgrid


@pytest.fixture
def settings(twilio, sendgrid):
    yield read_settings(twilio.environ | sendgrid.environ)
    assert twilio.violations + sendgrid.violations == []


def send(settings, message):
    return real_senders(settings, "Rockport")[message.channel](message)


def fault_of(settings, message):
    """The fault of a send that must fail, and whose traceback must be safe to log."""
    with pytest.raises(SendError) as raised:
        send(settings, message)
    logged = "".join(traceback.format_exception(raised.value))
    address = message.address.removeprefix("+1")
    for private in (address, settings.twilio_auth_token, settings.sendgrid_api_key):
        assert private not in logged
    return raised.value.fault


def accepted(provider):
    return provider.texts if isinstance(provider, FakeTwilio) else provider.emails


def ask_twilio(twilio, resource, form=None):
    url = f"{twilio.url}/2010-04-01/Accounts/{twilio.account_sid}{resource}.json"
    auth = (twilio.account_sid, twilio.auth_token)
    return requests.request("POST" if form else "GET", url, data=form, auth=auth, timeout=5)


def ask_sendgrid(sendgrid, mail):
    headers = {"Authorization": f"Bearer {sendgrid.api_key}"}
    return requests.post(f"{sendgrid.url}/v3/mail/send", json=mail, headers=headers, timeout=5)


def test_a_text_goes_out_from_the_towns_number(settings, twilio):
    sid = send(settings, TEXT)

    [text] = twilio.texts
    assert (text.sid, text.to, text.body) == (sid, TEXT.address, TEXT.text)
    assert text.params["From"] == twilio.number


def test_no_text_waits_ten_hours_in_twilios_queue(settings, twilio):
    send(settings, replace(TEXT, urgent=True))
    send(settings, TEXT)

    assert [text.params["ValidityPeriod"] for text in twilio.texts] == ["900", "3600"]


def test_a_text_too_long_for_twilio_loses_its_middle_and_keeps_its_link(settings, twilio):
    send(settings, replace(TEXT, text=f"R-2027-0001 {'x' * 2000} https://town.example/p/abc"))

    body = twilio.texts[0].body
    assert (len(body), body[:11], body.split()[-1]) == (
        1600,
        "R-2027-0001",
        "https://town.example/p/abc",
    )


def test_a_call_is_cut_only_if_its_twiml_would_be_too_long_and_keeps_its_ending(settings, twilio):
    settings = replace(settings, public_url="https://town.example/" + "spills/" * 40)
    for words in ("oil " * 800, "&" * 3000, "王" * 3000):
        send(settings, replace(TEXT, channel=Channel.VOICE, text=f"Alert. {words} Press 1."))

    spoken = [ElementTree.fromstring(call.twiml).findtext("Gather/Say") for call in twilio.calls]
    assert spoken[0].count("oil") == 800
    assert all(each.startswith("Alert.") and each.endswith("Press 1.") for each in spoken)
    assert max(len(call.twiml.encode()) for call in twilio.calls) <= 4000


def test_twilio_is_told_to_retry_receipts_and_key_presses(settings, twilio):
    send(settings, TEXT)
    send(settings, replace(TEXT, channel=Channel.VOICE))

    urls = [each.params["StatusCallback"] for each in twilio.texts + twilio.calls]
    urls.append(ElementTree.fromstring(twilio.calls[0].twiml).find("Gather").get("action"))
    assert [url.rpartition("/")[2] for url in urls] == ["7#rc=3&rp=ct,rt,5xx"] * 3


def test_twilios_region_and_edge_do_not_move_a_base_url(settings, twilio, monkeypatch):
    monkeypatch.setenv("TWILIO_REGION", "ie1")
    monkeypatch.setenv("TWILIO_EDGE", "dublin")

    assert send(settings, TEXT) == twilio.texts[0].sid


def test_texts_sent_at_once_each_get_their_own_sid(settings, twilio):
    send_text = real_senders(settings, "Rockport")[Channel.SMS]
    messages = [replace(TEXT, text=f"Text {number}") for number in range(24)]

    with ThreadPoolExecutor(8) as pool:
        sids = list(pool.map(send_text, messages))

    bodies = {text.sid: text.body for text in twilio.texts}
    assert [bodies[sid] for sid in sids] == [message.text for message in messages]


def test_an_email_carries_its_files_and_outbox_id_and_is_not_tracked(settings, sendgrid):
    file = File("record.pdf", "application/pdf", b"%PDF\x00\xff")

    message_id = send(settings, replace(EMAIL, files=(file,)))

    [email] = sendgrid.emails
    assert (email.message_id, email.to) == (message_id, EMAIL.address)
    assert (email.subject, email.text) == (EMAIL.subject, EMAIL.text)
    assert email.attachments == [("record.pdf", "application/pdf", b"%PDF\x00\xff")]
    assert email.custom_args == {"outbox_id": "8"}
    assert email.payload["tracking_settings"] == {
        "click_tracking": {"enable": False, "enable_text": False},
        "open_tracking": {"enable": False},
        "subscription_tracking": {"enable": False},
    }


def test_an_email_too_large_for_sendgrid_is_not_uploaded_and_a_scan_fits(settings, sendgrid):
    file = File("scan.pdf", "application/pdf", bytes(limits.SCAN_BYTES))

    assert fault_of(settings, replace(EMAIL, files=(file, file))) is Fault.REJECTED
    assert sendgrid.requests == 0
    sendgrid.answer_next(Answer(202, headers={"X-Message-Id": "taken"}))
    assert send(settings, replace(EMAIL, files=(file,))) == "taken"


@pytest.mark.parametrize(
    ("status", "code", "fault"),
    [
        (429, 20429, Fault.TEMPORARY),
        (400, 21611, Fault.TEMPORARY),
        (500, None, Fault.TEMPORARY),
        (502, None, Fault.TEMPORARY),
        (503, None, Fault.TEMPORARY),
        (400, 21211, Fault.PERMANENT),
        (400, 21614, Fault.PERMANENT),
        (400, 29999, Fault.REJECTED),
        (400, 21610, Fault.OPTED_OUT),
        (400, 21408, Fault.REJECTED),
        (400, 21609, Fault.TECHNICAL),
        (400, 20005, Fault.TECHNICAL),
        (400, 21606, Fault.TECHNICAL),
        (403, None, Fault.TECHNICAL),
        (404, 20404, Fault.TECHNICAL),
    ],
)
def test_each_twilio_error_has_its_fault(settings, twilio, status, code, fault):
    twilio.fail(status, code)

    assert fault_of(settings, TEXT) is fault
    assert (twilio.requests, twilio.texts) == (1, [])


@pytest.mark.parametrize(
    ("status", "blamed", "fault"),
    [
        (429, None, Fault.TEMPORARY),
        (500, None, Fault.TEMPORARY),
        (503, None, Fault.TEMPORARY),
        (400, None, Fault.PERMANENT),
        (400, "attachments.0.content", Fault.REJECTED),
        (413, None, Fault.REJECTED),
        (400, "from.email", Fault.TECHNICAL),
        (403, None, Fault.TECHNICAL),
    ],
)
def test_each_sendgrid_error_has_its_fault(settings, sendgrid, status, blamed, fault):
    sendgrid.fail(status, blamed)

    assert fault_of(settings, EMAIL) is fault
    assert (sendgrid.requests, sendgrid.emails) == (1, [])


def test_twilios_other_shape_of_error_is_read_too(settings, twilio):
    problem = {"type": "about:blank", "title": "Unsubscribed", "status": 400, "code": 21610}
    twilio.answer_next(Answer(400, problem))

    assert fault_of(settings, TEXT) is Fault.OPTED_OUT


def test_a_success_that_is_not_the_providers_own_is_temporary(settings, twilio, sendgrid):
    twilio.answer_next(Answer(201, "<html>Welcome</html>"))
    twilio.answer_next(Answer(201, {}))
    sendgrid.answer_next(Answer(200, "<html>Welcome</html>"))

    assert [fault_of(settings, each) for each in (TEXT, TEXT, EMAIL)] == [Fault.TEMPORARY] * 3


@either_channel
def test_wrong_credentials_are_a_technical_fault(settings, message):
    wrong = replace(settings, twilio_auth_token="stale-token", sendgrid_api_key="SG.stale-key")

    assert fault_of(wrong, message) is Fault.TECHNICAL


@either_channel
def test_a_provider_that_hangs_times_out(settings, provider, message):
    provider.hang()

    assert fault_of(replace(settings, provider_timeout_seconds=0.1), message) is Fault.TEMPORARY

    provider.wait_for(lambda: provider.requests == 1)
    provider.recover()
    send(settings, message)
    assert len(accepted(provider)) == 1


@either_channel
def test_a_late_answer_is_temporary_although_the_message_was_taken(settings, provider, message):
    provider.delay = 60

    assert fault_of(replace(settings, provider_timeout_seconds=0.1), message) is Fault.TEMPORARY
    provider.wait_for(lambda: accepted(provider))


@either_channel
def test_a_dropped_connection_is_temporary_and_the_sdk_does_not_retry(settings, provider, message):
    provider.drop()

    assert fault_of(settings, message) is Fault.TEMPORARY
    assert provider.requests == 1


@either_channel
def test_a_provider_that_is_not_listening_is_temporary(settings, provider, message):
    provider.close()

    assert fault_of(settings, message) is Fault.TEMPORARY


def test_a_provider_without_credentials_has_no_sender(sendgrid):
    settings = read_settings(sendgrid.environ | {"TWILIO_AUTH_TOKEN": "token"})

    assert set(real_senders(settings, "Rockport")) == {Channel.EMAIL}
    assert missing_settings(settings) == {"Twilio": ["TWILIO_ACCOUNT_SID", "TWILIO_FROM_NUMBER"]}


def test_a_fake_can_fail_one_address_a_set_number_of_times(settings, twilio):
    twilio.fail(500, to=TEXT.address, times=1)

    send(settings, replace(TEXT, address="+19785550112"))
    assert fault_of(settings, TEXT) is Fault.TEMPORARY
    send(settings, TEXT)

    assert [text.to for text in twilio.texts] == ["+19785550112", TEXT.address]


@needs_specs
def test_the_fakes_answers_fit_the_published_specs(twilio, sendgrid):
    text = ask_twilio(twilio, "/Messages", TEXT_FORM)
    call = ask_twilio(twilio, "/Calls", CALL_FORM)
    twilio.statuses[text.json()["sid"]] = ("undelivered", 30006)
    fetched_text = ask_twilio(twilio, f"/Messages/{text.json()['sid']}")
    fetched_call = ask_twilio(twilio, f"/Calls/{call.json()['sid']}")
    answers = [("twilio", answer) for answer in (text, call, fetched_text, fetched_call)]

    for name, answer in [*answers, ("sendgrid", ask_sendgrid(sendgrid, MAIL))]:
        operation = (answer.request.method, urlsplit(answer.url).path)
        assert answer.ok
        assert load_spec(name).check_response(*operation, answer.status_code, answer.content) == []
    assert (fetched_text.json()["error_code"], fetched_call.json()["status"]) == (30006, "queued")
    assert ask_twilio(twilio, "").json()["status"] == "active"


@needs_specs
def test_the_fakes_notice_a_request_that_breaks_the_spec(twilio, sendgrid):
    ask_twilio(twilio, "/Messages", TEXT_FORM | {"ValidityPeriod": "soon", "Colour": "red"})
    ask_sendgrid(sendgrid, MAIL | {"custom_args": {}, "mail_settings": {"sandbox": True}})

    assert (len(twilio.violations), len(sendgrid.violations)) == (2, 2)
    assert twilio.texts + sendgrid.emails == []


@pytest.mark.parametrize(
    ("resource", "form", "complaint"),
    [
        ("/Messages", TEXT_FORM | {"Body": "x" * 1601}, "over 1,600"),
        ("/Messages", TEXT_FORM | {"From": None}, "From is missing"),
        ("/Calls", CALL_FORM | {"Twiml": f"<Response>{'x' * 4000}</Response>"}, "over 4,000"),
        ("/Calls", CALL_FORM | {"Twiml": "<Response>oil & gas</Response>"}, "not well-formed"),
    ],
)
def test_the_fake_twilio_keeps_the_rules_that_its_spec_omits(twilio, resource, form, complaint):
    assert ask_twilio(twilio, resource, form).status_code == 400
    assert complaint in twilio.violations[0]


def test_the_fake_sendgrid_refuses_a_repeated_address(sendgrid):
    twice = {"to": [{"email": EMAIL.address}], "cc": [{"email": EMAIL.address.upper()}]}

    assert ask_sendgrid(sendgrid, MAIL | {"personalizations": [twice]}).status_code == 400
    assert "repeats an address" in sendgrid.violations[0]


def test_the_fake_sendgrid_sends_nothing_in_sandbox_mode(sendgrid):
    answer = ask_sendgrid(sendgrid, MAIL | {"mail_settings": {"sandbox_mode": {"enable": True}}})

    assert (answer.status_code, sendgrid.emails) == (200, [])


def test_the_sdks_accept_the_fakes_signatures(twilio, sendgrid):
    url, form = "https://town.example/hooks?id=7", {"From": TEXT.address, "Body": "王芳"}
    signature, timestamp = sendgrid.sign(b"[]\r\n").values()

    assert RequestValidator(twilio.auth_token).validate(url, form, twilio.sign(f"{url}#rc=3", form))
    assert EventWebhook(sendgrid.webhook_key).verify_signature("[]\r\n", signature, timestamp)
