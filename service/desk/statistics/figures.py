"""What a report is made of. A figure holds the records that it counts, so its list must agree."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from statistics import median
from typing import Any

from service.core.installation import Transaction
from service.drawings.charts import Bar
from service.drawings.maps import Mark
from service.drawings.shapes import Drawing
from workflows.money import NOTHING
from workflows.releases.statistics import percentile, whole_percent


@dataclass(eq=False, slots=True, kw_only=True)
class Counted:
    """One line in the list behind a figure."""

    reference: str
    at: datetime
    #: The page that shows it, given its reference.
    endpoint: str
    #: References of other records that it stands for too.
    linked: Sequence[str] = ()
    gist: str = ""


@dataclass(frozen=True)
class Figure:
    #: None where there is nothing to work it out from, which is never shown as zero.
    value: float | Decimal | None
    records: Sequence[Counted]
    #: A key of the glossary's [report_units].
    unit: str = "count"
    #: What each record brings to a sum or a time.
    parts: Mapping[Counted, float | Decimal] = field(default_factory=dict)
    #: For a share, the whole.
    out_of: int | None = None


def count(records: Iterable[Counted]) -> Figure:
    found = list(records)
    return Figure(len(found), found)


def share(records: Iterable[Counted], out_of: int) -> Figure:
    found = list(records)
    return Figure(whole_percent(len(found), out_of), found, "percent", out_of=out_of)


def total(parts: Mapping[Counted, float], unit: str) -> Figure:
    return Figure(sum(parts.values()) if parts else None, list(parts), unit, parts)


def money(amounts: Mapping[Counted, Decimal]) -> Figure:
    """Exact. No money is $0.00, which is known, and so is no dash."""
    parts = {record: amount for record, amount in amounts.items() if amount}
    return Figure(sum(parts.values(), NOTHING), list(parts), "dollars", parts)


def spread(took: Mapping[Counted, float], unit: str = "seconds") -> dict[str, Figure]:
    times, records = list(took.values()), list(took)
    values = {
        "median": median(times) if times else None,
        "ninetieth": percentile(times, 90),
        "slowest": max(times, default=None),
    }
    return {key: Figure(value, records, unit, took) for key, value in values.items()}


@dataclass(frozen=True)
class FigureRow:
    key: str
    label: str
    #: By column. The glossary's [report_columns] names each.
    cells: Mapping[str, Figure]


TOTAL = "total"
_LEFT_OUT = FigureRow("left_out", "", {})


@dataclass(frozen=True)
class FigureTable:
    """The glossary words it as `KEY` and `KEY_rows` in [report_tables].

    `KEY` in [report_notes] says what it leaves out, and how it adds up.
    """

    key: str
    rows: Sequence[FigureRow]
    chart: Callable[[list[Bar], str], Drawing] | None = None
    #: The columns that the chart stacks.
    series: Sequence[str] = ()
    #: For a map, in place of a chart.
    marks: Sequence[Mark] = ()
    #: Records that are counted in another table, and in no row of this one.
    left_out: Figure | None = None

    @property
    def columns(self) -> list[str]:
        return list(self.rows[0].cells)

    @property
    def has_total(self) -> bool:
        return self.rows[-1].key == TOTAL

    @property
    def is_empty(self) -> bool:
        return not any(cell.records for row in self.rows for cell in row.cells.values())

    @property
    def key_of_left_out(self) -> str:
        return self.key_of(_LEFT_OUT, "records")

    def key_of(self, row: FigureRow, column: str) -> str:
        return f"{self.key}.{column}.{row.key}"


def table(
    tx: Transaction,
    key: str,
    cells: Mapping[str, Mapping[str, Figure]],
    labels: Mapping[str, str] | None = None,
    **options: Any,
) -> FigureTable:
    """`cells` are by row and column. [report_rows] words each row that is not in `labels`.

    A table's only row may be called "all", and is then worded under the table's key.
    """

    def label(row: str) -> str:
        return (labels or {}).get(row) or tx.phrase("report_rows", key if row == "all" else row)

    rows = [FigureRow(row, label(row), its) for row, its in cells.items()]
    return FigureTable(key, rows, **options)


@dataclass(frozen=True)
class ReportSection:
    """The glossary words it as `KEY`, `KEY_summary`, `KEY_empty` and `KEY_defined`."""

    #: They go at the top of the page, and the summary's sentences are written from them.
    headlines: Mapping[str, Figure]
    tables: Sequence[FigureTable]
    #: What else those sentences need.
    facts: Mapping[str, object] = field(default_factory=dict)
    #: To be read before its tables.
    note: str = ""
    #: The report fills this in, from `SECTIONS`.
    key: str = ""

    @property
    def shown_tables(self) -> list[FigureTable]:
        return [table for table in self.tables if not table.is_empty]

    def figures(self) -> Iterator[tuple[str, Figure, tuple[FigureTable, FigureRow, str] | None]]:
        """Each with its key, and with its table, row and column unless it is a headline."""
        for key, figure in self.headlines.items():
            yield f"{self.key}.{key}", figure, None
        for table in self.tables:
            for row in table.rows:
                for column, figure in row.cells.items():
                    yield f"{self.key}.{table.key_of(row, column)}", figure, (table, row, column)
            if table.left_out:
                key = f"{self.key}.{table.key_of_left_out}"
                yield key, table.left_out, (table, _LEFT_OUT, "left_out")
