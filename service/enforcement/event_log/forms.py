"""The form for any event, built from its class, and the forms that search and void."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, time
from typing import Any

import msgspec
import wtforms
from flask import request
from werkzeug.datastructures import MultiDict

from service import limits
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal.idempotency import Once
from service.enforcement.event_log.fields import EventWords, Field, FieldShape, fields_of, named
from service.enforcement.parties.forms import known_parties
from service.toolkit.web.forms import (
    Choice,
    Form,
    LineInput,
    ParagraphsInput,
    Ticks,
    members,
    new_nonce,
)
from workflows.common.event_log import Event, Log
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


SPARE_ROWS = 3
#: The name of any button that shows the form again and enters nothing.
AGAIN = "again"
_YES_OR_NO = {"yes": True, "no": False}


@dataclass
class FormQuestion:
    """One of the event's fields, or one cell of a row, as the page asks for it."""

    of: Field
    name: str
    label: str
    hint: str = ""
    #: The words for each choice. The caller fills them in for a list of days.
    options: dict[str, str] = field(default_factory=dict)
    rows: list[list["FormQuestion"]] = field(default_factory=list)

    @property
    def is_needed(self) -> bool:
        is_chosen = self.of.shape is FieldShape.REFERENCE and bool(self.options)
        return self.of.is_required or (is_chosen and not self.of.is_list)


class EventForm(Form):
    nonce = LineInput()
    papers = wtforms.MultipleFileField()

    event_type: type[Event]
    questions: dict[str, FormQuestion]

    @property
    def is_entering(self) -> bool:
        return request.method == "POST" and AGAIN not in request.form

    def validate(self, extra_validators: Any = None) -> bool:
        super().validate(extra_validators)
        for question in self.questions.values():
            for count, row in enumerate(question.rows, 1):
                for cell in row if self._is_used(row) else ():
                    is_tick, typed = cell.of.shape is FieldShape.YES_OR_NO, self[cell.name]
                    if cell.of.is_required and not (is_tick or typed.data or typed.errors):
                        typed.errors = [say("event_form.empty_cell", cell=cell, row=count)]
        return not self.errors

    def event(self) -> Event:
        """Once the form is valid."""
        return msgspec.convert(self._answers(list(self.questions.values())), self.event_type)

    def once(self, *scope: object, content: object = None) -> Once | None:
        """The same form with other answers is another event: Back was used to enter the next."""
        if not self.nonce.data:
            return None
        event = msgspec.to_builtins(self.event())
        return Once.of("event", *scope, self.nonce.data, event, content=content)

    def _answers(self, questions: list[FormQuestion]) -> dict[str, Any]:
        answers = {each.of.name: self._answer(each) for each in questions}
        return {name: answer for name, answer in answers.items() if answer not in (None, "")}

    def _answer(self, question: FormQuestion) -> Any:
        of = question.of
        if of.shape is FieldShape.ROW:
            return [self._answers(row) for row in question.rows if self._is_used(row)]
        typed = self[question.name]
        if isinstance(typed, Typed | TypedTicks):
            return typed.value
        if of.is_list and isinstance(typed, ParagraphsInput):
            return [line for line in (typed.data or "").splitlines() if line.strip()]
        if of.is_list:
            return [choice for choice in of.choices if choice in typed.data]
        is_box_in_a_row = of.shape is FieldShape.YES_OR_NO and question.name != of.name
        return bool(typed.data) if is_box_in_a_row else typed.data

    def _is_used(self, row: list[FormQuestion]) -> bool:
        return any(self[cell.name].data for cell in row)


def event_form(
    event_type: type[Event],
    words: EventWords,
    log: Log,
    today: date,
    suggested: Mapping[str, Any] | None = None,
    *,
    stricter: Iterable[Field] = (),
) -> EventForm:
    """As it was posted. A fresh one holds the defaults, then `suggested`, then the query string.

    `stricter` stands in for those fields of which a page asks more than the API does.
    """
    asked = {each.name: each for each in (*fields_of(event_type), *stricter)}
    questions = {name: _question(each, words, log) for name, each in asked.items()}
    inputs: dict[str, Any] = {}
    for question in questions.values():
        if question.of.shape is FieldShape.ROW:
            cells = (cell for row in question.rows for cell in row)
            inputs |= {cell.name: _input(cell, missing="") for cell in cells}
        else:
            missing = say("event_form.missing", question=question) if question.is_needed else ""
            inputs[question.name] = _input(question, missing)
    given = request.form if request.method == "POST" else _fresh(questions, today, suggested or {})
    form: EventForm = type("EventForm", (EventForm,), inputs)(given)
    form.event_type, form.questions = event_type, questions
    form.nonce.data = form.nonce.data or new_nonce()
    return form


def _question(
    of: Field, words: EventWords, log: Log, within: str = "", row: int = 0
) -> FormQuestion:
    key, name = (f"{within}.{of.name}", f"{within}-{row}-{of.name}") if within else (of.name,) * 2
    question = FormQuestion(of, name, words.label(key), words.hint(key))
    if of.shape is FieldShape.CHOICE:
        question.options = {str(each): words.choice(of.name, str(each)) for each in of.choices}
    elif of.shape is FieldShape.YES_OR_NO:
        for key, value in _YES_OR_NO.items():
            question.options[key] = say("field_values.yes_or_no", value=value)
    elif of.shape is FieldShape.REFERENCE:
        wanted = (each for each in log.entries if each.event.name() == of.refers_to)
        question.options = {str(each.number): named(words.renderer, each) for each in wanted}
    elif of.row:
        question.rows = [
            [_question(cell, words, log, of.name, count) for cell in fields_of(of.row)]
            for count in range(_row_count(of.name))
        ]
    return question


def _row_count(name: str) -> int:
    shown = max(request.form.get(f"{name}-rows", 0, type=int), SPARE_ROWS)
    more = SPARE_ROWS if request.form.get(AGAIN) == name else 0
    return min(shown + more, limits.ROWS_PER_EVENT)


def _input(question: FormQuestion, missing: str) -> Any:
    shape = question.of.shape
    if question.of.is_list:
        if shape in (FieldShape.LINE, FieldShape.TEXT):
            return ParagraphsInput(missing)
        return Ticks() if shape is FieldShape.CHOICE else TypedTicks(shape)
    if shape in READERS:
        return Typed(shape, missing)
    if shape is FieldShape.REFERENCE:
        return Choice({number: int(number) for number in question.options}, missing)
    if shape is FieldShape.YES_OR_NO:
        return Choice(_YES_OR_NO, missing)
    if shape is FieldShape.CHOICE:
        return Choice(members(*question.of.choices), missing)
    return ParagraphsInput(missing) if shape is FieldShape.TEXT else LineInput(missing)


def _fresh(
    questions: dict[str, FormQuestion], today: date, suggested: Mapping[str, Any]
) -> MultiDict[str, str]:
    given: MultiDict[str, str] = MultiDict()
    for name, question in questions.items():
        value = suggested.get(name, today if name == "on" else question.of.default)
        if isinstance(value, bool):
            value = "yes" if value else "no"
        values = value if isinstance(value, list | tuple) else [] if value is None else [value]
        given.setlist(name, request.args.getlist(name) or [str(each) for each in values])
    return given


class SearchForm(Form):
    """The list of cases and the list of filings each add their own filters."""

    q = LineInput()
    party = Choice({})

    def __init__(self, tx: Transaction) -> None:
        super().__init__(request.args)
        self.parties = {str(party_id): line for party_id, line in known_parties(tx).items()}
        self.party.values = {key: int(key) for key in self.parties}
        self.party.process(request.args)


class VoidForm(Form):
    reason = LineInput(say("event_log.why_voided"))
