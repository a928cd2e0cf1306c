"""Taking a MIME message apart. Whatever the bytes are, some words come out.

The parser is used in its old mode, which keeps a malformed header as text and raises nothing.
"""

import base64
import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.parser import BytesFeedParser
from email.utils import getaddresses, parsedate_to_datetime

from workflows.common.addresses import AddressError, parse_email
from workflows.common.decoding import decode
from workflows.common.text import clean, one_line
from workflows.mail.html_text import Picture, read_html

#: Of each text part. The words come first, and whatever follows so much is a log or a thread.
_MOST_CHARACTERS = 500_000
_MOST_HEADER_CHARACTERS = 4_000
_PIECE_BYTES, _DEEPEST = 64 * 1024, 50
#: Mail programs give these names to Windows-1252, and to whatever they did not look at.
_LOOSE_CHARSETS = ("ascii", "iso8859-1")
_CHARSET_NAMES = {"windows-874": "cp874", "gb2312": "gb18030", "iso-8859-8-i": "iso-8859-8"}
_HTML_CHARSET = re.compile(rb"<meta[^>]{0,200}charset=[\"']?([\w-]+)", re.IGNORECASE)
#: They belong to the envelope, and nobody attached them.
_PLUMBING = re.compile(r"pkcs7-signature|pgp-signature|applefile|delivery-status|disposition-not")
_ENCLOSED = "---------- Forwarded message ----------"


@dataclass(frozen=True)
class Enclosure:
    name: str
    content_type: str
    content: bytes = field(repr=False)
    #: How the HTML shows it, if it is a picture among the words.
    shown: Picture | None = None


class Mail:
    def __init__(self, raw: bytes) -> None:
        self.message = _parsed(raw)
        self._pictures: dict[str, Picture] = {}
        self._files: list[Message] = []
        #: It has another e-mail attached.
        self.encloses = False
        #: All of its words, quotations included.
        self.text = clean(self._words(self.message))

    def header(self, name: str) -> str:
        return _header(self.message, name)

    def addresses(self, *names: str) -> list[str]:
        return [address for _, address in self._mailboxes(*names) if address]

    @property
    def sender(self) -> str:
        """Empty unless it names exactly one."""
        found = self._mailboxes("From")
        return found[0][1] if len(found) == 1 else ""

    @property
    def sender_name(self) -> str:
        name = next((name for name, _ in self._mailboxes("From")), "")
        return "" if "@" in name else name

    @property
    def arrived_at(self) -> datetime | None:
        """By the last server's stamp. The sender's own date serves only if no server gave one."""
        stamp = self.header("Received").rpartition(";")[2] or self.header("Date")
        try:
            at = parsedate_to_datetime(stamp)
            return at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)
        except (ValueError, OverflowError):
            return None

    @property
    def enclosures(self) -> list[Enclosure]:
        return [
            Enclosure(
                _decoded(part.get_filename() or ""),
                part.get_content_type(),
                content,
                self._pictures.get(_header(part, "Content-ID").strip("<>")),
            )
            for part in self._files
            if (content := _content(part))
        ]

    def rewritten(self, change: Callable[[str], str], *, with_files: bool = True) -> bytes:
        """The message with `change` made to every header and text, however they were encoded.

        It leaves this object changed too.
        """
        for part in self.message.walk():
            headers = [(name, _changed(value, change)) for name, value in part.raw_items()]
            for name, _ in headers:
                del part[name]
            for name, value in headers:
                part.set_raw(name, value)
            if part.is_multipart():
                continue
            if not with_files and part in self._files:
                _replace(part, b"")
            elif part.get_content_maintype() in ("text", "multipart"):
                # Gmail lets a long link break, with a tag in the middle of it.
                before = _text(part).replace("<wbr>", "")
                if (after := change(before)) != before:
                    _replace(part, after.encode(errors="replace"), "utf-8")
        return b"".join(_serialised(self.message))

    def _mailboxes(self, *names: str) -> list[tuple[str, str]]:
        values = [value for name in names for value in _raw_headers(self.message, name)]
        found = [pair for value in values for pair in getaddresses([value]) if "@" in pair[1]]
        # A comma in a name that nobody quoted makes the parser give up.
        found = found or [("", x) for x in re.findall(r"<([^<>\s]+@[^<>\s]+)>", " ".join(values))]
        return [(_decoded(name), address_in(address)) for name, address in found]

    def _words(self, part: Message) -> str:
        kind = part.get_content_type()
        if _PLUMBING.search(kind):
            return ""
        if not part.is_multipart():
            return self._words_of_leaf(part)
        texts = [(each, self._words(each)) for each in _children(part)]
        if kind == "multipart/alternative":
            return _best(texts)
        if kind == "message/rfc822" and texts:
            self.encloses, (inner, words) = True, texts[0]
            heads = (f"{name}: {_header(inner, name)}" for name in ("From", "Subject"))
            return "\n".join((_ENCLOSED, *heads, "", words))
        return "\n\n".join(words for _, words in texts if words.strip())

    def _words_of_leaf(self, part: Message) -> str:
        kind = part.get_content_type()
        is_attached = part.get_filename() or part.get_content_disposition() == "attachment"
        # A multipart is a leaf when its boundary is missing.
        is_words = kind in ("text/plain", "text/html") or kind.startswith("multipart/")
        if is_attached or not is_words:
            self._files.append(part)
            return ""
        if kind == "text/html":
            words, pictures = read_html(_text(part)[:_MOST_CHARACTERS])
            self._pictures |= pictures
            return words
        return _text(part)[:_MOST_CHARACTERS]


def address_in(text: str) -> str:
    try:
        return parse_email(text[:_MOST_HEADER_CHARACTERS])
    except AddressError:
        return ""


def text_from(content: bytes, charset: str | None) -> str:
    """In the charset that it claims, or else in one that fits."""
    with suppress(LookupError, ValueError):
        codec = codecs.lookup(_CHARSET_NAMES.get((charset or "").lower(), charset or "ascii"))
        if codec.name not in _LOOSE_CHARSETS:
            return content.decode(codec.name)
    with suppress(UnicodeDecodeError):
        return content.decode()
    return decode(content) or content.decode("cp1252", errors="replace")


def _parsed(raw: bytes) -> Message:
    with suppress(RecursionError):
        # Given all at once, the parser would hold several copies of it.
        parser = BytesFeedParser()
        for start in range(0, len(raw), _PIECE_BYTES):
            parser.feed(raw[start : start + _PIECE_BYTES])
        if _depth(message := parser.close()) < _DEEPEST:
            return message
    head, _, body = raw.replace(b"\r\n", b"\n").partition(b"\n\n")
    message = message_from_bytes(re.sub(rb"(?im)^content-type", b"X-Content-Type", head))
    _replace(message, body)
    return message


def _depth(part: Message) -> int:
    return 1 + max(map(_depth, _children(part)), default=0)


def _children(part: Message) -> list[Message]:
    payload = part.get_payload() if part.is_multipart() else []
    return [each for each in payload if isinstance(each, Message)]


def _best(alternatives: list[tuple[Message, str]]) -> str:
    """The HTML, which is what its writer saw: it marks quotations, and no line of it is wrapped."""
    given = [each for each in alternatives if each[1].strip()]
    rich = (words for part, words in given if part.get_content_type() != "text/plain")
    plain = max((words for _, words in given), key=len, default="")
    best = next(rich, plain)
    # Some programs put only a picture or a footer in the HTML.
    return best if 4 * len(best) > len(plain) or len(best) > 200 else plain


def _content(part: Message) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _text(part: Message) -> str:
    content, charset = _content(part), part.get_content_charset()
    if not charset and (declared := _HTML_CHARSET.search(content[:2000])):
        charset = declared[1].decode()
    text = text_from(content, charset)
    if str(part.get_param("format")).lower() != "flowed":
        return text
    is_cut_anywhere = str(part.get_param("delsp")).lower() == "yes"
    return re.sub(r"(?<!^--) \r?\n(?![>\r\n])", "" if is_cut_anywhere else " ", text, flags=re.M)


def _raw_headers(part: Message, name: str) -> list[str]:
    found = (value for key, value in part.raw_items() if key.lower() == name.lower())
    return [" ".join(_unescaped(value[:_MOST_HEADER_CHARACTERS]).split()) for value in found]


def _header(part: Message, name: str) -> str:
    return _decoded(next(iter(_raw_headers(part, name)), ""))


def _unescaped(value: str) -> str:
    """The parser keeps bytes that are not ASCII as surrogates."""
    return text_from(value.encode(errors="surrogateescape"), None)


def _decoded(value: str) -> str:
    def word(found: re.Match[str]) -> str:
        try:
            pieces = decode_header(found[0])
        except (HeaderParseError, ValueError):
            return found[0]
        return "".join(x if isinstance(x, str) else text_from(x, charset) for x, charset in pieces)

    words = r"(?:=\?[\w*:.-]+\?[BbQq]\?[!->@-~ ]*\?=(?:\s+(?==\?))?)+"
    return one_line(re.sub(words, word, value))


def _changed(value: str, change: Callable[[str], str]) -> str:
    plain = _decoded(value) if "=?" in value else value
    return value if change(plain) == plain else change(plain)


def _replace(part: Message, content: bytes, charset: str = "") -> None:
    del part["Content-Transfer-Encoding"]
    part["Content-Transfer-Encoding"] = "base64"
    part.set_payload(base64.encodebytes(content).decode())
    if charset:
        kind = part.get_content_type() if part.get_content_maintype() == "text" else "text/plain"
        del part["Content-Type"]
        part.set_raw("Content-Type", f"{kind}; charset={charset}")


def _serialised(part: Message) -> Iterator[bytes]:
    """As it came. The library's generator refolds headers, and refuses some that it parsed."""
    head = "".join(f"{name}: {value}\r\n" for name, value in part.raw_items())
    yield f"{head}\r\n".encode(errors="surrogateescape")
    if not part.is_multipart():
        is_encoded = _header(part, "Content-Transfer-Encoding").lower() not in ("", "7bit", "8bit")
        yield str(part.get_payload()).encode(errors="replace") if is_encoded else _content(part)
        return
    boundary = (part.get_boundary() or "").encode(errors="replace")
    for child in _children(part):
        yield b"\r\n--%b\r\n" % boundary if boundary else b""
        yield from _serialised(child)
    yield b"\r\n--%b--\r\n" % boundary if boundary else b""
