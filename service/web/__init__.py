"""What every feature's pages and API share."""

from typing import cast

from flask import current_app

from service.site import Site


def current_site() -> Site:
    return cast(Site, current_app.extensions["spillwire"])
