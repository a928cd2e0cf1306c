"""The pages that staff use daily are short, and their badges stand apart."""

import re
from pathlib import Path

import pytest

from tests.browser.tabs import DESKTOP

pytestmark = pytest.mark.xdist_group("browser")

TALLEST_RELEASE = 1600
_INSPECTOR = Path(__file__).with_name("inspector.js").read_text()


@pytest.fixture
def desk(tab):
    tab.page.set_viewport_size(DESKTOP)
    tab.open("/demo")
    tab.press("Sign in as administrator")
    return tab


def touching_badges(tab):
    return tab.page.evaluate(f"() => {{ {_INSPECTOR}\nreturn inspector.touchingBadges() }}")


def links_to(tab, pattern):
    urls = tab.page.locator("main a[href]").evaluate_all(
        "all => all.map(each => each.getAttribute('href'))"
    )
    return {url for url in urls if re.fullmatch(pattern, url)}


def every_release(tab):
    listed = tab.page.request.get(f"{tab.origin}/staff/exports/releases.csv").text()
    return sorted({f"/staff/releases/{each}" for each in re.findall(r"R-\d{4}-\d{4}", listed)})


def test_every_release_of_the_year_is_short_and_each_of_its_small_pages_is_sound(desk):
    heights, flaws, small_pages = {}, [], {}
    for path in every_release(desk):
        desk.open(path)
        assert path.endswith(desk.says("h1").split()[0])
        heights[path] = desk.page.evaluate("document.documentElement.scrollHeight")
        flaws += touching_badges(desk)
        small_pages |= {url.split("/")[-1]: url for url in links_to(desk, f"{path}/[a-z-]+")}
    assert len(heights) > 60
    assert {path: each for path, each in heights.items() if each > TALLEST_RELEASE} == {}
    assert {"facility", "paper", "close", "reopen", "call"} < small_pages.keys()
    for name, url in small_pages.items():
        desk.open(url)
        flaws += desk.flaws(f"release-{name}")
    assert flaws == []


def test_no_badges_touch_on_the_daily_lists_and_the_inspector_would_see_it(desk):
    for path in ("", "/cases", "/permits", "/audits", "/complaints", "/releases"):
        desk.open(f"/staff{path}")
        assert touching_badges(desk) == [], path
    desk.page.locator(".badge").first.evaluate(
        "badge => { badge.style.margin = 0; badge.after(badge.cloneNode(true)) }"
    )
    assert len(touching_badges(desk)) == 1
