"""One visitor cannot use up what the whole town's public forms are allowed."""

from datetime import timedelta

from service import limits
from service.toolkit.photos import reasons
from tests.stories.enforcement.test_complaints import complain
from tests.stories.enforcement.test_exemptions import POOL, send
from tests.stories.releases.test_photos import chosen, photo
from tests.stories.wetlands.test_applying import apply
from tests.support.town import MUD, on_both_databases

NEIGHBOUR = "203.0.113.2"


def failures(town):
    return [reason for (reason,) in town.rows("select failure from photos order by id")]


@on_both_databases
def test_one_address_or_number_has_only_its_share_of_photos(town, monkeypatch):
    monkeypatch.setattr(limits, "PHOTO_BYTES_PER_DAY", 4.5 * limits.MEGABYTE)
    monkeypatch.setattr(limits, "PHOTO_BYTES_PER_SENDER_PER_DAY", 1.5 * limits.MEGABYTE)
    town.fill_in_form(MUD, photos=chosen(photo(), photo(color="blue")))
    complain(town, photos=chosen(photo()))
    for color in ("red", "blue"):
        town.reporter.text(MUD, **town.twilio.mms(town.twilio.add_media(photo(color=color))))
    town.fill_in_form(MUD, NEIGHBOUR, photos=chosen(photo()))
    assert failures(town) == ["", reasons.NO_ROOM, reasons.NO_ROOM, "", reasons.NO_ROOM, ""]


@on_both_databases
def test_a_visitor_who_fills_the_room_for_held_photos_loses_only_their_own(town, monkeypatch):
    monkeypatch.setattr(limits, "HELD_PHOTO_BYTES", 300_000)
    neighbour = complain(town, "", NEIGHBOUR, 422, photos=chosen(photo()))
    for number in range(3):
        complain(town, "", status=422, photos=chosen(b"a%d" % number, b"b%d" % number))
    assert len(town.rows("select * from held_photos")) == 3
    assert "One photo came with it" in neighbour.submit("Send", description="Leaves").text


def test_one_visitor_cannot_use_up_everyones_receipts(town, monkeypatch):
    monkeypatch.setattr(limits, "TYPED_MESSAGES_PER_DAY", 3)
    monkeypatch.setattr(limits, "TYPED_MESSAGES_PER_NETWORK_PER_DAY", 1)
    for number in range(2):
        town.fill_in_form(MUD, reporter_email=f"report{number}@example.org")
        complain(town, email=f"complaint{number}@example.org")
    town.fill_in_form(MUD, NEIGHBOUR, reporter_email=town.reporter.email)
    town.reporter.expect_email("R-2027-0003")


def test_one_visitor_cannot_use_up_the_days_notices_or_filings(town, monkeypatch):
    monkeypatch.setattr(limits, "EXEMPTIONS_PER_NETWORK_PER_DAY", 1)
    monkeypatch.setattr(limits, "WETLANDS_FILINGS_PER_NETWORK_PER_DAY", 1)
    for status, address in ((200, "203.0.113.1"), (422, "203.0.113.1"), (200, NEIGHBOUR)):
        send(town, "pool", POOL, status, address)
        apply(town, status=status, sender=address)
        town.clock.instant += timedelta(hours=2)


def test_all_of_one_visitors_shares_leave_room_for_others():
    receipts = 2 * limits.EXEMPTIONS_PER_NETWORK_PER_DAY
    filings = limits.WETLANDS_FILINGS_PER_NETWORK_PER_DAY
    typed = receipts + 2 * filings + 2 * limits.TYPED_MESSAGES_PER_NETWORK_PER_DAY
    assert receipts < min(limits.EXEMPTION_RECEIPTS_PER_DAY, limits.EXEMPTIONS_PER_DAY)
    assert filings < limits.WETLANDS_FILINGS_PER_DAY
    assert typed < limits.TYPED_MESSAGES_PER_DAY
    assert limits.PLAN_BYTES_PER_NETWORK_PER_DAY < limits.PLAN_BYTES_PER_DAY
    assert limits.PHOTO_BYTES_PER_SENDER_PER_DAY < limits.PHOTO_BYTES_PER_DAY
    assert limits.PHOTO_BYTES_PER_SENDER_PER_30_DAYS < limits.PHOTO_BYTES_PER_30_DAYS
