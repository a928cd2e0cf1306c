"""Tank monitors and mailing lists. Every message here is invented."""

import pytest

from tests.support.mail import compose, deliver
from tests.support.town import assert_says, on_both_databases

MONITOR = "console@marina.example.net"
FORGED = {"dkim": "none", "return_path": "x@elsewhere.example"}
slow = pytest.mark.slow


def send(town, words, subject="Cove Marina", **fields):
    raw = compose(words, subject, MONITOR, Auto_Submitted="auto-generated")
    deliver(town, raw, sender=MONITOR, **fields)


def alarm(town, tank=1, lost="", **fields):
    now = town.clock.now()
    lines = f"8 Wharf Rd\n{now:%b %d, %Y %I:%M %p}\nT{tank}: DIESEL\nLEAK ALARM {lost}"
    send(town, f"{lines}\nVOLUME = {4000 - now.minute} GALS", **fields)


def count(town):
    return len(town.api("GET", "/releases"))


def waiting(town):
    return town.staff("/staff/board/other-texts").text


@slow
@on_both_databases
def test_a_repeated_alarm_is_one_report_and_a_tanks_level_is_not_its_loss(town):
    alarm(town)
    town.fire.expect_text("diesel", "amount unknown", "8 Wharf Rd")
    town.everyone_acknowledges()
    for _ in range(3):
        town.advance(minutes=10)
        alarm(town)
    town.expect_silence()
    assert count(town) == 1 and MONITOR not in waiting(town)

    alarm(town, tank=2)
    assert count(town) == 2
    town.advance(days=1)
    alarm(town)
    assert count(town) == 3


@slow
def test_a_growing_loss_reaches_responders_but_a_forged_one_changes_no_record(town):
    alarm(town, lost="5 gal lost")
    town.everyone_acknowledges()
    alarm(town, lost="40 gal lost")
    town.fire.expect_text("UPDATE", "40 gal")
    alarm(town, lost="50 gal lost", **FORGED)
    alarm(town, lost="60 gal lost", **FORGED)
    assert [each["gallons"] for each in town.api("GET", "/releases")] == [50, 40]
    assert "60 gal" in waiting(town)
    alarm(town, lost="500 gal lost", **FORGED)
    assert count(town) == 3


@slow
@pytest.mark.parametrize("has_paused", [True, False])
def test_an_alarm_that_was_called_off_pages_again_only_if_it_had_stopped(town, has_paused):
    alarm(town)
    town.everyone_acknowledges()
    town.fire.text("NO RELEASE 1")
    town.advance(minutes=10)
    alarm(town)
    assert count(town) == 1
    assert_says(waiting(town), "LEAK ALARM", "R-2027-0001")

    town.advance(minutes=61 if has_paused else 1)
    if not has_paused:
        send(town, "T1: DIESEL\nLEAK ALARM CLEARED")
    assert count(town) == 1
    alarm(town)
    assert count(town) == 2


@slow
@pytest.mark.parametrize(
    ("words", "pages"),
    [
        ("T1: DIESEL VOLUME = 4000 GALS\nLEAK TEST: PASS\nALL FUNCTIONS NORMAL", False),
        ("Spill kits 20% off! Our 55 gallon drum kits absorb diesel and gasoline.", False),
        ("T1: DIESEL LEAK TEST: PASS\nT2: GASOLINE LEAK TEST: FAIL", True),
        ("T1: DIESEL ALARM CLEARED\nT2: GASOLINE LEAK ALARM", True),
        ("Inventory report. 30 gallons of diesel ran into the harbor", True),
        ("The tank test passed. There is diesel all over the lot", True),
        ("We spilled 30 gallons of diesel. Bait is 20% off all week", True),
    ],
)
def test_a_machine_that_says_all_is_well_or_sells_something_pages_nobody(town, words, pages):
    send(town, words)
    assert count(town) == pages
