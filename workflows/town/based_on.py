"""A profile that gives only what differs from another."""

from collections.abc import Callable
from typing import Any

from workflows.town.toml_reader import ProfileError, hint, tables_of

Tables = dict[str, Any]

#: True of one town alone. A reporter in another must not be given these numbers and addresses.
_LOCAL = ("dispatch_phone", "neighbors", "latitude", "longitude")
_LOCAL_TO_A_BODY = ("phone", "address")
_LOCAL_OFFICES = ("court_address", "takes_fines_address")
#: A line added at the end of a file falls into its last table.
_ONLY_AT_THE_TOP = ("based_on", "without", "dispatch_phone", "neighbors", "state_plane")


def whole_profile(
    text: str, text_of_base: Callable[[str], str], seen: tuple[str, ...] = ()
) -> Tables:
    """Tables are merged key by key. Any other value, a list too, takes the place of the base's."""
    own = tables_of(text)
    for key in _ONLY_AT_THE_TOP:
        if any(isinstance(each, dict) and _holds(each, key) for each in own.values()):
            raise ProfileError(f"`{key}` must come before the first line in square brackets")
    without = own.pop("without", [])
    if (name := own.get("based_on")) is None:
        if without:
            raise ProfileError("`without` needs `based_on`")
        return own
    if not isinstance(name, str):
        raise ProfileError('`based_on` must be a name or a path in quotes, like "rockport"')
    if not (isinstance(without, list) and all(isinstance(each, str) for each in without)):
        raise ProfileError('`without` must be a list of keys, like ["wetlands"]')
    if name in seen:
        raise ProfileError(f"`based_on` leads in a circle, back to {name!r}")
    base_text = text_of_base(name)
    try:
        base = whole_profile(base_text, text_of_base, (*seen, name))
    except ProfileError as error:
        raise ProfileError(f"In {name!r}, which it is based on: {error}") from error
    for key in without:
        _remove(base, key)
    _check_new_bodies(_table(base.get("bodies")), _table(own.get("bodies")))
    _drop_what_is_local(base, own)
    return _merged(base, own)


def _holds(table: Tables, key: str) -> bool:
    return key in table or any(isinstance(v, dict) and _holds(v, key) for v in table.values())


def _remove(base: Tables, key: str) -> None:
    table: Any = base
    *outer, last = key.split(".")
    for name in outer:
        table = table.get(name) if isinstance(table, dict) else None
    known = table if isinstance(table, dict) else {}
    if last not in known:
        raise ProfileError(f"`without` names `{key}`, which the base lacks.{hint(last, known)}")
    del known[last]


def _check_new_bodies(known: Tables, own: Tables) -> None:
    """One with no name is most likely one of the base's, misspelled."""
    for key, body in own.items():
        if key not in known and isinstance(body, dict) and "name" not in body:
            raise ProfileError(
                f"`bodies.{key}.name` is missing, and the base has no such body "
                f"({', '.join(known)}).{hint(key, known)}"
            )


def _drop_what_is_local(base: Tables, own: Tables) -> None:
    name, state = (own.get(key, base.get(key)) != base.get(key) for key in ("name", "state"))
    if name or state:
        _drop(base, _LOCAL)
        _drop(base.get("offices"), _LOCAL_OFFICES)
        for body in _table(base.get("bodies")).values():
            _drop(body, _LOCAL_TO_A_BODY)
    if state:
        agencies = _table(base.get("agencies"))
        _drop(agencies, tuple(key for key, each in agencies.items() if _is_of_the_state(each)))
        _drop(base, ("state_plane",))


def _is_of_the_state(agency: Any) -> bool:
    return not _table(agency).get("federal")


def _table(value: Any) -> Tables:
    """A value of the wrong type is named later, with the profile's other mistakes."""
    return value if isinstance(value, dict) else {}


def _drop(table: Any, keys: tuple[str, ...]) -> None:
    for key in keys:
        _table(table).pop(key, None)


def _merged(base: Tables, own: Tables) -> Tables:
    return base | {
        key: _merged(_table(base.get(key)), value) if isinstance(value, dict) else value
        for key, value in own.items()
    }
