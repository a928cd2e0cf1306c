"""The staff's contacts page."""

from flask import Blueprint

from service.web.access import STAFF, allow

blueprint = Blueprint("contacts", __name__, url_prefix="/staff/contacts")


@blueprint.get("")
@allow(*STAFF)
def index() -> str:
    return ""
