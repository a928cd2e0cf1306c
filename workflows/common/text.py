"""People's text, made safe to store and fit to send."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import filterfalse

# PostgreSQL refuses NUL, UTF-8 cannot hold a lone surrogate, and XML refuses most controls.
_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
_SPACES = re.compile(r"[^\S\r\n]+")

# GSM 03.38. One character outside it cuts a segment from 153 characters to 67.
_GSM_BASIC = frozenset(
    "@£$¥èéùìòÇ\nØø\rÅåΔ_ΦΓΛΩΠΨΣΘΞÆæßÉ !\"#¤%&'()*+,-./0123456789:;<=>?"
    "¡ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÑÜ§¿abcdefghijklmnopqrstuvwxyzäöñüà"
)
_GSM_DOUBLE = frozenset("^{}\\[~]|€")
_LOOK_ALIKES = str.maketrans(
    dict.fromkeys("‘’‚′`", "'")
    | dict.fromkeys("“”„″«»", '"')
    | dict.fromkeys("‐‑‒–—−•·", "-")
    | {"⁄": "/", "×": "x", "đ": "d", "Đ": "D", "ł": "l", "Ł": "L", "œ": "oe"}
    # Spaced, so that "1½" does not become "11/2".
    | {"½": " 1/2", "¼": " 1/4", "¾": " 3/4", "⅓": " 1/3", "⅔": " 2/3"}
)
ONE_SEGMENT, TWO_SEGMENTS = 160, 306


def clean(text: str) -> str:
    """Keep every script and emoji; drop only what cannot be stored."""
    return _UNSTORABLE.sub("", text.replace("\r\n", "\n").replace("\r", "\n")).strip()


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def is_mark(character: str) -> bool:
    """A direction mark, zero width or soft hyphen, such as pasting brings."""
    return unicodedata.category(character) == "Cf"


def unmarked(text: str) -> str:
    is_plain = text.isascii() or text.isprintable()
    return text if is_plain else "".join(filterfalse(is_mark, text))


def visible(text: str) -> str:
    """As a reader takes it: no marks, look-alike forms folded, and one space for any run."""
    folded = unicodedata.normalize("NFKC", unmarked(text))
    return _SPACES.sub(" ", folded.translate(_LOOK_ALIKES))


def to_gsm(text: str) -> str:
    """The nearest text in the GSM-7 alphabet. A word in another script becomes "?"."""
    if _GSM_BASIC.issuperset(text):
        return text
    nearest = "".join(map(_gsm_character, unicodedata.normalize("NFC", text)))
    return re.sub(" {2,}", " ", re.sub("\0+", "?", nearest))


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    return "".join(filterfalse(unicodedata.combining, unicodedata.normalize("NFKD", text)))


def _gsm_character(character: str) -> str:
    if character in _GSM_BASIC or character in _GSM_DOUBLE:
        return character
    parts = unicodedata.normalize("NFKD", character.translate(_LOOK_ALIKES))
    if kept := "".join(part for part in parts if part in _GSM_BASIC):
        return kept
    return "\0" if character.isalnum() else " " if character.isspace() else ""


def septets(gsm_text: str) -> int:
    return len(gsm_text) + sum(map(gsm_text.count, _GSM_DOUBLE))


def segments(gsm_text: str) -> int:
    length = septets(gsm_text)
    return 1 if length <= ONE_SEGMENT else -(-length // (TWO_SEGMENTS // 2))


def shorten(text: str, room: int) -> str:
    """Cut to `room` septets, at a word's end where one is near, and mark the cut."""
    if septets(text) <= room:
        return text
    if room < 8:
        return ""
    kept = text[: room - 3]
    while septets(kept) > room - 3:
        kept = kept[:-1]
    whole_words = kept.rpartition(" ")[0]
    return (whole_words if len(whole_words) > len(kept) - 15 > 0 else kept).rstrip() + "..."


def pack(parts: Iterable[str], question: str = "") -> list[str]:
    """Whole parts, in order, in as few texts of two segments as hold them. The question is last,
    and alone unless all of it fits one segment."""
    texts: list[str] = []
    for part in filter(None, parts):
        if texts and septets(f"{texts[-1]} {part}") <= TWO_SEGMENTS:
            texts[-1] += f" {part}"
        else:
            texts.append(part)
    whole = " ".join([*texts, question]).strip()
    return list(filter(None, [whole] if septets(whole) <= ONE_SEGMENT else [*texts, question]))


def fit(render: Callable[..., str], parts: dict[str, str], room: int) -> dict[str, str]:
    """Shorten the parts, the first of them first, until `render(**parts)` fits the room."""
    parts = {
        name: shorten(to_gsm(one_line(text)[: 2 * room]), room) for name, text in parts.items()
    }
    for name, text in parts.items():
        excess = septets(render(**parts)) - room
        if excess <= 0:
            break
        parts[name] = shorten(text, septets(text) - excess)
    return parts
