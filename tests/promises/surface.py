"""An OpenAPI document, flattened to the lines on which a caller may rely."""

import json
from pathlib import Path

SURFACE = Path(__file__).with_name("openapi-surface.json")
_METHODS = ("get", "post", "put", "patch", "delete")
_INSIDE = " > "


def surface_of(document):
    """`offers` may only grow. `requires` may grow only inside something that is itself new."""
    offers, requires = set(), set()

    def resolved(node):
        while "$ref" in node:
            *_, section, name = node["$ref"].split("/")
            node = document["components"][section][name]
        return node

    def walk(place, schema, is_request, within=()):
        offers.add(place)
        schema = resolved(schema)
        if any(schema is outer for outer in within):
            return
        within = (*within, schema)
        types = schema.get("type", [])
        for name in [types] if isinstance(types, str) else types:
            # An answer that stops being null breaks nobody.
            if is_request or name != "null":
                offers.add(f"{place}: {name}")
        offers.update(f"{place} = {value}" for value in schema.get("enum", ()) if value is not None)
        for name, field in schema.get("properties", {}).items():
            walk(place + _INSIDE + name, field, is_request, within)
        if is_request:
            requires.update(place + _INSIDE + name for name in schema.get("required", ()))
        if "items" in schema:
            walk(f"{place}[]", schema["items"], is_request, within)
        for keyword in ("allOf", "anyOf", "oneOf"):
            for part in schema.get(keyword, ()):
                walk(place, part, is_request, within)

    for path, item in document["paths"].items():
        for method in item.keys() & _METHODS:
            route, operation = f"{method.upper()} {path}", item[method]
            offers.add(route)
            for given in map(
                resolved, item.get("parameters", []) + operation.get("parameters", [])
            ):
                place = f"{route}{_INSIDE}{given['in']} {given['name']}"
                walk(place, given.get("schema", {}), True)
                if given.get("required"):
                    requires.add(place)
            bodies = {"body": operation.get("requestBody", {})} | operation.get("responses", {})
            for name, body in bodies.items():
                place, body = route + _INSIDE + name, resolved(body)
                if body.get("required"):
                    requires.add(place)
                for content in body.get("content", {}).values():
                    walk(place, content.get("schema", {}), name == "body")
    return {"offers": sorted(offers), "requires": sorted(requires)}


def breaches(promised, present):
    offered = set(promised["offers"])
    demanded = set(present["requires"]) - set(promised["requires"])
    return [
        *(f"Lost: {line}" for line in sorted(offered - set(present["offers"]))),
        *(
            f"Newly required: {line}"
            for line in sorted(demanded)
            if line.rpartition(_INSIDE)[0] in offered
        ),
    ]


def promised_surface():
    return json.loads(SURFACE.read_text(encoding="utf-8"))
