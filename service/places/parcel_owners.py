"""Owners and their mailing addresses, from the assessors' fields."""

import re
from functools import cache
from importlib import resources

from service.places.map_files.features import Fields
from service.places.shapes.results import Owner

_HOME = frozenset({"US", "USA", "UNITED STATES", "UNITED STATES OF AMERICA"})
_ALSO_ABROAD = frozenset(
    {"UNITED KINGDOM", "GREAT BRITAIN", "ENGLAND", "SCOTLAND", "WALES", "KOREA", "SOUTH KOREA"}
)
_CARE_OF = re.compile(r"(C/O|ATTN)\b|%", re.I)


def owners_in(record: Fields) -> list[Owner]:
    """OWN_CO is the owner's country in the standard, but many towns put a co-owner there."""
    names = [record.get("OWNER1", ""), record.get("OWNER2", "")]
    care_of = country = ""
    other = record.get("OWN_CO", "")
    plain = other.upper().replace(".", "")
    if _CARE_OF.match(other):
        care_of = other
    elif len(plain) <= 3 or plain in _HOME or plain in _countries():
        country = "" if plain in _HOME else other
    else:
        names.append(other)
    zip_code = record.get("OWN_ZIP", "")
    region = f"{record.get('OWN_STATE', '')} {zip_code if country else _zip(zip_code)}".strip()
    lines = (care_of, record.get("OWN_ADDR"), record.get("OWN_CITY"), region, country)
    address = ", ".join(filter(None, lines))
    return [Owner(name, address) for name in names if name]


def _zip(code: str) -> str:
    """New England's begin with a zero, which a column of numbers drops."""
    if code.isdecimal() and len(code) in (4, 8):
        code = f"0{code}"
    return f"{code[:5]}-{code[5:]}" if code.isdecimal() and len(code) == 9 else code


@cache
def _countries() -> frozenset[str]:
    table = resources.files("tzdata").joinpath("zoneinfo/iso3166.tab").read_text("utf-8")
    rows = (line.split("\t") for line in table.splitlines() if not line.startswith("#"))
    return frozenset(name.upper() for _, name in rows) | _ALSO_ABROAD
