"""The releases API, against the public contract."""

import pytest

from tests.support.town import DIESEL, on_both_databases

GIVEN = {
    "description": DIESEL,
    "location": "12 Main St",
    "hazard": "unsure",
    "facility": {"name": "Harbor Fuel", "type": "commercial"},
    "reporter": {"name": "Pat Doe", "phone": "+19785550150", "email": "pat@example.org"},
}


@on_both_databases
def test_a_release_returns_what_it_was_given_with_its_class_and_clocks(town):
    answer = town.api("POST", "/releases", GIVEN)
    assert answer == answer | GIVEN | {
        "reporter": GIVEN["reporter"] | {"responsible": True},
        "reference": "R-2027-0001",
        "hazard_class": "hazardous",
        "confirmation_due": "2027-03-05",
        "retain_until": "2030-03-02",
    }
    owed = town.obligation("confirmation")
    assert (owed["due_at"], owed["state"]) == ("2027-03-06T04:59:59+00:00", "open")
    assert owed["required"] is False


@pytest.mark.parametrize(
    ("wrong", "field"),
    [
        ({"description": "  "}, "description"),
        ({"description": None}, "description"),
        ({"description": 7}, "description"),
        ({"description": "x" * 20_001}, "description"),
        ({"location": "x" * 301}, "location"),
        ({"hazard": "very"}, "hazard"),
        ({"facility": {"type": "castle"}}, "type"),
        ({"facility": "Harbor Fuel"}, "facility"),
        ({"reporter": {"phone": "12"}}, "phone"),
        ({"reporter": {"email": "pat@\nexample.org"}}, "email"),
        ({"notified_at": "yesterday"}, "notified_at"),
        ({"notified_at": "2031-01-01T00:00:00Z"}, "notified_at"),
        ({"notified_at": "0001-01-01T00:00:00+10:00"}, "notified_at"),
        ({"already_told": ["navy"]}, "already_told"),
        ({"colour": "red"}, "colour"),
    ],
)
def test_bad_input_names_its_field_and_changes_nothing(town, wrong, field):
    assert field in str(town.api("POST", "/releases", GIVEN | wrong, 422)["errors"])
    assert town.api("GET", "/releases") == []


@pytest.mark.parametrize(
    ("body", "status"),
    [(b"{", 400), (b"[]", 422), (b"[" * 100_000, 400), (b"\xff", 400), (b" " * 2_000_000, 413)],
    ids=["broken", "list", "deep", "not utf-8", "huge"],
)
def test_a_body_that_is_no_report_gets_a_json_error(town, body, status):
    headers = {"Authorization": f"Bearer {town.token}", "Content-Type": "application/json"}
    response = town.client.post("/api/v1/releases", data=body, headers=headers)
    assert (response.status_code, response.json["code"]) == (status, status)


@on_both_databases
def test_characters_that_no_database_can_hold_are_dropped_and_the_rest_kept(town):
    assert town.report("oil\x00 \ud800🛢️ مازوت")["description"] == "oil 🛢️ مازوت"
    town.api("GET", "/releases/R%00", status=404)


@on_both_databases
def test_an_idempotency_key_makes_one_report_and_cannot_be_reused_for_another(town):
    key = {"Idempotency-Key": "abc"}
    references = {town.api("POST", "/releases", GIVEN, headers=key)["reference"] for _ in range(2)}
    assert references == {"R-2027-0001"} and len(town.fire.texts()) == 1
    refused = town.api("POST", "/releases", {"description": "mud"}, 422, headers=key)
    assert "Idempotency-Key" in str(refused["errors"])


def test_the_list_is_paged_newest_first(town):
    for n in range(3):
        town.report(f"mud {n}")
    headers = {"Authorization": f"Bearer {town.token}"}
    first = town.client.get("/api/v1/releases?page_size=2", headers=headers)
    assert [each["description"] for each in first.json] == ["mud 2", "mud 1"]
    last = town.client.get(first.headers["Link"].split(">")[0][1:], headers=headers)
    assert [each["description"] for each in last.json] == ["mud 0"] and "Link" not in last.headers


def test_a_confirmation_meets_its_obligation(town):
    town.report()
    town.api("POST", "/releases/R-2027-0001/confirmation", {"actions_taken": "Pads"}, 422)
    town.api("POST", "/releases/R-2027-0009/confirmation", {"signed_by": "Pat"}, 404)
    signed = {"signed_by": "Pat Doe", "actions_taken": "Pads", "prevention": "A new hose"}
    answer = town.api("POST", "/releases/R-2027-0001/confirmation", signed)
    assert answer["confirmation"].items() >= signed.items()
    assert town.obligation("confirmation")["state"] == "met"
