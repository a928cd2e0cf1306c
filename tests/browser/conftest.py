"""A real demo on loopback, and Debian's Chromium to visit it."""

import os
import shutil
from pathlib import Path

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import sync_playwright

from tests.support.processes import Server

SCREENS = {"phone": {"width": 360, "height": 740}, "desktop": {"width": 1280, "height": 900}}
_QUIET = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    # Blocked here, since intercepting requests would turn the cache off and slow every page.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-gpu",
)
_AUDIT = """async () => {
  const tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"];
  const found = await axe.run({runOnly: tags, resultTypes: ["violations"]});
  return found.violations.flatMap(rule => rule.nodes.map(node => `${rule.id}: ${node.html}`));
}"""
_OVERHANG = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


class Tab:
    """A page that remembers every error, and every request to another host."""

    def __init__(self, context, origin, screen):
        self.page, self.origin, self.screen = context.new_page(), origin, screen
        self.faults = []
        context.on("request", self._watch)
        self.page.set_default_timeout(15_000)
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("console", self._note)

    def open(self, path):
        self.page.goto(self.origin + path)

    def press(self, name, within="body"):
        with self.page.expect_navigation():
            self.page.locator(within).get_by_role("button", name=name).first.click()

    def follow(self, name, within="body"):
        with self.page.expect_navigation():
            self.page.locator(within).get_by_role("link", name=name).first.click()

    def says(self, selector="main"):
        return " ".join(self.page.locator(selector).text_content().split())

    def check(self, name):
        """The page fits the screen and meets WCAG 2.1 AA."""
        if path := self._keep(f"{name}.png"):
            self.page.screenshot(path=path, full_page=True)
        assert "nobody real is being told" in self.says("body > header")
        assert self.page.evaluate(_OVERHANG) == 0, f"{name} scrolls sideways."
        self.page.evaluate(f"() => {{ {AXE_SCRIPT}\n}}")
        assert self.page.evaluate(_AUDIT) == []

    def pdf(self, name, control):
        """What a link or a button gives. It is fetched, since Chromium's viewer has no DOM."""
        if href := control.get_attribute("href"):
            response = self.page.request.get(self.origin + href)
        else:
            url, fields = control.evaluate(
                "button => [button.form.action, Object.fromEntries(new FormData(button.form))]"
            )
            response = self.page.request.post(url, form=fields)
        assert response.headers["content-type"] == "application/pdf"
        if path := self._keep(f"{name}.pdf"):
            path.write_bytes(response.body())
        return response.body()

    def _keep(self, filename):
        if not (folder := os.environ.get("SCREENSHOTS")):
            return None
        Path(folder).mkdir(parents=True, exist_ok=True)
        return Path(folder) / f"{self.screen}-{filename}"

    def _watch(self, request):
        if not request.url.startswith((f"{self.origin}/", "data:")):
            self.faults.append(f"A page reached for {request.url}.")

    def _note(self, message):
        # Chromium logs the status of a form that is shown again with its errors.
        if message.type == "error" and "status of 422" not in message.text:
            self.faults.append(message.text)


@pytest.fixture(scope="package")
def chromium():
    path = shutil.which(os.environ.get("CHROMIUM") or "chromium")
    if not path:
        pytest.skip("Chromium is not on PATH, and CHROMIUM does not name it")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_QUIET)
        yield browser
        browser.close()


@pytest.fixture(scope="package")
def origin(chromium):
    with Server({}, "demo") as server:
        yield server.url
    assert "Traceback" not in server.log, server.log


@pytest.fixture(params=SCREENS)
def tab(request, chromium, origin):
    screen = request.param
    with chromium.new_context(viewport=SCREENS[screen], reduced_motion="reduce") as context:
        tab = Tab(context, origin, screen)
        yield tab
    assert tab.faults == []
