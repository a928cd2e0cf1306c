"""Twilio's copy of what came with a text is deleted once ours is stored, and never before."""

from service import limits
from service.toolkit.photos import twilio_media
from tests.stories.releases.test_conversation import CARD
from tests.stories.releases.test_photos import photo
from tests.support.town import MUD, on_both_databases


def texted(town, content, *kind, **state):
    media = town.twilio.add_media(content, *kind, **state)
    town.reporter.text(MUD, **town.twilio.mms(media))
    return media


@on_both_databases
def test_a_photo_is_deleted_once_stored_and_so_is_its_repeat(town):
    first = texted(town, photo(), status=503)
    town.advance(seconds=20)
    assert not first.is_deleted
    first.status = None
    town.advance(minutes=1)
    assert first.is_deleted
    assert texted(town, photo()).is_deleted
    assert [bytes(row[0]) for row in town.rows("select original from photos")] == [photo()]


def test_a_deletion_that_fails_is_tried_until_it_works(town):
    media = texted(town, photo(), delete_status=503)
    town.advance(minutes=1)
    assert not media.is_deleted
    media.delete_status = 204
    town.set_time("2027-03-02T16:30")
    town.work()
    assert media.is_deleted
    assert town.rows("select * from timers where kind = 'delete_media'") == []


def test_the_only_copy_is_left_with_twilio(town, monkeypatch):
    monkeypatch.setattr(limits, "PHOTO_BYTES_PER_DAY", 0)
    no_room = texted(town, photo())
    no_place = texted(town, b"BEGIN:VCARD\r\nFN:Pat Doe\r\nEND:VCARD", "text/x-vcard")
    town.advance(minutes=1)
    assert not (no_room.is_deleted or no_place.is_deleted)


def test_a_location_card_is_deleted_once_its_place_is_on_the_report(town):
    assert texted(town, CARD, "text/x-vcard").is_deleted
    assert town.release()["latitude"] == 42.6585


def test_nothing_of_twilios_but_one_medium_is_ever_deleted(town):
    settings, url = town.installation.settings, town.twilio.add_media(b"x").url
    assert twilio_media.may_delete(settings, url)
    for other in (url.partition("/Media")[0], f"{url}/..", f"{url}?x=1", url.replace("/ME", "/PN")):
        assert not twilio_media.may_delete(settings, other)
