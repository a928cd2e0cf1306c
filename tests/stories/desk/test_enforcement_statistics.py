"""The yearly report's figures on enforcement, held against a count made by hand."""

import csv
from datetime import timedelta

import pytest

from service.core.journal.records import find_record
from service.enforcement.cases.actions import void_event
from service.enforcement.cases.lookup import case_or_404
from service.enforcement.parties.matching import Named
from service.releases.duplicate_reports.groups import link
from service.releases.models import Release
from service.releases.updates import record_call
from service.toolkit.web.access import Role
from tests.browser.printouts import words_of
from tests.stories.demo_year.recount import differences
from tests.stories.desk.test_statistics import YEAR, act, figures, report
from tests.stories.enforcement.test_parties import FUEL, OWNER, open_with, ticketed
from tests.support.town import assert_says, on_both_databases

SEWAGE = "Raw sewage is overflowing from a manhole"


def order(on, kind, deadline=None):
    return "order_issued", on, {"kind": kind, "requirements": "Put it right", "deadline": deadline}


def paid(on, amount, toward):
    return "payment_received", on, {"amount": amount, "toward": toward}


def table(found, name):
    """By "column.row", less what is nothing."""
    return {
        key.removeprefix(f"{name}."): value
        for key, value in found.items()
        if key.startswith(f"{name}.") and value not in (0, None, "0.00") and ".cases." not in key
    }


def a_year_of_cases(town):
    town.set_time("2027-08-15 10:00")
    open_with(
        town,
        FUEL,
        *ticketed("2026-06-20"),
        order("2026-07-01", "elimination", "2026-08-01"),
        paid("2026-07-10", "100", "fines"),
        ("violation_ended", "2026-08-20"),
        ("order_complied", "2026-08-20"),
        violation="connection",
    )
    open_with(
        town,
        FUEL,
        ("violation_observed", "2026-09-01", {"through": "2026-09-02"}),
        ("violation_ended", "2026-09-03"),
        ("ticket_issued", "2026-09-04"),
        order("2026-09-04", "remediation", "2026-09-10"),
        ("town_work_completed", "2026-09-20", {"amount": "1000.10"}),
        ("cost_notice_sent", "2026-09-21"),
        ("cost_notice_received", "2026-09-22"),
        ("hearing_decided", "2026-10-01", {"outcome": "responsible", "amount": "350"}),
        paid("2026-10-05", "150.10", "fines"),
        paid("2026-10-10", "400.05", "costs"),
        ("lien_certified", "2026-11-01"),
        paid("2027-07-05", "50", "costs"),
        owner=OWNER,
    )
    voided = open_with(
        town,
        Named(name="=Skiff()"),
        ("violation_observed", "2027-03-01"),
        ("violation_ended", "2027-03-05"),
        ("access_suspended", "2027-03-01", {"risk": "Sewage on the beach"}),
        ("suspension_violated", "2027-03-02"),
        order("2027-03-02", "monitoring", "2027-04-01"),
        violation="connection",
    )
    with town.installation.writing() as tx:
        void_event(tx, case_or_404(tx, voided.reference), 2, "The wrong case", "a test")
    exempt = {"letter": "J", "conditions_met": True, "significant_contributor": False}
    open_with(town, OWNER, *ticketed("2027-04-01"), ("exemption_found", "2027-04-02", exempt))
    closed = ("case_closed", "2027-05-10", {"note": "No source was found"})
    open_with(town, None, ("violation_observed", "2027-05-01"), closed)


@on_both_databases
@pytest.mark.slow
def test_removals_orders_fines_and_costs_match_a_hand_count(town):
    a_year_of_cases(town)
    viewer = town.staff(f"/staff/reports/appendix?{YEAR}", Role.VIEWER)
    found = figures(viewer)
    assert table(found, "removals.found_and_removed") == {
        **{"open_before.connection": 1, "open_before.total": 1},
        **{"found.discharge": 2, "found.connection": 1, "found.total": 3},
        **{"removed.discharge": 1, "removed.connection": 1, "removed.total": 2},
        **{"closed_unremoved.discharge": 1, "closed_unremoved.total": 1},
        **{"still_open.connection": 1, "still_open.total": 1},
    }
    assert table(found, "removals.days_to_removal") == {
        **{"removed.discharge": 1, "removed.connection": 1, "removed.total": 2},
        **{"median.discharge": 2, "median.connection": 61, "median.total": 31.5},
        **{"slowest.discharge": 2, "slowest.connection": 61, "slowest.total": 61},
        **{"removed_late.connection": 1, "removed_late.total": 1},
        **{"open_too_long.connection": 1, "open_too_long.total": 1},
    }
    assert table(found, "orders.orders") == {
        **{"elimination.order_met_late": 1, "all_orders.order_met_late": 1},
        **{"remediation.order_overtaken": 1, "all_orders.order_overtaken": 1},
        **{"monitoring.order_overdue": 1, "all_orders.order_overdue": 1},
        **{"elimination.total": 1, "remediation.total": 1, "monitoring.total": 1},
        "all_orders.total": 3,
    }
    suspended = {"suspended.all": 1, "not_obeyed.all": 1, "still_suspended.all": 1}
    assert table(found, "orders.suspensions") == suspended
    assert table(found, "tickets.tickets") == {
        "amount.owed_before": "100.00",
        "amount.fines_issued": "500.00",
        "amount.fines_reduced": "150.00",
        "amount.fines_collected": "250.10",
        "amount.outstanding": "199.90",
    }
    assert table(found, "costs.costs") == {
        "amount.costs_incurred": "1000.10",
        "amount.costs_recovered": "400.05",
        "amount.outstanding": "600.05",
    }
    # 14% of $600.05 for the 220 days from 23 November.
    liens = {"amount.interest_owed": "50.63", "amount.under_lien": "650.68"}
    assert table(found, "costs.liens") == liens
    next_year = figures(viewer, "from=2027-07-01&to=2028-06-30")
    assert next_year["costs.costs.amount.owed_before"] == "600.05"
    assert next_year["costs.liens.amount.interest_collected"] == "50.00"

    viewer.follow("$250.10")
    lines = [(li.a["href"], li.strong.get_text()) for li in viewer.page.select("#records li")]
    assert lines == [
        ("/staff/cases/C-2027-0002", "$150.10"),
        ("/staff/cases/C-2027-0001", "$100.00"),
    ]
    pdf = words_of(viewer.open(f"/staff/reports/report.pdf?{YEAR}").response.data)
    assert_says(pdf, "$100.00 owed when the period began, $500.00 issued, $150.00 reduced")
    assert_says(pdf, "$250.10 collected and $199.90 outstanding", "$650.68 is under lien")
    assert not any(private in pdf for private in ("Harbor Fuel", "Gull", "12 Main"))

    sheet = viewer.open("/staff/exports/cases.csv").response.data.decode("utf-8-sig")
    _, excused, skiff, billed, _ = csv.DictReader(sheet.splitlines())
    assert (excused["excused"], skiff["violator"], skiff["ended"]) == ("yes", "'=Skiff()", "")
    assert (excused["counted"], billed["counted"]) == ("no", "yes")
    assert differences(viewer.client, "2026-07-01", "2027-06-30") == {}
    assert differences(viewer.client, "2027-07-01", "2028-06-30") == {}
    assert (billed["fines"], billed["costs"], billed["paid"]) == ("350", "1000.1", "600.15")


def test_an_overflow_counts_once_and_a_report_that_is_not_on_file_is_not_taken_as_made(town):
    def call(reference, hours):
        town.clock.instant += timedelta(hours=hours)
        with town.installation.writing() as tx:
            release = tx.session.get(Release, find_record(tx, reference).id)
            record_call(tx, release, "a test", agency="epa", at=tx.now, note="")

    with_case = report(town, "2027-03-03 10:00", SEWAGE, reached_water=True)
    call(with_case, hours=2)
    alone = report(town, "2027-04-01 10:00", SEWAGE, reached_water=True)
    act(town, link, alone, report(town, "2027-04-01 11:00", SEWAGE, reached_water=True))
    call(alone, hours=24)
    report(town, "2027-04-10 10:00", SEWAGE, reached_water=False)
    report(town, "2027-04-11 10:00", reached_water=True)
    town.set_time("2027-06-01 10:00")
    overflow = ("sewer_overflow", "2027-03-03", {"at": "10:00:00", "gallons": 500})
    written = ("overflow_reported", "2027-03-08", {"how": "in_writing", "at": "16:00:00"})
    for more in ([], [written]):
        open_with(town, None, overflow, *more, source=lambda tx: find_record(tx, with_case))
    closed = ("case_closed", "2027-05-02", {"note": "Repaired"})
    open_with(town, None, ("sewer_overflow", "2027-05-01", {"at": "09:00:00"}), closed)

    viewer = town.staff(f"/staff/reports/appendix?{YEAR}", Role.VIEWER)
    found = figures(viewer)
    assert table(found, "overflows.overflows.overflows") == {
        "overflow_in_case": 2,
        "overflow_reached": 1,
        "total": 3,
    }
    assert found["overflows.overflows.gallons.total"] == 500
    assert table(found, "overflows.overflow_reports") == {
        "overflows.overflow_oral_notice": 3,
        "overflows.overflow_written_notice": 3,
        "on_time.overflow_oral_notice": 1,
        "late.overflow_oral_notice": 1,
        "unrecorded.overflow_oral_notice": 1,
        "on_time.overflow_written_notice": 1,
        "unrecorded.overflow_written_notice": 2,
    }
    assert_says(viewer.section("#overflows"), "Not recorded", "Oral, within 24 hours")
    assert differences(viewer.client, "2026-07-01", "2027-06-30") == {}
