"""A script written for one release's API works with every later one."""

import pytest

from tests.promises.surface import breaches, promised_surface, surface_of

POST = "POST /api/v1/releases > body"


@pytest.fixture
def document(town):
    return town.api("GET", "/openapi.json")


def schema(document, name):
    return document["components"]["schemas"][name]


def test_the_api_keeps_every_route_field_and_value_and_requires_nothing_new(document):
    assert breaches(promised_surface(), surface_of(document)) == []


@pytest.mark.parametrize(
    ("change", "breach"),
    [
        (
            lambda doc: doc["paths"]["/api/v1/releases"].pop("get"),
            "Lost: GET /api/v1/releases",
        ),
        (
            lambda doc: schema(doc, "Release")["properties"].pop("retain_until"),
            "Lost: GET /api/v1/releases > 200[] > retain_until",
        ),
        (
            lambda doc: schema(doc, "Release")["properties"]["gallons"].update(type="string"),
            "Lost: GET /api/v1/releases > 200[] > gallons: number",
        ),
        (
            lambda doc: schema(doc, "Facility")["properties"]["type"]["enum"].remove("municipal"),
            f"Lost: {POST} > facility > type = municipal",
        ),
        (
            lambda doc: schema(doc, "Report")["required"].append("location"),
            f"Newly required: {POST} > location",
        ),
        (
            lambda doc: doc["paths"]["/api/v1/releases"]["get"]["parameters"].append(
                {"in": "query", "name": "year", "required": True}
            ),
            "Newly required: GET /api/v1/releases > query year",
        ),
    ],
    ids=["route", "field", "type", "value", "required field", "required parameter"],
)
def test_a_change_that_would_break_a_caller_is_caught(document, change, breach):
    before = surface_of(document)
    change(document)
    assert breach in breaches(before, surface_of(document))


def test_an_addition_breaks_no_promise(document):
    before = surface_of(document)
    document["paths"]["/api/v1/more"] = document["paths"]["/api/v1/releases"]
    schema(document, "Facility")["properties"]["type"]["enum"].append("vessel")
    schema(document, "Report")["properties"]["pin"] = {
        "properties": {"latitude": {"type": "number"}},
        "required": ["latitude"],
    }
    assert breaches(before, surface_of(document)) == []
