"""The list's query parameters, as the API takes them."""

from typing import Any

from marshmallow import ValidationError, fields, post_load

from service.core.errors import Refusal
from service.releases.search.filters import ARGUMENTS, CHOICES, Filters
from service.toolkit.web.schemas import PagingSchema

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
