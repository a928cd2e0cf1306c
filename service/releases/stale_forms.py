"""Forms that open filled in, and so could put back what someone else has changed since."""

import hashlib
from collections.abc import Mapping
from typing import Any, Self

import wtforms

from service.core.errors import Refusal
from service.toolkit.web.forms import Form


def fingerprint(values: Mapping[str, Any]) -> str:
    """For a hidden field, by which a posted form tells what it showed."""
    return " ".join(f"{name}:{_digest(value)}" for name, value in values.items())


def is_as_shown(shown: str, name: str, value: Any) -> bool:
    return f"{name}:{_digest(value)}" in shown.split()


class EditForm(Form):
    shown = wtforms.HiddenField(filters=[lambda value: value if isinstance(value, str) else ""])

    @classmethod
    def showing(cls, values: Mapping[str, Any], **options: Any) -> Self:
        return cls(None, shown=fingerprint(values), **values, **options)

    def edited(self, current: Mapping[str, Any]) -> list[str]:
        """The fields that this person changed. One that another changed too is refused, once."""
        shown, typed = self.shown.data or "", self.data
        edited = [
            name
            for name, value in current.items()
            if not is_as_shown(shown, name, typed[name]) and _digest(typed[name]) != _digest(value)
        ]
        for name in edited:
            if not is_as_shown(shown, name, current[name]):
                others = (each for each in shown.split() if not each.startswith(f"{name}:"))
                self.shown.data = " ".join((*others, fingerprint({name: current[name]})))
                raise Refusal("release_forms.edited_meanwhile", field=name)
        return edited


def _digest(value: Any) -> str:
    words = "" if value is None else " ".join(str(value).split())
    return hashlib.sha256(words.encode(errors="replace")).hexdigest()[:12]
