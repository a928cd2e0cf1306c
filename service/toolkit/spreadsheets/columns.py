"""Which of a file's columns holds what: judged by its heading, unless the person has chosen."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from service.core.errors import Refusal
from service.core.glossary import say
from service.toolkit.spreadsheets.import_plans import quoted
from workflows.common.text import one_line, visible

_SAMPLES = 3
_SAMPLE_CHARACTERS = 40


@dataclass(frozen=True)
class Column:
    """A field that an importer wants."""

    name: str
    aliases: tuple[str, ...] = ()
    required: bool = False
    #: Fields that, all together, do in place of a required one.
    unless: tuple[str, ...] = ()
    #: Its cells keep their line breaks.
    multiline: bool = False
    #: Of several columns that fit, the earliest alias is taken, and a cell like #N/A is no fault.
    lenient: bool = False


@dataclass(frozen=True)
class Heading:
    """A column that a file has."""

    #: Tells it from a namesake: its letter in a spreadsheet, or a map's field name.
    key: str
    text: str
    samples: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        if self.key == self.text:
            return quoted(self.text)
        return f"{quoted(self.text)} ({self.key})" if self.text else f"({self.key})"


@dataclass(frozen=True)
class Question:
    """What only the person can settle."""

    #: A field's name, or "sheet" or "hidden".
    about: str
    words: str
    #: How to answer it on the command line.
    advice: str


@dataclass(frozen=True)
class Match:
    columns: Sequence[Column]
    headings: Sequence[Heading]
    #: By field. One that has no column is absent.
    taken: dict[str, Heading]
    questions: list[Question]

    @property
    def unread(self) -> list[Heading]:
        return [each for each in self.headings if each not in self.taken.values()]

    def refuse_if_unsettled(self) -> None:
        if self.questions:
            found = say("columns.found", headings=[each.label for each in self.headings])
            raise unanswered(self.questions, found)


def unanswered(questions: Iterable[Question], *more: str) -> Refusal:
    lines = [f"{each.words} {each.advice}" for each in questions]
    return Refusal.worded("\n".join([say("tables.nothing_imported"), *lines, *more]))


def folded(label: str) -> str:
    """Equal for labels that differ only in case, spacing or punctuation."""
    return "".join(filter(str.isalnum, visible(label).casefold()))


def samples(values: Iterable[object]) -> tuple[str, ...]:
    """The first few that differ, cut short."""
    found: dict[str, None] = {}
    for value in values:
        if text := "" if value is None else one_line(str(value)[: 4 * _SAMPLE_CHARACTERS]):
            found[text if len(text) <= _SAMPLE_CHARACTERS else f"{text[:_SAMPLE_CHARACTERS]}…"] = (
                None
            )
        if len(found) == _SAMPLES:
            break
    return tuple(found)


def known_headings(columns: Sequence[Column]) -> dict[str, str]:
    return {folded(text): each.name for each in columns for text in (each.name, *each.aliases)}


def recognised(heading: str, known: Mapping[str, str]) -> str | None:
    return known.get(_spelling(heading, known))


def _spelling(heading: str, known: Mapping[str, str]) -> str:
    """A note in brackets, as in "Phone (24 hours)", is no part of the name."""
    ways = (heading.replace("#", " no"), heading, heading.partition("(")[0])
    return next((each for each in map(folded, ways) if each in known), "")


def lacking(columns: Sequence[Column], found: Iterable[str]) -> list[Column]:
    have = set(found)
    needed = (each for each in columns if each.required and each.name not in have)
    return [each for each in needed if not (each.unless and have >= set(each.unless))]


def match(
    columns: Sequence[Column], headings: Sequence[Heading], chosen: Mapping[str, str]
) -> Match:
    """`chosen` gives a field's heading or key, or the empty text to leave the field out."""
    fields = {folded(each.name): each.name for each in columns}
    questions, candidates = [], dict[str, list[Heading]]()
    for typed, choice in chosen.items():
        if not (name := fields.get(folded(typed))):
            questions.append(_question("no_such_field", typed, fields=list(fields.values())))
            continue
        candidates[name] = _called(choice, headings)
        if choice and not candidates[name]:
            questions.append(_question("no_such_heading", name, heading=quoted(choice)))
    settled, known = set(candidates), known_headings(columns)
    spoken_for = [each for found in candidates.values() for each in found]
    for heading in headings:
        name = recognised(heading.text, known)
        if name and name not in settled and heading not in spoken_for:
            candidates.setdefault(name, []).append(heading)
    taken, lenient = {}, {each.name for each in columns if each.lenient} - settled
    for name, found in candidates.items():
        # An empty namesake leaves nothing to choose.
        found = [each for each in found if each.samples] or found[:1]
        if name in lenient:
            taken[name] = min(
                found, key=lambda each: list(known).index(_spelling(each.text, known))
            )
        elif len(found) > 1:
            questions.append(_question("several", name, headings=[each.label for each in found]))
        elif found:
            taken[name] = found[0]
    for column in lacking(columns, [*taken, *(each.about for each in questions)]):
        questions.append(_question("lacking", column.name, unless=column.unless))
    return Match(columns, headings, taken, questions)


def _called(choice: str, headings: Sequence[Heading]) -> list[Heading]:
    """A key in brackets, as messages show it, cannot be mistaken for a heading such as "X"."""
    if not (choice := choice.strip()):
        return []
    return (
        [each for each in headings if f"({each.key})" == choice]
        or [each for each in headings if each.text == choice]
        or [each for each in headings if folded(each.text) == folded(choice) != ""]
        or [each for each in headings if each.key == choice.upper()]
    )


def _question(kind: str, name: str, **context: Any) -> Question:
    words, advice = (say(f"columns.{kind}{end}", name=name, **context) for end in ("", "_advice"))
    return Question(name, words, advice)
