"""From a log's rows to its spills. Whatever is left out or assumed on the way is remarked on."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, time, tzinfo
from functools import cached_property, lru_cache

from workflows.common.places import Pin, is_on_earth
from workflows.common.text import visible
from workflows.releases.old_logs import dates
from workflows.triage import gallons_in, pounds_in

_NOTHING = re.compile(
    r"[-–—?.*]*|n/?a|none|null|nan|tbd|unk\.?|unkn?own( amount)?|undetermined|#[A-Z/0]+[!?]|#N/A"
    r"|not (known|given|stated|recorded|reported|available)|no location aid|s/?a/?a",
    re.IGNORECASE,
)
#: What programs write where there is no date.
_NO_DATE = re.compile(r"[0/: -]+|(1899-12-3\d|1900-01-0[01]|0?1/0?[01]/1900|12/3\d/1899).*")
#: Such as "spring 2023", "2019" or "not sure". With more figures, it is a day mistyped.
_VAGUE_DATE = re.compile(r"\D*((19|20)\d\d\D*)?")
#: No long log is without a mistyped day. More than one in so many rows means a misread column.
_ROWS_PER_SLIP = 100
_PLAIN_NUMBER = re.compile(r"(\d{1,3}(,\d{3})+|\d*)(\.\d*)?([eE][-+]?\d{1,2})?")
#: What a spreadsheet makes of a long number. Many different ones come out the same.
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
#: A number with so many figures has its year in it, or is a state's, and is never given out again.
_LASTING_FIGURES = 5
_WATER = dict.fromkeys(("y", "yes", "true", "1", "x"), True) | dict.fromkeys(
    ("n", "no", "false", "0"), False
)
#: A spreadsheet cuts a long cell short when it saves it.
_CHARACTERS_COMPARED = 2_000
AMOUNTS = ("gallons", "pounds", "amount")
_DATES = ("notified_at", "released_on")

#: Why a row cannot be taken, and the cell at fault.
Fault = tuple[str, str]


@dataclass(frozen=True)
class LogRow:
    number: int
    #: By field. One that the log has no column for is absent.
    cells: Mapping[str, str]
    #: How many of the columns that no field took say something.
    others: int = 0

    def said(self, name: str) -> str:
        """Empty for "N/A" and its like."""
        cell = self.cells.get(name, "")
        return "" if _NOTHING.fullmatch(cell) else cell


@dataclass(frozen=True)
class Quantity:
    words: str = ""
    gallons: float | None = None
    pounds: float | None = None


@dataclass
class OldSpill:
    rows: list[LogRow]
    number: str
    day: date | None
    at: time | None
    released_on: date | None
    #: For each row. Rows that repeat a material and its amount count once.
    quantities: dict[tuple[str, Quantity], None]
    reached_water: bool | None
    pin: Pin | None

    def each(self, name: str) -> list[str]:
        return list(dict.fromkeys(filter(None, (row.said(name) for row in self.rows))))

    def first(self, name: str) -> str:
        return next(iter(self.each(name)), "")

    @property
    def description(self) -> str:
        return "\n\n".join(self.each("description"))

    @property
    def amount(self) -> Quantity:
        known = [(material, each) for material, each in self.quantities if each.words]
        named = [f"{each.words} of {name}" if name else each.words for name, each in known]
        return Quantity(
            "; ".join(named) if len(self.quantities) > 1 else "".join(q.words for _, q in known),
            sum(each.gallons or 0 for _, each in known) or None,
            sum(each.pounds or 0 for _, each in known) or None,
        )

    @cached_property
    def number_key(self) -> str:
        """Many logs start their numbers again each year. Empty if it has no number."""
        return self.number and _digest(_plain_number(self.number), str(self.day))

    @cached_property
    def facts_key(self) -> str:
        """The same however the file is saved or sorted."""
        names = ("description", "location", "facility", "material")
        words = (" ".join(sorted(map(plain, self.each(name)))) for name in names)
        figures = (f"{each or 0:.6g}" for each in (self.amount.gallons, self.amount.pounds))
        return _digest(str(self.day), f"{self.at:%H%M}" if self.at else "", *words, *figures)


@dataclass
class Log:
    spills: list[OldSpill] = field(default_factory=list)
    #: By kind, the rows that it concerns.
    remarks: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    faults: dict[int, Fault] = field(default_factory=dict)

    @property
    def counts_its_rows(self) -> bool:
        """Its numbers are 1, 2, 3, and may be given out afresh each time that it is sorted."""
        return all(each.number == str(at) for at, each in enumerate(self.spills, 1))


def read_log(rows: Sequence[LogRow], today: date, zone: tzinfo) -> Log:
    reader = _Reader(rows, today, zone)
    log, numbered = reader.log, defaultdict[str, list[OldSpill]](list)
    for row in rows:
        if not (spill := reader.spill_in(row)):
            continue
        namesakes = numbered[_plain_number(spill.number)] if spill.number else []
        if same := next((each for each in reversed(namesakes) if _is_same(each, spill)), None):
            _join(same, spill)
            log.remarks["joined"].append(row.number)
            continue
        if namesakes:
            log.remarks["number_reused"].append(row.number)
        namesakes.append(spill)
        log.spills.append(spill)
    if undated := [each.rows[0].number for each in log.spills if not each.day]:
        log.remarks["undated"] = undated
    return log


def plain(text: str) -> str:
    """Without what saving in another encoding or format can change."""
    return re.sub("[^a-z0-9]+", "", text.lower())[:_CHARACTERS_COMPARED]


def _plain_number(number: str) -> str:
    """A spreadsheet drops leading zeros. 19-1 and 1-91 stay apart."""
    parts = re.findall(r"\d+|[^\W\d_]+", number.lower().removesuffix(".0"))
    return "-".join(part.lstrip("0") for part in parts)


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:32]


def _is_same(one: OldSpill, other: OldSpill) -> bool:
    """Of two that have one number."""
    if one.day == other.day or not (one.day and other.day):
        return True
    places = [{plain(place) for place in each.each("location")} for each in (one, other)]
    is_lasting = sum(map(str.isdecimal, _plain_number(one.number))) >= _LASTING_FIGURES
    if is_lasting and (not all(places) or places[0] & places[1]):
        return True
    shared = (set(one.each(name)) & set(other.each(name)) for name in ("description", "location"))
    return abs(one.day - other.day).days < 180 and any(shared)


def _join(spill: OldSpill, more: OldSpill) -> None:
    spill.rows += more.rows
    spill.quantities |= more.quantities
    earliest = min(spill, more, key=lambda each: (each.day or date.max, each.at or time.max))
    spill.day, spill.at = earliest.day, earliest.at
    spill.released_on = min(filter(None, (spill.released_on, more.released_on)), default=None)
    spill.pin = spill.pin or more.pin
    if more.reached_water is not None:
        spill.reached_water = spill.reached_water or more.reached_water


class _Reader:
    def __init__(self, rows: Sequence[LogRow], today: date, zone: tzinfo) -> None:
        self.log, self._today, self._zone = Log(), today, zone
        cells = (row.said(name) for row in rows for name in _DATES)
        day_first, month_first, either = dates.orders_shown(cells)
        self._day_first = day_first and not month_first
        if self._day_first or (either and not month_first):
            self.log.remarks["day_first" if day_first else "month_first"] = []
        self._whens = {row.number: [self._when(row, name) for name in _DATES] for row in rows}
        dated = [number for number, whens in self._whens.items() if any(w for w, _ in whens)]
        self._last_dated = max(dated, default=0)
        # Otherwise the wrong column may have been taken for the date.
        self._is_mostly_dated = 2 * len(dated) > len(rows)
        slips = sum(
            not first[0] and bool(first[1] or then[1]) for first, then in self._whens.values()
        )
        self._slips_are_rare = slips * _ROWS_PER_SLIP <= len(rows)

    def spill_in(self, row: LogRow) -> OldSpill | None:
        if self._is_no_spill(row):
            self._remark("left_out", row)
            return None
        (notified, fault), (released, other_fault) = self._whens[row.number]
        if self._is_mostly_dated and not notified:
            faults = [each for each in (fault, other_fault) if each]
            is_vague = all(_VAGUE_DATE.fullmatch(cell) for _, cell in faults)
            if faults and (is_vague or self._slips_are_rare):
                self._remark("vague_date", row)
                fault = other_fault = None
        if fault := fault or (None if notified else other_fault):
            self.log.faults[row.number] = fault
            return None
        day, at = notified or released or (None, None)
        if other_fault or (day and released and released[0] > day):
            self._remark("day_unread", row)
            released = None
        number = row.said("old_number")
        return OldSpill(
            [row],
            number if re.search("[1-9]", number) and not _ROUNDED.fullmatch(number) else "",
            day,
            at or self._time(row),
            released[0] if released else None,
            {(row.said("material"), each): None for each in self._quantities(row)},
            self._water(row),
            self._pin(row),
        )

    def _remark(self, kind: str, row: LogRow) -> None:
        if row.number not in self.log.remarks[kind][-1:]:
            self.log.remarks[kind].append(row.number)

    def _is_no_spill(self, row: LogRow) -> bool:
        """Below the last date, a lone cell is a total, a signature or a disclaimer.

        Sorting puts undated spills there too, and their other columns tell them apart.
        """
        said = [name for name in row.cells if row.said(name)]
        words = [name for name in said if name not in AMOUNTS]
        is_total = any(re.match(r"(grand |sub-?)?total", row.said(n), re.I) for n in words[:1])
        if row.others > 1 and not is_total:
            return False
        if not said:
            return True
        if not 0 < self._last_dated < row.number:
            return False
        is_ours = words == ["description"] or (words == ["old_number"] and said != words)
        return len(words) <= 1 and (is_total or not is_ours)

    def _when(self, row: LogRow, name: str) -> tuple[tuple[date, time | None] | None, Fault | None]:
        if not (cell := row.said(name)) or _NO_DATE.fullmatch(cell):
            return None, None
        try:
            day, at = dates.read_when(cell, self._today, self._zone, day_first=self._day_first)
        except (ValueError, OverflowError):
            return None, ("not_a_date", cell)
        if not dates.NO_DAY < day <= self._today:
            return None, ("in_future" if day > self._today else "not_a_date", cell)
        return (day, at), None

    def _time(self, row: LogRow) -> time | None:
        try:
            return dates.read_time(cell) if (cell := row.said("time")) else None
        except ValueError:
            self._remark("time_unread", row)
            return None

    def _quantities(self, row: LogRow) -> Iterable[Quantity]:
        """The same amount in two columns counts once."""
        found: list[Quantity] = []
        for name in AMOUNTS:
            if (cell := row.said(name)) and not (name == "amount" and found):
                implied = "" if name == "amount" else name
                unit = implied if name == "pounds" else row.said("units") or implied
                found += filter(None, [_quantity(cell, unit)])
        if not found and any(map(row.said, AMOUNTS)):
            self._remark("zero", row)
        if any(each.gallons is None and each.pounds is None for each in found):
            self._remark("amount_unread", row)
        return found or [Quantity()]

    def _water(self, row: LogRow) -> bool | None:
        if cell := row.said("reached_water").lower():
            if cell not in _WATER:
                self._remark("water_unread", row)
            return _WATER.get(cell)
        return None

    def _pin(self, row: LogRow) -> Pin | None:
        if not any(cells := [row.said("latitude"), row.said("longitude")]):
            return None
        try:
            latitude, longitude = (float(cell.replace(",", ".")) for cell in cells)
        except ValueError:
            latitude = longitude = 0
        if latitude and longitude and is_on_earth(latitude, longitude):
            return Pin(latitude, longitude)
        self._remark("point_unread", row)
        return None


def _quantity(cell: str, unit: str) -> Quantity | None:
    """None for 0, which logs write where nobody knew."""
    cell = re.sub(r"(?<=\d)[ '](?=\d{3}(?!\d))", "", visible(cell))
    unit = unit.lower().replace("(s)", "" if cell == "1" else "s")
    if _PLAIN_NUMBER.fullmatch(cell) and re.match(r"\.?\d", cell):
        if not (figure := float(cell.replace(",", ""))):
            return None
        words = f"{figure:,.10g} {unit}".strip()
        # In some logs L is for pounds, and in others for liters.
        gallons, pounds = _one(unit) if len(unit) > 1 else (None, None)
        return Quantity(words, gallons and figure * gallons, pounds and figure * pounds)
    if cell.startswith("-"):
        return Quantity(cell)
    words = cell if re.search(r"\d.*[a-z]", cell, re.I | re.S) else f"{cell} {unit}".strip()
    if not re.search(r"\d", cell) and (gallons_in(cell) or not gallons_in(words)):
        words = cell
    return Quantity(words, gallons_in(words), pounds_in(words))


@lru_cache(100)
def _one(unit: str) -> tuple[float | None, float | None]:
    return gallons_in(f"1 {unit}"), pounds_in(f"1 {unit}")
