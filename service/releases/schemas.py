"""Releases as the API takes and gives them."""

from typing import Any

from marshmallow import Schema, fields, post_load, validate

from service.core.languages import languages
from service.releases.confirmations import Statement
from service.releases.intake import Report
from service.toolkit.web.schemas import (
    EmailField,
    InstantField,
    LineField,
    ObligationSchema,
    ParagraphsField,
    PhoneField,
)
from workflows.releases.duties import Claim
from workflows.town.profile import FacilityType, Via
from workflows.triage.reading import HazardClass


def _choice(choices: Any, **options: Any) -> fields.Enum[Any]:
    return fields.Enum(choices, by_value=True, allow_none=True, **options)


class FacilitySchema(Schema):
    name = LineField()
    type = _choice(FacilityType)


class ReporterSchema(Schema):
    name = LineField()
    phone = PhoneField()
    email = EmailField()
    responsible = fields.Boolean(allow_none=True, metadata={"description": "True unless given."})


class GivenSchema(Schema):
    description = ParagraphsField(required=True)
    location = LineField()
    amount = LineField(metadata={"description": 'In words, like "about 20 gal".'})
    reached_water = fields.Boolean(allow_none=True)
    hazard = _choice(Claim, metadata={"description": "What the reporter says of the material."})
    facility = fields.Nested(FacilitySchema, allow_none=True)
    reporter = fields.Nested(ReporterSchema, allow_none=True)
    notified_at = InstantField(
        allow_none=True,
        metadata={"description": "Logs an earlier call. Local time, unless it has an offset."},
    )
    released_on = fields.Date(
        allow_none=True,
        metadata={"description": "The day of the release. Some towns count deadlines from it."},
    )
    already_told = fields.List(
        LineField(required=True),
        validate=validate.Length(max=50),
        metadata={"description": "Bodies that already know. They get an e-mail and no page."},
    )


class ReportSchema(GivenSchema):
    via = fields.String(
        validate=validate.OneOf([Via.API.value, Via.PHONE.value, Via.FAX.value, "in_person"]),
        metadata={"description": "By default `phone` with `notified_at`, and `api` without."},
    )
    language = fields.String(
        allow_none=True,
        validate=validate.OneOf(list(languages())),
        metadata={"description": "The reporter's language. By default, that of `description`."},
    )

    @post_load
    def to_report(self, given: dict[str, Any], **_: Any) -> Report:
        facility, reporter = given.pop("facility", None) or {}, given.pop("reporter", None) or {}
        given |= {f"facility_{name}": value for name, value in facility.items()}
        given |= {f"reporter_{name}": value for name, value in reporter.items()}
        given["claim"] = given.pop("hazard", None)
        given["already_told"] = tuple(given.get("already_told", ()))
        given["via"] = Via(given.get("via") or ("phone" if given.get("notified_at") else "api"))
        known = {name: value for name, value in given.items() if value is not None}
        known.setdefault("reporter_responsible", True)
        return Report(**known)


class StatementSchema(Schema):
    signed_by = LineField(required=True)
    actions_taken = ParagraphsField()
    prevention = ParagraphsField()

    @post_load
    def to_statement(self, given: dict[str, Any], **_: Any) -> Statement:
        return Statement(**{name: value for name, value in given.items() if value})


class ConfirmationSchema(StatementSchema):
    received_at = fields.DateTime()
    via = fields.String()


class LogRowSchema(Schema):
    row = fields.Integer(metadata={"description": "Its number in the file."})
    read = fields.Dict(fields.String(), fields.String())
    unread = fields.Dict(fields.String(), fields.String())


class OriginSchema(Schema):
    file = fields.String()
    imported_at = fields.DateTime()
    old_number = fields.String(allow_none=True)
    has_time = fields.Boolean(
        metadata={"description": "False if the log gave only a day: `notified_at` is then noon."}
    )
    rows = fields.List(
        fields.Nested(LogRowSchema),
        allow_none=True,
        metadata={"description": "Its cells by heading. Null for those who may not know callers."},
    )


class ReleaseSchema(GivenSchema):
    reference = fields.String(metadata={"example": "R-2027-0001"})
    via = fields.Enum(Via, by_value=True)
    imported = fields.Boolean(
        metadata={"description": "From an old log, and no proof that anyone was notified."}
    )
    origin = fields.Nested(OriginSchema, allow_none=True)
    language = fields.String(metadata={"description": "The reporter's language.", "example": "es"})
    received_at = fields.DateTime()
    facility_id = fields.Integer(
        allow_none=True, metadata={"description": "Its facility's number in the register."}
    )
    no_release_at = fields.DateTime(allow_none=True)
    contained_at = fields.DateTime(allow_none=True)
    cleaned_up_at = fields.DateTime(allow_none=True)
    closed_at = fields.DateTime(allow_none=True)
    disposed_at = fields.DateTime(allow_none=True)
    hazard_class = fields.Enum(HazardClass, by_value=True)
    materials = fields.List(fields.String())
    gallons = fields.Float(allow_none=True)
    pounds = fields.Float(allow_none=True)
    latitude = fields.Float(allow_none=True)
    longitude = fields.Float(allow_none=True)
    confirmation_due = fields.Date(allow_none=True)
    confirmation = fields.Nested(ConfirmationSchema, allow_none=True)
    retain_until = fields.Date(allow_none=True)
    obligations = fields.List(fields.Nested(ObligationSchema))


class NoticeSchema(Schema):
    body = fields.String()
    stage = fields.String()
    at = fields.DateTime(allow_none=True)


class ReleaseFlagSchema(Schema):
    code = fields.String()
    message = fields.String()
    needs_action = fields.Boolean()


class ReleaseWithNoticesSchema(ReleaseSchema):
    flags = fields.List(fields.Nested(ReleaseFlagSchema))
    notices = fields.List(
        fields.Nested(NoticeSchema), metadata={"description": "How far the news has got."}
    )
    advice = fields.String(metadata={"description": "What the reporter should do now."})
