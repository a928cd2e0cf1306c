import random
from datetime import date

import pytest

from service.releases.deadlines import add_closure, remove_closure
from service.toolkit.web.access import Role
from service.town.accounts.actions import create_token
from tests.support.town import on_both_databases
from workflows.enforcement.events import EVENTS, FINES

PARTY = {"name": "Harbor Fuel", "address": "12 Main St"}
CASE = {"violation": "discharge", "location": "12 Main St", "party": PARTY}
TABLES = ("records", "parties", "events", "voidings", "obligations", "request_keys")


class Docket:
    def __init__(self, town, **fields):
        self.town, self.opened = town, town.api("POST", "/cases", CASE | fields)
        self.path = f"/cases/{self.opened['reference']}"

    def enter(self, type, on, status=201, headers=None, **fields):
        event = {"type": type, "on": f"2027-{on}"} | fields
        return self.town.api("POST", f"{self.path}/events", event, status, headers)

    def void(self, number, status=201, headers=None, reason="Wrong case"):
        path = f"{self.path}/events/{number}/void"
        return self.town.api("POST", path, {"reason": reason}, status, headers)

    def read(self, as_of=None):
        return self.town.api("GET", self.path + (f"?as_of={as_of}" if as_of else ""))


@pytest.fixture
def case(town):
    town.set_time("2027-10-20 10:00")
    return Docket(town)


def clock(record, kind):
    (found,) = (each for each in record["obligations"] if each["kind"] == kind)
    return found["due"], found["state"]


def bearer(town, role):
    with town.installation.writing() as tx:
        return {"Authorization": f"Bearer {create_token(tx, role, role, 'a test')}"}


def counts(town):
    return [town.rows(f"SELECT count(*) FROM {table}") for table in TABLES]


def test_work_done_on_3_may_needs_its_cost_notice_by_2_june(case):
    record = case.enter("town_work_completed", "05-03", amount="10000.00")
    assert clock(record, "cost_notice") == ("2027-06-02", "overdue")
    assert clock(case.enter("cost_notice_sent", "06-02"), "cost_notice") == ("2027-06-02", "met")


def test_a_notice_received_on_4_june_is_answered_by_6_july_and_free_of_interest_to_6_august(case):
    case.enter("town_work_completed", "05-03", amount="10000.00")
    record = case.enter("cost_notice_received", "06-04")
    assert clock(record, "protest_or_pay") == ("2027-07-06", "overdue")
    assert record["bills"][0]["last_day_free_of_interest"] == "2027-08-06"
    assert case.read("2027-08-06")["balance"]["interest"] == "0.00"
    assert case.read("2027-08-07")["balance"]["interest"] == "3.84"


def test_ten_thousand_dollars_unpaid_on_18_october_bears_280_for_73_days(case):
    case.enter("town_work_completed", "05-03", amount=10000)
    case.enter("cost_notice_received", "06-04")
    record = case.read("2027-10-18")
    assert record["balance"] == {
        "fines": "0.00",
        "costs": "10000.00",
        "interest": "280.00",
        "credit": "0.00",
        "total": "10280.00",
    }
    assert record["statement"][1]["accrual"] == {
        "principal": "10000.00",
        "percent": "14",
        "first_day": "2027-08-07",
        "last_day": "2027-10-18",
        "days": 73,
        "days_in_year": 365,
    }
    assert case.read("0001-01-01")["balance"]["total"] == "0.00"
    assert case.read("9999-12-31")["balance"]["interest"] == "11168778.08"
    assert case.read()["as_of"] == "2027-10-20"

    record = case.enter("payment_received", "10-18", amount=10280.1)
    line = record["statement"][-1]
    assert line["applied"] == {
        "interest": "280.00",
        "costs": "10000.00",
        "fines": "0.00",
        "credit": "0.10",
    }
    assert line["total"] == record["balance"]["total"] == "-0.10"
    assert [flag["message"][:14] for flag in record["flags"]] == ["$0.10 was paid"]


def test_a_protest_decided_on_20_july_is_paid_by_19_august_even_with_no_earlier_step(case):
    record = case.enter("protest_decided", "07-20", amount="8000.00")
    assert clock(record, "payment") == ("2027-08-19", "overdue")
    assert [(flag["code"], flag["event"]) for flag in record["flags"]] == [("missing_step", 1)]
    case.enter("town_work_completed", "05-03", amount="10000.00")
    case.enter("cost_notice_received", "06-04")
    case.enter("protest_filed", "06-20")
    record = case.enter("payment_received", "08-19", amount="8000")
    assert clock(record, "payment") == ("2027-08-19", "met")
    assert (record["flags"], record["balance"]["total"]) == ([], "0.00")


def test_a_first_violation_four_days_running_is_fined_900(case):
    case.enter("violation_observed", "05-03", through="2027-05-06")
    record = case.enter("ticket_issued", "05-10")
    assert record["balance"]["fines"] == "900.00"
    offenses = record["tickets"][0]["offenses"]
    assert [each["amount"] for each in offenses] == ["100.00", "200.00", "300.00", "300.00"]


def test_a_ticket_of_10_may_for_3_may_is_delivered_by_18_may_and_answered_by_1_june(case):
    case.enter("violation_observed", "05-03")
    record = case.enter("ticket_issued", "05-10")
    assert clock(record, "ticket_delivery") == ("2027-05-18", "overdue")
    assert clock(record, "ticket_response") == ("2027-06-01", "overdue")
    assert clock(case.enter("ticket_delivered", "05-18"), "ticket_delivery")[1] == "met"


@on_both_databases
def test_cases_return_what_they_were_given_and_are_listed_newest_first(town):
    owner = {"name": "Ana Conceição", "address": "1 High St\nRockport", "phone": "978-555-0160"}
    source = town.report()["reference"]
    first = Docket(town, owner=owner, description="Sheen", source=source.lower()).opened
    assert first["party"].items() >= PARTY.items()
    assert first["owner"].items() >= (owner | {"phone": "+19785550160"}).items()
    given = [first[name] for name in ("reference", "description", "source", "origin")]
    assert given == ["C-2027-0001", "Sheen", source, "release"]
    Docket(town, violation="connection", party={"id": first["owner"]["id"]})
    Docket(town).enter("case_closed", "03-01", note="Unfounded")

    def listed(query):
        return "".join(each["reference"][-1] for each in town.api("GET", f"/cases?{query}"))

    queries = ["", "state=open", "state=closed", "violation=connection", f"source={source}"]
    queries += [f"party={first['owner']['id']}", "needs_action=true", "page=2&page_size=2"]
    assert list(map(listed, queries)) == ["321", "21", "3", "2", "1", "21", "", "1"]
    viewer = bearer(town, Role.VIEWER)
    link = town.client.get("/api/v1/cases?state=open&page_size=1", headers=viewer).headers["Link"]
    assert listed(link.partition("?")[2].partition(">")[0]) == "1"
    town.api("GET", "/cases/R-2027-0001", status=404)


@pytest.mark.slow
def test_every_type_of_event_is_taken_and_given_back(town):
    town.set_time("2027-10-20 10:00")
    case, text = Docket(town), "In the basin"
    sample = {"taken_from": "Outfall", "tested_for": "Oil", "result": ""}
    fields = {
        "inspected": {
            "inspector": "Lee",
            "ground": "no_entry",
            "findings": text,
            "samples": [sample],
        },
        "exemption_found": {"letter": "K", "conditions_met": True, "significant_contributor": True},
        "sewer_overflow": {"at": "08:00:00", "gallons": 12.5},
        "overflow_reported": {"how": "orally", "at": "09:00:00"},
        "access_suspended": {"risk": text},
        "town_acted": {"steps": text},
        "violation_notice_issued": {"findings": text},
        "order_issued": {"kind": "remediation", "requirements": text, "deadline": "2027-11-01"},
        "order_served": {"by": "by_hand"},
        "order_extended": {"deadline": "2027-12-01"},
        "referred": {"to": "counsel"},
        "ticket_issued": {"days": ["2027-05-03"]},
        "hearing_decided": {"outcome": "responsible", "amount": "50.00"},
        "town_work_completed": {
            "items": [{"description": "Time", "amount": "75.25", "administrative": True}]
        },
        "due_date_set": {"first_due": "2027-07-01"},
        "lien_certified": {"on": "2027-08-01"},
        "lien_released": {"on": "2027-08-02"},
        "payment_received": {"on": "2027-08-02", "amount": "200.00"},
        "refund_paid": {"on": "2027-08-02", "amount": "1.00"},
    }
    apart = ("approval_found", "case_struck_out")
    names = [name for name in EVENTS if name not in apart and EVENTS[name] not in FINES]
    for number, name in enumerate(names, 1):
        given = {"type": name, "on": "2027-05-03", "note": text} | fields.get(name, {})
        events = town.api("POST", f"{case.path}/events", given)["events"]
        assert next(each for each in events if each["number"] == number).items() >= given.items()
    assert (
        case.read()["orders"][0].items()
        >= {"kind": "remediation", "deadline": "2027-12-01"}.items()
    )
    assert (
        "type" in case.enter("approval_found", "05-03", 422, rests_on="A letter")["errors"]["json"]
    )
    Docket(town, violation="obstruction").enter("approval_found", "05-03", rests_on="A letter")
    Docket(town).enter("case_struck_out", "05-03", note="Opened twice")

    document = town.api("GET", "/openapi.json")
    body = document["paths"]["/api/v1/cases/{reference}/events"]["post"]["requestBody"]
    schema = body["content"]["application/json"]["schema"]
    mapping = schema["discriminator"]["mapping"]
    assert sorted(mapping.values()) == sorted(each["$ref"] for each in schema["oneOf"])
    for name in EVENTS:
        described = document["components"]["schemas"][mapping[name].rpartition("/")[2]]
        assert described["properties"]["type"]["enum"] == [name]


def test_a_refusal_names_its_field_and_changes_nothing(town, case):
    case.enter("town_work_completed", "05-03", amount="100")
    before = counts(town), case.read()

    def refused(path, body):
        return list(town.api("POST", path, body, 422, {"Idempotency-Key": "k"})["errors"]["json"])

    for field, value in [
        ("violation", "litter"),
        ("location", " "),
        ("party", None),
        ("party", {"address": "1 High St"}),
        ("party", {"id": 99}),
        ("party", {"name": "A", "phone": "12"}),
        ("owner", {"id": 99}),
        ("owner", {"id": 10**30}),
        ("source", "R-1999-0001"),
        ("source", "TOWN"),
        ("colour", "red"),
    ]:
        assert refused("/cases", CASE | {"party": {"name": "New"}, field: value}) == [field]
    amounts = ["-5", -5, "NaN", float("nan"), float("inf"), "1e3", 1e30, True, "1.005", 0.1 + 0.2]
    for name, field, values, more in [
        ("payment_received", "amount", [*amounts, "0", "", None, [1], "9" * 5000], {}),
        ("note", "type", ["parade", None, ["note"]], {}),
        ("violation_observed", "on", ["2027-02-30", "2027-10-21", "0001-01-01", 5, None], {}),
        ("violation_observed", "through", ["2027-05-31", "9999-12-31"], {}),
        ("violation_observed", "amount", ["5"], {}),
        ("cost_notice_received", "on", ["2027-05-02"], {}),
        ("cost_notice_received", "work", [7, True, "1", 10**30], {}),
        ("protest_decided", "amount", ["100.01"], {}),
        ("ticket_issued", "days", [[], "2027-05-03", [None], ["2027-06-02"], ["x"] * 367], {}),
        ("ticket_issued", "signer", ["A Commissioner"], {}),
        ("ticket_issued", "signed_by", ["A Commissioner"], {}),
        ("town_work_completed", "items", [[{"description": "A", "amount": 1}] * 201, [{}]], {}),
        ("order_issued", "deadline", [None], {"kind": "remediation", "requirements": "Clean it"}),
        ("sewer_overflow", "at", ["25:00", "08:00+01:00"], {}),
        ("sewer_overflow", "gallons", [-1, float("nan"), True, 10**400], {"at": "08:00"}),
    ]:
        for value in values:
            event = {"type": name, "on": "2027-06-01", field: value} | more
            assert refused(f"{case.path}/events", event) == [field], event
    assert refused(f"{case.path}/events", []) == ["_schema"]
    assert refused(f"{case.path}/events/1/void", {"reason": " "}) == ["reason"]
    assert refused(f"{case.path}/events/{10**30}/void", {"reason": "Wrong"}) == ["number"]
    assert "as_of" in town.api("GET", f"{case.path}?as_of=soon", status=422)["errors"]["query"]
    assert (counts(town), case.read()) == before


def test_only_an_administrators_token_enters_a_signed_paper_and_only_as_history(town, case):
    dpw = bearer(town, Role.DPW)
    case.enter("violation_observed", "05-03", headers=dpw)
    assert "administrator's token" in case.enter("ticket_issued", "05-10", 403, dpw)["message"]
    case.enter("note", "05-10", 403, bearer(town, Role.RESPONDER), note="Seen")
    record = case.enter("ticket_issued", "05-10")
    assert [event["signer"] for event in record["events"]] == [None, None]
    assert [(flag["code"], flag["event"]) for flag in record["flags"]] == [
        ("entered_as_history", 2)
    ]


def test_a_repeat_with_the_same_key_does_its_work_once(town, case):
    def key(name):
        return {"Idempotency-Key": name}

    for _ in range(2):
        assert town.api("POST", "/cases", CASE, headers=key("a"))["reference"] == "C-2027-0002"
        case.enter("payment_received", "05-03", headers=key("b"), amount="5")
        assert len(case.void(1, headers=key("c"))["events"]) == 1
    case.enter("payment_received", "05-03", 422, key("b"), amount="6")
    case.void(1, 422, key("c"), reason="Another")
    assert case.void(1, reason="Again")["events"][0]["voiding"]["reason"] == "Wrong case"


def test_voiding_recomputes_the_violators_other_cases_as_if_it_had_never_been_entered(town, case):
    other = Docket(town, party={"name": "HARBOR FUEL", "address": "12 Main Street"})
    other.enter("violation_observed", "06-01")
    other.enter("ticket_issued", "06-02")
    alone = other.enter("payment_received", "06-03", amount="100")
    case.enter("violation_observed", "05-03", through="2027-05-04")
    case.enter("ticket_issued", "05-10")
    assert other.read()["balance"]["fines"] == "200.00"
    assert clock(other.read(), "ticket_response")[1] == "overdue"

    record = case.void(2)
    assert [event["voided"] for event in record["events"]] == [False, True]
    assert (record["tickets"], record["balance"]["fines"]) == ([], "0.00")
    assert clock(record, "ticket_response")[1] == "cancelled"
    assert other.read() == alone


def test_history_entered_in_any_order_gives_one_balance(town):
    town.set_time("2027-12-01 10:00")
    history = [
        ("violation_observed", "05-03", {"through": "2027-05-06"}),
        ("ticket_issued", "05-10", {}),
        ("town_work_completed", "05-03", {"amount": "10000"}),
        ("cost_notice_received", "06-04", {}),
        ("protest_filed", "06-20", {}),
        ("protest_decided", "07-20", {"amount": "8000"}),
        ("payment_received", "08-19", {"amount": "3000"}),
    ]
    for seed in range(3):
        case = Docket(town, party={"name": f"Dock {seed}"})
        for name, on, fields in random.Random(seed).sample(history, len(history)):
            record = case.enter(name, on, **fields)
        assert record["balance"] == {
            "fines": "900.00",
            "costs": "5000.00",
            "interest": "140.00",
            "credit": "0.00",
            "total": "6040.00",
        }


def test_a_snow_day_moves_the_violators_deadline_and_its_interest_but_not_the_towns(town):
    town.set_time("2027-06-04 10:00")
    case = Docket(town)
    case.enter("town_work_completed", "06-03", amount="10000")
    case.enter("cost_notice_received", "06-04")
    case.enter("violation_observed", "05-25")
    with town.installation.writing() as tx:
        for day in (date(2027, 6, 9), date(2027, 7, 6)):
            add_closure(tx, day, "Storm", "a test")
    town.work()
    record = case.read("2027-08-07")
    assert clock(record, "protest_or_pay") == ("2027-07-07", "open")
    assert clock(record, "ticket_delivery") == ("2027-06-09", "open")
    assert record["balance"]["interest"] == "0.00"

    with town.installation.writing() as tx:
        remove_closure(tx, date(2027, 7, 6), "a test")
    town.work()
    assert case.read("2027-08-07") == record


def test_a_notice_of_costs_is_not_said_to_have_reached_an_owner_whom_nobody_named(town):
    town.set_time("2027-10-20 10:00")
    case = Docket(town)
    case.enter("town_work_completed", "05-03", amount="900.00")
    assert case.enter("cost_notice_received", "06-04")["events"][-1]["to"] == "violator"
