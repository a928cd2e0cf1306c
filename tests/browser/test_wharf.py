"""The report form on a small phone with a poor signal."""

import io
from contextlib import ExitStack
from urllib.parse import unquote

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.processes import free_port
from tests.support.serving import serving
from tests.support.town import assert_says

pytestmark = pytest.mark.xdist_group("wharf")

SMALL_PHONE = {"width": 360, "height": 640}
STORY = "Diesel from the fuel dock is going into the harbor"


class Wharf:
    """A town on a real port, and a phone whose connection to it can be cut."""

    def __init__(self, town, port, context):
        self.town, self.port, self.context = town, port, context
        self.url = f"http://127.0.0.1:{port}"
        self._server = ExitStack()
        self.errors = []
        context.on("weberror", lambda error: self.errors.append(error.error.message))
        self.connect()

    def connect(self):
        self._server.enter_context(serving(self.town.app, self.port))
        self.context.set_offline(False)

    def cut(self):
        self.context.set_offline(True)
        self._server.close()

    def open(self, path="/report"):
        page = self.context.new_page()
        page.set_default_timeout(15_000)
        page.goto(self.url + path)
        return page

    def open_and_keep(self):
        page = self.open()
        page.evaluate("navigator.serviceWorker.ready.then(() => true)")
        return page

    @property
    def reports(self):
        return [row[0] for row in self.town.rows("SELECT description FROM releases ORDER BY id")]


@pytest.fixture
def wharf(chromium, make_town, request):
    port = free_port()
    town = make_town(SPILLWIRE_PUBLIC_URL=f"http://127.0.0.1:{port}")
    with chromium.new_context(viewport=SMALL_PHONE, **getattr(request, "param", {})) as context:
        wharf = Wharf(town, port, context)
        yield wharf
        wharf.cut()
    assert wharf.errors == []


def type_in(page, story=STORY):
    page.get_by_label("What happened?").fill(story)
    page.get_by_label("Where?").fill("T Wharf")


def send(page):
    page.get_by_role("button", name="Send the report").first.click()


def says(page):
    return " ".join(page.locator("main").inner_text().split())


@pytest.mark.parametrize("language", ["en", "es", "pt"])
def test_all_that_is_needed_fits_the_first_screen(wharf, language):
    page = wharf.open(f"/report?lang={language}")
    needed = ['a[href="tel:911"]', "#description", "#location", "#reporter_phone", "#wants_texts"]
    for selector in (*needed, "#report button.btn-primary"):
        expect(page.locator(selector).first).to_be_in_viewport(ratio=1)
    assert page.locator("input:visible, textarea:visible, select:visible").count() == 4


def test_a_report_cut_off_half_way_is_kept_and_is_sent_only_when_asked(wharf):
    page = wharf.open_and_keep()
    type_in(page)
    page.get_by_label("Mobile phone").fill("978-555-0171")
    page.get_by_label("Text me").check()
    wharf.cut()
    send(page)
    expect(page.get_by_text("No connection. Nobody has been told.")).to_be_in_viewport()
    text = unquote(page.get_by_role("link", name="Text the same words").get_attribute("href"))
    number = wharf.town.installation.settings.twilio_from_number
    assert text == f"sms:{number}?&body=SPILL {STORY}, T Wharf"
    expect(page.locator(f'#unsent a[href="tel:{number}"]')).to_be_visible()
    page.close()

    page = wharf.open("/")
    assert_says(says(page), "Nobody has been told", "It has not been sent")
    expect(page.get_by_label("What happened?")).to_have_value(STORY)
    expect(page.get_by_label("Text me")).to_be_checked()
    assert page.evaluate("getComputedStyle(document.body).margin") == "0px", "It has no styles."

    wharf.connect()
    expect(page.get_by_text("You have a connection again")).to_be_visible()
    assert wharf.reports == []
    send(page)
    page.wait_for_url("**/r/*")
    assert wharf.reports == [STORY]
    assert "has not been sent" not in says(wharf.open())


def test_the_words_offered_as_a_text_make_the_same_report(wharf):
    page = wharf.open()
    type_in(page)
    wharf.cut()
    send(page)
    link = page.get_by_role("link", name="Text the same words").get_attribute("href")
    wharf.town.stranger("0171").text(unquote(link.partition("body=")[2]))
    wharf.town.fire.expect_text("diesel", "T Wharf")


def test_a_report_whose_answer_was_lost_is_not_made_twice(wharf):
    page = wharf.open()
    type_in(page)
    page.route("**/report", lambda route: (route.fetch(), route.abort()), times=1)
    send(page)
    expect(page.get_by_text("Take it that nobody has been told")).to_be_visible()
    page.close()

    page = wharf.open()
    send(page)
    page.wait_for_url("**/r/*")
    assert wharf.reports == [STORY]


def test_a_wifi_sign_in_page_is_not_taken_for_a_receipt(wharf):
    page = wharf.open()
    type_in(page)
    page.route("**/report", lambda route: route.fulfill(body="Welcome to the marina"))
    send(page)
    expect(page.get_by_text("Take it that nobody has been told")).to_be_visible()
    expect(page.get_by_label("What happened?")).to_have_value(STORY)


def test_two_spills_in_the_same_words_from_the_offline_copy_are_two_reports(wharf):
    wharf.open_and_keep()
    for _ in range(2):
        wharf.cut()
        page = wharf.open()
        type_in(page)
        wharf.connect()
        send(page)
        page.wait_for_url("**/r/*")
    assert wharf.reports == [STORY, STORY]


def test_a_photo_that_cannot_get_through_does_not_hold_up_the_alert(wharf):
    picture = io.BytesIO()
    Image.new("RGB", (64, 64), "red").save(picture, "JPEG")
    photo = {"name": "spill.jpg", "mimeType": "image/jpeg", "buffer": picture.getvalue()}
    for story, is_lost in ((STORY, True), ("Gasoline on the ramp", False)):
        page = wharf.open()
        type_in(page, story)
        page.get_by_text("Add a photo").click()
        page.get_by_label("Photos").set_input_files(photo)
        if is_lost:
            ways = iter(("continue_", "abort"))
            page.route("**/report", lambda route, _, ways=ways: getattr(route, next(ways))())
        send(page)
        page.wait_for_url("**/r/*")
        assert ("could not be" in says(page)) is is_lost
    assert len(wharf.reports) == 2
    assert wharf.town.rows("SELECT count(*) FROM photos") == [(1,)]


def test_a_draft_can_be_thrown_away_and_is_forgotten_in_time(wharf):
    type_in(wharf.open())
    page = wharf.open()
    page.get_by_role("button", name="Start again").click()
    expect(page.get_by_label("What happened?")).to_have_value("")
    expect(wharf.open().get_by_label("What happened?")).to_have_value("")

    type_in(page)
    wharf.context.clock.set_fixed_time(page.evaluate("Date.now()") / 1000 + 73 * 3600)
    expect(wharf.open().get_by_label("What happened?")).to_have_value("")


def test_an_empty_report_is_answered_with_what_to_type(wharf):
    page = wharf.open()
    page.get_by_label("Where?").fill("T Wharf")
    send(page)
    expect(page.get_by_text("Your report has not been sent yet")).to_be_visible()
    expect(page.get_by_label("Where?")).to_have_value("T Wharf")
    expect(page.locator("#draft")).to_be_hidden()


def test_the_receipt_follows_the_alert_by_itself_and_keeps_what_is_being_typed(wharf):
    page = wharf.open()
    page.clock.install()
    type_in(page)
    send(page)
    page.wait_for_url("**/r/*")
    for lead in ("Phone dispatch now", "No person has answered yet"):
        expect(page.get_by_text(lead)).to_be_in_viewport()
    page.get_by_label("How much?").fill("30 gal")

    wharf.town.work()
    wharf.town.fire.text("ACK")
    page.clock.fast_forward(5000)
    expect(page.get_by_text("A person has it at Fire")).to_be_visible()
    expect(page.get_by_label("How much?")).to_have_value("30 gal")

    wharf.cut()
    page.evaluate("dispatchEvent(new Event('online'))")
    expect(page.get_by_text("has lost its connection")).to_be_visible()
    wharf.connect()
    expect(page.get_by_text("has lost its connection")).to_be_hidden()


@pytest.mark.parametrize("wharf", [{"java_script_enabled": False}], indirect=True)
def test_it_all_works_without_javascript(wharf):
    page = wharf.open()
    assert "nobody has been told" not in says(page).lower()
    type_in(page)
    send(page)
    page.get_by_label("How much?").fill("30 gal")
    page.get_by_role("button", name="Add to the report").click()
    assert_says(says(page), "That is saved", "30 gal")


def test_a_language_chosen_offline_holds_for_the_text_and_the_report(wharf):
    page = wharf.open_and_keep()
    is_kept = "caches.match('/report?lang=pt', {ignoreVary: true}).then(Boolean)"
    assert any(page.evaluate(is_kept) or page.wait_for_timeout(50) for _ in range(200))
    assert page.reload() and page.locator("html").get_attribute("lang") == "en"
    wharf.cut()
    page.get_by_role("link", name="Português").click()
    page.get_by_label("O que aconteceu?").fill("diesel")
    text = page.get_by_role("link", name="Mandar o mesmo").get_attribute("href")
    assert unquote(text).endswith("body=VAZAMENTO diesel")
    wharf.connect()
    page.get_by_role("button", name="Enviar o relato").first.click()
    page.wait_for_url("**/r/*")
    assert wharf.town.release()["language"] == "pt"


def test_a_second_tab_with_the_same_draft_learns_that_it_was_sent(wharf):
    first = wharf.open()
    type_in(first)
    second = wharf.open()
    expect(second.get_by_text("It has not been sent")).to_be_visible()
    send(first)
    expect(second.get_by_text("R-2027-0001 is saved")).to_be_visible()
    assert wharf.reports == [STORY]
