"""Form fields for the shapes that an event's fields have. Each keeps what was typed."""

import re
from collections.abc import Callable
from datetime import date, time
from typing import Any

import wtforms

from service.core.glossary import say
from service.enforcement.event_log.fields import FieldShape
from service.toolkit.web.forms import LineInput, Ticks
from workflows.money import parse_money


def read_day(typed: str) -> date:
    try:
        day = date.fromisoformat(typed)
    except ValueError:
        day = date.min
    if not 1900 < day.year < 3000:
        raise ValueError(say("event_form.day"))
    return day


def _read_time(typed: str) -> time:
    if not (match := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(:00)?", typed)):
        raise ValueError(say("event_form.time"))
    return time(int(match[1]), int(match[2]))


def _read_whole(typed: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", digits := typed.replace(",", "")):
        raise ValueError(say("event_form.whole"))
    return int(digits)


def _read_number(typed: str) -> float:
    if not re.fullmatch(r"[0-9]{1,3}(,?[0-9]{3}){0,2}(\.[0-9]*)?|\.[0-9]+", typed):
        raise ValueError(say("event_form.number"))
    return float(typed.replace(",", ""))


#: How each is read, and the attributes of its <input>.
READERS: dict[FieldShape, tuple[Callable[[str], Any], dict[str, str]]] = {
    FieldShape.DAY: (read_day, {"type": "date"}),
    FieldShape.TIME: (_read_time, {"type": "time"}),
    FieldShape.MONEY: (parse_money, {"inputmode": "decimal", "autocomplete": "off"}),
    FieldShape.WHOLE: (_read_whole, {"inputmode": "numeric"}),
    FieldShape.NUMBER: (_read_number, {"inputmode": "decimal"}),
}


class Typed(LineInput):
    """`data` is the text, and `value` what it means once the form is validated."""

    value: Any = None

    def __init__(self, shape: FieldShape, missing: str = "", **options: Any) -> None:
        self._read, attributes = READERS[shape]
        super().__init__(missing, render_kw=attributes, **options)

    def parse(self, typed: str) -> str:
        try:
            self.value = self._read(typed)
        except ValueError as error:
            raise wtforms.ValidationError(str(error)) from error
        return typed


class TypedTicks(Ticks):
    """Ticked days or numbers. What is on offer may have changed since, so the action checks."""

    value: Any = None

    def __init__(self, shape: FieldShape, **options: Any) -> None:
        super().__init__(**options)
        self._read = _read_whole if shape is FieldShape.REFERENCE else READERS[shape][0]

    def pre_validate(self, form: Any) -> None:
        try:
            self.value = sorted({self._read(each) for each in self.data or ()})
        except ValueError as error:
            raise wtforms.ValidationError(say("event_form.ticks")) from error
