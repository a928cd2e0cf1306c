"""Commands as people type them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workflows.conversation.keywords import Command, named_by, parse_reply

ACK = Command.ACKNOWLEDGE


@pytest.mark.parametrize(
    ("text", "command", "target"),
    [
        ("ack", ACK, ""),
        (" Ack 12. ", ACK, "12"),
        ("ACK#12", ACK, "12"),
        ("ack12", ACK, "12"),
        ("12 ack", ACK, "12"),
        ("ＡＣＫ １２", ACK, "12"),
        ("ack r 2027 12", ACK, "R-2027-0012"),
        ("ACK R\u20112027\u200b\u20110012 - Sent from my phone", ACK, "R-2027-0012"),
        ("ack 2027-0012", ACK, "0012"),
        ("Acknowledged, on our way to R-2027-0012", ACK, "R-2027-0012"),
        ("ACK 5 min out", ACK, ""),
        ("ack 10-4", ACK, ""),
        ("ACK\n978-555-0199", ACK, ""),
        ("ack - Engine 2", ACK, ""),
        ("ack?", None, ""),
        ("can't ack right now", None, ""),
        ("Ackerman Rd oil spill", None, ""),
        ("acid in the drain", None, ""),
        ("Stand down 12", Command.STAND_DOWN, "12"),
        ("stand down?", None, ""),
        ("do not stand down", None, ""),
        ("No release.", Command.NO_RELEASE, ""),
        ("no release valve on the tank", None, ""),
        ("status?", Command.STATUS, ""),
        ("Cancel", Command.STOP, ""),
        ("stop the oil", None, ""),
        ("Loved “Reply ACK 12”", Command.TAPBACK, ""),
        ("👍 to “ACK 12”", Command.TAPBACK, ""),
        ("SPILL", Command.SPILL, ""),
        ("spilled oil", None, ""),
        ("Confirm please", Command.CONFIRM, ""),
        ("please confirm 12, thanks", Command.CONFIRM, "12"),
        ("status pls", Command.STATUS, ""),
        ("What's the status?", Command.STATUS, ""),
        ("confirm it is diesel", None, ""),
        ("It's mine.", Command.MINE, ""),
        ("not mine", None, ""),
        ("I saw it happen from my car", None, ""),
        ("change 2", Command.CHANGE, "2"),
        ("back of the shop", None, ""),
        ("PREVENTION new hose", Command.PREVENTION, ""),
        ("Prevent it spreading", None, ""),
    ],
)
def test_a_reply_is_read_as_it_was_meant(text, command, target):
    reply = parse_reply(text)
    assert (reply.command, reply.target) == (command, target)


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("ACK 1 2", ("1", "2")),
        ("ack 1,2 and 3 thanks", ("1", "2", "3")),
        ("ACK 1 & S2", ("1", "S2")),
        ("ack 1 ack 2", ("1", "2")),
        ("ACK R-2027-0001, R-2027-0002", ("R-2027-0001", "R-2027-0002")),
        ("ACK 1 2 engines", ("1",)),
        ("ACK 12 2 en route", ("12",)),
        ("ACK 12 5 min out", ("12",)),
    ],
)
def test_ack_takes_a_list_of_numbers_and_no_count(text, targets):
    assert parse_reply(text).targets == targets


def test_digits_mean_the_serial_number_before_they_mean_its_ending():
    references = ["R-2027-0112", "R-2027-0012", "S-2027-0003"]
    assert named_by("12", references) == ["R-2027-0012"]
    assert named_by("12", references[:1]) == ["R-2027-0112"]
    assert named_by("R-2027-0003", references) == []


@given(st.text())
def test_nothing_quoted_in_a_tapback_is_a_command(quoted):
    assert parse_reply(f"Liked “{quoted}”").command is Command.TAPBACK


@given(st.integers(1, 9999), st.text(" .,!\n\u200b", max_size=4), st.sampled_from(["ack", "ACK"]))
def test_punctuation_around_the_number_changes_nothing(number, noise, verb):
    reply = parse_reply(f"{verb} {noise}{number}{noise}")
    assert (reply.command, reply.target) == (ACK, str(number))
