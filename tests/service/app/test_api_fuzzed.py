"""Schemathesis against the served document. FUZZ_DEPTH multiplies the examples."""

import logging
from datetime import date, timedelta

import pytest

from tests.support.api_fuzzer import ApiFuzzer, fields_named_by
from tests.support.fuzzing import AWKWARD, DEPTH

FIRST_DAY = date(2027, 3, 1)
PARTY = {"name": "Harbor Fuel", "address": "12 Main St"}
CASE = {"location": "12 Main St", "party": PARTY}
PERMIT = {"description": "A deck", "parcels": [], "applicant": PARTY}
#: Between them they have a place for every type of event.
DOCKETS = {
    "cases": [CASE | {"violation": v} for v in ("discharge", "obstruction", "wetland_altered")],
    "permits": [PERMIT | {"kind": kind} for kind in ("permit", "determination", "certificate")],
}
ENDINGS = ("permit_revoked", "permit_denied", "application_withdrawn", "filing_struck_out")


@pytest.fixture
def api(town, caplog):
    town.worker_is_up = False
    town.set_time("2027-10-20 10:00")
    fuzzer = ApiFuzzer(town)
    fuzzer.send(fuzzer.operations["POST /releases"], {"description": "oil"})
    for collection, bodies in DOCKETS.items():
        for body in bodies:
            fuzzer.send(fuzzer.operations[f"POST /{collection}"], body)
            note = {"type": "note", "on": str(FIRST_DAY), "note": "Opened"}
            reference = fuzzer.references[collection][-1]
            town.api("POST", f"/{collection}/{reference}/events", note)
    yield fuzzer
    if DEPTH > 1:
        # Whatever the API took, the worker must be able to send and to print, which is slow.
        town.worker.tick()
    assert [
        each
        for each in caplog.get_records("call") + caplog.records
        if each.levelno >= logging.ERROR
    ] == []


def some(api, many, count):
    many = list(many)
    return api.random.sample(many, min(len(many), count * DEPTH))


@pytest.mark.slow
def test_every_route_takes_valid_requests_and_survives_odd_ones(api):
    for label, operation in api.operations.items():
        if label.endswith("/events"):
            continue
        cases = api.valid(operation, 3)
        for case in cases:
            body = case.body if operation.method == "post" else None
            api.send(operation, body, case.query, case.headers)
        if operation.method == "post":
            bodies = [api.plausible(case, FIRST_DAY) for case in cases]
            first = api.references[operation.path.split("/")[3]][0]
            taken = [
                each
                for each in bodies
                if api.send(operation, each, reference=first).status_code == 201
            ]
            assert taken, label
            for body in some(api, api.odd(max(taken, key=len), operation), 4):
                api.send(operation, body)
        for query in some(api, api.odd_queries(operation), 4):
            api.send(operation, query=query)
        assert label in api.accepted


@pytest.mark.slow
@pytest.mark.parametrize("collection", DOCKETS)
def test_every_type_of_event_reaches_the_rules_and_survives_odd_values(api, collection):
    references, types = api.references[collection], dict(api.event_operations(collection))
    # These would leave no room for most of what comes after them.
    types |= {name: types.pop(name) for name in ENDINGS if name in types}
    for days, operation in enumerate(types.values()):
        # The first that is drawn is always the barest.
        for case in api.valid(operation, 2)[-DEPTH:]:
            body = api.plausible(case, FIRST_DAY + timedelta(5 * days))
            for reference in references:
                refusal = api.send(operation, body, reference=reference).json.get("errors", {})
                if "type" not in refusal.get("json", ()):
                    break
        for odd in some(api, api.odd(body, operation), days % 2 if DEPTH == 1 else 2):
            api.send(operation, odd, reference=reference)
    labels = {f"{collection} {name}" for name in types}
    assert labels - api.handled == set()
    assert len(labels & api.accepted) > len(labels) / 2

    read = api.operations[f"GET /{collection}/{{reference}}"]
    for reference in references:
        for day in ("0001-01-01", "2027-06-01", "9999-12-31"):
            assert api.send(read, query={"as_of": day}, reference=reference).status_code == 200


@pytest.mark.slow
def test_what_the_document_forbids_is_refused_with_the_name_of_its_field(api):
    refused = set()
    for label, operation in api.operations.items():
        for name, schema in api.query_of(operation).items():
            if (
                schema.get("type") in ("integer", "boolean")
                or "enum" in schema
                or "format" in schema
            ):
                assert fields_named_by(api.send(operation, query={name: "?"})) == {name}
        if operation.method != "post":
            continue
        for case in api.invalid(operation, 5):
            is_json = isinstance(case.body, dict | list | str | int | float)
            if is_json and (wrong := api.wrong_fields(operation, case.body)):
                response = api.send(operation, case.body)
                assert response.status_code == 422, (label, case.body)
                assert wrong <= fields_named_by(response), (label, case.body)
                refused.add(label)
    assert len(refused) > 5


def test_no_route_answers_without_a_token_or_for_a_record_that_is_not_there(api):
    fitting = {"confirmation": {"signed_by": "Pat"}, "void": {"reason": "Wrong"}}
    fitting["events"] = {"type": "note", "on": str(FIRST_DAY), "note": "Seen"}
    for operation in api.operations.values():
        body = fitting.get(operation.path.rpartition("/")[2], {})
        for header in ("", "Bearer", "Bearer é\x7f", f"Basic {api.town.token}"):
            assert api.send(operation, body, headers={"Authorization": header}).status_code == 401
        if "{reference}" in operation.path:
            for reference in ("\0", "TOWN", *some(api, AWKWARD, 2)):
                assert api.send(operation, body, reference=reference).status_code == 404
        if "{number}" in operation.path:
            for number in (0, 2**31, 2**63, "9" * 5000, -1, "٣"):
                assert api.send(operation, body, number=number).status_code in (404, 422)


def test_the_document_gives_the_types_that_money_times_and_rates_really_have(town):
    schemas = town.api("GET", "/openapi.json")["components"]["schemas"]
    assert "string" in schemas["Accrual"]["properties"]["percent"]["type"]
    assert schemas["CasePaymentReceived"]["properties"]["amount"]["type"] == ["string", "number"]
    assert schemas["CaseSewerOverflow"]["properties"]["at"]["format"] == "time-local"


def test_a_number_too_long_for_any_float_costs_a_report_only_its_amount(town):
    for digits in (400, 5000):
        for unit in ("gal", "1/2 gal"):
            release = town.report(f"²{'9' * digits} {unit} of diesel")
            assert release["hazard_class"] == "hazardous" and release["gallons"] in (None, 0.5)
