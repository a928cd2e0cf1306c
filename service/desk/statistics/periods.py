"""The period that was asked for, and those that are offered."""

from dataclasses import dataclass
from datetime import date

import sqlalchemy as sa
from flask import request

from service import limits
from service.core.installation import Transaction
from service.releases.models import Release
from service.toolkit.web.forms import Day, Form
from workflows.releases.statistics import (
    Period,
    permit_year,
    permit_years,
    report_due_on,
    year_to_report,
)


class PeriodForm(Form):
    first = Day(name="from", id="period-from")
    last = Day(name="to", id="period-to")

    @property
    def period(self) -> Period:
        assert self.first.data
        assert self.last.data
        return Period(self.first.data, self.last.data)


def asked_period(tx: Transaction) -> PeriodForm:
    """With no dates it is the present permit year. The form has errors if they will not do."""
    if not (request.args.get("from") or request.args.get("to")):
        year = permit_year(tx.today, tx.town.reporting)
        return PeriodForm(formdata=None, first=year.first, last=year.last)
    form, phrase = PeriodForm(formdata=request.args), tx.installation.renderer.phrase
    if not form.validate():
        for field in (field for field in form if field.errors):
            field.errors = [phrase("report_refusals", field.name)]
    elif form.period.last < form.period.first:
        form.last.errors = [phrase("report_refusals", "reversed")]
    elif form.period.days > limits.REPORT_YEARS * 366:
        form.last.errors = [phrase("report_refusals", "too_long", years=limits.REPORT_YEARS)]
    return form


def arguments(period: Period) -> dict[str, str]:
    return {"from": period.first.isoformat(), "to": period.last.isoformat()}


@dataclass(frozen=True)
class PeriodChoice:
    years: list[Period]
    #: The year just ended, while its report is not yet due.
    to_report: Period | None
    due_on: date | None


def offered(tx: Transaction) -> PeriodChoice:
    rule, today = tx.town.reporting, tx.today
    earliest = tx.session.scalar(sa.select(sa.func.min(Release.notified_at))) or tx.now
    ended = year_to_report(today, rule)
    since = min(earliest.astimezone(tx.town.zone).date(), ended.first if ended else today)
    return PeriodChoice(
        permit_years(since, today, rule), ended, report_due_on(ended, rule) if ended else None
    )
