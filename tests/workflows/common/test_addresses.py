from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workflows.common.addresses import (
    AddressError,
    is_textable,
    parse_email,
    parse_phone,
    show_phone,
)


@pytest.mark.parametrize(
    "typed",
    [
        "(978) 555-0142",
        "978.555.0142",
        "1 978 555 0142",
        "+19785550142",
        "tel:+1-978-555-0142",
        "(978)\u00a0555\u20110142",
        "\u202a(978) 555\u20110142\u202c",
        "\u200e+1 978\u200b555\u20130142\u200f\n",
        "９７８５５５０１４２",
    ],
)
def test_a_phone_number_is_stored_alike_however_it_was_typed_or_pasted(typed):
    assert parse_phone(typed) == "+19785550142"


@pytest.mark.parametrize("typed", ["", "555-0142", "911", "978-555-01422", "call me", "9" * 400])
def test_what_is_not_a_whole_number_is_refused_with_an_example(typed):
    with pytest.raises(AddressError, match="978-555-0142"):
        parse_phone(typed)


def test_an_extension_is_kept_and_shown():
    assert show_phone(parse_phone("(978) 555-0142 ext. 12")) == "978-555-0142 x12"


def test_a_foreign_number_is_kept_for_calling_back():
    assert show_phone(parse_phone("+44 20 7946 0958")) == "+442079460958"


@pytest.mark.parametrize(
    ("phone", "textable"),
    [
        ("+19785550142", True),
        ("+19785550142 x12", False),
        ("+19005550142", False),
        ("+14165550142", False),
        ("+18765550142", False),
        ("+442079460958", False),
        ("", False),
    ],
)
def test_only_an_ordinary_us_number_is_textable(phone, textable):
    assert is_textable(phone) is textable


@pytest.mark.parametrize(
    "typed",
    [" Pat@Example.ORG ", "\u200epat@example.org\u200b", "Pat Doe <pat@example.org>"],
)
def test_an_email_address_is_stored_alike_however_it_was_typed_or_pasted(typed):
    assert parse_email(typed) == "pat@example.org"


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "pat",
        "pat@example",
        "pat doe@example.org",
        "pat@example.org, lee@example.org",
        "pat@example.org\nBcc: lee@example.org",
    ],
)
def test_what_is_not_one_email_address_is_refused_with_an_example(typed):
    with pytest.raises(AddressError, match=r"pat@example\.org"):
        parse_email(typed)


@given(st.text() | st.text("0123456789+-() x", min_size=10, max_size=18))
def test_any_text_is_refused_or_gives_a_number_that_reads_back_the_same(typed):
    try:
        phone = parse_phone(typed)
    except AddressError:
        return
    assert parse_phone(show_phone(phone)) == phone


@given(st.text(max_size=8), st.text(max_size=8))
def test_an_accepted_email_address_is_safe_in_a_header(name, host):
    with suppress(AddressError):
        email = parse_email(f"{name}@{host}.example.org")
        assert email.isascii()
        assert email.split() == [email]
