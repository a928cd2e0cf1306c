"""When there is no room for a file, the report is kept and its sender is told."""

import io
import shutil
from types import SimpleNamespace

import pytest
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from service import limits
from service.toolkit.photos import reasons
from service.toolkit.web.access import Role
from service.toolkit.web.large_requests import Spool
from tests.stories.app.test_going_live import CHECKLIST
from tests.stories.wetlands.test_applying import TYPED
from tests.support.bombs import picture
from tests.support.town import DIESEL, MUD, assert_says, on_both_databases


def chosen(*colors):
    return [(io.BytesIO(picture("PNG", color)), "a.png") for color in colors]


def shown(browser):
    return len(browser.open(browser.url).page.select(".photos img"))


def leave_free(patch, size_bytes):
    patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=size_bytes))


@on_both_databases
def test_past_the_ration_of_photos_reports_go_on_and_staff_can_still_add_theirs(town, monkeypatch):
    monkeypatch.setattr(limits, "PHOTO_BYTES_PER_DAY", int(1.5 * limits.MEGABYTE))
    monkeypatch.setattr(limits, "PHOTO_BYTES_PER_30_DAYS", int(2.5 * limits.MEGABYTE))
    reporter = town.fill_in_form(photos=chosen("red", "blue"))
    assert shown(reporter) == 1
    assert_says(reporter.text, reasons.NO_ROOM)
    town.fire.expect_text("diesel")

    town.everyone_acknowledges()
    town.set_time("2027-03-04 10:00")
    reporter.follow("Add or correct").submit("Save", photos=chosen("blue"))
    assert shown(reporter) == 2

    town.set_time("2027-03-06 10:00")
    reporter.follow("Add or correct").submit("Save", photos=chosen("green"))
    assert shown(reporter) == 2
    town.staff("/staff/releases/R-2027-0001").submit("Add the photos", photos=chosen("green"))
    assert shown(reporter) == 3


@pytest.mark.parametrize("engine_name", ["sqlite"])
def test_the_last_of_the_disk_is_kept_for_reports(town, monkeypatch, caplog):
    leave_free(monkeypatch, limits.FREE_DISK_BYTES)
    assert_says(town.fill_in_form(photos=chosen("red")).text, "is saved", reasons.NO_ROOM)
    town.fire.expect_text("diesel")
    town.stranger("0177").text("oil in the harbor", **town.twilio.mms(town.twilio.add_media(b"x")))
    town.fill_in_form(MUD, status=422, reporter_phone="1", photos=chosen("red"))
    assert town.rows("SELECT failure, original FROM photos") == [(reasons.NO_ROOM, None)] * 2
    assert town.rows("SELECT id FROM held_photos") == []
    assert "the disk has only 500 MB free" in caplog.text
    assert_says(town.staff(CHECKLIST, Role.ADMIN).text, "has only 500 MB free")

    form = town.browser().open("/wetlands/file/permit")
    form.submit("File the", 422, **TYPED, papers=chosen("red"))
    assert_says(form.text, "no room for files")
    form.submit("File the")


def post_through_the_servers_spool(town, path, **fields):
    photo = FileStorage(io.BytesIO(bytes(2 * limits.MEGABYTE)), "a.jpg")
    boundary, body = encode_multipart({"photos": photo} | fields)
    spool = Spool(content_type := f"multipart/form-data; boundary={boundary}", len(body))
    for at in range(0, len(body), 8192):
        spool.append(body[at : at + 8192])
    overrides = {"wsgi.input": spool.getfile(), "CONTENT_LENGTH": str(len(body))}
    response = town.client.post(path, content_type=content_type, environ_overrides=overrides)
    spool.close()
    town.work()
    return response


def test_a_form_whose_files_cannot_be_received_is_taken_without_them_or_plainly_refused(
    town, monkeypatch
):
    leave_free(monkeypatch, limits.FREE_TEMPORARY_BYTES - 1)
    for path in ("/report", "/complain"):
        taken = post_through_the_servers_spool(town, path, description=DIESEL)
        assert_says(town.browser().open(taken.location).text, "saved, but its photos")
    assert len(town.api("GET", "/releases")) == 2

    for path in ("/report", "/wetlands/file/permit"):
        refused = post_through_the_servers_spool(town, path)
        assert refused.status_code == 413
        assert_says(refused.text, "no room for files", "nobody has been told", "call dispatch")
