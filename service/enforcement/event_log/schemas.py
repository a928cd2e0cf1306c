"""The shapes that the API gives back for any record: its events, flags and obligations."""

from collections.abc import Iterable
from typing import Any

from marshmallow import INCLUDE, Schema, fields, post_dump

from service.core.installation import Transaction
from service.core.obligations.models import Obligation
from service.enforcement.event_log.models import EventFile
from service.enforcement.event_log.storage import ListedEvent, items_of
from service.toolkit.web.schemas import (
    Json,
    ObligationSchema,
    ParagraphsField,
    describe_obligations,
)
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

    number = fields.Integer(attribute="stored.number")
    type = fields.String(attribute="stored.type")
    on = fields.Date(attribute="stored.happened_on")
    signer = fields.String(allow_none=True, attribute="stored.signer")
    entered_at = fields.DateTime(attribute="stored.entered_at")
    entered_by = fields.String(attribute="stored.entered_by")
    voided = fields.Boolean()
    voiding = fields.Nested(VoidingSchema, allow_none=True)

    @post_dump(pass_original=True)
    def add_own_fields(self, dumped: Json, item: ListedEvent, **_: Any) -> Json:
        derived = {"signer": item.stored.signer or None, "voided": bool(item.voiding)}
        return item.stored.fields | dumped | derived


class FlagSchema(Schema):
    code = fields.String()
    event = fields.Integer(allow_none=True, metadata={"description": "The event's number."})
    message = fields.String()
    needs_action = fields.Boolean()


class RecordSchema(Schema):
    reference = fields.String()
    opened_at = fields.DateTime()
    needs_action = fields.Boolean()
    obligations = fields.List(fields.Nested(ObligationSchema))


class HistorySchema(Schema):
    events = fields.List(fields.Nested(FiledEventSchema))
    flags = fields.List(fields.Nested(FlagSchema))


def describe_record(tx: Transaction, file: EventFile, obligations: Iterable[Obligation]) -> Json:
    return {
        "reference": file.reference,
        "opened_at": file.record.created_at,
        "needs_action": file.needs_action,
        "obligations": describe_obligations(tx, obligations),
    }


def describe_history(tx: Transaction, file: EventFile, flags: Iterable[Flag]) -> Json:
    return {
        "events": items_of(tx, file),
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
