"""Suggestions for the report form."""

from flask import Blueprint, jsonify, request
from flask.typing import ResponseReturnValue

from service.places.addresses.gazetteer import current_gazetteer
from service.places.addresses.matching import suggest
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, allow

blueprint = Blueprint("places", __name__)


@blueprint.get("/places/suggestions")
@allow(Caller.PUBLIC)
def suggestions() -> ResponseReturnValue:
    """Only the imported list, which is public. Nothing that was reported is ever offered."""
    with current_installation().reading() as tx:
        gazetteer = current_gazetteer(tx)
    return jsonify(suggestions=suggest(gazetteer, request.args.get("q", "")) if gazetteer else [])
