"""A phone number or an e-mail address, as a cell holds it.

`advice` names the glossary's table that says how to mend one, which differs by the kind of file.
"""

import re

from service.core.errors import Refusal
from service.toolkit.spreadsheets.import_plans import quoted
from service.toolkit.spreadsheets.reading import folded
from workflows.common.addresses import AddressError, parse_email, parse_phone
from workflows.common.text import visible

PHONE_HEADINGS = (
    *("phone number", "phone no", "telephone", "telephone number", "tel"),
    *("mobile", "mobile phone", "mobile number", "cell", "cell phone", "cell number"),
)
_PHONE_LABEL = re.compile(r"\(?\b(cell|mobile|office|work|home|desk|tel|phone|[cmowh])\b[.:)]?")


def is_blank(typed: str) -> bool:
    return folded(typed) in ("", "na", "none", "null")


def read_phone(typed: str, advice: str) -> str:
    if is_blank(typed):
        return ""
    plain = _PHONE_LABEL.sub("", visible(typed).lower()).strip()
    if re.fullmatch(r"\d[.,]\d+e\+?\d+", plain):
        raise bad_phone(typed, "cells.rounded")
    if sum(map(str.isdigit, plain)) >= 20:
        raise bad_phone(typed, f"{advice}.several_phones")
    # Letters would be dialled as on a keypad, making a stranger's number of "555-0142 fax".
    if any(map(str.isalpha, re.sub(r"(x|ext|extension)\W*\d+$", "", plain))):
        raise bad_phone(typed, f"{advice}.phone_has_words")
    try:
        # A spreadsheet that takes a phone for a number may give it decimals.
        return parse_phone(re.sub(r"^(\d{10,11})[.,]0+$", r"\1", plain))
    except AddressError as error:
        raise bad_phone(typed, f"{advice}.phone_not_whole") from error


def bad_phone(typed: str, sentence: str) -> Refusal:
    return Refusal(sentence, typed=quoted(typed), field="phone")


def read_email(typed: str, advice: str) -> str:
    if "@" not in typed and is_blank(typed):
        return ""
    try:
        return parse_email(re.sub("(?i)^mailto:", "", typed).strip(" ;,"))
    except AddressError as error:
        sentence = f"{advice}.several_emails" if typed.count("@") > 1 else "cells.not_an_email"
        raise Refusal(sentence, typed=quoted(typed), advice=error, field="email") from error
