import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from service.town.contacts.duty_hours import HoursError, parse_hours, show_hours
from workflows.town.rota import DAY_MINUTES, Shift


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("Mon-Fri 08:00-16:00; Sat 8am-noon", "Mon-Fri 08:00-16:00; Sat 08:00-12:00"),
        ("Monday to Friday, 8 a.m. – 4:30 P.M.", "Mon-Fri 08:00-16:30"),
        ("M-F 0800-1600", "Mon-Fri 08:00-16:00"),
        ("Mon.-Fri.: 9-17", "Mon-Fri 09:00-17:00"),
        ("8am-4pm weekdays", "Mon-Fri 08:00-16:00"),
        ("weekdays 4pm-8am, weekends", "Mon-Fri 16:00-08:00; Sat-Sun 00:00-24:00"),
        (
            "Tues & Thurs 8a-12p and 1p-5p",
            "Tue 08:00-12:00, 13:00-17:00; Thu 08:00-12:00, 13:00-17:00",
        ),
        ("Fri-Mon 6pm-midnight", "Mon 18:00-24:00; Fri-Sun 18:00-24:00"),
        ("22:00-6:00", "Mon-Sun 22:00-06:00"),
        ("Sun 12am-12 noon", "Sun 00:00-12:00"),
        ("Sat; Sun 8am-8am", "Sat 00:00-24:00; Sun 08:00-08:00"),
        ("Sat all day", "Sat 00:00-24:00"),
        ("24/7", ""),
        ("every day 24 hours", ""),
        ("", ""),
    ],
)
def test_hours_are_read_as_people_write_them(typed, read):
    assert show_hours(parse_hours(typed)) == read


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("Mon-Fri 8-4", "morning or evening"),
        ("Mon 9:00-5:00", "morning or evening"),
        ("Mon 08:00-4:00", "morning or evening"),
        ("Mon 8-4pm", "morning or evening"),
        ("Mon 25:00-26:00", "not a time"),
        ("nights", "not a day"),
        ("Mon-Fri 8am-4pm; Sun closed", "not a day"),
        ("8am-4pm Mon, 9am-5pm Tue", "days before their times"),
        ("Mon 8am", "Write them like"),
        ("40", "Write them like"),
    ],
)
def test_unclear_hours_are_refused_with_the_cause(typed, cause):
    with pytest.raises(HoursError, match=cause):
        parse_hours(typed)


shifts = st.builds(
    lambda day, start, length: Shift(day, start, start + length),
    st.integers(0, 6),
    st.integers(0, DAY_MINUTES - 1),
    st.integers(1, DAY_MINUTES),
)


@given(st.frozensets(shifts, min_size=1, max_size=10))
def test_stored_hours_read_back_the_same(hours):
    assert parse_hours(show_hours(hours)) == hours


@given(st.lists(st.sampled_from(["mon", "-", "8", "24", "00", ":", "pm", " ", ";", "noon", "٣"])))
def test_any_text_is_either_read_or_refused(parts):
    with contextlib.suppress(HoursError):
        assert parse_hours("".join(parts))
