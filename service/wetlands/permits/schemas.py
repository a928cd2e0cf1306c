"""Wetlands filings as the API takes and gives them."""

from marshmallow import Schema, fields, validate

from service import limits
from service.core.db import LARGEST_ID
from service.enforcement.event_log.api import HistorySchema, RecordSchema
from service.enforcement.parties.forms import PartySchema
from service.toolkit.web.schemas import (
    LineField,
    Money,
    PagingSchema,
    ParagraphsField,
    Several,
    about,
)
from workflows.wetlands.events import Lasts
from workflows.wetlands.rules import FilingKind
from workflows.wetlands.status import FilingStage


class NewPermitSchema(Schema):
    kind = fields.Enum(FilingKind, by_value=True, required=True)
    description = ParagraphsField(required=True)
    parcels = Several(
        LineField(required=True),
        limits.PARCELS_PER_FILING,
        required=True,
        metadata=about("The `LOC_ID` of each parcel. A map and lot is taken in its place."),
    )
    applicant = fields.Nested(PartySchema, required=True)
    owner = fields.Nested(
        PartySchema, allow_none=True, metadata=about("Null where the applicant owns the land.")
    )
    location = LineField()
    fee = LineField(metadata=about("The key of a line of the profile's schedule."))
    concerns = LineField(metadata=about("For a certificate, the permit's reference or old number."))
    received_on = fields.Date(allow_none=True, metadata=about("By default, today."))


class PermitListingSchema(PagingSchema):
    kind = fields.Enum(FilingKind, by_value=True)
    stage = fields.Enum(FilingStage, by_value=True)
    needs_action = fields.Boolean()
    party = fields.Integer(
        validate=validate.Range(min=1, max=LARGEST_ID),
        metadata=about("The id of its applicant or owner."),
    )
    parcel = LineField(metadata=about("A `LOC_ID`, or a map and lot."))
    concerns = LineField(
        metadata=about("A permit's reference, for the requests for its certificate.")
    )


class PermitSchema(RecordSchema, NewPermitSchema):
    fee = LineField(
        metadata=about("The key of its line in the schedule, if that line is still there.")
    )
    stage = fields.Enum(FilingStage, by_value=True)
    next_sitting_on = fields.Date(allow_none=True)


class AbutterSchema(Schema):
    loc_id = fields.String(allow_none=True, metadata=about("Null for someone whom staff added."))
    owner = fields.String()
    address = fields.String()


class FilingFeeSchema(Schema):
    name = fields.String(allow_none=True)
    amount = Money(allow_none=True, metadata=about("Null until the schedule or staff set one."))
    paid = Money(metadata=about("Less refunds."))


class TermSchema(Schema):
    number = fields.Integer(attribute="position")
    text = fields.String(attribute="condition.text")
    lasts = fields.Enum(Lasts, by_value=True, attribute="condition.lasts")
    ends_on = fields.Date(allow_none=True, metadata=about("Null while it has no end."))


class SecuritySchema(Schema):
    event = fields.Integer(attribute="posted.number")
    form = fields.String(attribute="posted.event.form")
    description = fields.String(attribute="posted.event.description")
    amount = Money(attribute="posted.event.amount", allow_none=True)
    left = Money(metadata=about("What has not been released."))
    held = fields.Boolean(attribute="is_held")


class PermitInFullSchema(PermitSchema, HistorySchema):
    as_of = fields.Date()
    work_may_start = fields.Boolean(metadata=about("Under the town's bylaw alone."))
    under_appeal = fields.Boolean()
    file_number = fields.String(allow_none=True, metadata=about("The state's."))
    decided_on = fields.Date(allow_none=True)
    recorded_on = fields.Date(allow_none=True)
    renewed_on = fields.Date(allow_none=True)
    expires_on = fields.Date(allow_none=True, metadata=about("The permit's last day."))
    certified_on = fields.Date(allow_none=True, metadata=about("Of all the permit's work."))
    filing_fee = fields.Nested(FilingFeeSchema)
    conditions = fields.List(fields.Nested(TermSchema))
    securities = fields.List(fields.Nested(SecuritySchema))
    abutters = fields.List(fields.Nested(AbutterSchema))
    abutter_warnings = fields.List(
        fields.String(), metadata=about("Why the list may be incomplete.")
    )
