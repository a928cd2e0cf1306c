"""What the API's document says of every route, so that no route has to repeat it."""

from collections.abc import Callable
from http import HTTPStatus
from typing import Any

import flask_smorest

_ANY_ROUTE = (
    *(HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN),
    *(HTTPStatus.INTERNAL_SERVER_ERROR, HTTPStatus.SERVICE_UNAVAILABLE),
)
_WITH_A_BODY = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)


def _header(name: str, description: str) -> dict[str, Any]:
    return {name: {"description": description, "schema": {"type": "string"}}}


LOCATION = _header("Location", "Where the record can be read.")
NEXT_PAGE = _header("Link", "The next page, while there is one.")


class ApiBlueprint(flask_smorest.Blueprint):  # type: ignore[misc]
    """Lists the errors that the gate and the error handlers give on a route's behalf."""

    def add_url_rule(
        self, rule: str, endpoint: str | None, view: Callable[..., Any], **options: Any
    ) -> None:
        errors = [*_ANY_ROUTE]
        errors += _WITH_A_BODY if "POST" in options["methods"] else ()
        errors += [HTTPStatus.NOT_FOUND] if "<" in rule else []
        documented = self.doc(responses={error.value: error.name for error in errors})(view)
        super().add_url_rule(rule, endpoint, documented, **options)
