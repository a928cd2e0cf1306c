"""Keeping photos within their limits, and holding those of a refused form."""

import io
from datetime import timedelta

import pytest
from PIL import Image

from service import limits
from service.core.journal import entries
from service.core.journal.attachments import attachments_of
from service.core.journal.records import open_record
from service.core.obligations.timers import JOB_LEASE, run_jobs
from service.toolkit.photos import intake, reasons
from service.toolkit.photos.intake import gallery
from tests.support.town import on_both_databases


def photo(width=8):
    Image.new("RGB", (width, 8)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


class Album:
    def __init__(self, installation):
        self.installation = installation
        with installation.writing() as tx:
            self.id = open_record(tx, "release", "R").id

    def upload(self, *uploads):
        with self.installation.writing() as tx:
            intake.keep_uploads(tx, self.id, uploads, "the reporter")

    def text(self, *parts):
        with self.installation.writing() as tx:
            intake.fetch_later(tx, self.id, [part.url for part in parts])

    def shown(self):
        """Each photo's width, or its reason, once the background jobs have run."""
        while run_jobs(self.installation, intake.BACKGROUND_JOBS):
            pass
        with self.installation.reading() as tx:
            return [shot.reason or shot.width for shot in gallery(tx, self.id)]


@pytest.fixture
def album(town):
    return Album(town.installation)


@on_both_databases
def test_only_the_copy_becomes_an_attachment_and_the_journal_tells_all(album):
    album.upload(photo(), b"junk", b"")
    with album.installation.reading() as tx:
        assert [shot.waiting for shot in gallery(tx, album.id)] == [True, True]
    assert album.shown() == [8, reasons.NOT_A_PHOTO]
    with album.installation.reading() as tx:
        assert [each.kind for each in attachments_of(tx, album.id)] == [intake.PHOTO]
        assert entries.read(tx, album.id, "photo_added")[0].actor == "the reporter"
        (failed,) = entries.read(tx, album.id, "photo_failed")
    assert failed.details == {"reason": reasons.NOT_A_PHOTO}


@on_both_databases
def test_the_same_photo_is_kept_once_however_it_comes(town, album):
    part = town.twilio.add_media(photo(9))
    album.upload(photo(), photo())
    album.upload(photo())
    album.text(part, part, town.twilio.add_media(photo()))
    assert (album.shown(), part.requests) == ([8, 9], 1)


def test_photos_past_the_limit_are_explained_once(town, album):
    album.upload(*map(photo, range(1, 14)))
    album.text(town.twilio.add_media(photo(20)))
    assert album.shown() == [*range(1, 11), reasons.TOO_MANY]


def test_an_oversized_file_is_explained_and_not_stored(town, album):
    album.upload(bytes(limits.PHOTO_BYTES + 1), photo())
    assert album.shown() == [reasons.TOO_LARGE, 8]
    assert len(town.rows("SELECT id FROM photos WHERE original IS NOT NULL")) == 1


def test_failed_files_free_their_places_but_not_without_end(album):
    for batch in range(5):
        album.upload(*(b"junk %d %d" % (batch, number) for number in range(10)))
        shown = album.shown()
    assert shown == [reasons.NOT_A_PHOTO] * 30 + [reasons.TOO_MANY]


def test_a_file_that_keeps_killing_the_worker_is_given_up(town, album, monkeypatch):
    def die(_):
        raise SystemExit

    monkeypatch.setattr(intake, "safe_copy", die)
    album.upload(photo())
    for _ in range(3):
        with pytest.raises(SystemExit):
            album.shown()
        town.clock.instant += JOB_LEASE
    assert album.shown() == [reasons.DAMAGED]


@on_both_databases
def test_held_photos_add_up_and_go_once_to_their_own_form(town):
    with town.installation.writing() as tx:
        intake.hold(tx, "mine", [b"a", b"", b"a"])
        intake.hold(tx, "mine", [b"a", b"b", bytes(limits.PHOTO_BYTES + 1)])
        intake.hold(tx, "theirs", [b"%d" % number for number in range(15)])
        intake.hold(tx, "", [b"nobody's"])
        assert [intake.held_count(tx, nonce) for nonce in ("mine", "theirs", "")] == [2, 10, 0]
        assert intake.take_held(tx, "mine") == [b"a", b"b"]
        assert intake.take_held(tx, "mine") == []
        assert intake.held_count(tx, "theirs") == 10


def test_held_photos_are_dropped_after_a_day(town):
    with town.installation.writing() as tx:
        intake.hold(tx, "mine", [b"a"])
    town.clock.instant += timedelta(days=1)
    with town.installation.writing() as tx:
        assert intake.held_count(tx, "mine") == 0
        assert intake.take_held(tx, "another") == []
    assert town.rows("SELECT id FROM held_photos") == []


@on_both_databases
@pytest.mark.parametrize(("size", "room"), [(200_000, 450_000), (1, 250_000)])
def test_the_oldest_held_photos_make_room(town, monkeypatch, size, room):
    monkeypatch.setattr(limits, "HELD_PHOTO_BYTES", room)
    with town.installation.writing() as tx:
        for nonce in "abc":
            intake.hold(tx, nonce, [bytes(size)])
        assert [intake.held_count(tx, nonce) for nonce in "abc"] == [0, 1, 1]
