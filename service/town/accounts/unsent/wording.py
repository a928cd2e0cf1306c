"""A form's own words, read from its page, so that no form need describe itself a second time."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

_WORDED = ("title", "h1", "h2", "h3", "summary", "legend", "label", "option", "button")
#: Their text is a field's value, and no part of the label around them.
_VALUED = ("select", "textarea")


@dataclass
class Words:
    pieces: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return " ".join("".join(self.pieces).split())


@dataclass
class Control:
    """All the inputs of one name."""

    #: As in `<input type>`, or "select", "textarea" or "button".
    type: str
    label: Words
    #: What each value is called, if it is chosen and not typed.
    options: dict[str, Words] = field(default_factory=dict)
    value: str = ""


@dataclass
class PageForm:
    action: str
    page_title: Words
    #: The heading that it comes under.
    heading: Words
    controls: dict[str, Control] = field(default_factory=dict)
    #: The words of the first button without a name that posts to each address.
    buttons: dict[str, Words] = field(default_factory=dict)


def forms_on(html: str, address: str) -> list[PageForm]:
    """Those that post. `address` is the page's own."""
    reader = _Reader(address)
    reader.feed(html)
    return reader.forms


def path_of(address: str) -> str:
    return unquote(urlsplit(address).path)


class _Reader(HTMLParser):
    def __init__(self, address: str) -> None:
        super().__init__()
        self.forms: list[PageForm] = []
        self._address = address
        self._form: PageForm | None = None
        self._select: Control | None = None
        self._open: dict[str, Words] = {}
        self._title = self._heading = self._legend = Words()
        #: By the id that each is for, since a label may come before its field or after.
        self._labels: dict[str, Words] = {}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        words = self._labels.setdefault(given["for"], Words()) if "for" in given else Words()
        if tag in _WORDED or tag in _VALUED:
            self._open[tag] = words
        if tag == "title" and not self._title.pieces:
            self._title = words
        elif tag in ("h1", "h2", "h3", "summary"):
            self._heading = words
        elif tag == "legend":
            self._legend = words
        elif tag == "form" and given.get("method", "").lower() == "post":
            action = path_of(given.get("action") or self._address)
            self._form = PageForm(action, self._title, self._heading)
            self.forms.append(self._form)
        elif tag == "option" and self._select:
            self._select.options[given.get("value", "")] = words
        elif self._form and tag == "button" and given.get("type", "submit") == "submit":
            self._add_button(self._form, given, words)
        elif self._form and tag in ("input", *_VALUED) and "name" in given:
            self._add_control(
                self._form, given.get("type", "text") if tag == "input" else tag, given
            )

    def handle_endtag(self, tag: str) -> None:
        self._open.pop(tag, None)
        if tag == "form":
            self._form = None
        elif tag == "select":
            self._select = None
        elif tag == "fieldset":
            self._legend = Words()

    def handle_data(self, data: str) -> None:
        is_value = any(tag in self._open for tag in _VALUED)
        for tag, words in self._open.items():
            if tag == "option" or not is_value:
                words.pieces.append(data)

    def _add_button(self, form: PageForm, given: dict[str, str], words: Words) -> None:
        action = path_of(given["formaction"]) if "formaction" in given else form.action
        if name := given.get("name"):
            control = form.controls.setdefault(name, Control("button", Words()))
            control.options[given.get("value", "")] = words
        if not name or action != form.action:
            form.buttons.setdefault(action, words)

    def _add_control(self, form: PageForm, type: str, given: dict[str, str]) -> None:
        named = self._labels.setdefault(given["id"], Words()) if "id" in given else Words()
        label, value = self._open.get("label", named), given.get("value", "")
        if type in ("radio", "checkbox"):
            control = form.controls.setdefault(given["name"], Control(type, self._legend))
            control.options[given.get("value", "on")] = label
            return
        control = form.controls.setdefault(given["name"], Control(type, label, value=value))
        self._select = control if type == "select" else None
