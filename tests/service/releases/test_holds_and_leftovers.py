"""A hold takes back leave to discard, and a disposal says what it could not erase."""

import sqlite3
from contextlib import closing

import pytest

from service.core.journal.records import town_record
from service.core.outbox import queue
from service.core.outbox.models import Audience
from service.core.providers.sending import Channel
from service.releases.inbound_sms.answering import REPLY
from service.releases.retention import leave_to_discard
from service.toolkit.web.access import Role
from tests.service.releases.test_disposal import FORM, assert_nowhere, dispose, execute
from tests.stories.releases.test_retention import SMALL, harbor, morning, register, spill
from tests.support.town import assert_says, on_both_databases

__all__ = ["harbor"]
CONFIRM = "/staff/disposal/confirm?release=R-2027-0001"


def hold(town, reference, reason="Smith v. Town"):
    return town.staff("/staff/holds").submit("Place the hold", reference=reference, reason=reason)


@pytest.mark.slow
@on_both_databases
def test_a_hold_withdraws_leave_to_discard_once_and_lifting_gives_it_again(harbor, monkeypatch):
    town = harbor
    monkeypatch.setattr(leave_to_discard, "_LETTERS_A_TURN", 1)
    morning(town, "2030-03-20")
    town.operator.catch_up()
    hold(town, "R-2027-0002")
    town.advance(minutes=1)
    email = town.operator.expect_email("do not discard", "R-2027-0002")
    assert "R-2027-0001" not in email.text and "Smith" not in email.text
    town.operator.expect_text("do not discard", "R-2027-0002")
    desk = hold(town, "R-2027-0002", "Another matter")
    assert "withdraw the operator’s leave" in desk.open("/staff/releases/R-2027-0002").text
    morning(town, "2030-03-21")
    town.operator.expect_nothing()

    desk = town.staff("/staff/holds").submit("Lift it", **{"hold2-reason": "Settled"})
    desk.submit("Lift it", **{"hold1-reason": "Settled"})
    morning(town, "2030-03-22")
    town.operator.expect_email("no longer requires", "R-2027-0002")
    hold(town, "TOWN")
    town.advance(minutes=1)
    assert len(town.operator.emails()) == 2


def test_a_merge_into_a_held_facility_withdraws_leave_from_whoever_now_keeps_the_records(harbor):
    town, successor = harbor, harbor.stranger("0161")
    morning(town, "2030-03-20")
    town.operator.catch_up()
    execute(town, "DELETE FROM facility_people")
    kept = register(town, "Net Loft", successor)
    desk = town.staff(f"/staff/holds?facility={kept}").submit("Place the hold", reason="Suit")
    desk.open(f"/staff/facilities/{town.facility}/merge?into={kept}").submit("Merge them")
    town.advance(minutes=1)
    for person in (town.operator, successor):
        person.expect_email("do not discard", "R-2027-0001", "R-2027-0002")


@on_both_databases
def test_disposal_blanks_the_replies_to_its_reporters_stray_texts_and_nobody_elses(town):
    sender, other = town.stranger("0166"), town.stranger("0167")
    first = spill(town, reporter={"phone": sender.phone})
    with town.installation.writing() as tx:
        for person, words in ((sender, "About the quokka"), (other, "About the okapi")):
            route = queue.Route(Channel.SMS, person.phone, "a sender", Audience.REPORTER)
            queue.enqueue(tx, town_record(tx).id, REPLY, [queue.Draft(route, queue.Words(words))])
    morning(town, "2034-04-04")
    dispose(town, first)
    assert_nowhere(town, "quokka", "5550166")
    replies = town.rows("SELECT address, text FROM messages WHERE cause = 'reply' ORDER BY id")
    assert replies == [("", ""), (other.phone, "About the okapi")]


@pytest.mark.slow
def test_a_log_that_a_long_read_keeps_is_admitted_and_emptied_when_the_read_ends(town):
    spill(town, location="Quokka Lane")
    morning(town, "2034-04-04")
    admin, folder = town.staff(CONFIRM, Role.ADMIN), town.installation.settings.data_dir

    def is_on_disk():
        return any(b"Quokka" in each.read_bytes() for each in folder.glob("spillwire.db*"))

    with closing(sqlite3.connect(folder / "spillwire.db")) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM releases").fetchall()
        assert "log still holds" in admin.submit("Erase for good", **FORM).text
        town.advance(minutes=1)
        assert is_on_disk()
    town.advance(minutes=1)
    assert not is_on_disk()


@pytest.mark.slow
@on_both_databases
def test_the_disposal_pages_name_a_complaint_and_a_replaced_database_as_not_erased(town):
    town.browser().open("/complain").submit(
        "Send", description=SMALL, location="Quokka Lane", timing="now"
    )
    town.everyone_acknowledges()
    ((complaint,),) = town.rows("SELECT reference FROM records JOIN complaints USING (id)")
    (aside := town.installation.settings.data_dir / "replaced-20300101T000000Z-x").mkdir(
        parents=True
    )
    morning(town, "2034-04-04")
    admin = town.staff(CONFIRM, Role.ADMIN)
    assert_says(admin.text, f"Not erased: {complaint}", aside.name)
    admin.submit("Erase for good", **FORM)
    assert_says(admin.text, "disposed of: 1", f"Not erased: {complaint}", aside.name)
    assert "Quokka" in admin.open(f"/staff/complaints/{complaint}").text
