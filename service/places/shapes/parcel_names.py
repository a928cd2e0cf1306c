"""One spelling for what a parcel goes by, and for what is typed to find it."""

import re

from service.places.addresses.spelling import words_of
from workflows.common.text import visible

_NUMBER_PARTS = re.compile(r"[^\W_]+")


def spelled(text: str) -> str:
    """Between spaces, so that 16-C-7 is 16_C_7 and is no part of 116-C-70."""
    parts = _NUMBER_PARTS.findall(visible(text).replace("'", ""))
    words = [word for part in parts for word in words_of(part)]
    return f" {' '.join(words)} "


def tidy_id(loc_id: str) -> str:
    return loc_id.replace("\0", "").strip().upper()
