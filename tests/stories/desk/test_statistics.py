"""The yearly report, held against a count made by hand."""

import statistics
from datetime import date

import pytest

from service.core.journal.records import find_record
from service.desk.statistics import sections, views
from service.desk.statistics.figures import Counted, ReportSection, count, table
from service.places.addresses.importing import import_addresses
from service.releases.alerts.models import Alert, Ending
from service.releases.duplicate_reports.groups import link
from service.releases.hazard_class import find_no_release, reclassify
from service.releases.intake import Report, report_release
from service.releases.models import Release
from service.releases.responders.actions import acknowledge_by_radio, call_off
from service.releases.responsible_party import waive
from service.releases.retention import audits, findings
from service.toolkit.web.access import Role
from service.town.facilities.models import Facility, NoFacility
from tests.browser.printouts import words_of
from tests.stories.demo_year.recount import differences, sheet
from tests.support.town import DIESEL, MUD, assert_says, on_both_databases
from workflows.releases.facility_matching import name_key
from workflows.town.profile import FacilityType, Via
from workflows.triage import HazardClass

pytestmark = pytest.mark.slow

YEAR = "from=2026-07-01&to=2027-06-30"
FUEL = "Harbor <b>Fuel</b>"


def report(town, at, description=DIESEL, via=Via.API, **fields):
    town.set_time(at)
    reporter = {"reporter_name": "Pat Quill", "reporter_phone": town.reporter.phone}
    with town.installation.writing() as tx:
        said = Report(via=via, description=description, **reporter, **fields)
        reference = report_release(tx, said, "a test").reference
    town.work()
    return reference


def act(town, action, *arguments):
    """References among the arguments stand for their releases."""
    with town.installation.writing() as tx:
        found = [
            tx.session.get(Release, find_record(tx, each).id) if each[:2] == "R-" else each
            for each in arguments
        ]
        action(tx, *found, "a test")


def answer(town, reference, at, *bodies, stand_down=False):
    town.set_time(at)
    with town.installation.writing() as tx:
        record = find_record(tx, reference)
        alert = tx.session.get(Alert, record.bundled_in or record.id)
        for body in bodies:
            acknowledge_by_radio(tx, alert, body, "a test")
        if stand_down:
            call_off(tx, alert, Ending.STOOD_DOWN, "a test")


def confirm(town, reference, at):
    town.set_time(at)
    words = {"signed_by": "Pat Quill", "actions_taken": "Pads", "prevention": "A new hose"}
    town.api("POST", f"/releases/{reference}/confirmation", words)


def figures(browser, period=YEAR):
    found = browser.client.get(f"/staff/reports/figures.json?{period}").json["figures"]
    return {key: each["value"] for key, each in found.items()}


def row(found, table, key):
    """A row's figures, less those that are zero or a dash."""
    return {
        name.split(".")[2]: value
        for name, value in found.items()
        if name.startswith(f"{table}.") and name.endswith(f".{key}") and value
    }


def live_a_year(town):
    """Six releases count in the permit year 2026-27. Each comment numbers one."""
    import_addresses(
        town.installation, b"address,lat,lon\n1 Tern St,42.65,-70.62\n9 Elm St,42.66,-70.61", "a"
    )
    # Of the year before, though it is July in UTC and its second report came after midnight.
    early = report(town, "2026-06-30 23:50")
    act(town, link, early, report(town, "2026-07-01 00:10", "500 gal of diesel in the harbor"))

    # 1: July's, since June's report of it was no release.
    mistaken = report(town, "2026-06-30 23:55", "900 gal of gasoline spilled")
    act(town, find_no_release, mistaken)
    first = report(town, "2026-07-01 00:20", location="1 Tern St", facility_name=FUEL)
    act(town, link, mistaken, first)
    answer(town, first, "2026-07-01 00:21", "fire", "police", "dpw")
    confirm(town, first, "2026-07-02 09:00")

    # 2: three reports. Nobody is told for eight minutes, and Police never answer.
    town.worker_is_up = False
    mud = report(town, "2026-10-05 10:00", MUD, reached_water=False)
    small = report(town, "2026-10-05 10:01", "30 gal of heating oil spilled", location="9 Elm St")
    large = report(
        town,
        "2026-10-05 10:02",
        "50 gal of heating oil spilled",
        reached_water=True,
        facility_name="harbor <B>fuel</b>.",
    )
    act(town, link, mud, small)
    act(town, link, mud, large)
    town.set_time("2026-10-05 10:09")
    town.worker_is_up = True
    town.work()
    answer(town, large, "2026-10-05 10:11", "fire", "dpw")
    answer(town, small, "2026-10-05 10:30", stand_down=True)
    answer(town, large, "2026-10-05 10:30", stand_down=True)
    confirm(town, large, "2026-10-09 09:00")

    # 3: a call that Fire took, logged an hour later and stood down at once. It is never confirmed.
    home = {"facility_name": "The Quill house", "facility_type": FacilityType.RESIDENTIAL}
    called = report(
        town,
        "2026-10-20 15:00",
        "Gasoline leaked from a mower",
        Via.PHONE,
        notified_at=town.local("2026-10-20 14:00"),
        already_told=("fire",),
        **home,
    )
    answer(town, called, "2026-10-20 15:02", stand_down=True)

    # 4: by weight, told the next morning, and waived.
    salt = report(
        town, "2027-01-12 16:00", "Road salt spilled", amount="200 lb", reached_water=False, **home
    )
    act(town, waive, salt, "Moved away")
    town.set_time("2027-01-13 08:00")
    town.work()

    act(town, find_no_release, report(town, "2027-02-01 12:00"))
    disposed = report(town, "2027-02-02 12:00")
    with town.installation.writing() as tx:
        tx.session.get(Release, find_record(tx, disposed).id).disposed_at = tx.now
    town.staff("/staff/drills").submit("drill")

    # 5: from a bystander, and first taken for mud.
    raised = report(town, "2027-06-30 20:00", MUD, reporter_responsible=False)
    town.set_time("2027-06-30 20:03")
    act(town, reclassify, raised, HazardClass.UNKNOWN, "It smells")
    town.work()
    answer(town, raised, "2027-06-30 20:05", "fire", "police", "dpw")
    # 6: in the year's last minute, with nothing yet due.
    report(town, "2027-06-30 23:59", MUD)
    report(town, "2027-07-01 00:00")
    return town.staff("/staff/reports/appendix", role=Role.VIEWER)


@on_both_databases
def test_the_figures_are_those_of_a_count_by_hand(town):
    found = figures(live_a_year(town))

    def has(table, key, **expected):
        assert row(found, table, key) == expected

    has("releases.amounts", "total", releases=6, gallons=70, pounds=200, amount_unknown=3)
    has("releases.months", "total", releases=6, hazardous=3, unknown=1, nonhazardous=2)
    has("releases.months", "2026-07", releases=1, hazardous=1)
    has("releases.months", "2026-10", releases=2, hazardous=2)
    has("releases.months", "2027-06", releases=2, unknown=1, nonhazardous=1)
    has("releases.water", "hazardous", releases=3, reached=2, water_unknown=1, share_reached=67)
    has("releases.materials", "of-heating oil", releases=1, gallons=50)
    assert found["releases.materials.gallons.of-gasoline"] is None
    has("places.streets", "unplaced", releases=4, hazardous=1, unknown=1, nonhazardous=2)
    has("notices.immediate_notice", "fire", releases=4, on_time=2, late=1, knew=1, share_on_time=67)
    has("notices.immediate_notice", "total", releases=4, on_time=3, late=1, share_on_time=75)
    has("notices.immediate_notice_times", "dpw", timed=4, ninetieth=480, slowest=480)
    has("notices.delayed", "all", releases=1, median=3600, ninetieth=3600, slowest=3600)
    has("notices.routine_notice", "dpw", releases=2, on_time=1, not_due=1, share_on_time=100)
    assert found["notices.routine_notice_times.median.total"] == 16 * 3600
    has("acknowledgements.answers", "fire", releases=4, acknowledged=3, knew=1)
    has("acknowledgements.answers", "police", releases=4, acknowledged=2, never=1, stood_down=1)
    has("acknowledgements.answer_times", "fire", timed=3, median=120, ninetieth=600, slowest=600)
    has("confirmations.confirmations", "required", releases=1, missing=1)
    requested = {"on_time": 1, "late": 1, "not_due": 1, "waived": 1, "share_on_time": 50}
    has("confirmations.confirmations", "requested", releases=4, **requested)
    has("confirmations.unasked", "nobody_responsible", releases=1)
    has(
        "facilities.repeats",
        f"named-{name_key(FUEL)}",
        releases=2,
        gallons=70,
        reached=2,
        unmatched=2,
    )
    reasons = ("counted", "repeated", "repeated_earlier", "no_release", "disposed", "total")
    assert [found[f"apart.apart.records.{key}"] for key in reasons] == [6, 2, 1, 1, 1, 11]
    assert differences(town.staff().client, "2026-07-01", "2027-06-30") == {}
    assert differences(town.staff().client, "2025-07-01", "2026-06-30") == {}

    before = figures(town.staff(), "from=2025-07-01&to=2026-06-30")
    assert row(before, "releases.amounts", "total") == {"releases": 1, "gallons": 500}


def number_in(text):
    words = text.replace(",", "").replace("under 1 s", "0").rstrip("%").split()
    units = {"h": 3600, "min": 60}
    pairs = zip(words[::2], [*words[1::2], ""], strict=False)
    return sum(float(number) * units.get(unit, 1) for number, unit in pairs)


def test_every_figure_leads_to_its_own_records_and_the_pdf_says_the_same(town, monkeypatch):
    monkeypatch.setattr(views, "PAGE_SIZE", 5)
    viewer = live_a_year(town)
    town.worker_is_up = False
    assert_says(viewer.text, "Permit year 2027–28", "not over", "due Tue Sep 28, 2027")
    page = viewer.follow("Open the year just ended").page
    assert "not over" not in viewer.text
    assert_says(viewer.section("#places"), "4 of 6 could not be placed")
    assert_says(viewer.section("#facilities"), FUEL, "A home")
    assert len(page.select("#places svg a")) == 2
    assert len(page.select("#releases figure")) == 2

    pdf = words_of(viewer.follow("Report as PDF").response.data)
    assert_says(
        pdf,
        "6 releases were reported: 3 hazardous, 1 of an unknown material and 2 nonhazardous",
        "came to 70 gallons",
        "For 3 the amount is not known",
        "For 3 of 4 hazardous or unknown releases (75%)",
        "required by the bylaw: 0 on time, 0 late and 1 missing",
        "lawfully disposed of",
        viewer.email,
    )
    assert pdf.index("Summary") < pdf.index("Releases by month") < pdf.index("How the figures")
    assert not any(private in pdf for private in ("Quill", "0150", "1 Tern"))

    cells = page.select("td, #headlines .value")
    assert {cell.get_text() for cell in cells if not cell.a} == {"0", "0%", "–"}
    links = [cell.a for cell in cells if cell.a]
    assert len(links) > 100
    for each in links:
        shown, key = each.get_text(), each["href"].rpartition("figure=")[2]
        lines = viewer.open(each["href"]).page.select("#records li")
        heading = viewer.section("#figure")
        while more := viewer.page.select_one("a[rel=next]"):
            lines += viewer.open(more["href"]).page.select("#records li")
        assert len({line.a.get_text() for line in lines}) == len(lines)
        parts = [number_in(part.get_text()) for line in lines for part in line.select(".part")]
        if shown.endswith("%"):
            expected = round(100 * len(lines) / int(heading.split()[-1]))
        elif shown.endswith(("gal", "lb")):
            expected = sum(parts)
        elif parts:
            is_worst = "slowest" in key or "ninetieth" in key
            expected = max(parts) if is_worst else statistics.median(parts)
        else:
            expected = len(lines)
        assert number_in(shown) == expected, key


def test_a_report_in_a_flood_is_answered_through_its_summary(town):
    for _ in range(5):
        report(town, "2027-03-02 10:00", via=Via.WEB, sender="203.0.113.9")
    staff = town.staff()
    assert row(figures(staff), "acknowledgements.answers", "fire") == {"releases": 5, "waiting": 5}
    town.advance(minutes=1)
    answer(town, "R-2027-0005", "2027-03-02 10:03", "fire")
    found = figures(staff)
    assert row(found, "acknowledgements.answers", "fire") == {
        "releases": 5,
        "acknowledged": 2,
        "waiting": 3,
    }
    assert found["acknowledgements.answer_times.median.fire"] == 120
    assert found["notices.immediate_notice_times.slowest.fire"] == 60
    assert found["releases.releases"] == 5


def test_a_notice_that_never_left_counts_against_the_share_and_is_in_no_time(town):
    town.worker_is_up = False
    report(town, "2027-03-02 10:00")
    town.set_time("2027-03-02 10:06")
    found = figures(town.staff())
    assert row(found, "notices.immediate_notice", "total") == {"releases": 1, "not_told": 1}
    assert (found["notices.told_at_once"], found["notices.time_to_notify"]) == (0, None)


def facilities_named(town, *names):
    with town.installation.writing() as tx:
        tx.session.add_all(added := [Facility(name=name, address="") for name in names])
        tx.session.flush()
        return [each.id for each in added]


def at_facility(town, gallons, name, facility_id=None):
    reference = report(town, "2027-03-02 10:00", f"{gallons} gal of diesel", facility_name=name)
    with town.installation.writing() as tx:
        release = tx.session.get(Release, find_record(tx, reference).id)
        release.facility_id = facility_id
        return release.id


@on_both_databases
def test_a_release_that_is_not_matched_is_counted_under_its_facility_and_said_to_be(town):
    (yard,) = facilities_named(town, "Tern Boatyard, Inc.")
    at_facility(town, 2, "Tern Boatyard", yard)
    at_facility(town, 4, "Tern's", yard)
    at_facility(town, 25, "TERN BOATYARD")
    staff = town.staff("/staff/reports/appendix")
    found = row(figures(staff), "facilities.repeats", str(yard))
    assert found == {"releases": 3, "gallons": 31, "unmatched": 1}
    pdf = words_of(staff.follow("Report as PDF").response.data)
    assert_says(pdf, "For 1 of these, only the name that was typed", "By name only")

    at_facility(town, 1, "terns")
    at_facility(town, 1, "Tern Boatworks")
    at_facility(town, 1, "")
    rows = (yard, "once", "no_facility", "total")
    found = figures(staff)
    assert [found[f"facilities.repeats.releases.{key}"] for key in rows] == [4, 1, 1, 6]
    assert differences(staff.client, "2026-07-01", "2027-06-30") == {}


def test_a_name_joins_no_facility_if_two_have_it_or_staff_found_none(town):
    north, _, yard = facilities_named(town, "Quay Fuel", "Quay Fuel", "Tern Boatyard")
    for facility_id in (north, None, None):
        at_facility(town, 1, "Quay Fuel", facility_id)
    at_facility(town, 1, "Tern Boatyard", yard)
    elsewhere = at_facility(town, 1, "Tern Boatyard")
    with town.installation.writing() as tx:
        tx.session.add(NoFacility(record_id=elsewhere))
    found = figures(town.staff())
    assert [found[f"facilities.repeats.releases.{k}"] for k in ("named-quay fuel", "once")] == [
        2,
        3,
    ]


def test_the_spreadsheet_says_of_each_row_whether_the_report_counts_it(town):
    said = (DIESEL, "50 gal of diesel in the harbor", MUD)
    first, further, nothing = (report(town, "2027-03-02 10:00", words) for words in said)
    act(town, link, first, further)
    act(town, find_no_release, nothing)
    staff = town.staff("/staff/reports/appendix")
    rows = sheet(staff.client, "releases")[::-1]
    assert [(each.counted, each.why_not_counted, each.counted_gallons) for each in rows] == [
        ("yes", "", "50"),
        ("no", f"A further report of the spill that is counted as {first}", ""),
        ("no", "Found to be no release", ""),
    ]
    assert_says(staff.text, "Leaves out 2 reports that are not counted")
    assert_says(staff.follow("List what is left out").section("#records"), further, nothing)
    pdf = words_of(staff.open("/staff/reports/report.pdf").response.data)
    assert_says(pdf, "each of 3 reports: 1 counted as", "1 linked", "1 found to be no release")


def test_a_registered_facility_is_counted_under_its_own_name_with_its_audits(town):
    references = [report(town, "2027-03-02 10:00", facility_name=name) for name in ("A", "B", "C")]
    with town.installation.writing() as tx:
        yard = Facility(name="Tern Boatyard", type=FacilityType.COMMERCIAL, address="1 Tern St")
        tx.session.add(yard)
        ids = [find_record(tx, each).id for each in references]
        for each in ids:
            tx.session.get(Release, each).facility_id = yard.id
        tx.session.flush()
        audit = audits.request_attestation(tx, yard, "a test").reference
    town.set_time("2027-04-01 10:00")
    assert row(figures(town.staff()), "audits.attestations", "all") == {"asked": 1, "missing": 1}
    for seen in ([True, False, False], [True, True]):
        with town.installation.writing() as tx:
            results = dict(zip(ids, map(findings.InspectionResult, seen), strict=False))
            subject = tx.session.get(Facility, yard.id)
            findings.record_inspection(tx, subject, results, date(2027, 4, 1), "a test")
    staff = town.staff("/staff/reports/appendix")
    found = figures(staff)
    assert "Tern Boatyard 3 60 gal" in staff.section("#facilities")
    inspected = {"inspected": 3, "seen": 1, "still_missing": 1, "put_right": 1}
    assert row(found, "audits.findings", "all") == inspected
    assert row(found, "audits.attestations", "all") == {"asked": 1, "overtaken": 1}
    assert "1 still missing" in words_of(staff.follow("Report as PDF").response.data)
    staff.open("/staff/reports/records?figure=audits.attestations.asked.all")
    assert audit in staff.follow(audit).text


def test_one_new_function_adds_a_section_to_the_page_the_pdf_and_the_lists(town, monkeypatch):
    def build(tx, period):
        case = Counted(reference="C-2027-0001", at=tx.now, endpoint="cases.show")
        return ReportSection({}, [table(tx, "tickets_issued", {"all": {"issued": count([case])}})])

    monkeypatch.setitem(sections.SECTIONS, "fines", build)
    staff = town.staff("/staff/reports/appendix")
    behind = staff.page.select_one("#fines td a")["href"]
    assert "Tickets issued" in words_of(staff.follow("Report as PDF").response.data)
    assert "C-2027-0001" in staff.open(behind).text


def test_an_empty_period_says_so_and_a_bad_one_is_refused_with_its_cause(town):
    staff = town.staff("/staff/reports/appendix")
    assert_says(staff.text, "Permit year 2026–27", "No release is counted", "Nobody was paged")
    assert "No release is counted" in words_of(staff.follow("Report as PDF").response.data)
    assert "has not begun" in staff.open("/staff/reports?from=2030-01-01&to=2030-01-01").text
    town.report()
    assert (
        "by calendar year"
        in staff.open("/staff/reports/appendix?from=2018-01-01&to=2027-12-31").text
    )
    refused = {
        "from=2027-02-30&to=2027-03-01": "Enter the first day",
        "from=2027-02-01": "Enter the last day",
        "from=0001-01-01&to=9999-12-31": "Enter the first day",
        "from=2027-03-02&to=2027-03-01": "before the first",
        "from=2000-01-01&to=2027-03-01": "10 years at most",
    }
    for period, cause in refused.items():
        for path in ("/report.pdf", "/records", ""):
            assert cause in staff.open(f"/staff/reports{path}?{period}", 422).text
    assert staff.page.select_one("[name=from]")["value"] == "2000-01-01"
    assert "no such figure" in staff.open("/staff/reports/records?figure=releases.x", 422).text
    for page in ("-1", "x", "9" * 30):
        assert (
            "R-2027-0001"
            in staff.open(f"/staff/reports/records?figure=releases.releases&page={page}").text
        )
