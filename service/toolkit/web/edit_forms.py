"""Forms that open filled in with stored values, and never undo what another person has changed."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import wtforms

from service.core.errors import Refusal
from service.core.glossary import say
from service.toolkit.web.forms import Choice, Form, Ticks

#: What is stored, by the name of its field. A field of another part has its prefix in its name.
Values = Mapping[str, Any]


class EditForm(Form):
    """The page must print `form.shown`, as the `post_form` macro does."""

    #: A digest of each value that the form opened with. A script need not send it.
    shown = wtforms.HiddenField(
        filters=[lambda value: value if isinstance(value, str) else ""], render_kw={"id": False}
    )
    #: The fields that were left alone, and to which `catch_up` has given a newer value.
    refreshed: Sequence[str] = ()
    #: A field that says whom the others are about, if the form can put one person for another.
    subject: ClassVar[str | None] = None

    @classmethod
    def showing(cls, stored: Values, **options: Any) -> Self:
        return cls(None, **options).filled(stored)

    @classmethod
    def stored_in(cls, row: object) -> dict[str, Any]:
        """For a form whose fields are named as the row's columns are."""
        return {name: getattr(row, name) for name in cls(None).data if hasattr(row, name)}

    def filled(self, stored: Values) -> Self:
        fields = self._by_name()
        for name in stored.keys() & fields.keys():
            _fill(fields[name], stored[name])
        self._remember(stored)
        return self

    @property
    def parts(self) -> list[Form]:
        """The forms that are posted together with this one."""
        return [self]

    @property
    def data(self) -> dict[str, Any]:
        return {name: field.data for name, field in self._fields.items() if name != "shown"}

    def catch_up(self, stored: Values) -> list[str]:
        """Call it on a valid form, in the writing transaction. Returns what this person changed.

        Each field that they left alone takes today's value, so the whole form is safe to save.
        A field that someone else has changed too is refused, once. So is every field that they
        changed, if the `subject` is among them: two people's details are never mixed.
        """
        fields = self._by_name()
        opened = dict(each.partition(":")[::2] for each in (self.shown.data or "").split())
        differing = [
            name
            for name, value in stored.items()
            if name in fields and _digest(fields[name].data) != _digest(value)
        ]
        self.refreshed = [
            name for name in differing if opened.get(name) == _digest(fields[name].data)
        ]
        moved = [
            name for name in differing if opened.get(name) not in (None, _digest(stored[name]))
        ]
        if self.subject in moved and differing != self.refreshed:
            self.refreshed = []
        edited = [name for name in differing if name not in self.refreshed]
        clashes = [name for name in edited if name in moved]
        for name in self.refreshed:
            _fill(fields[name], stored[name])
        self._remember(stored)
        is_valid = not self.refreshed or self.validate()
        for name in clashes:
            _mark_clash(fields[name], stored[name])
        if clashes or not is_valid:
            raise Refusal("edit_forms.changed_meanwhile")
        return edited

    def _by_name(self) -> dict[str, wtforms.Field]:
        others = {field.name: field for part in self.parts if part is not self for field in part}
        return others | {field.short_name: field for field in self}

    def _remember(self, stored: Values) -> None:
        self.shown.data = " ".join(f"{name}:{_digest(value)}" for name, value in stored.items())


def _fill(field: wtforms.Field, value: Any) -> None:
    field.data, field.raw_data = value, None


def _mark_clash(field: wtforms.Field, theirs: Any) -> None:
    """Only the page has the words for a choice, so it is given `chosen_meanwhile` to word."""
    error, keys = say("edit_forms.both_chose"), theirs
    if isinstance(field, Choice):
        keys = [key for key, value in field.values.items() if value == theirs]
    elif not isinstance(field, Ticks):
        error = say("edit_forms.both_typed", theirs=_text(theirs), yours=_text(field.data))
        keys = [theirs]
    field.errors, field.flags.chosen_meanwhile = [error], keys


def _text(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(sorted(map(str, value)))
    return "" if value is None else " ".join(str(value).split())


def _digest(value: Any) -> str:
    return hashlib.sha256(_text(value).encode(errors="replace")).hexdigest()[:12]
