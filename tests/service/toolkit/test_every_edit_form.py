"""Walks the demo's year, and holds each form that opens filled in to the guard."""

import re
from collections import Counter, deque
from urllib.parse import urljoin, urlsplit

import pytest
from bs4 import BeautifulSoup
from werkzeug.exceptions import HTTPException

from service.app.demo.running import open_demo
from tests.service.app.test_demo import Visitor, clock_at

#: These make a new entry. What they open with is a suggestion, and replaces nothing.
SUGGESTING = {
    *("authority.appoint", "authority.delegate", "calendar.add", "contacts.add", "uploads.upload"),
    *("desk.log_report", "release.record_paper", "matches.register_new"),
    *("private.record_call", "release.record_call", "responders.record_call"),
    *("retention.inspect", "retention.record_paper", "holds.place_hold"),
    *("cases.enter", "cases.suspend", "complaints.log", "exemptions.enter"),
    *("complaints.from_complaint", "complaints.from_confirmation", "complaints.from_finding"),
    *("complaints.from_inspection", "complaints.from_order", "complaints.from_release"),
    *("permits.new", "permits.enter", "meetings.add", "fees.withdraw", "wetland_cases.open_case"),
    *("demo.call", "demo.email", "demo.text"),
    *("maps.upload", "rotations.add"),
}
_PAGES_OF_A_KIND = 3


def endpoint_of(app, url, method):
    try:
        return app.url_map.bind("").match(urlsplit(url).path, method)[0]
    except HTTPException:
        return None


def forms_in(visitor, *starts):
    """Each POST form that links lead to, with its endpoint and address."""
    waiting, met, visits = deque(starts), set(starts), Counter()
    while waiting:
        url = waiting.popleft()
        response = visitor.client.get(url, follow_redirects=True)
        if response.mimetype != "text/html":
            continue
        page, here = BeautifulSoup(response.text, "html.parser"), response.request.full_path
        for form in page.select("form[method=post]"):
            action = urljoin(here, form.get("action", ""))
            yield endpoint_of(visitor.demo.app, action, "POST"), action, form
        for link in page.select("a[href]"):
            to = urlsplit(urljoin(here, link["href"]))._replace(scheme="", netloc="", fragment="")
            kind = endpoint_of(visitor.demo.app, to.path, "GET")
            is_page = kind and "." not in to.path and to.geturl() not in met
            if is_page and visits[kind] < _PAGES_OF_A_KIND:
                visits[kind] += 1
                met.add(to.geturl())
                waiting.append(to.geturl())


def values_in(form):
    found = {}
    for field in form.select("input[name], textarea[name], select[name]"):
        if field.name == "textarea":
            found[field["name"]] = field.get_text().strip()
        elif field.name == "select":
            found[field["name"]] = (field.select_one("[selected]") or {}).get("value", "")
        elif field.get("type") not in ("radio", "checkbox") or field.has_attr("checked"):
            found[field["name"]] = field.get("value", "")
    return found


def is_filled_in(form):
    hidden = {field["name"] for field in form.select("[type=hidden]")}
    return any(value for name, value in values_in(form).items() if name not in hidden)


def clash_in(form):
    """What is posted if someone else has changed a line of text, and this person has too."""
    posted, guard = values_in(form), form.select_one("[name$=shown]")["name"]
    lines = [each["name"] for each in form.select("input[type=text], textarea")]
    prefix = guard.removesuffix("shown")
    guarded = [prefix + each.partition(":")[0] for each in posted[guard].split()]
    if not (name := next((each for each in guarded if each in lines), None)):
        return None
    for field in form.select("[required]"):
        posted[field["name"]] = posted.get(field["name"]) or "A test"
    stale = re.sub(rf"\b{name.removeprefix(prefix)}:\w+", r"\g<0>0", posted[guard])
    return posted | {guard: stale, name: "Mine"}


@pytest.mark.slow
def test_every_form_that_opens_with_stored_values_refuses_to_undo_another_persons_change():
    with open_demo(8000, clock_at("2027-04-13T10:00")) as demo:
        visitor = Visitor(demo).press("Play a whole year").post("/demo/sign-in", role="admin")
        receipt = visitor.client.post(
            "/report", data={"description": "Mud in the street", "reporter_responsible": "yes"}
        )
        filled, guarded = set(), {}
        for endpoint, action, form in list(forms_in(visitor, "/staff", "/demo", receipt.location)):
            if (guard := form.select_one("[name$=shown]")) and guard.get("value"):
                guarded[endpoint] = action, form
            elif is_filled_in(form):
                filled.add(endpoint)
        unchecked = [
            endpoint
            for endpoint, (action, form) in guarded.items()
            if (posted := clash_in(form))
            and "“Mine”" not in visitor.client.post(action, data=posted).text
        ]
        assert unchecked == []
        assert filled - SUGGESTING == set()
        assert {"contacts.save", "cases.correct", "private.details"} <= guarded.keys()
