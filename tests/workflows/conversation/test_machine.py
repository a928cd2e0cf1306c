"""The conversation's rules, on many wordings of each kind. The stories play them whole."""

from dataclasses import replace

import pytest

from tests.support.reading import READ
from workflows.conversation import updates
from workflows.conversation.keywords import parse_reply
from workflows.conversation.machine import TABLE, Heard, Move, Phase, Situation, hear
from workflows.conversation.questions import Answered, Question, answer_to, next_question
from workflows.conversation.updates import Spill, Weight
from workflows.triage import HazardClass

DIESEL = Spill(
    hazard_class=HazardClass.HAZARDOUS, materials=("diesel",), location="12 Main St"
).with_amount("50 gallons")
MUD = replace(DIESEL, hazard_class=HazardClass.NONHAZARDOUS, materials=("mud",))
WITH_A_REPORT = [phase for phase in Phase if phase is not Phase.NONE]


def move(text, phase=Phase.OPEN, spill=DIESEL, **more):
    is_mid_answer = phase in (Phase.WRITING, Phase.SIGNING)
    more = {"is_stale": phase is Phase.QUIET, "is_mid_answer": is_mid_answer} | more
    now = Situation(phase=phase, spill=spill, **more)
    return TABLE[hear(text, parse_reply(text), now, READ), phase]


def weight(text, spill=DIESEL):
    return updates.weigh(text, spill, updates.after(text, spill, READ), READ)


def test_the_table_is_whole_and_only_keywords_sign_settle_or_leave():
    assert len(TABLE) == len(Heard) * len(Phase)
    binding = {
        Move.SIGN: Heard.SIGN,
        Move.SETTLE: Heard.MINE_OR_SAW,
        Move.LEAVE: Heard.WRONG_NUMBER,
    }
    assert {(m, heard) for (heard, _), m in TABLE.items() if m in binding} == set(binding.items())
    assert [phase for (_, phase), m in TABLE.items() if m is Move.SIGN] == [Phase.SIGNING]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("SIGN Robert I. Smith", "Robert I. Smith"),
        ("sign pat doe", "pat doe"),
        ("Sign: José O'Neil-Ruiz Jr.", "José O'Neil-Ruiz Jr."),
        ("SIGN Will May.", "Will May"),
        ("ok sign Pat Doe thanks", "Pat Doe"),
        ("SIGN Pat Doe, Harbor Fuel", "Pat Doe, Harbor Fuel"),
        ("SIGN Ed Wu.", "Ed Wu"),
        *((text, "") for text in ("SIGN", "sign it", "Sign please", "SIGN your full name")),
        *((text, "") for text in ("sign how?", "Sign is posted", "sign tomorrow", "SIGN 123")),
        *((text, "") for text in ("Sign for what", "sign? no", "sign Pat Doe?")),
    ],
)
def test_sign_takes_a_name_and_nothing_else(text, name):
    assert parse_reply(text).rest == name
    assert name == "" or move(text, Phase.SIGNING) is Move.SIGN


@pytest.mark.parametrize(
    "text",
    [
        *("Put down pads", "Called Clean Harbors", "CONFIRM", "Nevermind", "Robert I. Smith"),
        *("yes", "ok", "Signed Pat Doe", "Signs are up", "I'll sign later", "don't sign", "👍"),
        "sign Pat Doe gasoline leaking",
    ],
)
def test_other_words_do_not_sign(text):
    assert move(text, Phase.SIGNING) is not Move.SIGN


@pytest.mark.parametrize("phase", WITH_A_REPORT)
@pytest.mark.parametrize(
    "text",
    [
        "still leaking, now 200 gallons and it reached the storm drain",
        "it's still leaking",
        "it is getting bigger",
        "actually more like 300 gallons",
        "the spill has reached the harbor",
        "we can't stop the leak",
        "It wasn't me that spilled it, but it is getting bigger",
    ],
)
def test_worse_news_is_heard_in_every_phase(text, phase):
    assert move(text, phase) is Move.JOIN and weight(text) is Weight.WORSE


@pytest.mark.parametrize(
    "text",
    [
        *("another 10 gallons came out", "there is antifreeze in it too", "its in the catch basin"),
        *("won't stop", "there is diesel coming out again", "spreading fast", "sigue saliendo"),
        "a man has passed out",
    ],
)
def test_these_are_worse_too(text):
    assert move(text) is Move.JOIN and weight(text) is Weight.WORSE


@pytest.mark.parametrize(
    "text",
    [
        *("The diesel is all cleaned up now, thanks", "no longer leaking", "we stopped the leak"),
        *("Replaced the hose that was leaking", "pumped into a 55 gallon drum", "all contained"),
        *("put booms down to keep it from spreading", "recovered about 5 gallons with pads"),
        *("I'll be here until six", "my boss is on the way", "sorry for the trouble", "kk"),
        *("the oil is mopped up", "Fixed it so it won't leak again", "Pat Doe", "lol"),
    ],
)
def test_all_clears_and_asides_change_nothing_and_wake_nobody(text):
    assert move(text) in (Move.JOIN, Move.SILENCE, Move.REPEAT)
    assert updates.after(text, DIESEL, READ) == DIESEL and weight(text) is Weight.ASIDE


@pytest.mark.parametrize(
    ("text", "change"),
    [
        ("meant 20 not 50", {"gallons": 20}),
        ("20 gallons not 50", {"gallons": 20}),
        ("not 50, 5", {"gallons": 5}),
        ("sorry, 5 gal", {"gallons": 5}),
        ("I meant 15", {"gallons": 15}),
        ("it was only about 2 gallons", {"gallons": 2}),
        ("about 20 gallons", {"gallons": 20}),
        ("now 1,200 gallons", {"gallons": 1200}),
        ("10 more gallons came out", {"gallons": 60}),
        ("meant 14 not 12", {"location": "14 Main St"}),
        ("45 South St", {"location": "45 South St"}),
        ("actually it's at 9 Granite St", {"location": "9 Granite St"}),
        ("not 12 Main St, 21 Main St", {"location": "21 Main St"}),
        ("it's gasoline not diesel", {"materials": ("gasoline",)}),
        ("sorry, it is kerosene", {"materials": ("kerosene",)}),
        ("actually there is paint in it too", {"materials": ("paint", "diesel")}),
        ("it was milk, not diesel", {"materials": ("milk",)}),
        ("it has not reached the drain", {"reached_water": False}),
        ("it is now running down Broadway", {}),
        ("actually we put sand on it", {}),
        ("not sure if the diesel is ours", {}),
        ("by the church", {}),
    ],
)
def test_a_correction_changes_that_fact_and_no_other(text, change):
    after = updates.after(text, DIESEL, READ)
    assert replace(after, amount="") == replace(DIESEL, amount="", **change)
    assert updates.how_much(after.amount, after.gallons, after.pounds) == after.amount
    assert move(text) is Move.JOIN


@pytest.mark.parametrize(
    ("text", "hazard_class"),
    [
        ("there is hydraulic oil in it too", "hazardous"),
        ("now there are dead fish", "unknown"),
        ("a drum of zorbex is leaking as well", "unknown"),
        *((text, "nonhazardous") for text in ("about 80 gallons", "kk", "it's from our site")),
        *((text, "nonhazardous") for text in ("Hired Zorbex to sweep, all cleaned up", "acme")),
    ],
)
def test_later_words_raise_a_harmless_spill_only_by_a_new_sign(text, hazard_class):
    assert updates.after(text, MUD, READ).hazard_class == hazard_class


@pytest.mark.parametrize(
    ("text", "phase"),
    [
        *((text, Phase.OPEN) for text in ("SPILL DIESEL AT 45 SOUTH ST", "SPILL diesel", "SPILL")),
        *(
            (text, Phase.OPEN)
            for text in ("diesel at 45 South St", "sewage coming out of a manhole")
        ),
        ("sorry to bother you, there's diesel leaking at 45 South St", Phase.OPEN),
        ("we have another spill", Phase.WRITING),
        ("gasoline leaking at 30 Broadway", Phase.SIGNING),
        ("diesel spill", Phase.QUIET),
        ("The diesel truck just rolled over", Phase.QUIET),
        ("diesel spilled at 12 Main St, we put pads down", Phase.QUIET),
        ("paint leaking from a van at 3 Dock Sq", Phase.TYPED),
    ],
)
def test_another_hazard_another_place_or_a_spill_told_afresh_is_a_new_report(text, phase):
    assert move(text, phase) is Move.REPORT


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The diesel is all cleaned up now, thanks", Move.JOIN),
        ("we cleaned up the diesel spill yesterday", Move.JOIN),
        ("it was 30 gallons", Move.JOIN),
        ("It's the neighbor's", Move.JOIN),
        ("45 South St", Move.LIST),
        ("the pothole on Broadway is getting bigger", Move.LIST),
        ("Sign is down on Main St", Move.LIST),
        ("when is trash pickup?", Move.LIST),
    ],
)
def test_days_later_only_words_that_refer_to_the_report_join_it(text, expected):
    assert move(text, Phase.QUIET) is expected


@pytest.mark.parametrize(
    "text",
    [
        *("What is this?", "Please stop", "??", "What spill?", "who is this", "leave me alone"),
        *("I didn't report any spill", "I know nothing about a spill", "yes", "not me", "huh"),
    ],
)
def test_a_stranger_gets_an_explanation(text):
    assert move(text, Phase.TYPED) is Move.EXPLAIN


@pytest.mark.parametrize("phase", WITH_A_REPORT)
@pytest.mark.parametrize(
    "text", ["WRONG NUMBER", "sorry, wrong number", "wrong number, not my spill"]
)
def test_the_way_out_works_in_every_phase(text, phase):
    assert move(text, phase) is Move.LEAVE


@pytest.mark.parametrize(
    ("asked", "text", "answered"),
    [
        (Question.WHERE, "the old cannery", Answered(location="the old cannery")),
        (Question.WHERE, "millbrook", Answered(location="millbrook")),
        (
            Question.WHERE,
            "Cape Oil Co",
            Answered(location="Cape Oil Co", facility_name="Cape Oil Co"),
        ),
        (Question.HOW_MUCH, "about 15", Answered(amount="15 gallons")),
        (Question.HOW_MUCH, "a small puddle", Answered(amount="a small puddle")),
        (Question.COMPANY, "I work for acme", Answered(facility_name="acme")),
        (Question.COMPANY, "Harbor Fuel", Answered(facility_name="Harbor Fuel")),
        (Question.COMPANY, "my house", Answered(is_home=True)),
        *((Question.WHERE, text, None) for text in ("no idea", "it is diesel", "dead fish", "no")),
        *((Question.COMPANY, text, None) for text in ("also gasoline", "no", "we put pads down")),
    ],
)
def test_an_answer_is_read_for_what_it_is_before_what_was_asked(asked, text, answered):
    assert answer_to(asked, text, READ(text), None) == answered


def test_no_question_is_asked_more_than_twice():
    asked = []
    while question := next_question({Question.WHOSE, Question.WHERE}, asked):
        asked.append(question)
    assert asked == ["where", "where", "whose", "whose"]


@pytest.mark.parametrize(
    ("account", "change"),
    [
        ("200 gallons of diesel leaked. We called the office", {}),
        ("20 gallons of diesel leaked", {"gallons": 20}),
        ("200 gallons of gasoline leaked", {"materials": ("gasoline",)}),
        ("200 gallons of diesel leaked into the drain", {"reached_water": True}),
    ],
)
def test_a_story_told_over_changes_only_what_was_edited(account, change):
    after = updates.retold(account, ["200 gallons of diesel leaked"], DIESEL, READ)
    assert replace(after, amount="") == replace(DIESEL, amount="", **change)
