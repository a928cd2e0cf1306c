"""What people type, read by the rules: nothing breaks a parser, and untidiness changes nothing."""

import math
from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.support.fuzzing import examples, jumbles, untidy
from tests.support.reading import READ
from workflows.common.addresses import AddressError, parse_email, parse_phone
from workflows.common.places import Pin, parse_pin
from workflows.conversation import keywords
from workflows.conversation.keywords import Command, named_by, parse_reply
from workflows.conversation.machine import TABLE, Move, Phase, Situation, hear
from workflows.conversation.questions import Question
from workflows.conversation.updates import Spill
from workflows.enforcement.provisions import Provision
from workflows.money import LARGEST, MoneyError, dollars, parse_money
from workflows.releases.facility_matching import address_key, name_key
from workflows.triage import HazardClass, gallons_in, pounds_in, triage


def untidily(texts, **options):
    """Pairs of a text and its untidy twin."""
    return texts.flatmap(lambda text: st.tuples(st.just(text), untidy(text, **options)))


# Reports and their amounts

REPORTS = (
    "about 20 gal of diesel ran into the catch basin",
    "1,200 gallons of heating oil, none reached the brook",
    "mud washed off our site into the street",
    "no oil, just 2.5 gallons of milk",
    "six bags of lime, 50 lb each, fell off the truck",
    "2 1/2 qts of 10w-30 on the ramp",
    "i don't know what it is but it's in the harbor",
    "derrame de gasolina, veinte galones",
    "what time does the dump open?",
)
ONES = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
ONES = ["", *f"{ONES} sixteen seventeen eighteen nineteen".split()]
TENS = ["", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
amount_words = jumbles("5", "1,200", "2.5", "1/2", "half", "a", "and", "hundred", "gal", "lb", "of")


def in_words(number):
    for size, name in ((1000, "thousand"), (100, "hundred")):
        if number >= size:
            return f"{in_words(number // size)} {name} {in_words(number % size)}".strip()
    return ONES[number] if number < 20 else f"{TENS[number // 10]} {ONES[number % 10]}".strip()


def gist(text):
    reading = triage(text)
    amounts = reading.gallons, reading.pounds
    return reading.hazard_class, reading.materials, amounts, reading.reached_water


@examples(40)
@given(untidily(st.sampled_from(REPORTS)))
@example(("20 gal of diesel", "2\u200b0 gal of die\u2060sel"))
def test_an_untidy_report_is_triaged_like_a_tidy_one_and_quoted_as_typed(texts):
    tidy, typed = texts
    assert gist(typed) == gist(tidy)
    assert all(each.words in typed for each in triage(typed).evidence)


@examples(30)
@given(st.integers(1, 99_999), st.sampled_from([str, "{:,}".format, "{}.0".format, in_words]))
def test_a_number_is_read_the_same_in_digits_or_in_words(number, written):
    assert gallons_in(f"we lost {written(number)} gallons of diesel") == number
    assert pounds_in(f"we lost {written(number)} pounds of lime") == number


@examples(20)
@given(st.integers(1, 999), st.sampled_from(["½", " ½", " 1/2", ".5", " and a half"]))
def test_a_half_is_added_however_it_is_written(whole, half):
    assert gallons_in(f"{whole}{half} gallons of paint") == whole + 0.5


@examples(20)
@given(st.integers(1, 500), st.integers(1, 500), st.sampled_from(["-", " to ", " or ", "–"]))
def test_a_range_gives_its_top(least, more, dash):
    assert gallons_in(f"{least}{dash}{least + more} gallons") == least + more


@examples(40)
@given(amount_words)
@example("²" + "9" * 400)
@example("²" + "9" * 5000 + " 1/2")
def test_any_words_give_no_amount_or_one_that_can_be_stored(words):
    for amount in (gallons_in(f"{words} gal"), pounds_in(f"{words} lb")):
        assert amount is None or 0 < amount < math.inf


# The conversation

ANSWERS = (
    *("yes", "no idea", "thank you", "not mine", "we spilled it", "i only saw it", "about 20"),
    *("not much", "at home", "it's another spill", "actually it is gasoline"),
)


PAINT = Spill(hazard_class=HazardClass.HAZARDOUS, materials=("paint",), location="1 Elm St")


def heard(text, asked, phase=Phase.ASKING):
    now = Situation(phase=phase, spill=PAINT, question=asked)
    return hear(text, keywords.parse_reply(text), now, READ)


@examples(40)
@given(untidily(st.sampled_from(ANSWERS)), st.sampled_from([None, *Question]))
@example(("not mine", "Not Mine"), Question.COMPANY)
@example(("thank you", "t\u00adhank  you"), None)
def test_an_untidy_answer_is_heard_like_a_tidy_one(texts, asked):
    tidy, typed = texts
    assert heard(typed, asked) == heard(tidy, asked)


@examples(30)
@given(jumbles(*ANSWERS, "Harbor Fuel Co", "12 Main St", "(1/2)"), st.sampled_from(Phase))
def test_any_text_has_a_move_and_none_signs_without_the_keyword(text, phase):
    assert TABLE[heard(text, None, phase), phase] is not Move.SIGN


# Replies and references

references = st.builds(
    "{}-{}-{:04d}".format, st.sampled_from("RSD"), st.integers(2000, 2099), st.integers(1, 99_999)
)
VERBS = {
    "ack": Command.ACKNOWLEDGE,
    "stand down": Command.STAND_DOWN,
    "no release": Command.NO_RELEASE,
    "status": Command.STATUS,
    "confirm": Command.CONFIRM,
}


@examples(40)
@given(st.sampled_from(sorted(VERBS)), references, st.data())
def test_a_command_finds_its_record_by_reference_or_number_however_untidy(verb, reference, data):
    letter, year, serial = reference.split("-")
    ways = [reference, f"{letter} {year} {int(serial)}", serial, f"#{int(serial)}"]
    reply = parse_reply(data.draw(untidy(f"{verb} {data.draw(st.sampled_from(ways))}")))
    others = [f"{letter}-{year}-{int(serial) + 1:04d}", f"{letter}-{year}-1{serial}"]
    assert reply.command is VERBS[verb]
    assert named_by(reply.target, [*others, reference]) == [reference]


@examples(40)
@given(jumbles(*VERBS, "R-2027-0012", "r", "2027", "12", "all", "Liked", "“"))
def test_any_reply_is_read_and_names_only_records_that_were_offered(text):
    offered = ["R-2027-0012", "S-2027-0003"]
    assert set(named_by(parse_reply(text).target, offered)) <= set(offered)


@pytest.mark.parametrize(
    ("phrase", "is_found"),
    [
        ("wrong number", lambda text: parse_reply(text).command is Command.WRONG_NUMBER),
        ("we can stand down", keywords.speaks_of_calling_off),
        ("do not disturb", lambda text: keywords.beyond_away_words(text) is not None),
        ("stop", lambda text: parse_reply(text).command is Command.STOP),
        ("see r-2027-0012", lambda text: parse_reply(text).target == "R-2027-0012"),
    ],
)
@examples(10)
@given(data=st.data())
def test_a_telling_phrase_is_found_however_untidy(phrase, is_found, data):
    assert is_found(data.draw(untidy(phrase)))


# Money

sums = st.integers(0, int(LARGEST * 100)).map(lambda cents: Decimal(cents).scaleb(-2))


@examples(30)
@given(sums, st.sampled_from([str, dollars, "$ {}".format, float]), st.data())
def test_a_sum_reads_back_to_the_cent_however_it_is_written_or_pasted(amount, written, data):
    assert parse_money(data.draw(untidy(str(written(amount))))) == amount


@examples(40)
@given(jumbles("$", "1", "250", ",", ".", "00", "005"))
@example("1²")
def test_any_text_is_refused_or_is_whole_cents_in_plain_digits(typed):
    with suppress(MoneyError):
        amount = parse_money(typed)
        assert 0 <= amount <= LARGEST and amount.as_tuple().exponent == -2
        assert not any(each.isalnum() and each not in "0123456789" for each in typed)


# Phones, e-mail addresses and pins

PHONES = ("({}) {}-{}", "{}.{}.{}", "1 {} {} {}", "+1{}{}{}", "{}\u2011{}\u2013{}")


@examples(20)
@given(st.integers(200, 999), st.integers(100, 199), st.sampled_from(PHONES), st.data())
def test_a_phone_is_stored_alike_however_untidy(area, line, form, data):
    typed = data.draw(untidy(form.format(area, 555, f"0{line}")))
    assert parse_phone(typed) == f"+1{area}5550{line}"


@examples(20)
@given(st.from_regex(r"[a-z0-9]{1,6}([.+_'-][a-z0-9]{1,6})?", fullmatch=True), st.data())
def test_an_email_address_is_stored_alike_however_untidy(name, data):
    form = data.draw(st.sampled_from(["{}", "Pat Doe <{}>"]))
    email = f"{name}@example.org"
    assert parse_email(data.draw(untidy(form.format(email)))) == email


@examples(40)
@given(jumbles("978", "555", "0142", "+44", "x", "tel:", ";phone-context=", "pat", "@example.org"))
def test_any_text_is_refused_or_gives_an_address_that_reads_back_the_same(typed):
    for parse in (parse_phone, parse_email):
        try:
            address = parse(typed)
        except AddressError:
            continue
        assert address.isascii() and parse(address) == address


@examples(20)
@given(st.floats(1e-9, 90), st.floats(-180, 180), st.none() | st.floats(0, 1e6))
def test_a_pin_reads_back_exactly(latitude, longitude, accuracy):
    assert parse_pin(f"{latitude}, {longitude},{accuracy}") == Pin(latitude, longitude, accuracy)


# Names that must be known again, since fines mount by party and by provision


@pytest.mark.parametrize(
    ("tidy", "key"),
    [
        ("The Conceição Fuel Co., Inc.", name_key),
        ("12 North Main Street, Rockport", address_key),
        ("Section 336-9(a)", lambda cited: Provision(of="bylaw", cited=cited).key),
    ],
)
@examples(10)
@given(data=st.data())
def test_a_name_is_known_again_however_untidy(tidy, key, data):
    assert key(data.draw(untidy(tidy))) == key(tidy)
