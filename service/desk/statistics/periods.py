"""The period that was asked for, and those that are offered."""

import sqlalchemy as sa
from flask import request

from service import limits
from service.core.installation import Transaction
from service.releases.models import Release
from service.toolkit.web.forms import Day, Form
from workflows.releases.old_logs import dates
from workflows.releases.statistics import Period, permit_year, permit_years


class PeriodForm(Form):
    first = Day(name="from", id="period-from")
    last = Day(name="to", id="period-to")

    @property
    def period(self) -> Period:
        return Period(**self.data)


def asked_period(tx: Transaction) -> PeriodForm:
    """With no dates it is the present permit year. The form has errors if they will not do."""
    if not (request.args.get("from") or request.args.get("to")):
        year = permit_year(tx.today, tx.town.reporting)
        return PeriodForm(formdata=None, first=year.first, last=year.last)
    form = PeriodForm(formdata=request.args)
    if not form.validate():
        for field in (field for field in form if field.errors):
            field.errors = [tx.phrase("report_refusals", field.name)]
    elif form.period.last < form.period.first:
        form.last.errors = [tx.phrase("report_refusals", "reversed")]
    elif form.period.days > limits.REPORT_YEARS * 366:
        form.last.errors = [tx.phrase("report_refusals", "too_long", years=limits.REPORT_YEARS)]
    return form


def arguments(period: Period) -> dict[str, str]:
    return {"from": period.first.isoformat(), "to": period.last.isoformat()}


def offered_years(tx: Transaction, ended: Period | None) -> list[Period]:
    """From the first release, or from the year that is to be reported if that is earlier."""
    is_dated = Release.notified_at > dates.stored(None, None, tx.town.zone)
    first = sa.select(sa.func.min(Release.notified_at)).where(is_dated)
    earliest = tx.session.scalar(first) or tx.now
    since = min(earliest.astimezone(tx.town.zone).date(), ended.first if ended else tx.today)
    return permit_years(since, tx.today, tx.town.reporting)
