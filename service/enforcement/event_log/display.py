"""An event and its fields in plain words, for pages, forms and PDFs alike."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import msgspec

from service.core.installation import Transaction
from service.core.obligations.flags import PendingDecision
from service.core.rendering import Renderer
from service.enforcement.event_log.fields import Field, FieldShape, fields_of
from workflows.common.event_log import Event, EventRow, Flag, LoggedEvent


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
    phrase = tx.installation.renderer.phrase
    return [
        PendingDecision(reference, phrase("flags", flag.code, d=flag.details))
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
            cells.append(
                f"{label} {text}" if cells and each.shape is not FieldShape.MONEY else text
            )
    return ", ".join(cells)
