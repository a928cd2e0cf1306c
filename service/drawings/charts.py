"""Stacked bar and column charts."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from service.drawings.label_placement import shortened, width_of
from service.drawings.series import block, legend_of
from service.drawings.shapes import WIDTH, Caption, Drawing, LegendKey, Path, Rect, Shape

_BAR_ROW, _BAR_TOP, _BAR_THICKNESS = 34, 18, 13
_AXIS_ROW = 20
_PLOT_TOP, _PLOT_BOTTOM = 20, 170
_WIDEST_COLUMN = 44
_LONGEST_COLUMN_LABEL = 90
_MOST_STEPS = 5
#: A small amount beside a large one must not look like none.
_THINNEST = 1


@dataclass(frozen=True)
class Bar:
    label: str
    #: Each series' name, with its amount.
    values: Mapping[str, float]
    href: str | None = None

    def __post_init__(self) -> None:
        for name, value in self.values.items():
            if not 0 <= value < math.inf:
                raise ValueError(f"A bar cannot show {value} for {self.label}, {name}.")

    @property
    def total(self) -> float:
        return sum(self.values.values())


def bar_chart(bars: Iterable[Bar], description: str) -> Drawing:
    """Each label lies above its bar, where even a phone has room for it."""
    if not (bars := list(bars)):
        return _empty(description)
    names, ticks = _series(bars), _ticks(bars)
    left = 5
    room = WIDTH - left - 8 - max(width_of(_amount(n), "amount") for n in (*ticks, *_totals(bars)))
    scale = room / ticks[-1]
    rules = [left + tick * scale for tick in ticks]
    shapes: list[Shape] = []
    for index, bar in enumerate(bars):
        top = index * _BAR_ROW
        y = top + _BAR_TOP
        end = left + bar.total * scale + 5
        total = _amount(bar.total)
        clear = [x for x in rules if not end - 2 < x < end + width_of(total, "amount")]
        grid = tuple(((x, y - 1), (x, y + _BAR_THICKNESS + 2)) for x in clear)
        shapes.append(Path(grid, style="grid"))
        label = shortened(bar.label, "label", WIDTH - 8)
        shapes.append(Caption(left, top + 9, label, style="label"))
        for series, start, length in _stack(bar, names, scale):
            shapes += block(series, left + start, y, length, _BAR_THICKNESS)
        shapes.append(Caption(end, y + _BAR_THICKNESS / 2, total, style="amount"))
        shapes.append(_target(bar, names, 1, top + 1, WIDTH - 2, _BAR_ROW - 1))
    foot = len(bars) * _BAR_ROW + 1
    axis = (((left, foot), (rules[-1], foot)), *(((x, foot), (x, foot + 3)) for x in rules))
    shapes.append(Path(axis, style="axis"))
    every = _stride(width_of(_amount(ticks[-1]), "tick"), ticks[1] * scale)
    for tick, x in list(zip(ticks, rules, strict=True))[::every]:
        shapes.append(Caption(x, foot + 11, _amount(tick), "middle", style="tick"))
    return Drawing(WIDTH, foot + _AXIS_ROW, tuple(shapes), description, legend_of(names))


def column_chart(bars: Iterable[Bar], description: str) -> Drawing:
    """Where the columns are many, only some are labelled. Each still has its title."""
    if not (bars := list(bars)):
        return _empty(description)
    names, ticks = _series(bars), _ticks(bars)
    left = max(width_of(_amount(tick), "tick") for tick in ticks) + 6
    slot = (WIDTH - left - 2) / len(bars)
    width = min(slot * 0.72, _WIDEST_COLUMN)
    scale = (_PLOT_BOTTOM - _PLOT_TOP) / ticks[-1]
    shapes: list[Shape] = []
    for tick in ticks:
        y = _PLOT_BOTTOM - tick * scale
        shapes.append(Path((((left, y), (WIDTH - 2, y)),), style="grid" if tick else "axis"))
        shapes.append(Caption(left - 4, y, _amount(tick), "end", style="tick"))
    middles = [left + (index + 0.5) * slot for index in range(len(bars))]
    labels = list(_column_labels(bars, middles, slot))
    height = max((label.y for label in labels), default=_PLOT_BOTTOM) + 10
    shapes += labels
    totals_fit = all(width_of(_amount(total), "amount") <= slot for total in _totals(bars))
    for bar, x in zip(bars, middles, strict=True):
        for series, start, length in _stack(bar, names, scale):
            shapes += block(series, x - width / 2, _PLOT_BOTTOM - start - length, width, length)
        if totals_fit:
            y = _PLOT_BOTTOM - bar.total * scale - 9
            shapes.append(Caption(x, y, _amount(bar.total), "middle", style="amount"))
        shapes.append(_target(bar, names, x - slot / 2, 1, slot, height - 2))
    return Drawing(WIDTH, height, tuple(shapes), description, legend_of(names))


def _column_labels(bars: Sequence[Bar], middles: Sequence[float], slot: float) -> Iterator[Caption]:
    """A label such as "Jul 2026" takes two lines, and the year is given only when it changes."""
    room = max(slot - 4, _LONGEST_COLUMN_LABEL)
    pairs = [_two_lines(bar.label, slot) for bar in bars]
    lines = [[shortened(line, "tick", room) for line in pair] for pair in pairs]
    # A year that is given once may overhang its column.
    widest = max(width_of(line, "tick") for pair in lines for line in pair[: 2 - _is_year(pair[1])])
    shown = list(zip(middles, lines, strict=True))[:: _stride(widest, slot)]
    year, taken = "", [0.0, 0.0]
    for x, (first, second) in shown:
        for row, line in enumerate((first, "" if second == year else second)):
            half = width_of(line, "tick") / 2
            middle = min(max(x, half), WIDTH - half)
            # One that was nudged in from the edge may have taken its neighbor's room.
            if not line or middle - half < taken[row]:
                break
            taken[row] = middle + half
            year = line if row and _is_year(line) else year
            yield Caption(middle, _PLOT_BOTTOM + 11 + 14 * row, line, "middle", style="tick")


def _two_lines(label: str, slot: float) -> tuple[str, str]:
    first, _, second = label.strip().partition(" ")
    return (label, "") if width_of(label, "tick") + 4 <= slot else (first, second)


def _is_year(text: str) -> bool:
    return len(text) == 4 and text.isdecimal()


def _stride(label_width: float, slot: float) -> int:
    """Strides that divide a year, or are whole years, keep months in step."""
    needed = math.ceil((label_width + 1) / slot)
    return next((n for n in (1, 2, 3, 4, 6) if n >= needed), 12 * math.ceil(needed / 12))


def _empty(description: str) -> Drawing:
    axis = Path((((1, 1), (1, 23), (WIDTH - 1, 23)),), style="axis")
    return Drawing(WIDTH, 24, (axis,), description, (LegendKey("nothing"),))


def _series(bars: Sequence[Bar]) -> list[str]:
    return list(dict.fromkeys(name for bar in bars for name in bar.values))


def _totals(bars: Sequence[Bar]) -> list[float]:
    return [bar.total for bar in bars]


def _ticks(bars: Sequence[Bar]) -> list[float]:
    """From zero, in round steps. Counts are never given a fractional step."""
    most = max(_totals(bars)) or 1
    power = 10.0 ** math.floor(math.log10(max(most / _MOST_STEPS, 1e-9)))
    step = next(power * n for n in (1, 2, 5, 10, 20) if power * n * _MOST_STEPS >= most)
    if all(total == int(total) for total in _totals(bars)):
        step = max(step, 1)
    return [step * n for n in range(max(1, math.ceil(round(most / step, 9))) + 1)]


def _stack(bar: Bar, names: Sequence[str], scale: float) -> Iterator[tuple[int, float, float]]:
    """Each series that has an amount, with where its block starts and how long it is."""
    start = 0.0
    for series, name in enumerate(names):
        if value := bar.values.get(name):
            length = max(value * scale, _THINNEST)
            yield series, start, length
            start += length


def _target(bar: Bar, names: Sequence[str], x: float, y: float, w: float, h: float) -> Rect:
    title = f"{bar.label}: {_amount(bar.total)}"
    if len(names) > 1 and bar.total:
        parts = (f"{name} {_amount(value)}" for name, value in bar.values.items() if value)
        title += f" ({', '.join(parts)})"
    return Rect(x, y, w, h, style="target", href=bar.href, title=title)


def _amount(value: float) -> str:
    return f"{value:.2g}" if value < 1 else f"{value:,.1f}".removesuffix(".0")
