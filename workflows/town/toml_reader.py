"""Reading a profile as an editor saved it, and naming each mistake in its keys and values."""

import re
import tomllib
import types
import typing
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from workflows.common.decoding import decode
from workflows.common.profile_section import Section

S = TypeVar("S", bound=Section)

_CURLY = "has curly quotes, as a word processor types them. Retype them as straight ones"
#: What to say of a line that is not TOML, by what is in it.
_CAUSES = (
    (r"^[^#\"']*[“”‘’]|^[^\"]*\"[^\"]*[“”][^\"]*$", _CURLY),
    (r"[\u00a0\u200b\u202f\ufeff]", "has an invisible character, as pasting leaves. Retype it"),
    (r"=\s*\d{1,2}:\d\d", "has a time that is not written like 08:00:00 or 16:30:00"),
    (r"=[\s\[]*\$", 'has an amount that is not written like "100.00"'),
    (r"(?i:=\s*(true|false|yes|no)\s*$)", "must say true or false, in small letters"),
    (r"=[\s\[]*[^\W\d]", "has words that are not in quotes"),
)


class ProfileError(ValueError):
    """The mistakes in a profile, each with the key or the line that holds it."""

    def __init__(self, *mistakes: str) -> None:
        super().__init__(" ".join(f"{each.rstrip('.')}.".replace("?.", "?") for each in mistakes))


def text_of(content: bytes) -> str:
    if content.startswith((b"PK\x03\x04", b"{\\rtf", b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise ProfileError("It is a word processor's document. Save it as plain text, in UTF-8")
    if (text := decode(content)) is None or "\0" in text:
        raise ProfileError("It is not all in one encoding that can be read. Save it again in UTF-8")
    return text


def tables_of(text: str) -> dict[str, Any]:
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    try:
        tables = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ProfileError(_bad_line(text, str(error))) from error
    if not tables:
        raise ProfileError("It is empty")
    return tables


def read(tables: dict[str, Any], shape: type[S]) -> S:
    try:
        return msgspec.convert(tables, shape)
    except msgspec.ValidationError as error:
        # Its own message names one mistake only, and leaves out a key that the town chose.
        raise ProfileError(*_mistakes(tables, shape, "")) from error


def hint(typed: str, known: Iterable[str]) -> str:
    """A sentence to follow a mistake, or nothing."""
    if re.search("[“”]", typed):
        return f" It {_CURLY}."
    by_lower = {each.lower(): each for each in known}
    close = get_close_matches(typed.lower(), by_lower, 1, cutoff=0.66)
    return f" Did you mean `{by_lower[close[0]]}`?" if close else ""


def _bad_line(text: str, error: str) -> str:
    place = re.search(r" \(at line (\d+), column \d+\)", error)
    if not place:
        return f"{error}. Look for a quote or a bracket that is never closed"
    line = text.split("\n")[int(place[1]) - 1]
    if re.search("overwrite|twice", error):
        cause = "repeats a key or a table"
    else:
        causes = (cause for pattern, cause in _CAUSES if re.search(pattern, line))
        cause = next(causes, f"cannot be read: {error[: place.start()]}")
    return f"On line {place[1]}, `{line.strip()[:80]}` {cause}"


def _mistakes(value: Any, annotation: Any, key: str) -> Iterator[str]:
    try:
        msgspec.convert(value, annotation)
    except msgspec.ValidationError as error:
        shape = _bare(annotation)
        if within := list(_within(value, shape, key)):
            yield from within
        elif isinstance(value, dict) and _is_section(shape):
            # A table's own check, which begins with the key if one key is at fault.
            said = str(error)
            yield f"`{key}.{said[1:]}" if said.startswith("`") else f"In `{key}`, {said}"
        else:
            yield f"`{key}` must be {_wanted(inspect.type_info(annotation))}, not {_shown(value)}"


def _within(value: Any, shape: Any, key: str) -> Iterator[str]:
    prefix, parts = f"{key}." if key else "", typing.get_args(shape)
    if isinstance(value, dict) and _is_section(shape):
        yield from _in_section(value, shape, prefix)
    elif isinstance(value, dict) and typing.get_origin(shape) is dict:
        allowed = _choices(inspect.type_info(parts[0]))
        for name, each in value.items():
            if allowed and name not in allowed:
                said = hint(name, allowed) or f" It can be {_one_of(allowed)}"
                yield f"`{prefix}{name}` is not a key.{said}"
            else:
                yield from _mistakes(each, parts[1], prefix + name)
    elif isinstance(value, list) and typing.get_origin(shape) is tuple:
        for index, each in enumerate(value):
            yield from _mistakes(each, parts[0], f"{key}[{index}]")


def _in_section(table: dict[str, Any], shape: type[Section], prefix: str) -> Iterator[str]:
    fields = {each.name: each for each in msgspec.structs.fields(shape)}
    absent, hints = [name for name in fields if name not in table], ""
    for name, value in table.items():
        if name in fields:
            yield from _mistakes(value, fields[name].type, prefix + name)
        else:
            hints += (said := hint(name, absent))
            yield f"`{prefix}{name}` is not a key.{said}"
    for name in absent:
        if fields[name].required and f"`{name}`" not in hints:
            yield f"`{prefix}{name}` is missing"


def _bare(annotation: Any) -> Any:
    """Without its limits, and without the None that TOML cannot say."""
    while typing.get_origin(annotation) in (typing.Annotated, typing.Union, types.UnionType):
        annotation = typing.get_args(annotation)[0]
    return annotation


def _is_section(shape: Any) -> bool:
    return isinstance(shape, type) and issubclass(shape, Section)


def _choices(info: inspect.Type) -> list[str]:
    if isinstance(info, inspect.EnumType):
        return [str(each.value) for each in info.cls]
    return list(map(str, info.values)) if isinstance(info, inspect.LiteralType) else []


def _one_of(choices: list[str]) -> str:
    return "one of " + ", ".join(map(_shown, choices))


def _wanted(info: inspect.Type) -> str:
    match info:
        case inspect.UnionType():
            return _wanted(info.types[0])
        case inspect.IntType():
            most = f" to {info.le}" if info.le else " up"
            return f"a whole number from {info.ge}{most}, without quotes"
        case inspect.FloatType() if info.le:
            return f"a number from {info.ge} to {info.le}, without quotes"
        case inspect.FloatType():
            return "a number above zero, without quotes"
        case inspect.DecimalType():
            return 'a number in quotes, like "1250.00", with no $, % or comma'
        case inspect.TimeType():
            return "a local time, like 08:00:00"
        case inspect.BoolType():
            return "true or false, without quotes"
        case inspect.StrType():
            return "an https:// address with {query} in it" if info.pattern else "words in quotes"
        case inspect.VarTupleType():
            return f"a list{' of one or more' if info.min_length else ''} in square brackets"
    return _one_of(choices) if (choices := _choices(info)) else "a table"


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        return "a table"
    is_like_json = isinstance(value, str | list | bool)
    return msgspec.json.encode(value).decode()[:80] if is_like_json else str(value)
