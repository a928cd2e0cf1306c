"""Where a person goes when what they want is one link away from a record's page."""

import re
from urllib.parse import urlencode

#: The words of a button or a link, and the small page of a release that has it.
_OF_A_RELEASE = {
    r"Stand down|No release|Undo|was reached|by radio|the stand-down": "alert",
    r"call was made|No call is|the call to|no call": "call",
    r"the (one )?confirmation|Take back the waiver|\.pdf|As it was sent": "confirmation",
    r"Name them|the naming": "party",
    r"Record it": "paper",
    r"Waive it": "waiver",
    r"chasing letter": "letter",
    r"containment": "containment",
    r"cleanup": "cleanup",
    r"\bnote\b": "notes",
    r"photo": "photos",
    r"Save the class": "class",
    r"Save the facility": "facility",
    r"Close the release": "close",
    r"Reopen the release": "reopen",
    r"Revoke|fresh link": "links",
    r"vidence pack|public-records copy": "copies",
    r"Make a finding|its conditions|Withdraw the finding": "exemption",
    r"Link them|Unlink": "same-spill",
    r"to attest|an inspection|legal hold|Dispose of|^A-20": "site-record",
    r"Open the e-mail|Put it back|Flag it again": "timeline",
}
_RELEASE = re.compile(r".*/staff/releases/[^/]+")
_CASE_OR_FILING = re.compile(r".*/staff/(cases|permits)/[A-Z]-[\d-]+")


def go_towards(browser, words):
    """Follows links to the page that has `words`. Fails if this reader is offered none."""
    if _RELEASE.match(browser.url):
        for wanted, page in _OF_A_RELEASE.items():
            if re.search(wanted, words):
                return go_to(browser, page)
        return go_to(browser, "")
    if home := _CASE_OR_FILING.match(browser.url):
        if browser.url != home[0]:
            return browser.open(_links(browser, home[0])[0]["href"])
        if re.search(r"Void|pack|public-records|e-mail|Put it back|Flag it|\.\w{3}$", words):
            return browser.follow("The whole file")
        return find_step(browser, words)
    raise AssertionError(f"Nothing on {browser.url} says {words!r}.")


def go_to(browser, page):
    """From any page of a release to another, by way of the release's own."""
    home = _RELEASE.match(browser.url)[0]
    if browser.url != home:
        browser.follow("Back to R-")
    if page in ("paper", "waiver", "letter", "party") and not _links(browser, f"{home}/{page}"):
        browser.follow("Written confirmation")
    if not page:
        return browser
    assert _links(browser, f"{home}/{page}"), f"No link on {browser.url} leads to {page}."
    return browser.open(f"{home}/{page}")


def find_step(browser, words):
    """Types them into the box on the page of a case or a filing."""
    form = browser.page.select_one("form[role=search]:has(#step-words)")
    return browser.open(f"{form['action']}?{urlencode({'q': words})}")


def words_on_every_page(browser):
    """Of a release: its own page, and each small page that it leads this reader to."""
    home = _RELEASE.match(browser.url)[0]
    reader = type(browser)(browser.town, browser.client).open(home)
    urls = {each["href"] for each in reader.page.select(f"main a[href^='{home}/']")}
    pages = sorted(url for url in urls if re.fullmatch(r"/[a-z-]+", url.removeprefix(home)))
    return " ".join([reader.text, *(reader.open(url).text for url in pages)])


def _links(browser, url):
    return browser.page.select(f"main a[href='{url}']")
