"""An event's fields in the terms that a schema, a form and a page all need."""

from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from enum import StrEnum
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec

from workflows.common.event_log import EventRow, Refers, Trait, traits_of


class FieldShape(StrEnum):
    LINE = "line"
    TEXT = "text"
    DAY = "day"
    TIME = "time"
    MONEY = "money"
    WHOLE = "whole"
    NUMBER = "number"
    YES_OR_NO = "yes_or_no"
    CHOICE = "choice"
    #: The number of another event of the same record.
    REFERENCE = "reference"
    ROW = "row"


@dataclass(frozen=True)
class Field:
    name: str
    shape: FieldShape
    is_required: bool
    default: Any
    #: It holds any number of its shape.
    is_list: bool
    choices: tuple[Any, ...] = ()
    #: For a reference, the type of the event that it names.
    refers_to: str = ""
    row: type[EventRow] | None = None


_PLAIN = {
    str: FieldShape.LINE,
    date: FieldShape.DAY,
    time: FieldShape.TIME,
    Decimal: FieldShape.MONEY,
    int: FieldShape.WHOLE,
    float: FieldShape.NUMBER,
    bool: FieldShape.YES_OR_NO,
}


@cache
def fields_of(struct: type[msgspec.Struct]) -> tuple[Field, ...]:
    """In the order of the class, but with the note last."""
    found = map(_describe, msgspec.structs.fields(struct))
    return tuple(sorted(found, key=lambda field: field.name == "note"))


def _describe(field: msgspec.structs.FieldInfo) -> Field:
    hint, is_list = field.type, False
    while (origin := get_origin(hint)) in (Annotated, Union, UnionType, tuple):
        is_list = is_list or origin is tuple
        hint = next(each for each in get_args(hint) if each is not NoneType)
    default = None if field.required else field.default
    common: dict[str, Any] = {"is_required": field.required, "default": default, "is_list": is_list}
    traits = traits_of(field.type)
    if refers := next((each for each in traits if isinstance(each, Refers)), None):
        return Field(field.name, FieldShape.REFERENCE, refers_to=refers.type, **common)
    if origin is Literal:
        return Field(field.name, FieldShape.CHOICE, choices=get_args(hint), **common)
    if issubclass(hint, StrEnum):
        return Field(field.name, FieldShape.CHOICE, choices=tuple(map(str, hint)), **common)
    if issubclass(hint, EventRow):
        return Field(field.name, FieldShape.ROW, row=hint, **common)
    return Field(field.name, FieldShape.TEXT if Trait.LONG in traits else _PLAIN[hint], **common)
