"""An HTML e-mail as plain text, with its quotations and signature marked as in plain mail."""

import re
from dataclasses import dataclass
from html.parser import HTMLParser

_UNSEEN = ("head", "style", "script", "title")
_LINES = ("div", "tr", "li", "dt", "dd", "pre", "section", "center")
_PARAGRAPHS = ("p", "blockquote", "table", "ul", "ol", "h1", "h2", "h3", "h4", "h5", "h6")
#: Gmail, Outlook and Thunderbird. An iPhone's "AppleMailSignature" often holds the whole message.
_SIGNATURE = re.compile(r"\b(?:gmail_signature|x?_?signature|moz-signature)\b", re.IGNORECASE)
_RULE = "_" * 32


@dataclass(frozen=True)
class Picture:
    #: Its shorter side as shown, if the HTML says.
    side: int | None
    is_in_signature: bool


def read_html(html: str) -> tuple[str, dict[str, Picture]]:
    """The words, and the pictures among them by Content-ID."""
    reader = _Reader()
    # The parser gives up at a section such as Word's <![if]> whose keyword it does not know.
    reader.feed(html.replace("<![", "<! ["))
    reader.close()
    reader.end_line()
    return re.sub(r"\n{3,}", "\n\n", "\n".join(reader.lines)).strip(), reader.pictures


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []
        self.pictures: dict[str, Picture] = {}
        self._line = ""
        self._is_unseen = self._is_verbatim = False
        self._quotes = self._divs = 0
        #: How many divs were open around the signature.
        self._signature_at: int | None = None
        #: Of each open blockquote: whether it quotes, or only indents.
        self._blockquotes: list[bool] = []
        self._map_link = ""

    def end_line(self, *, even_if_empty: bool = False) -> None:
        if (words := " ".join(self._line.split())) or even_if_empty:
            self.lines.append(f"> {words}".strip() if self._quotes else words)
        self._line = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        self._is_unseen = tag in _UNSEEN or (self._is_unseen and tag in ("meta", "link"))
        self._is_verbatim |= tag == "pre"
        if tag in (*_LINES, *_PARAGRAPHS, "br", "hr"):
            self.end_line(even_if_empty=tag == "br")
        if tag == "hr":
            self.lines.append(_RULE)
        elif tag == "blockquote":
            is_quote = given.get("type") == "cite" or "quote" in given.get("class", "")
            self._blockquotes.append(is_quote)
            self._quotes += is_quote
        elif tag == "div":
            self._open_div(f"{given.get('id', '')} {given.get('class', '')}")
        elif tag == "img" and given.get("src", "").lower().startswith("cid:"):
            sides = (given.get(name, "") for name in ("width", "height"))
            side = min((int(x) for x in sides if x.isdecimal() and len(x) < 6), default=None)
            self.pictures[given["src"][4:]] = Picture(side, self._signature_at is not None)
        elif tag == "a" and "maps" in given.get("href", ""):
            self._map_link = given["href"]

    def handle_endtag(self, tag: str) -> None:
        self._is_unseen &= tag not in _UNSEEN
        self._is_verbatim &= tag != "pre"
        if tag == "a":
            self._line += f" {self._map_link}" if self._map_link not in self._line else ""
            self._map_link = ""
        elif tag in ("td", "th"):
            self._line += " "
        elif tag in (*_LINES, *_PARAGRAPHS):
            self.end_line()
        if tag == "blockquote" and self._blockquotes:
            self._quotes -= self._blockquotes.pop()
        elif tag == "div":
            self._divs -= 1
            self._signature_at = None if self._signature_at == self._divs else self._signature_at
        if tag in _PARAGRAPHS:
            self.end_line(even_if_empty=True)

    def handle_data(self, data: str) -> None:
        if self._is_unseen:
            return
        *whole, last = data.split("\n") if self._is_verbatim else [data]
        for line in whole:
            self._line += line
            self.end_line(even_if_empty=True)
        self._line += last

    def _open_div(self, names: str) -> None:
        if self._signature_at is None and _SIGNATURE.search(names):
            self._signature_at = self._divs
            self._line = "--"
            self.end_line()
        self._divs += 1
