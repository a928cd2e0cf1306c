"""Who owns a parcel and where their mail goes, from the assessors' record."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from importlib import resources

from service.core.glossary import say
from service.places.map_files.features import Fields
from service.places.shapes.measuring import Owner
from service.toolkit.spreadsheets.import_plans import quoted

_HOME = frozenset({"US", "USA", "UNITED STATES", "UNITED STATES OF AMERICA"})
_ALSO_ABROAD = frozenset(
    {"UNITED KINGDOM", "GREAT BRITAIN", "ENGLAND", "SCOTLAND", "WALES", "KOREA", "SOUTH KOREA"}
)
_CARE_OF = re.compile(r"(C/O|ATTN)\b|%", re.I)
_FIRM = re.compile(r"\b(LLC|LLP|LP|INC|CORP|TRUST|TR|REALTY|ASSOCIATES)$")
#: A number, a piece of an address, a county, or a note about the first owner.
_NO_NAME = re.compile(
    r".*\d.*|.* (COUNTY|CNTY)|(P ?O BOX|APT|UNIT|SUITE|SAME|SEE|NOT|NO)\b.*|OWNER UNKNOWN"
    r"|(UNKNOWN|CURRENT) OWNER|ET (ALS?|UX|VIR)|LIFE (ESTATE|TENANT)|(JOINT )?TENANTS\b.*"
)
_BLANKS = frozenset({"NA", "NO", "NIL", "UNK", "TBD", "TR", "TRS", "JR", "SR", "III", "LLC", "INC"})
#: Nobody is the co-owner of more different owners than this.
_MOST_PARTNERS = 20
_STRAYS_SHOWN = 10


def drop_strays(records: Sequence[Fields]) -> list[str]:
    """Remove each OWN_CO that is no country, "care of" or name. Gives the warning of it."""
    partners = defaultdict(set)
    for record in (each for each in records if "OWN_CO" in each):
        partners[record["OWN_CO"]].add(record.get("OWNER1"))
    strays = Counter(
        record.pop("OWN_CO")
        for record in records
        if "OWN_CO" in record and _is_stray(record, len(partners[record["OWN_CO"]]))
    )
    values = [quoted(value) for value, _ in strays.most_common(_STRAYS_SHOWN)]
    more = len(strays) - len(values)
    return [say("maps.strays", count=strays.total(), values=values, more=more)] if strays else []


def _is_stray(record: Fields, partners: int) -> bool:
    plain = record["OWN_CO"].upper().replace(".", "")
    if _CARE_OF.match(plain) or plain in _HOME:
        return False
    if len(plain) <= 3 or plain in _countries():
        zip_code, state = _zip(record.get("OWN_ZIP", "")), record.get("OWN_STATE", "")
        is_at_home = len(state) == 2 and re.fullmatch(r"\d{5}(-\d{4})?", zip_code)
        is_code = len(plain) > 1 and plain.isalpha() and plain not in _BLANKS and not is_at_home
        return not (is_code or plain in _countries())
    repeats = (record.get(key, "").upper() for key in ("OWN_ADDR", "OWN_CITY", "OWN_STATE", "CITY"))
    if partners > _MOST_PARTNERS or plain in repeats or len(re.findall(r"\w+", plain)) < 2:
        return True
    return bool(_NO_NAME.fullmatch(plain)) and not _FIRM.search(plain)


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
