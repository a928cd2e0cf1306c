"""The shapes that the API gives back for any docket: its events, flags and obligations."""

from collections.abc import Iterable
from typing import Any

from marshmallow import INCLUDE, Schema, fields, post_dump

from service.core.installation import Transaction
from service.enforcement.event_log.storage import EventToStore
from service.toolkit.web.schemas import Json, ObligationSchema, ParagraphsField
from workflows.common.event_log import Flag


class AsOfSchema(Schema):
    as_of = fields.Date(metadata={"description": "Any day, past or future. By default, today."})


class VoidingSchema(Schema):
    reason = ParagraphsField(required=True)
    at = fields.DateTime(dump_only=True)
    by = fields.String(dump_only=True)


class FiledEventSchema(Schema):
    """It also has every field of its type."""

    class Meta:
        unknown = INCLUDE

    number = fields.Integer()
    type = fields.String()
    on = fields.Date()
    signer = fields.String(allow_none=True)
    entered_at = fields.DateTime()
    entered_by = fields.String()
    voided = fields.Boolean()
    voiding = fields.Nested(VoidingSchema, allow_none=True)

    @post_dump(pass_original=True)
    def add_own_fields(self, dumped: Json, described: Json, **_: Any) -> Json:
        return {**described["own"], **dumped}


class FlagSchema(Schema):
    code = fields.String()
    event = fields.Integer(allow_none=True, metadata={"description": "The event's number."})
    message = fields.String()
    needs_action = fields.Boolean()


class DocketSchema(Schema):
    reference = fields.String()
    opened_at = fields.DateTime()
    obligations = fields.List(fields.Nested(ObligationSchema))


class HistorySchema(Schema):
    events = fields.List(fields.Nested(FiledEventSchema))
    flags = fields.List(fields.Nested(FlagSchema))


def describe_history(tx: Transaction, items: Iterable[EventToStore], flags: Iterable[Flag]) -> Json:
    return {
        "events": [
            {
                "own": item.filed.fields,
                "number": item.filed.number,
                "type": item.filed.type,
                "on": item.filed.happened_on,
                "signer": item.filed.signer or None,
                "entered_at": item.filed.entered_at,
                "entered_by": item.filed.entered_by,
                "voided": bool(item.voiding),
                "voiding": item.voiding,
            }
            for item in items
        ],
        "flags": [
            {
                "code": flag.code,
                "event": flag.number,
                "message": tx.phrase("flags", flag.code, d=flag.details),
                "needs_action": flag.needs_action,
            }
            for flag in flags
        ],
    }
