"""A period's figures: as a page, a PDF and JSON, and the records behind each."""

import math
from collections.abc import Callable

from flask import Blueprint, jsonify, render_template, request
from flask.typing import ResponseReturnValue

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.desk.statistics.front_page import front_page
from service.desk.statistics.periods import arguments, asked_period, offered_years
from service.desk.statistics.report import PeriodReport, build_report, draw
from service.toolkit.web import current_installation
from service.toolkit.web.access import STAFF, actor, allow
from service.toolkit.web.files import file_response
from service.toolkit.web.forms import form_page
from service.toolkit.web.lists import PAGE_SIZE
from workflows.releases.statistics import Period, report_due_on, year_to_report

blueprint = Blueprint("reports", __name__, url_prefix="/staff/reports")


@blueprint.get("")
@allow(*STAFF)
def index() -> ResponseReturnValue:
    return _page("index", lambda tx, report: {"front": front_page(tx, report)})


@blueprint.get("/appendix")
@allow(*STAFF)
def appendix() -> ResponseReturnValue:
    return _page("appendix", lambda tx, report: {"drawings": draw(tx, report)})


def _page(
    name: str, shown: Callable[[Transaction, PeriodReport], dict[str, object]]
) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        form = asked_period(tx)
        report = None if form.errors else build_report(tx, form.period)
        ended = year_to_report(tx.today, tx.town.reporting)
        return form_page(
            f"pages/statistics/{name}.html",
            form,
            years=offered_years(tx, ended),
            to_report=ended,
            due_on=ended and report_due_on(ended, tx.town.reporting),
            report=report,
            arguments=arguments,
            **(shown(tx, report) if report else {}),
        )


@blueprint.get("/report.pdf")
@allow(*STAFF)
def pdf() -> ResponseReturnValue:
    from service.toolkit.pdf.builder import render_pdf

    installation = current_installation()
    with installation.reading() as tx:
        report = build_report(tx, period := _period(tx))
        shown = {"report": report, "front": front_page(tx, report), "drawings": draw(tx, report)}
    content = render_pdf(installation.renderer, "yearly_report", made_by=actor(), **shown)
    return file_response(content, f"releases-{period.first}-to-{period.last}.pdf")


@blueprint.get("/figures.json")
@allow(*STAFF)
def figures() -> ResponseReturnValue:
    with current_installation().reading() as tx:
        report = build_report(tx, _period(tx))
    found = {
        key: {"value": figure.value, "unit": figure.unit, "records": len(figure.records)}
        for section in report.sections
        for key, figure, _ in section.figures()
    }
    return jsonify(**arguments(report.period), made_at=report.made_at.isoformat(), figures=found)


@blueprint.get("/records")
@allow(*STAFF)
def records() -> ResponseReturnValue:
    key = request.args.get("figure", "")
    with current_installation().reading() as tx:
        report = build_report(tx, _period(tx), only=key.partition(".")[0])
    found = next((f for each in report.sections for f in each.figures() if f[0] == key), None)
    if not found:
        raise Refusal.worded(report.renderer.phrase("report_refusals", "no_figure"))
    _, figure, place = found
    # For a sum or a time, the records that weigh most come first.
    listed = sorted(
        figure.records, key=lambda each: (-figure.parts.get(each, 0), each.at, each.reference)
    )
    pages = max(math.ceil(len(listed) / PAGE_SIZE), 1)
    page = min(max(request.args.get("page", 1, type=int), 1), pages)
    return render_template(
        "pages/statistics/records.html",
        report=report,
        key=key,
        figure=figure,
        place=place,
        listed=listed[(page - 1) * PAGE_SIZE : page * PAGE_SIZE],
        page=page,
        pages=pages,
        arguments=arguments,
    )


def _period(tx: Transaction) -> Period:
    form = asked_period(tx)
    if problem := next((field.errors[0] for field in form if field.errors), None):
        raise Refusal.worded(problem)
    return form.period
