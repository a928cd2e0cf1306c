"""What every feature's pages and API share."""

from typing import cast

from flask import current_app

from service.core.installation import Installation


def current_installation() -> Installation:
    return cast(Installation, current_app.extensions["spillwire"])
