"""The API's list of releases. It joins the blueprint of `service.releases`, a layer below."""

from collections import defaultdict
from typing import Any

import sqlalchemy as sa
from flask import url_for

from service.core.obligations.models import Obligation
from service.places.models import Place
from service.releases.api import blueprint, describe
from service.releases.schemas import ReleaseSchema
from service.releases.search import jobs
from service.releases.search.results import Results
from service.releases.search.schemas import ListingSchema
from service.toolkit.web import current_installation
from service.toolkit.web.access import STAFF, allow
from service.toolkit.web.openapi import NEXT_PAGE
from service.toolkit.web.schemas import Json


@blueprint.get("")
@allow(*STAFF)
@blueprint.arguments(ListingSchema, location="query")
@blueprint.response(200, ReleaseSchema(many=True), headers=NEXT_PAGE)
def list_releases(asked: dict[str, Any]) -> tuple[list[Json], int, dict[str, str]]:
    """List releases, newest first

    While there are more, the `Link` header gives the next page.
    """
    filters, page, size = asked["filters"], asked["page"], asked["page_size"]
    jobs.hasten(current_installation())
    with current_installation().reading() as tx:
        results = Results(tx, filters)
        ids = results.newest(page * size + 1)[(page - 1) * size :]
        owed = sa.select(Obligation).where(Obligation.record_id.in_(ids[:size]))
        obligations = defaultdict(list)
        for row in tx.session.scalars(owed.order_by(Obligation.position)):
            obligations[row.record_id].append(row)
        placed = tx.session.scalars(sa.select(Place).where(Place.record_id.in_(ids[:size])))
        places = {place.record_id: place for place in placed}
        answer = [
            describe(tx, each, obligations[each.id], places.get(each.id))
            for each in results.load(ids[:size])
        ]
    onward: dict[str, Any] = {"page": page + 1, "page_size": size, **filters.as_args()}
    following = url_for(".list_releases", **onward)
    return answer, 200, {"Link": f'<{following}>; rel="next"'} if len(ids) > size else {}
