"""Harm that must page, what must stay on the board, and photos that must be kept or owned up to."""

import hashlib
import io
import zipfile
from contextlib import closing

import pytest

from service import limits
from service.releases.responders.drills import start_drill
from service.toolkit.photos import intake
from tests.promises.snapshot import SCHEMAS
from tests.promises.test_databases import load
from tests.stories.desk.test_board import references
from tests.stories.enforcement.test_cases import CASE, open_case
from tests.stories.enforcement.test_complaints import complain
from tests.stories.releases.test_no_room import leave_free
from tests.stories.releases.test_photos import chosen, photo
from tests.support.town import MUD, assert_says, on_both_databases

FOUND = {"inspector": "Lee", "ground": "no_entry", "findings": "Suds at the outfall"}
ZORBEX = "drum of zorbex leaking into the brook"


def test_a_reporters_no_stands_for_an_unknown_name_and_falls_to_signs_of_harm(town):
    town.fill_in_form(ZORBEX, claim="nonhazardous")
    town.fire.expect_nothing()
    assert "Check the class" in town.staff().section("#decisions")
    town.fill_in_form(f"{ZORBEX}, fumes, two people are sick", claim="nonhazardous")
    town.fire.expect_text("R-2027-0002")


def test_a_complaint_with_no_timing_pages_unless_its_words_say_that_it_is_over(town):
    complain(town, "Someone dumped something in the drain", seen_when="last month")
    town.fire.expect_nothing()
    page = complain(town, "Truck is dumping drums of green liquid into the brook, dead fish")
    assert "Phone dispatch now" in page.text
    town.fire.expect_text("R-2027-0001")
    complain(town, "man collapsed next to the manhole")
    town.fire.expect_text("R-2027-0002")
    assert "someone may be in danger" in town.staff("/staff/complaints/Q-2027-0003").text


@on_both_databases
def test_what_nobody_dealt_with_stays_on_the_board_but_a_drill_only_for_a_week(town):
    town.report("Some zorblax got out", hazard="nonhazardous")
    town.report(reporter={"responsible": False})
    town.everyone_acknowledges()
    town.report()
    town.fire.text("NO RELEASE R-2027-0003")
    town.report()
    with town.installation.writing() as tx:
        start_drill(tx, "a test")
    assert references(town.staff(), "#unanswered") == ["D-2027-0001", "R-2027-0004"]
    assert len(town.rows("SELECT DISTINCT alert_id FROM pages WHERE is_awaited")) == 2

    town.set_time("2028-03-02 10:00")
    desk = town.staff()
    assert references(desk, "#unanswered") == ["R-2027-0004"]
    assert references(desk, "#decisions") == ["R-2027-0001", "R-2027-0002"]


@pytest.mark.slow
@on_both_databases
def test_an_unanswered_summary_stays_on_the_board_while_a_release_in_it_is_open(town):
    for number in range(limits.FLOOD_PER_SENDER + 1):
        town.fill_in_form(f"something smelly in the brook at {number + 1} Main St")
    town.advance(minutes=2)
    town.set_time("2027-04-02 10:00")
    assert "S-2027-0001" in references(town.staff(), "#unanswered")
    with town.installation.writing() as tx:
        tx.session.connection().exec_driver_sql("UPDATE releases SET closed_at = received_at")
    assert references(town.staff(), "#unanswered") == []


@on_both_databases
def test_a_cases_photo_is_in_the_evidence_pack_as_it_was_taken_and_served_nowhere(
    town, monkeypatch
):
    desk = open_case(town.staff("/staff/cases")).open(f"{CASE}/enter/inspected")
    desk.submit("Enter it", papers=chosen(photo()), **FOUND)
    assert b"SecretPhone" not in desk.follow("IMG_0001.jpg").response.data
    assert town.rows("SELECT count(*) FROM attachments") == [(1,)]

    pack = zipfile.ZipFile(
        io.BytesIO(desk.open(CASE).submit("Download the evidence pack").response.data)
    )
    assert pack.read("C-2027-0001-evidence/originals/02-IMG_0001.jpg") == photo()
    digest = hashlib.sha256(photo()).hexdigest()
    assert digest in pack.read("C-2027-0001-evidence/journal.json").decode()

    monkeypatch.setattr(limits, "PHOTO_BYTES_PER_DAY", 1.5 * limits.MEGABYTE)
    assert "One photo came with it" in complain(town, photos=chosen(photo())).text


@pytest.mark.parametrize("engine_name", ["sqlite"])
def test_an_event_whose_original_finds_no_room_is_refused_whole(town, monkeypatch):
    desk = open_case(town.staff("/staff/cases")).open(f"{CASE}/enter/inspected")
    leave_free(monkeypatch, limits.FREE_DISK_BYTES)
    desk.submit("Enter it", 422, papers=chosen(photo()), **FOUND)
    assert "no room for IMG_0001.jpg" in desk.text
    assert town.rows("SELECT id FROM attachments") == []
    assert "Suds at the outfall" in desk.submit("Enter it").section("#event-1")


@on_both_databases
def test_a_photo_that_a_form_said_it_held_is_never_lost_in_silence(town, monkeypatch):
    def refused():
        return town.fill_in_form(MUD, status=422, reporter_phone="1", photos=chosen(photo()))

    kept = refused().submit("Send", reporter_phone="")
    assert "photos_lost" not in kept.url + kept.post_again().url

    lost, chosen_again, refused_again = refused(), refused(), refused()
    complaint = complain(town, "", status=422, photos=chosen(photo()))
    monkeypatch.setattr(limits, "HELD_PHOTO_BYTES", 100_000)
    with town.installation.writing() as tx:
        intake.hold(tx, "another", [b"another"], "203.0.113.2")
    assert_says(lost.submit("Send", reporter_phone="").text, "saved, but its photos")
    assert "saved, but its photos" in complaint.submit("Send", description="Leaves").text
    chosen_again.submit("Send", reporter_phone="", photos=chosen(photo()))
    assert "photos_lost" not in chosen_again.url
    assert "choose them again" in refused_again.submit("Send", 422).text


def test_a_warning_sign_in_the_written_confirmation_outranks_the_earlier_no(town):
    form = town.fill_in_form(ZORBEX, claim="nonhazardous").follow("Confirm in writing")
    told = f"{ZORBEX}, and there are dead fish"
    form.submit("Sign", description=told, signed_by="Pat Doe", actions_taken="Nothing yet")
    town.fire.expect_text("R-2027-0001")


@pytest.mark.slow
def test_an_alert_that_was_unanswered_before_the_upgrade_is_on_the_board(make_town, tmp_path):
    with closing(load(SCHEMAS / "0006.sql", tmp_path / "spillwire.db")) as old, old:
        old.execute("UPDATE pages SET acknowledged_at = NULL WHERE body = 'police'")
        silent = old.execute(
            "SELECT alert_id, body FROM pages JOIN alerts ON id = alert_id "
            "WHERE must_acknowledge AND acknowledged_at IS NULL AND ended_at IS NULL"
        ).fetchall()
    town = make_town(contacts={}, DATABASE_URL="", SPILLWIRE_DATA_DIR=str(tmp_path))
    awaited = town.rows("SELECT alert_id, body FROM pages WHERE is_awaited")
    assert silent and sorted(awaited) == sorted(silent)


def test_the_details_form_says_so_when_a_photo_that_it_held_has_expired(town):
    form = town.fill_in_form(MUD).follow("Add or correct")
    form.submit("Save", 422, amount="x" * 5000, photos=chosen(photo()))
    assert "We kept your photo" in form.text
    town.set_time("2027-03-04 10:00")
    assert "saved, but its photos" in form.submit("Save", amount="").text
