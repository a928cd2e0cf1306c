"""Events as the API takes them, each schema built from its class."""

from collections.abc import Mapping
from datetime import time
from functools import cache
from typing import Any

import msgspec
from marshmallow import Schema, ValidationError, fields, post_load, validate

from service import limits
from service.core.db import LARGEST_ID
from service.core.glossary import say
from service.enforcement.event_log.fields import Field, FieldShape, fields_of
from service.enforcement.event_log.models import EventTypes
from service.toolkit.web.schemas import Json, LineField, Money, ParagraphsField, Several
from workflows.common.event_log import MOST_DAYS, Event

_SIGNATURES = ("signer", "signed_by")
_COMPONENTS = "#/components/schemas/"


class LocalTimeField(fields.Time):
    def __init__(self, **options: Any) -> None:
        about = {"format": "time-local", "description": "The town's time, like 14:30."}
        super().__init__(metadata=about, **options)

    def _deserialize(self, value: Any, attr: str | None, data: Any, **options: Any) -> time:
        at = super()._deserialize(value, attr, data, **options)
        if at.tzinfo:
            raise ValidationError(say("event_log.local_time"))
        return at


class _StructSchema(Schema):
    struct: type[msgspec.Struct]

    @post_load
    def to_struct(self, given: Json, **_: Any) -> msgspec.Struct:
        known = {name: value for name, value in given.items() if value is not None}
        known.pop(str(self.struct.__struct_config__.tag_field), None)
        return msgspec.convert(known, self.struct)


class EventSchema(Schema):
    """Any one event of a kind of record, told from the others by its `type`."""

    def __init__(self, record_kind: str, types: EventTypes) -> None:
        super().__init__()
        self.schemas = {name: _schema_of(each, record_kind) for name, each in types.items()}

    def load(self, data: Any, **options: Any) -> Event:
        if not isinstance(data, Mapping):
            raise ValidationError({"_schema": [say("event_log.one_event")]})
        if not isinstance(name := data.get("type"), str) or name not in self.schemas:
            raise ValidationError({"type": [say("event_log.unknown_type", types=self.schemas)]})
        schema = self.schemas[name]()
        if signatures := [e for e in _SIGNATURES if e in data and e not in schema.fields]:
            reason = say("event_log.token_signs")
            raise ValidationError({each: [reason] for each in signatures})
        event: Event = schema.load(data, **options)
        return event

    @property
    def request_body(self) -> Json:
        """For `blueprint.doc`, since marshmallow has no word for one of several schemas."""
        mapping = {name: _COMPONENTS + schema.__name__ for name, schema in self.schemas.items()}
        one_of = {
            "oneOf": list(self.schemas.values()),
            "discriminator": {"propertyName": "type", "mapping": mapping},
        }
        return {"content": {"application/json": {"schema": one_of}}}


@cache
def _schema_of(struct: type[msgspec.Struct], record_kind: str) -> type[Schema]:
    declared: Json = {"struct": struct}
    if issubclass(struct, Event):
        declared["type"] = fields.String(required=True, validate=validate.OneOf([struct.name()]))
    for field in fields_of(struct):
        required = field.is_required
        value = _value(field, record_kind, required=required or field.is_list)
        if field.is_list:
            most = MOST_DAYS if field.shape is FieldShape.DAY else limits.ROWS_PER_EVENT
            value = Several(value, most, required=required, allow_none=not required)
        declared[field.name] = value
    return type(record_kind.title() + struct.__name__, (_StructSchema,), declared)


def _value(field: Field, record_kind: str, *, required: bool) -> fields.Field[Any]:
    options: Json = {"required": required, "allow_none": not required}
    match field.shape:
        case FieldShape.LINE:
            return LineField(required=required)
        case FieldShape.TEXT:
            return ParagraphsField(required=required)
        case FieldShape.DAY:
            return fields.Date(**options)
        case FieldShape.TIME:
            return LocalTimeField(**options)
        case FieldShape.MONEY:
            return Money(metadata={"type": ["string", "number"]}, **options)
        case FieldShape.YES_OR_NO:
            return fields.Boolean(truthy={True}, falsy={False}, **options)
        case FieldShape.NUMBER:
            return fields.Float(validate=validate.Range(0, LARGEST_ID), **options)
        case FieldShape.WHOLE | FieldShape.REFERENCE:
            if field.refers_to:
                about = f"The number of a `{field.refers_to}` event. By default, the latest."
                options["metadata"] = {"description": about}
            whole = validate.Range(0, LARGEST_ID)
            return fields.Integer(strict=True, validate=whole, **options)
        case FieldShape.CHOICE:
            options["validate"] = validate.OneOf(field.choices)
            if all(isinstance(each, int) for each in field.choices):
                return fields.Integer(strict=True, **options)
            return fields.String(**options)
        case FieldShape.ROW:
            assert field.row
            return fields.Nested(_schema_of(field.row, record_kind), **options)
