"""An event's fields, as a schema, a form and a page all need them, and in plain words."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, time
from decimal import Decimal
from enum import StrEnum
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec

from service.core.installation import Transaction
from service.core.obligations.flags import PendingDecision
from service.core.rendering import Renderer
from workflows.common.event_log import Event, EventRow, Flag, LoggedEvent, Refers, Trait, traits_of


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


@dataclass(frozen=True)
class EventWords:
    """The glossary's words for the fields of one type of event: its own, or else the common."""

    renderer: Renderer
    type: str
    #: What a hint may cite, such as the record's rules.
    context: dict[str, Any] = field(default_factory=dict)

    def label(self, name: str) -> str:
        return self._first("fields", name) or _bare(name)

    def hint(self, name: str) -> str:
        return self._first("field_hints", name) or ""

    def choice(self, name: str, value: str) -> str:
        return self._first("choices", f"{name}.{value}") or _bare(value)

    def _first(self, table: str, name: str) -> str | None:
        for key in (f"{self.type}.{name}", name):
            if (words := self.renderer.phrase(table, key, **self.context)) != _bare(key):
                return words
        return None


def _bare(key: str) -> str:
    """What the glossary answers for a key that it lacks."""
    return key.replace("_", " ").capitalize()


def described(renderer: Renderer, event: Event) -> list[tuple[str, str]]:
    """(label, text) for each field that was filled in, but its date. Rows take a line each."""
    words = EventWords(renderer, event.name())
    return [
        (words.label(each.name), _text(words, each, value))
        for each, value in _filled(event)
        if each.name != "on"
    ]


def named(renderer: Renderer, entry: LoggedEvent[Event]) -> str:
    """Enough to tell it from the record's other events of its type."""
    gist = next((text for _, text in described(renderer, entry.event)), "")
    return renderer.phrase("field_values", "event", entry=entry, gist=gist.partition("\n")[0])


def for_the_board(tx: Transaction, reference: str, flags: Iterable[Flag]) -> list[PendingDecision]:
    """Those of a record's flags that need action."""
    return [
        PendingDecision(reference, tx.phrase("flags", flag.code, d=flag.details))
        for flag in flags
        if flag.needs_action
    ]


def _filled(struct: msgspec.Struct) -> list[tuple[Field, Any]]:
    values = ((each, getattr(struct, each.name)) for each in fields_of(type(struct)))
    return [(each, value) for each, value in values if value not in (None, "", ())]


def _text(words: EventWords, of: Field, value: Any) -> str:
    values = value if of.is_list else (value,)
    if of.shape is FieldShape.DAY:
        return words.renderer.phrase("field_values", "days", value=values)
    if of.shape is FieldShape.ROW:
        return "\n".join(_row(words, of.name, row) for row in values)
    return "; ".join(_one(words, of, each) for each in values)


def _one(words: EventWords, of: Field, value: Any) -> str:
    if of.shape is FieldShape.CHOICE:
        return words.choice(of.name, value)
    if of.shape in (FieldShape.LINE, FieldShape.TEXT):
        return str(value)
    return words.renderer.phrase("field_values", of.shape, value=value)


def _row(words: EventWords, name: str, row: EventRow) -> str:
    """Its first cell names it. A yes-or-no cell is told only where it is yes."""
    cells: list[str] = []
    for each, value in _filled(row):
        label = words.label(f"{name}.{each.name}").lower()
        if each.shape is FieldShape.YES_OR_NO:
            cells += [label] if value else []
        else:
            text = _text(words, each, value)
            is_labelled = cells and each.shape is not FieldShape.MONEY
            cells.append(f"{label} {text}" if is_labelled else text)
    return ", ".join(cells)
