"""Checks requests and answers against the providers' published OpenAPI documents."""

import json
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

#: The documents are the providers' own, so they are kept beside the repository, not in it.
FOLDER = Path(__file__).resolve().parents[3] / "shared" / "openapi"


@cache
def load_spec(provider):
    path = FOLDER / f"{provider}.json"
    return Spec(json.loads(path.read_text(encoding="utf-8"))) if path.is_file() else None


class Spec:
    """Each check returns its mismatches as sentences."""

    def __init__(self, document):
        from openapi_schema_validator import OAS30Validator, OAS31Validator

        # Twilio's 3.0 `nullable` means nothing to a 3.1 validator.
        is_30 = document["openapi"].startswith("3.0")
        self._validator = OAS30Validator if is_30 else OAS31Validator
        self._paths = _inlined(document["paths"], document)

    def check_request(self, method, path, content_type=None, body=None):
        """The body is decoded JSON, or a form as a dict of lists."""
        operation, arguments = self._operation(method, path)
        if operation is None:
            return ["the spec has no such operation"]
        problems = []
        for parameter in operation.get("parameters", []):
            if parameter["in"] == "path":
                problems += self._check(parameter["schema"], arguments[parameter["name"]])
        if "requestBody" in operation:
            content = operation["requestBody"]["content"]
            if content_type not in content:
                return [*problems, f"the spec does not allow the content type {content_type}"]
            schema = content[content_type]["schema"]
            if content_type == "application/x-www-form-urlencoded":
                fields = schema["properties"]
                body = {name: _typed(values, fields.get(name, {})) for name, values in body.items()}
            problems += self._check(schema, body)
            problems += [f"{name}: not in the spec" for name in _unknown(schema, body)]
        return problems

    def check_response(self, method, path, status, body):
        operation, _ = self._operation(method, path)
        response = operation["responses"].get(str(status))
        if response is None:
            return [f"the spec has no {status} answer"]
        if "content" not in response:
            return ["the spec's answer has no body"] if body else []
        return self._check(response["content"]["application/json"]["schema"], json.loads(body))

    def _operation(self, method, path):
        for template, operations in self._paths.items():
            pattern = re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", template.replace(".", r"\."))
            if (match := re.fullmatch(pattern, path)) and method.lower() in operations:
                return operations[method.lower()], match.groupdict()
        return None, {}

    def _check(self, schema, value):
        validator = self._validator(schema, format_checker=self._validator.FORMAT_CHECKER)
        return [
            f"{error.json_path}: {error.message[:200]}" for error in validator.iter_errors(value)
        ]


def _inlined(node, document):
    if isinstance(node, list):
        return [_inlined(item, document) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        target = document
        for step in node["$ref"].split("/")[1:]:
            target = target[step]
        return _inlined(target, document)
    return {key: _inlined(value, document) for key, value in node.items()}


def _typed(values, schema):
    """A form holds only strings. One that does not read as its type is left to fail the check."""
    if schema.get("type") == "array" or len(values) > 1:
        return values
    if schema.get("type") in ("integer", "number", "boolean"):
        with suppress(ValueError):
            return json.loads(values[0])
    return values[0]


def _unknown(schema, value, prefix=""):
    """The specs allow any extra field, which would let a misspelled option pass unseen."""
    if isinstance(value, list):
        for item in value:
            yield from _unknown(schema.get("items", {}), item, prefix)
    elif isinstance(value, dict) and "properties" in schema:
        for name, item in value.items():
            if name in schema["properties"]:
                yield from _unknown(schema["properties"][name], item, f"{prefix}{name}.")
            else:
                yield prefix + name
