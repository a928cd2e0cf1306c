import csv
import json
import re
from itertools import islice
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from tests.support.processes import Server, create_token, run

PHONES = {
    "fire": "+19785550101",
    "police": "+19785550103",
    "dpw": "+19785550104",
    "select_board": "+19785550105",
}
REFERENCE = re.compile(r"R-\d{4}-\d{4}")
NOBODY_ALERTED = re.compile("Nobody was alerted|Nadie fue alertado|Ninguém foi alertado")
ALERT = re.compile(r"[RS]-\d{4}-\d{4}")
REQUESTS = Path(__file__).parents[2] / "bench" / "data" / "residents_requests.jsonl"
PASSWORD = "seven gulls on a granite pier"


@pytest.mark.slow
def test_200_real_narratives_make_200_records_and_every_urgent_one_reaches_four_bodies(
    shared, environ, providers, tmp_path
):
    twilio, sendgrid = providers
    with (shared / "data" / "nrc_dev.csv").open(encoding="utf-8", newline="") as lines:
        narratives = [row["text"] for row in islice(csv.DictReader(lines), 200)]
    import_contacts(environ, tmp_path)

    with Server(environ) as server, server.client(create_token(environ)) as api:
        for narrative in narratives:
            answer = api.post("/api/v1/releases", json={"description": narrative})
            assert answer.status_code == 201, answer.text
        records = every_page(api, "/api/v1/releases")
        urgent = {r["reference"] for r in records if r["hazard_class"] in ("hazardous", "unknown")}
        texts = {(phone, reference) for phone in PHONES.values() for reference in urgent}
        emails = {(f"{body}@example.org", reference) for body in PHONES for reference in urgent}
        twilio.wait_for(lambda: has_all(twilio.texts, "body", texts), timeout=60)
        sendgrid.wait_for(lambda: has_all(sendgrid.emails, "subject", emails), timeout=60)

    assert len({record["reference"] for record in records}) == 200
    assert [r["description"].split() for r in records[::-1]] == [n.split() for n in narratives]
    assert len(urgent) >= 190
    assert "Traceback" not in server.log


@pytest.mark.slow
def test_every_hazardous_narrative_sent_as_a_text_reaches_four_bodies_and_requests_the_board(
    shared, environ, providers, tmp_path
):
    twilio, sendgrid = providers
    with (shared / "data" / "nrc_dev.csv").open(encoding="utf-8", newline="") as lines:
        narratives = [row["text"] for row in csv.DictReader(lines) if row["class"] == "hazardous"]
    requests = [json.loads(line)["text"] for line in REQUESTS.read_text("utf-8").splitlines()]
    import_contacts(environ, tmp_path)
    run(
        environ,
        "user",
        "create",
        "dpw@example.org",
        "--role",
        "dpw",
        "--password-stdin",
        stdin=PASSWORD,
    )

    with Server(environ) as server, server.client() as web:

        def text(number, words):
            url = f"{server.url}/webhooks/twilio/sms"
            fields = {
                "MessageSid": f"SM{number:032}",
                "From": f"+1617{2000000 + number}",
                "Body": words,
            }
            answer = web.post(
                url, data=fields, headers={"X-Twilio-Signature": twilio.sign(url, fields)}
            )
            assert answer.status_code == 200
            return answer.text

        replies = [text(number, words) for number, words in enumerate(narratives + requests)]
        with server.client(create_token(environ)) as api:
            by_phone = {r["reporter"]["phone"]: r for r in every_page(api, "/api/v1/releases")}
        reports = [by_phone.get(f"+1617{2000000 + number}") for number in range(len(narratives))]
        assert all(each and each["hazard_class"] != "nonhazardous" for each in reports)
        emails = {(f"{body}@example.org", r["reference"]) for body in PHONES for r in reports}
        # Flood control holds most of them for its summary, a minute later.
        sendgrid.wait_for(lambda: told(sendgrid.emails, "text") >= emails, timeout=120)
        pages = {found for each in sendgrid.emails for found in ALERT.findall(each.subject)}
        texts = {(phone, reference) for phone in PHONES.values() for reference in pages}
        twilio.wait_for(lambda: told(twilio.texts, "body", ALERT) >= texts, timeout=60)

        answers = zip(requests, replies[len(narratives) :], strict=True)
        other_business = [words for words, reply in answers if NOBODY_ALERTED.search(reply)]
        assert len(other_business) >= 0.9 * len(requests)
        assert sorted(on_the_board(web)) == sorted(other_business)
    assert "Traceback" not in server.log


def import_contacts(environ, folder):
    rows = (
        f"{body},{body},{phone},{body}@example.org,sms email,1" for body, phone in PHONES.items()
    )
    (folder / "contacts.csv").write_text("\n".join(["name,body,phone,email,channels,step", *rows]))
    run(environ, "import", "contacts", folder / "contacts.csv")


def on_the_board(web):
    form = BeautifulSoup(web.get("/login").text, "html.parser")
    token = form.select_one("[name=csrf_token]")["value"]
    web.post("/login", data={"email": "dpw@example.org", "password": PASSWORD, "csrf_token": token})
    path = "/staff/board/other-texts"
    while path:
        page = BeautifulSoup(web.get(path).text, "html.parser")
        yield from (each.get_text() for each in page.select("li > div.typed"))
        path = next((each["href"] for each in page.select("a[rel=next]")), None)


def every_page(api, path):
    answer = api.get(path)
    following = answer.links.get("next")
    return answer.json() + (every_page(api, following["url"]) if following else [])


def has_all(messages, part, expected):
    return len(messages) >= len(expected) and expected <= told(messages, part)


def told(messages, part, pattern=REFERENCE):
    return {(each.to, found) for each in messages for found in pattern.findall(getattr(each, part))}
