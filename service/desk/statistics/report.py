"""A period's whole report, as the page and the PDF both show it."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from flask import url_for

from service.core.installation import Transaction
from service.core.rendering import Renderer
from service.desk.statistics.figures import TOTAL, Figure, FigureTable, ReportSection
from service.desk.statistics.periods import arguments
from service.desk.statistics.sections import SECTIONS
from service.drawings.charts import Bar
from service.drawings.shapes import Drawing
from service.places.mapping import town_map
from workflows.releases.statistics import Period, permit_year


@dataclass(frozen=True)
class PeriodReport:
    period: Period
    is_permit_year: bool
    made_at: datetime
    today: date
    sections: list[ReportSection]
    renderer: Renderer

    def url(self, key: str) -> str:
        """Of the records behind a figure."""
        values: dict[str, Any] = arguments(self.period) | {"figure": key}
        return url_for("reports.records", **values)

    def amount(self, value: float | Decimal, unit: str) -> str:
        return self.renderer.phrase("report_units", unit, value=value)

    def shown(self, figure: Figure) -> str:
        if figure.value is None:
            return self.renderer.phrase("report_units", "none")
        return self.amount(figure.value, figure.unit)

    def words(self, section: ReportSection, part: str) -> list[str]:
        """The lines of a section's `summary`, or of how it is `defined`."""
        context = {"shown": self.shown, "figures": section.headlines, **section.facts}
        text = self.renderer.phrase("report_sections", f"{section.key}_{part}", **context)
        return [" ".join(line.split()) for line in text.split("¶") if line.strip()]

    def note(self, table: FigureTable) -> str:
        left_out = len(table.left_out.records) if table.left_out else 0
        return " ".join(self.renderer.phrase("report_notes", table.key, n=left_out).split())

    def all_words(self, part: str) -> list[str]:
        return [line for section in self.sections for line in self.words(section, part)]


def build_report(tx: Transaction, period: Period, only: str | None = None) -> PeriodReport:
    """With `only`, it has that one section, or none if there is no such."""
    sections = [
        replace(build(tx, period), key=key)
        for key, build in SECTIONS.items()
        if only in (None, key)
    ]
    is_year = period == permit_year(period.first, tx.town.reporting)
    return PeriodReport(period, is_year, tx.now, tx.today, sections, tx.installation.renderer)


def draw(tx: Transaction, report: PeriodReport) -> dict[str, Drawing | None]:
    """Each table's chart or map, by the table's key."""
    tables = (table for section in report.sections for table in section.shown_tables)
    return {table.key: drawing_of(tx, report, table) for table in tables}


def drawing_of(tx: Transaction, report: PeriodReport, table: FigureTable) -> Drawing | None:
    description = report.renderer.phrase("report_tables", table.key)
    if table.chart and (bars := _bars(report, table)):
        return table.chart(bars, description)
    return town_map(tx, table.marks, description) if table.marks else None


def _bars(report: PeriodReport, table: FigureTable) -> list[Bar]:
    names = {key: report.renderer.phrase("report_columns", key) for key in table.series}
    bars = [
        Bar(row.label, {name: len(row.cells[key].records) for key, name in names.items()})
        for row in table.rows
        if row.key != TOTAL
    ]
    return bars if any(any(bar.values.values()) for bar in bars) else []
