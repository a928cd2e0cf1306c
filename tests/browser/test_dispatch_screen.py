"""The wall's browser, with a server that stops, hangs, errs and comes back."""

import threading
from datetime import timedelta

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server
from werkzeug.utils import redirect
from werkzeug.wrappers import Response

from service.app.demo import land
from service.places.addresses.importing import import_addresses
from tests.browser.tabs import Tab
from tests.stories.releases.test_dispatch_screen import set_up_screen

pytestmark = pytest.mark.xdist_group("browser")

HD, FULL_HD = {"width": 1280, "height": 720}, {"width": 1920, "height": 1080}
#: Notes each tone, and still plays it.
_LISTEN = """
  window.tones = [];
  const start = OscillatorNode.prototype.start;
  OscillatorNode.prototype.start = function (at) {
    tones.push(this.frequency.value);
    start.call(this, at);
  };
  for (const name of ["live:fresh", "live:lost"]) {
    document.addEventListener(name, () => (window.answers = (window.answers ?? 0) + 1));
  }
"""
NEW_ALERT, TROUBLE = 1175, 330


class Wall:
    def __init__(self, town, context):
        self.town, self.fault, self.port = town, None, 0
        self.released = threading.Event()
        self.start()
        self.tab = Tab(context, f"http://127.0.0.1:{self.port}")
        self.page = self.tab.page
        self.page.clock.install()
        self.page.add_init_script(_LISTEN)
        self.chief, address = set_up_screen(town)
        self.tab.open(address[address.index("/screen/") :])

    def start(self):
        def serve(environ, start_response):
            return (self.fault or self.town.app)(environ, start_response)

        self.server = make_server("127.0.0.1", self.port, serve, threaded=True)
        self.port = self.server.port
        threading.Thread(target=self.server.serve_forever, args=(0.01,)).start()

    def stop(self):
        self.server.shutdown()
        self.server.server_close()

    def hang(self, environ, start_response):
        self.released.wait(30)
        return Response("")(environ, start_response)

    def poll(self, *then_ms):
        """Let the browser's time pass until it has asked, and heard or given up."""
        before = self.page.evaluate("window.answers ?? 0")
        for step in (3000, *then_ms):
            self.page.clock.fast_forward(step)
        self.page.wait_for_function(f"() => window.answers > {before}")

    def heard(self):
        return self.page.evaluate("tones.splice(0)")

    def picture(self, name):
        if path := self.tab._keep(f"wall-{name}.png"):
            self.page.screenshot(path=path)


@pytest.fixture
def wall(chromium, town):
    import_addresses(town.installation, land.address_file(), "a test")
    with chromium.new_context(viewport=HD, reduced_motion="reduce") as context:
        wall = Wall(town, context)
        yield wall
    wall.released.set()
    wall.stop()
    assert [fault for fault in wall.tab.faults if "Failed to load resource" not in fault] == []


def turn_sound_on(wall):
    wall.page.mouse.click(5, 5)
    expect(wall.page.locator("#muted")).to_be_hidden()


def test_it_says_that_sound_is_off_until_a_click_and_sounds_once_for_a_new_alert(town, wall):
    page = wall.page
    expect(page.get_by_text("Sound is off")).to_be_visible()
    wall.picture("calm")
    turn_sound_on(wall)
    town.report(location="18 Derrick Lane")
    wall.poll()
    assert NEW_ALERT in wall.heard()
    expect(page.locator("#map svg").first).to_be_visible()
    town.fire.text("ACK")
    town.advance(seconds=20)
    wall.poll()
    expect(page.locator(".answered")).to_contain_text("fire contact")
    expect(page.locator(".elapsed")).to_contain_text("0m 2")
    assert wall.heard() == []
    wall.picture("one")


def test_it_says_loudly_that_it_has_lost_the_server_in_any_way_and_recovers(town, wall):
    page = wall.page
    turn_sound_on(wall)
    lost, calm = page.get_by_text("No contact with Spillwire"), page.get_by_text("No open alerts")
    answers = Response("Bad gateway", 502), Response("<h1>Guest Wi-Fi</h1>"), redirect("/login")
    for fault in (*answers, wall.hang):
        wall.fault = fault
        wall.poll(*[12_000] * (fault == wall.hang))
        expect(lost).to_be_visible()
        expect(page.locator("#lost")).to_contain_text("is from 10:00 AM")
        expect(calm).to_be_hidden()
        wall.fault = None
        wall.poll()
        expect(lost).to_be_hidden()
        expect(calm).to_be_visible()

    wall.stop()
    wall.heard()
    for _ in range(2):
        wall.poll()
    assert TROUBLE in wall.heard()
    wall.picture("lost")
    town.report(location="18 Derrick Lane")
    wall.start()
    wall.poll()
    expect(lost).to_be_hidden()
    expect(page.locator(".call")).to_contain_text("18 Derrick Lane")
    assert NEW_ALERT in wall.heard()


def test_it_says_loudly_that_the_worker_has_stopped_or_that_it_is_revoked(town, wall):
    turn_sound_on(wall)
    town.report(location="18 Derrick Lane")
    town.clock.instant += timedelta(seconds=31)
    wall.poll()
    expect(wall.page.get_by_text("Alerts are not going out")).to_be_visible()
    assert TROUBLE in wall.heard()
    wall.picture("stopped")
    town.work()
    wall.poll()
    expect(wall.page.locator(".alarm")).to_have_count(0)
    wall.chief.submit("Revoke the address")
    wall.poll()
    expect(wall.page.get_by_text("This screen is switched off")).to_be_visible()
    expect(wall.page.locator(".call, #map svg")).to_have_count(0)


def test_a_storm_of_ten_fits_in_large_type_and_any_more_are_counted(town, wall):
    page, streets = wall.page, ("Derrick Lane", "Cobble Wharf", "Easel Row")
    turn_sound_on(wall)
    for number in range(1, 16):
        town.report(location=f"{2 * number} {streets[number % 3]}")
        town.fire.text(f"ACK {number}") if number % 2 else town.advance(seconds=20)
        if number not in (3, 10, 15):
            continue
        for size in (HD, FULL_HD):
            page.set_viewport_size(size)
            wall.poll()
            shown = page.locator(".call:visible")
            if number <= 10:
                expect(shown).to_have_count(number)
            else:
                left = number - shown.count()
                expect(page.locator("#more")).to_have_text(
                    f"{left} more open, {left} of them unanswered"
                )
            last = (page.locator("#more") if number > 10 else shown.last).bounding_box()
            assert last["y"] + last["height"] <= size["height"] + 1
            type_size = "each => parseFloat(getComputedStyle(each).fontSize)"
            assert page.locator(".where").first.evaluate(type_size) > size["height"] / 30
            wall.picture(f"{number}-{size['height']}")
