"""Photos, from the form and by text, as reporters, responders and staff meet them."""

import io
import logging
import random
import re
from pathlib import Path

import pytest
from PIL import ExifTags, Image

from service import limits
from service.toolkit.photos import reasons
from tests.support.fakes import FakeTwilio
from tests.support.town import DIESEL, MUD, assert_says, link_in, on_both_databases

pytestmark = pytest.mark.slow

HEIC = (Path(__file__).parents[2] / "support/data/portrait.heic").read_bytes()
STAFF_PAGE = "/staff/releases/R-2027-0001"


def photo(kind="JPEG", color="red"):
    """As a phone held upright takes it: stored on its side, and tagged with where it was."""
    exif = Image.Exif()
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Make: "SecretPhone"})
    exif.get_ifd(ExifTags.IFD.GPSInfo).update({1: "N", 2: (42.0, 39.0, 20.0)})
    Image.new("RGB", (128, 64), color).save(file := io.BytesIO(), kind, exif=exif.tobytes())
    return file.getvalue()


def chosen(*contents):
    """The name and the type that a browser gives are no guide to what is inside."""
    return [(io.BytesIO(content), "IMG_0001.jpg", "image/jpeg") for content in contents]


def addresses(browser):
    return [image["src"] for image in browser.page.select(".photos img")]


def pictures(browser):
    responses = [browser.client.get(url) for url in addresses(browser)]
    assert all((each.status_code, each.mimetype) == (200, "image/jpeg") for each in responses)
    return [Image.open(io.BytesIO(each.data)) for each in responses]


def assert_upright_and_bare(browser):
    (picture,) = pictures(browser)
    assert picture.size == (64, 128)
    assert [marker for marker, _ in picture.applist] == ["APP0"]


def responders_page(town):
    return town.browser().open(link_in(town.fire.texts()[0].body))


@pytest.mark.parametrize("content", [photo(), photo("TIFF"), HEIC], ids=["JPEG", "TIFF", "HEIC"])
def test_everyone_sees_an_uploaded_portrait_upright_and_without_its_location(town, content):
    reporter = town.fill_in_form(photos=chosen(content))
    for browser in (reporter.open(reporter.url), responders_page(town), town.staff(STAFF_PAGE)):
        assert_upright_and_bare(browser)


@on_both_databases
def test_a_texted_portrait_is_shown_upright_and_without_its_location(town):
    reply = town.reporter.text(DIESEL, **town.twilio.mms(town.twilio.add_media(photo())))
    assert_upright_and_bare(town.browser().open(link_in(reply)))
    assert_upright_and_bare(responders_page(town))


def test_a_fifteen_megabyte_photo_is_shrunk(town):
    noise = Image.frombytes("RGB", (2800, 2000), random.Random(0).randbytes(2800 * 2000 * 3))
    noise.save(file := io.BytesIO(), "TIFF")
    assert file.tell() > 15 * limits.MEGABYTE
    reporter = town.fill_in_form(photos=chosen(file.getvalue()))
    assert [picture.width for picture in pictures(reporter.open(reporter.url))] == [1600]


def test_bad_files_are_explained_and_the_report_goes_through(town):
    files = chosen(photo()[:-40], b"%PDF-1.7", bytes(limits.PHOTO_BYTES + 1), photo())
    reporter = town.fill_in_form(photos=files)
    town.fire.expect_text("diesel")
    for browser in (reporter.open(reporter.url), town.staff(STAFF_PAGE)):
        assert_says(browser.text, reasons.DAMAGED, reasons.NOT_A_PHOTO, reasons.TOO_LARGE)
        assert len(pictures(browser)) == 1


def test_a_texted_video_is_explained(town):
    video = town.twilio.add_media(b"\0\0\0\x18ftyp3gp4", "video/3gpp")
    town.reporter.text(DIESEL, **town.twilio.mms(video))
    assert_says(responders_page(town).text, reasons.RECORDING)


@on_both_databases
def test_a_form_with_a_wrong_field_keeps_its_photos_for_the_next_send(town):
    form = town.browser().open("/report")
    assert form.page.select_one("#photos").find_parent("form")["enctype"] == "multipart/form-data"
    form.submit("Send", 422, description=MUD, reporter_email="pat@", photos=chosen(photo()))
    assert_says(form.text, "We kept your photo.", MUD)
    form.submit("Send", 422, photos=chosen(photo(), photo(color="blue")))
    assert_says(form.text, "We kept your 2 photos.")
    town.expect_silence()

    form.submit("Send", reporter_email="")
    assert len(pictures(form.open(form.url))) == 2
    assert town.rows("SELECT id FROM held_photos") == []


def test_a_form_left_open_for_days_without_cookies_still_sends_its_photo(town):
    form = town.browser().open("/report")
    town.advance(days=3)
    form.client = town.browser().client
    form.submit("Send", description=DIESEL, photos=chosen(photo()))
    assert_upright_and_bare(form.open(form.url))


def test_pressing_send_twice_keeps_one_report_and_one_photo(town):
    form = town.fill_in_form(photos=chosen(photo()))
    form.posted[1]["photos"] = chosen(photo())
    assert len(pictures(form.post_again())) == 1
    town.fire.expect_text("diesel")


def test_a_photo_can_be_added_later_from_the_private_page(town):
    reporter = town.fill_in_form()
    assert reporter.page.select(".photos") == []
    form = reporter.open(f"{reporter.url}/details").page.select_one("#photos").find_parent("form")
    assert form["enctype"] == "multipart/form-data"
    padded = photo() + bytes(2 * limits.BODY_BYTES)
    reporter.submit(form.select("button")[-1].get_text(), photos=chosen(padded))
    assert_upright_and_bare(reporter.open(reporter.url))


def test_an_upload_with_no_words_is_a_report(town):
    town.fill_in_form("", photos=chosen(photo()))
    assert town.release()["hazard_class"] == "unknown"
    assert_upright_and_bare(responders_page(town))


def test_a_text_that_is_only_a_late_photo_opens_a_report_asks_where_and_is_tried_again(town):
    late = town.twilio.add_media(photo(), status=404)
    reply = town.reporter.text("", **town.twilio.mms(late))
    assert "where" in reply.lower()
    assert town.release()["hazard_class"] == "unknown"
    page = responders_page(town)
    assert_says(page.text, "A photo is on its way")

    late.status = None
    town.advance(seconds=5)
    assert_upright_and_bare(page.open(page.url))


def test_a_photo_texted_afterwards_joins_the_open_report(town):
    town.reporter.text(f"{DIESEL} at 12 Main St")
    town.reporter.text("", **town.twilio.mms(town.twilio.add_media(photo())))
    assert len(town.rows("SELECT id FROM releases")) == 1
    assert_upright_and_bare(responders_page(town))


def test_a_photo_that_never_comes_is_given_up_after_a_day_and_its_url_is_not_logged(town, caplog):
    caplog.set_level(logging.INFO)
    lost = town.twilio.add_media(photo(), status=404)
    town.reporter.text(DIESEL, **town.twilio.mms(lost))
    page = responders_page(town)
    town.set_time("2027-03-03 09:55")
    town.work()
    assert_says(page.open(page.url).text, "on its way")

    town.advance(minutes=10)
    assert_says(page.open(page.url).text, reasons.NEVER_CAME)
    assert town.rows("SELECT key FROM timers WHERE kind = 'fetch_photo'") == []
    assert "Twilio answered 404" in caplog.text
    for secret in ("/Media/", town.twilio.auth_token, town.reporter.phone[2:]):
        assert secret not in caplog.text


def test_alerts_go_out_while_a_download_hangs(make_town):
    town = make_town()
    twilio, stuck = town.twilio, town.twilio.add_media(photo(), hangs=True)
    town.worker_is_up = False
    town.worker.start()
    try:
        town.reporter.text(DIESEL, **twilio.mms(stuck))
        twilio.wait_for(lambda: stuck.requests)
        town.report("Gasoline is pouring into the harbor", reporter={})
        twilio.wait_for(lambda: sum(text.to == town.fire.phone for text in twilio.texts) == 2)
        assert stuck.hangs
    finally:
        twilio.recover()


def test_a_text_that_points_at_another_host_is_a_report_and_fetches_nothing(town):
    with FakeTwilio(validate=False) as elsewhere:
        town.reporter.text(DIESEL, **town.twilio.mms(elsewhere.add_media(photo())))
        assert elsewhere.requests == 0
    assert_says(responders_page(town).text, reasons.NOT_FROM_TWILIO)


def test_a_photo_is_seen_only_through_its_own_private_links_or_by_staff(town):
    reporter = town.fill_in_form(photos=chosen(photo()))
    pages = (reporter.open(reporter.url), responders_page(town), town.staff(STAFF_PAGE))
    (mine,), (responders,), (staffs,) = map(addresses, pages)
    other = town.fill_in_form("Gasoline is pouring into the harbor", "203.0.113.2")
    stranger = town.browser().client

    assert stranger.get(staffs).status_code == 302
    for url, others_page in ((mine, other), (responders, responders_page(town))):
        assert "no-store" in stranger.get(url).headers["Cache-Control"]
        for prefix in (others_page.url, url[:3] + "x" * 22):
            assert stranger.get(re.sub(r"^/[pr]/\w+", prefix, url)).status_code == 404


def test_a_refused_details_form_keeps_its_photos_for_the_next_save(town):
    reporter = town.fill_in_form().follow("Add or correct")
    reporter.submit("Save", 422, location="x" * 301, photos=chosen(photo()))
    reporter.submit("Save", location="2 Wharf Road")
    assert len(pictures(reporter.open(reporter.url))) == 1


def test_a_wordless_report_made_of_held_photos_can_be_sent_twice(town):
    reporter = town.browser().open("/report")
    reporter.submit("Send", 422, location="x" * 301, photos=chosen(photo()))
    first = reporter.submit("Send", location="").url
    assert reporter.post_again().url == first


def test_a_responders_photo_joins_their_open_alert(town):
    town.report()
    url = f"{town.twilio.url}/2010-04-01/Accounts/{town.twilio.account_sid}/Messages/MM1/Media/ME1"
    assert "Noted on R-2027-0001" in town.fire.text("", NumMedia="1", MediaUrl0=url)
    assert town.rows("SELECT count(*) FROM photos") == [(1,)]
    assert len(town.api("GET", "/releases")) == 1


def test_a_photo_that_is_taken_back_is_on_no_page_or_link_until_staff_add_it_again(town):
    reporter = town.fill_in_form(photos=chosen(photo(), photo(color="blue")))
    desk = town.staff(STAFF_PAGE)
    readers = [(e, e.url, addresses(e)) for e in (reporter.open(reporter.url), desk)]
    responder = responders_page(town)
    readers.append((responder, responder.url, addresses(responder)))
    desk.submit("Take back photo 1", 422).submit("Take back photo 1", reason="A bedroom window")
    assert "A bedroom window" in desk.text
    desk.post_again(422)
    for reader, page, (gone, kept) in readers:
        assert addresses(reader.open(page)) == [kept]
        assert reader.client.get(gone).status_code == 404
        assert reader is desk or "bedroom" not in reader.text
    desk.submit("Add the photos", photos=chosen(photo()))
    assert len(pictures(desk.open(STAFF_PAGE))) == 2
