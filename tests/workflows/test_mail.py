"""What an e-mail says, and who sent it. Every message here is invented."""

import time
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.mail import REPLIES, SAMPLES, compose, sample
from workflows.mail import own_words, senders
from workflows.mail.html_text import read_html
from workflows.mail.mime import Mail
from workflows.mail.senders import Proof

NOW = datetime(2027, 3, 2, 15, tzinfo=UTC)
ALERT = SimpleNamespace(
    subject="HAZARDOUS spill", text="Place: 12 Main St\n\n20 gal of diesel", reply_to="r@x.test"
)
QUOTE = "On Tue, Mar 2, 2027 at 10:00 AM Sam <sam@x.test> wrote:\n"


@pytest.mark.parametrize("program", REPLIES)
@pytest.mark.parametrize(
    "words",
    [
        "ACK",
        "SIGN Pat Doe",
        "Pat",
        "Update: now 200 gal\nPlace: the pier",
        "Está peor.\nÉ muito óleo",
        "",
    ],
)
def test_only_what_was_typed_is_read_in_a_reply(program, words):
    mail = Mail(sample(program, NOW, words, ALERT))
    read = own_words.own_words(mail.text, mail.sender_name)

    assert read == words if words else "diesel" not in read
    assert not own_words.is_forward(mail.header("Subject"), mail.text)


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("Hi Bob,\n\nSTATUS\n\nThanks,\nPat", "STATUS"),
        ("Thanks!", "Thanks!"),
        ("MINE\nPat Doe, Harbor Fuel", "MINE"),
        ("ACK\n\nCapt. Sam Roe\nHazmat Unit\n37 Broadway\n978-555-0101", "ACK"),
        ("Oil here\nThanks,\nPat\nP.S. in the harbor", "Oil here\nP.S. in the harbor"),
        ("Oil here\nThanks\nIt is in the drain now", "Oil here\nIt is in the drain now"),
        ("Sent from my iPhone\ndiesel in the harbor at T Wharf", "diesel in the harbor at T Wharf"),
        (
            "Thank you\n\n40 gallons of diesel\n12 Main St",
            "Thank you\n\n40 gallons of diesel\n12 Main St",
        ),
        ("Hello,\nThanks,\n40 gallons of diesel", "Thanks,\n40 gallons of diesel"),
        ("Oil spill\n\n12 Main St\n978-555-0150", "Oil spill\n\n12 Main St\n978-555-0150"),
        (
            "Oil spill\n\nGranite Pier\nNorth side\n978-555-0150",
            "Oil spill\n\nGranite Pier\nNorth side\n978-555-0150",
        ),
        (
            "Details\n--\n40 gallons of diesel at 12 Main St",
            "Details\n40 gallons of diesel at 12 Main St",
        ),
        ("> 50 gallons of diesel spilled", "> 50 gallons of diesel spilled"),
        ("Date: today\nFrom: tank 2\nOil leak", "Date: today\nFrom: tank 2\nOil leak"),
        (f"{QUOTE}> Where is it?\nThe pier\n> How much?\n20 gal", "The pier\n20 gal"),
        (f"{QUOTE}> Diesel\n\nIt is worse", "It is worse"),
        ("CAUTION: This email originated from outside.\nOil in the drain", "Oil in the drain"),
        ("Oil here. If you got this message in error, delete it.", "Oil here."),
        (
            "Keep this e-mail confidential: my boss dumped oil",
            "Keep this e-mail confidential: my boss dumped oil",
        ),
        ("Óleo na rua\n\nEsta mensagem pode conter informação confidencial.", "Óleo na rua"),
        (
            f"{'We looked all around the yard and ' * 2}no\noil is in it",
            f"{'We looked all around the yard and ' * 2}no oil is in it",
        ),
    ],
)
def test_trimmings_go_and_sentences_stay(text, read):
    assert own_words.own_words(text, "Pat Doe") == read


def test_a_forwarded_form_keeps_its_lines_and_stops_at_our_own_message():
    heads = "From: Sam <sam@x.test>\nSent: Tuesday\nTo: DPW\nSubject: RE: Alarm\n"
    ours = "From: Spillwire <s@x.test>\nTo: Sam\nSubject: Acid\n\nAcid"
    text = f"FYI\n\n{heads}\nDate: today\nProduct: diesel\n\n{ours}"

    read = own_words.with_forwarded(text, "", lambda quoted: "Spillwire" in quoted)
    assert read == "FYI\n\nAlarm.\nDate: today\nProduct: diesel"


def test_html_gives_its_table_and_map_link_and_an_indent_is_no_quotation():
    html = (
        "<head><title>x</title><table><tr><td>Product</td><td>diesel &amp; oil</td></tr></table>"
        "<p>We saw this:</p><blockquote>20 gal<br>in the drain<br>by the shed</blockquote>"
        '<a href="https://maps.example/?q=42.6,-70.6">Here</a>'
    )
    assert read_html(html)[0].split("\n\n") == [
        "Product diesel & oil",
        "We saw this:",
        "20 gal\nin the drain\nby the shed",
        "Here https://maps.example/?q=42.6,-70.6",
    ]


@pytest.mark.parametrize(
    ("header", "address", "name"),
    [
        (b"Doe, Pat <Pat@Example.org>", "pat@example.org", "Pat"),
        (b"Jos\xe9 <j@example.org>", "j@example.org", "José"),
        (b"=?x-no?Q?Jos=E9?= <j@example.org>", "j@example.org", "José"),
        (b'"fire@example.org" <x@example.net>', "x@example.net", ""),
        (b"a@example.org, b@example.net", "", ""),
        (b"a@example.org\nFrom: b@example.net", "", ""),
        (b"<>", "", ""),
    ],
)
def test_a_sender_is_exactly_one_address(header, address, name):
    mail = Mail(b"From: %b\n\nOil" % header)

    assert (mail.sender, mail.sender_name, mail.text) == (address, name, "Oil")


@pytest.mark.parametrize(
    ("dkim", "spf", "return_path", "proof"),
    [
        ("{@dpw.example.org : pass}", "fail", "", Proof.DKIM),
        ("{@relay.test : fail, @Example.org : pass}", "none", "", Proof.DKIM),
        ("{@relay.test : pass}", "pass", "b@example.org", Proof.SPF),
        ("{@relay.test : pass}", "pass", "b@relay.test", Proof.NONE),
        ("{@ample.org : pass, @org : pass}", "none", "b@example.org", Proof.NONE),
        ("{@example.org : fail}", "pass", "b@example.org", Proof.NONE),
        ("", "", "", Proof.NONE),
    ],
)
def test_only_the_senders_own_domain_vouches(dkim, spf, return_path, proof):
    assert senders.proof_of("pat@dpw.example.org", dkim, spf, return_path) is proof


@pytest.mark.parametrize(
    ("headers", "is_automatic"),
    [
        ({"Auto_Submitted": "No (typed)"}, False),
        ({"Auto_Submitted": "auto-notified; x=y"}, True),
        ({"Precedence": "bulk"}, True),
        ({"subject": "Respuesta automática: Derrame"}, True),
        ({"subject": "Resposta automática: Vazamento"}, True),
        ({"subject": "Auto shop leaking oil"}, False),
        ({"subject": "Auto: oil leak at the garage"}, False),
        ({"sender": "no-reply@example.org"}, True),
        ({"sender": "noreen@example.org"}, False),
    ],
)
def test_automatic_mail_is_known_by_its_headers(headers, is_automatic):
    assert (
        senders.is_automatic(Mail(compose("x", **headers)), has_null_sender=False) is is_automatic
    )


def read_in_every_way(raw):
    mail = Mail(raw)
    said = [mail.sender, mail.sender_name, mail.header("Subject"), own_words.own_words(mail.text)]
    said.append(own_words.with_forwarded(mail.text, mail.sender_name, lambda _: False))
    said += [each.name for each in mail.enclosures]
    assert b"\0" not in "".join(said).encode()
    assert mail.arrived_at is None or mail.arrived_at.tzinfo
    senders.is_automatic(mail, has_null_sender=False)
    mail.rewritten(str.swapcase, with_files=False)
    return mail


@pytest.mark.slow
@pytest.mark.parametrize(
    "raw",
    [
        b"Content-Type: message/rfc822\n\n" * 3000 + b"diesel",
        b"Content-Type: multipart/mixed\n\ndiesel",
        b"Content-Type: text/plain; charset=hex\n\ndiesel",
        b"Content-Type: text/plain; charset*=x''%ff%00\nDate: 99 Foo 0\n\ndiesel",
        b"Content-Type: text/html\n\n<![x]>diesel" + b"<div><a href=" * 20_000,
        b"Subject: " + b"Re: [" * 5000 + b"\n\ndiesel\n" + b"a: b\n" * 50_000,
        b"\ndiesel\n" + (b"A" * 4000 + b"@ 1:11 mensaje \n") * 120,
        b"\ndiesel\n" + (b"A" * 70 + b"!\n\n") * 900,
        b"diesel, with no headers at all",
    ],
    ids=range(9),
)
def test_odd_mail_is_read_quickly(raw):
    began = time.process_time()

    assert "diesel" in read_in_every_way(raw).text
    assert time.process_time() - began < 3


@pytest.mark.slow
@settings(max_examples=150)
@given(st.sampled_from(sorted(SAMPLES.glob("*.eml"))), st.data())
def test_damaged_mail_never_fails_to_be_read(path, data):
    raw = bytearray(sample(path.stem, NOW, "ACK", ALERT))
    junk = st.binary(max_size=6) | st.sampled_from([b"\n", b"\n\n", b"=?", b"*=", b'"', b"\xff"])
    for _ in range(data.draw(st.integers(1, 8))):
        at = data.draw(st.integers(0, min(len(raw), 1500)))
        raw[at : at + data.draw(st.integers(0, 20))] = data.draw(junk)

    read_in_every_way(bytes(raw))
