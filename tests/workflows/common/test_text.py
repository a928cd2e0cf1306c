import string
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workflows.common.text import TWO_SEGMENTS, clean, fit, one_line, septets, shorten, to_gsm

# GSM 03.38, written out apart from the code under test.
ESCAPED = set("^{}\\[~]|€")
GSM = ESCAPED | set(string.ascii_letters + string.digits + string.punctuation + " \n\r") - {"`"}
GSM |= set("£¥èéùìòÇØøÅåΔΦΓΛΩΠΨΣΘΞÆæßÉ¤¡ÄÖÑÜ§¿äöñüà")

any_text = st.text(st.characters(exclude_categories=()))
gsm_text = st.text(sorted(GSM), max_size=120)
long_text = st.builds(lambda text, times: text * times, any_text | gsm_text, st.integers(1, 40))


def alert(what, where):
    return f"HAZARDOUS: {what} at {where}. Call 978-555-0150. R-2027-0001"


@pytest.mark.parametrize("text", ["óleo no cais", "柴油泄漏", "تسرب نفط", "🛢️ 👩‍🚒", "<b>&amp;"])
def test_cleaning_keeps_every_script_and_emoji(text):
    assert clean(f" {text}\x00\r\n") == text


@given(any_text)
def test_cleaned_text_survives_utf8_and_xml(text):
    element = ElementTree.Element("Message")
    element.text = clean(text)
    parsed = ElementTree.fromstring(ElementTree.tostring(element, encoding="utf-8"))
    assert (parsed.text or "") == clean(text)


@given(any_text, st.sampled_from("\r\n\x85\u2028"), any_text)
def test_one_line_cannot_break_out_of_a_header(before, line_break, after):
    assert len(one_line(before + line_break + after).splitlines()) <= 1


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ("“Joe’s” — dock…", '"Joe\'s" - dock...'),
        ("São João café", "Sao Joao café"),
        ("1½ gal", "1 1/2 gal"),
        ("oil 🛢️ leak", "oil leak"),
        ("柴油 at T Wharf", "? at T Wharf"),
    ],
)
def test_a_text_message_gets_the_nearest_gsm_characters(typed, sent):
    assert to_gsm(typed) == sent


@given(any_text)
def test_any_text_becomes_gsm_and_then_stays_as_it_is(text):
    converted = to_gsm(text)
    assert set(converted) <= GSM
    assert septets(converted) == sum(2 if c in ESCAPED else 1 for c in converted)
    assert to_gsm(converted).split() == converted.split()


@given(gsm_text, st.integers(0, 150))
def test_shortening_keeps_the_beginning_within_the_room_and_marks_the_cut(text, room):
    short = shorten(text, room)
    assert septets(short) <= room
    if septets(text) <= room:
        assert short == text
    elif short:
        assert short.endswith("...")
        assert text.startswith(short[:-3])


@given(long_text, long_text)
def test_an_alert_fits_two_segments_whatever_was_typed(what, where):
    sent = alert(**fit(alert, {"what": what, "where": where}, TWO_SEGMENTS))
    assert set(sent) <= GSM
    assert septets(sent) <= 2 * 153


def test_a_long_story_is_cut_at_a_word_before_the_place_is_touched():
    parts = fit(alert, {"what": "diesel everywhere " * 100, "where": "12 Main St"}, TWO_SEGMENTS)
    assert parts["where"] == "12 Main St"
    assert parts["what"].endswith(("diesel...", "everywhere..."))
    assert len(alert(**parts)) > TWO_SEGMENTS - 20
