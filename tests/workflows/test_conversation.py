"""What an answer says."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workflows.conversation import Heard, Known, Question, hear, next_question, whose
from workflows.triage import triage


@pytest.mark.parametrize(
    ("text", "responsible"),
    [
        ("MINE", True),
        ("it's ours", True),
        ("we accidentally spilled some", True),
        ("saw it", False),
        ("not mine, I was walking by", False),
        ("lo vi", False),
        ("I saw our tank leaking", None),
        ("chain saw leaked", None),
        ("call me", None),
    ],
)
def test_whose_spill_it_is_is_taken_only_from_plain_words(text, responsible):
    assert whose(text) is responsible


@pytest.mark.parametrize(
    ("asked", "text", "heard"),
    [
        (Question.WHOSE, "Yes", Heard(responsible=True, is_news=False)),
        (Question.WHERE, "no idea", Heard(is_news=False)),
        (Question.WHERE, "the old cannery", Heard(place="the old cannery")),
        (Question.WHERE, "it is diesel", Heard()),
        (Question.HOW_MUCH, "a small puddle", Heard(amount="a small puddle")),
        (Question.COMPANY, "I work for acme", Heard(company="acme", is_news=False)),
        (Question.COMPANY, "also gasoline", Heard()),
    ],
)
def test_an_answer_is_read_for_what_it_is_before_what_was_asked(asked, text, heard):
    assert hear(text, triage(text), Known(), asked) == heard


def test_each_question_is_asked_at_most_once():
    asked = []
    while question := next_question(Known(says_what=False), asked):
        asked.append(question)
    assert asked == ["where", "what", "how_much", "whose"]


@given(st.text(max_size=60), st.sampled_from([None, *Question]))
def test_a_text_that_names_diesel_in_a_sentence_always_reaches_responders(noise, asked):
    text = f"there is diesel leaking out of the tank as well. {noise}"
    assert hear(text, triage(text), Known(), asked).is_news
