from datetime import date, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from workflows.conversation.release_day import day_said

#: A Tuesday.
TODAY = date(2027, 3, 2)
SAID = {
    "2027-03-02": (
        "TODAY",
        "just now",
        "this morning",
        "It happened this morning at 6",
        "Tuesday",
        "hoy",
    ),
    "2027-03-01": ("Yesterday.", "last night", "yesterday afternoon around 3:30 pm", "mon", "3/1"),
    "2027-02-26": ("Friday", "last friday night", "4 days ago", "Feb. 26th", "Fri 2/26", "2-26-27"),
    "2027-02-23": ("last Tuesday", "about a week ago", "2027-02-23", "on February 23, 2027"),
    "2026-12-30": ("12/30", "Dec 30"),
}
NO_DAY = (
    *("tomorrow", "3/5", "2/30", "13/1", "3/1/2026", "Thursday 2/26", "0000-01-01", "last week"),
    *("not today", "the tank was filled on Monday", "Sunset Ave", "Monday or Tuesday", "sunk", ""),
)


def test_a_day_is_read_as_people_text_it():
    expected = {text: day for day, texts in SAID.items() for text in texts}
    assert {text: str(day_said(text, TODAY)) for text in expected} == expected


def test_a_text_that_could_mean_another_day_gives_none():
    assert [text for text in NO_DAY if day_said(text, TODAY)] == []


@settings(max_examples=60)
@given(
    st.from_regex(
        r"(last |on )?((sun|feb|may|yesterday|[0-9]{1,4})[ /-]?){1,3}(weeks ago)?", fullmatch=True
    ),
    st.dates(date(2020, 1, 1), date(2040, 1, 1)),
)
def test_no_text_gives_a_day_ahead_or_long_past(text, today):
    assert today - timedelta(days=180) <= (day_said(text, today) or today) <= today
