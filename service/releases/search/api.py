"""The API's list of releases. It joins the blueprint of `service.releases`, a layer below."""

from collections import defaultdict
from typing import Any

import sqlalchemy as sa
from flask import url_for
from marshmallow import ValidationError, fields, post_load

from service.core.errors import Refusal
from service.core.obligations.models import Obligation
from service.places.models import Place
from service.releases.api import blueprint, describe
from service.releases.schemas import ReleaseSchema
from service.releases.search import jobs
from service.releases.search.filters import ARGUMENTS, CHOICES, Filters
from service.releases.search.results import Results
from service.toolkit.web import current_installation
from service.toolkit.web.access import STAFF, allow
from service.toolkit.web.schemas import NEXT_PAGE, Json, PagingSchema

_MEANINGS = {
    "q": "Words, or their beginnings. A release must have them all.",
    "from": "The first local date of `notified_at`, like 2027-03-02.",
    "to": "The last local date of `notified_at`.",
    "class": "The `hazard_class`.",
    "facility": "A `facility_id`.",
    "state": "Releases that were disposed of are listed only when asked for.",
    "material": "One of `materials`, exactly.",
    "water": "Whether it reached water.",
    "amount": "Whether `gallons` is known.",
    "via": "How it was reported.",
    "confirmation": "`missing` is overdue, and `none` is not owed.",
    "required": "Whether the confirmation is required, or only requested.",
    "counted": 'Leaves out "no release", and counts linked reports once.',
}


def _parameter(name: str) -> fields.String:
    choices = {"enum": list(CHOICES[name])} if name in CHOICES else {}
    shape = {"format": "date"} if name in ("from", "to") else choices
    return fields.String(metadata={"description": _MEANINGS[name], **shape})


class _FilteredSchema(PagingSchema):
    @post_load
    def add_filters(self, given: dict[str, Any], **_: Any) -> dict[str, Any]:
        try:
            return given | {"filters": Filters.from_args(given)}
        except Refusal as refusal:
            raise ValidationError(str(refusal), refusal.field or "q") from refusal


ListingSchema = _FilteredSchema.from_dict(
    {name: _parameter(name) for name in ARGUMENTS}, name="ListingSchema"
)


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
