"""One spelling for what a parcel goes by, and for what is typed to find it."""

import re

from service import limits
from service.places.addresses.spelling import words_of
from workflows.common.text import visible

_NUMBER_PARTS = re.compile(r"[^\W_]+")
_RUNS = re.compile(r"[0-9]+|[a-z]+")
_NUMBER = r"(?:[0-9]+(?:-?[a-z](?![a-z]))?(?:[-.][0-9]+[a-z]?)*|[a-z]-?[0-9]+)(?![0-9])"
_THEN = r"[\s.:#-]*(?:(?:no|number)\b[\s.:#]*)?"
_GAP = r"[\s,;/&-]*(?:(?:and|on|of|in)\s+)?"
_WHOSE = r"(?:(?:assessor['\u2019]?s?['\u2019]?|tax)\s+)?"
_MAP = rf"{_WHOSE}(?:mapa?|m){_THEN}(?P<map>{_NUMBER})"
_BLOCK = rf"(?:{_GAP}(?:block|blk|b){_THEN}(?P<block>[0-9]+|[a-z])(?![0-9]))?"
_THROUGH = r"through|thru|to|\u2013"
#: In "Lot 7 and 8", but not in "Lot 7 and 8 Main St".
_ONE_MORE = rf"\s*(?:&|and|{_THROUGH})\s*[0-9]+(?![\w-]|\s+(?!(?:and|on|of|in|map)\b)[a-z])"
_LOT = rf"(?:lote?|parcel|l){_THEN}(?P<lots>{_NUMBER}(?:{_ONE_MORE})*)"
_LOTS = (
    rf"(?P<several>lote?s|parcels){_THEN}"
    rf"(?P<lots>{_NUMBER}(?:(?:\s*(?:,|&|and|{_THROUGH}))+\s*{_NUMBER})*)"
)
_RANGE = re.compile(r"([0-9]{1,6})\.\.([0-9]{1,6})")
_MAP_AND_LOT = [
    re.compile(rf"\b{each}(?!\w)", re.IGNORECASE)
    for each in (
        f"{_MAP}{_BLOCK}{_GAP}{_LOTS}",
        f"{_MAP}{_BLOCK}{_GAP}{_LOT}",
        f"{_LOTS}{_BLOCK}{_GAP}{_MAP}",
        f"{_LOT}{_BLOCK}{_GAP}{_MAP}",
        rf"{_WHOSE}(?:map{_GAP}(?:lot|parcel)|parcel(?: id)?|map){_THEN}"
        rf"(?P<map>[0-9]+(?:-?[a-z])?)[-/_ ](?P<lots>{_NUMBER})",
    )
]


def spelled(text: str) -> str:
    """Between spaces, so that 16-C-7 is 16_C_7 and is no part of 116-C-70."""
    parts = _NUMBER_PARTS.findall(visible(text).replace("'", ""))
    words = [word for part in parts for word in words_of(part)]
    return f" {' '.join(words)} "


def tidy_id(loc_id: str) -> str:
    return loc_id.replace("\0", "").strip().upper()


def with_plain_numbers(text: str) -> str:
    """Turns "Map 6, Lots 7 and 8" into "6-7; 6-8". Other words stay."""
    for pattern in _MAP_AND_LOT:
        text = pattern.sub(lambda found: "; ".join(_numbers(found)), text)
    return text


def numbers_in(text: str) -> list[str]:
    """Those that the text calls a map and lot, among any other words."""
    numbers = []
    for pattern in _MAP_AND_LOT:
        numbers += [number for found in pattern.finditer(text) for number in _numbers(found)]
        text = pattern.sub(" ", text)
    return numbers


def _numbers(found: re.Match[str]) -> list[str]:
    before = filter(None, (found["map"], found.groupdict().get("block")))
    sheet, listed = "-".join(before), found["lots"]
    if found.groupdict().get("several") and re.fullmatch(r"[0-9]+-[0-9]+", listed):
        listed = listed.replace("-", "..")
    listed = re.sub(rf"\s*(?:{_THROUGH})\s*", "..", listed, flags=re.I)
    runs = re.split(r"(?:,|&|and|\s)+", listed, flags=re.I)
    return [f"{sheet}-{lot}" for run in runs for lot in _lots_in(run)]


def _lots_in(run: str) -> list[str]:
    """A range that cannot be counted out is kept in words, which name no parcel."""
    if ends := _RANGE.fullmatch(run):
        lots = range(int(ends[1]), int(ends[2]) + 1)
        if 0 < len(lots) <= limits.PARCELS_PER_FILING:
            return [str(each) for each in lots]
    return [run.replace("..", " to ")]


def parts_of(number: str) -> list[str]:
    """The same for "Map 6 Lot 7A", "6/7-a" and "006-0007-A"."""
    runs = _RUNS.findall(with_plain_numbers(visible(number)).casefold())
    parts = [run.lstrip("0") or "0" for run in runs]
    while len(parts) > 2 and parts[-1] == "0":
        parts.pop()
    return parts
