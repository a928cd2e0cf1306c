"""Importing an old spill log, and withdrawing it. Every log here is invented."""

import io
import zipfile
from datetime import date, datetime

import pytest
import sqlalchemy as sa
from pypdf import PdfReader

from service import limits
from service.app.backups.verify import verify_records
from service.core.errors import Refusal
from service.core.journal.records import find_by_reference, skip_lost_references
from service.releases import deadlines
from service.releases.history import staging, withdrawing
from service.releases.models import Release
from service.releases.retention import disposal, holds
from service.releases.search import index, results
from service.toolkit.web.access import Role
from tests.stories.demo_year.recount import differences, sheet
from tests.support import processes
from tests.support.fuzzing import as_csv, as_workbook
from tests.support.imports import import_table, read
from tests.support.town import assert_says, on_both_databases

HEADINGS = ["Spill #", "Date", "Location", "Material", "Quantity", "Units", "Facility"]
HEADINGS += ["Description", "Caller"]
ROWS = [
    ["0019001", "3/14/2019", "12 Main St", "#2 fuel oil", "20", "Gallons", "Harbor Fuel",
     "Hose split._x000D_\nWinifred Quill saw it.", "Winifred Quill 978-555-0150"],
    ["19-2", "6/22/2019 2:30 PM", "", "Gasoline", "5", "Gallons", "", "Two cars", ""],
    ["19-2", "6/22/2019 2:30 PM", "", "Antifreeze", "40", "Pounds", "", "Two cars", ""],
    ["2027-0001", "3/1/2027", "2 Wharf Rd", "Diesel", "0", "Gallons", "Harbor Fuel", "", ""],
]  # fmt: skip
OLD, CARS, RECENT = "R-2019-0001", "R-2019-0002", "R-2027-99000001"
ADDRESSES = b"address,latitude,longitude\n12 Main St,42.6585,-70.6188\n2 Wharf Rd,42.66,-70.62\n"
FACILITIES = b"name,type,address,email\nHarbor Fuel,commercial,12 Main St,pat@example.org\n"


def load(town, rows=ROWS, headings=HEADINGS, save=as_csv, **options):
    plan = import_table("releases", town.installation, save([headings, *rows]), "Al", **options)
    town.work()
    return plan


def listed(town, query=""):
    return [each["reference"] for each in town.api("GET", f"/releases?{query}")]


def withdraw(town, number=1, worked_on_too=False):
    return withdrawing.withdraw(
        town.installation, number, "Wrong file", "Al", worked_on_too=worked_on_too
    )


def verify(town):
    with town.installation.reading() as tx:
        assert verify_records(tx)


def assert_nothing_woke(town):
    town.expect_silence()
    for table in ("messages", "obligations", "alerts", "correspondents", "audits"):
        assert town.rows(f"SELECT count(*) FROM {table}") == [(0,)], table


def words_in(pdf):
    return " ".join(" ".join(p.extract_text() for p in PdfReader(io.BytesIO(pdf)).pages).split())


@on_both_databases
def test_rows_keep_their_dates_numbers_amounts_and_unread_columns_and_are_marked(town):
    plan = load(town)
    assert plan.counts["added"] == 3
    assert_says(" ".join(plan.warnings), "same number", "row 4", "amount of 0", "row 5")
    old, cars, recent = (town.release(each) for each in (OLD, CARS, RECENT))
    assert (old["imported"], old["via"], old["origin"]["old_number"]) == (True, "import", "0019001")
    assert (old["notified_at"], old["origin"]["has_time"]) == ("2019-03-14T16:00:00+00:00", False)
    assert old["description"] == "Hose split.\nWinifred Quill saw it."
    assert old["origin"]["rows"][0]["unread"] == {"Caller": "Winifred Quill 978-555-0150"}
    assert (old["materials"], old["gallons"], old["retain_until"]) == (
        ["heating oil"],
        20,
        "2022-03-14",
    )
    assert (cars["gallons"], cars["pounds"], cars["location"]) == (5, 40, None)
    assert (cars["notified_at"], len(cars["materials"])) == ("2019-06-22T18:30:00+00:00", 2)
    assert (recent["gallons"], recent["description"]) == (None, "")
    assert (recent["obligations"], recent["notices"], recent["confirmation_due"]) == ([], [], None)
    for words in ("19001", "0019001", "fuel oil hose"):
        assert listed(town, f"q={words}") == [OLD]
    assert_nothing_woke(town)
    verify(town)


def test_no_page_or_spreadsheet_gives_a_time_that_the_log_did_not(town):
    load(town, ROWS[:1])
    desk = town.staff("/staff/releases")
    assert_says(desk.text, "Imported", "Thu Mar 14, 2019, old number 0019001")
    assert_says(desk.follow(OLD).text, "no proof that anyone was notified", "Winifred Quill 978")
    assert "12:00" not in desk.text
    (row,) = sheet(desk.client, "releases")
    assert (row.notified_at, row.imported, row.old_number) == (date(2019, 3, 14), "yes", "'0019001")
    assert "978" not in town.staff(f"/staff/releases/{OLD}", Role.VIEWER).text


def test_a_public_copy_has_no_unread_column_and_the_evidence_pack_has_all(town):
    load(town, [[*ROWS[0][:-1], "Winifred Quill"]])
    desk = town.staff(f"/staff/releases/{OLD}/copies")
    token = {"csrf_token": desk.page.select_one("[name=csrf_token]")["value"]}
    public = words_in(desk.client.post(f"/staff/records/{OLD}/public-copy", data=token).data)
    assert_says(public, "no proof that anyone was notified", "Hose split", "0019001")
    assert not any(each in public for each in ("Quill", "Notice given", "12:00"))
    with desk.client.post(f"/staff/records/{OLD}/evidence", data=token) as answer:
        pack = zipfile.ZipFile(io.BytesIO(answer.data))
    (pdf,) = (name for name in pack.namelist() if name.endswith(".pdf"))
    assert "Caller: Winifred Quill" in words_in(pack.read(pdf))


@pytest.mark.slow
def test_nothing_that_happens_later_wakes_an_imported_row(town):
    load(town)
    assert RECENT not in town.staff().text
    import_table("facilities", town.installation, FACILITIES, "Al")
    import_table("addresses", town.installation, ADDRESSES, "Al")
    desk = town.staff("/staff/facilities/unmatched")
    desk.submit("Match")
    town.add_contact("conservation", "conservation", "0106", "sms email", 1)
    with town.installation.writing() as tx:
        deadlines.add_closure(tx, date(2027, 3, 4), "Snow", "Al")
        skip_lost_references(tx, [])
    import_table("facilities", town.installation, FACILITIES.replace(b"commerc", b"industr"), "Al")
    desk.open(f"/staff/releases/{RECENT}").follow("Correct it")
    desk.submit("Save", amount="500 gallons", reached_water="yes", time="3 am", reason="Memo")
    recent = town.release(RECENT)
    assert (recent["gallons"], recent["facility"]["type"]) == (500, "industrial")
    assert (recent["notified_at"], recent["latitude"]) == ("2027-03-01T08:00:00+00:00", 42.66)
    assert RECENT in desk.open(f"/staff/facilities/{recent['facility_id']}").text
    for day in ("2027-03-12", "2027-05-10", "2027-10-04", "2028-03-06", "2030-03-05"):
        town.set_time(f"{day}T09:00")
        town.advance(days=1)
    sent = town.rows("SELECT text FROM messages")
    assert not [text for (text,) in sent if "R-20" in text]
    assert town.rows("SELECT count(*) FROM obligations") == [(0,)]
    verify(town)


def test_every_action_that_would_tell_or_chase_is_refused(town):
    load(town)
    desk = town.staff(f"/staff/releases/{RECENT}/notes")
    fields = {"csrf_token": desk.page.select_one("[name=csrf_token]")["value"], "reason": "Why"}
    fields |= {"hazard_class": "unknown", "name": "Pat", "email": "pat@example.org", "why": "So"}
    for action in ("class", "party", "send-now", "remind", "waiver", "correct", "case"):
        answer = desk.client.post(f"/staff/releases/{RECENT}/{action}", data=fields)
        assert (answer.status_code, "imported from an old log" in answer.text) == (422, True)
    town.api("POST", f"/releases/{RECENT}/confirmation", {"signed_by": "Pat"}, status=422)
    town.work()
    assert_nothing_woke(town)
    assert RECENT not in town.reporter.text("STATUS")


def test_a_live_report_cannot_be_corrected_into_an_imported_one(town):
    town.report()
    desk = town.staff("/staff/releases/R-2027-0001/correct")
    desk.submit("Save", status=422, via="import", reason="Hush")
    assert town.release()["imported"] is False


@on_both_databases
def test_live_references_go_on_and_lists_are_newest_first_across_pages(town, monkeypatch):
    town.set_time("2027-02-26T10:00")
    town.report()
    town.set_time("2027-03-02T10:00")
    load(town, ROWS[1:])
    load(town, ROWS[:1])
    assert town.report()["reference"] == "R-2027-0002"
    in_order = ["R-2027-0002", RECENT, "R-2027-0001", "R-2019-0001", "R-2019-0002"]
    assert listed(town) == listed(town, "class=hazardous") == in_order
    assert listed(town, "page=2&page_size=2") == in_order[2:4]
    monkeypatch.setattr(results, "PAGE_SIZE", 2)
    desk = town.staff("/staff/releases")
    for label, shown in (("Older", [2, 3]), ("Older", [4]), ("Newer", [2, 3]), ("Newer", [0, 1])):
        links = desk.follow(label).page.select("main .rows li > a")
        assert [each.text for each in links] == [in_order[at] for at in shown]
    assert RECENT in desk.open("/staff/releases?q=2027-0001").text


def test_a_repeat_adds_nothing_though_the_file_is_saved_anew_sorted_or_grown(town):
    twins = [["", "5/20/2020", "T Wharf", "", "", "", "", "Sheen by the café", ""]] * 2
    assert_says(" ".join(load(town, ROWS + twins).warnings), "says just the same", "row 7")
    typed = [[19001, datetime.fromisoformat("2019-03-14"), *ROWS[0][2:4], 20.0, *ROWS[0][5:]]]
    again = [row[::-1] for row in (*twins, *ROWS[:0:-1], *typed)]
    plan = load(town, again, HEADINGS[::-1], as_workbook)
    assert (plan.counts["added"], plan.counts["unchanged"]) == (0, 5)
    assert "other facts" not in " ".join(plan.warnings)
    changed = [[*ROWS[0][:4], "25", *ROWS[0][5:]], ["19-3", *ROWS[0][1:]]]
    plan = load(town, [*changed, *twins, twins[0]])
    assert (plan.counts["added"], town.release(OLD)["gallons"]) == (2, 20)
    assert_says(" ".join(plan.warnings), "other facts, which stay as they were: row 2", OLD)


def test_numbers_that_only_count_the_rows_may_be_given_out_afresh(town):
    def counted(*stories):
        rows = [[at, "3/14/2019", story] for at, story in enumerate(stories, 1)]
        return load(town, rows, ["No.", "Date", "Description"]).counts["added"]

    assert counted("Oil", "Mud") == 2
    assert counted("Paint", "Mud", "Oil") == 1
    assert counted("Oil", "Mud, a typo mended") == 0


def test_a_bad_date_refuses_the_whole_file_and_names_its_row(town):
    with pytest.raises(Refusal, match=r'(?s)Row 3: "3/1/2091" is in the future.*4: "soon" is not'):
        load(town, [ROWS[0], ["", "3/1/2091", "a"], ["", "soon", "a"], ROWS[1]])
    with pytest.raises(Refusal, match="notified_at=Rang"):
        load(town, headings=["No", "Rang", *HEADINGS[2:]])
    assert listed(town) == []


def test_a_log_without_dates_is_kept_with_its_long_narratives_and_is_in_no_year(town):
    story = "About 30 gallons of diesel leaked.\n\n" + "Crews worked on. " * 4000 + "Zanzibar."
    plan = load(town, [[story]], ["Story"], columns={"description": "Story"})
    assert "in no yearly report" in " ".join(plan.warnings)
    (release,) = town.api("GET", "/releases?q=zanzibar")
    assert (release["description"], release["notified_at"]) == (story, None)
    assert (release["materials"], release["gallons"]) == (["diesel"], 30)
    desk = town.staff("/staff/releases/R-0000-0001")
    assert "Date not given" in desk.text
    assert "1900" not in desk.open("/staff/reports").text
    desk.open("/staff/releases/R-0000-0001/correct-imported")
    assert "Tue Mar 5, 2019" in desk.submit("Save", day="2019-03-05", reason="Found").text


def test_a_states_headings_are_known_and_another_towns_street_is_not_ours(town):
    import_table("addresses", town.installation, ADDRESSES, "Al")
    headings = ["Spill Number", "Program Facility Name", "Street 1", "Locality", "Spill Date"]
    headings += ["Received Date", "Material Name", "Quantity", "Units", "Responsible Party"]
    rows = [
        [
            "1",
            "Mill",
            "12 MAIN ST",
            "ROCKPORT",
            "03/13/2019",
            "03/14/2019",
            "foobarite",
            "",
            "",
            "A",
        ],
        ["2", "", "12 MAIN ST", "ALBANY", "03/15/2019", "", "unknown material", "#N/A", "", ""],
    ]
    assert "other than Rockport" in " ".join(load(town, rows, headings).warnings)
    ours, theirs = town.release(OLD), town.release(CARS)
    assert (ours["latitude"], ours["released_on"]) == (42.6585, "2019-03-13")
    assert (ours["materials"], ours["facility"]["name"]) == (["foobarite"], "Mill")
    assert (theirs["latitude"], theirs["location"]) == (None, "12 MAIN ST, ALBANY")
    assert (theirs["materials"], theirs["notified_at"][:10]) == ([], "2019-03-15")


@pytest.mark.slow
def test_the_yearly_report_counts_them_in_spills_and_in_no_rate(town):
    import_table("addresses", town.installation, ADDRESSES, "Al")
    town.report()
    town.everyone_acknowledges()
    same = ["x", "3/2/2027 8:00", "12 Main St", "Diesel", "25", "gal", "", "", ""]
    load(town, [[*ROWS[3][:3], "Raw sewage", "7", *ROWS[3][5:]], same])
    desk = town.staff("/staff/releases/R-2027-0001")
    desk.submit("Link")
    report = desk.client.get("/staff/reports/figures.json?from=2027-01-01&to=2027-12-31").json
    figures = {key: each["value"] for key, each in report["figures"].items()}
    assert (figures["releases.releases"], figures["releases.gallons"]) == (2, 32)
    assert figures["places.streets.releases.on-Wharf Rd"] == 1
    assert (figures["notices.told_at_once"], figures["notices.delayed.releases.all"]) == (100, 0)
    assert figures["confirmations.unasked.releases.imported"] == 1
    assert figures["overflows.overflows.overflows.total"] == 1
    assert figures["overflows.overflow_reports.overflows.overflow_oral_notice"] == 0
    assert differences(desk.client, "2027-01-01", "2027-12-31") == {}


@on_both_databases
def test_a_row_that_was_disposed_of_leaves_no_words_and_does_not_come_back(town):
    load(town)
    assert OLD in town.staff("/staff/disposal", Role.ADMIN).text
    with town.installation.writing() as tx:
        approval = disposal.Approval("RCB-1", tx.today)
        with pytest.raises(Refusal):
            disposal.dispose(tx, [find_by_reference(tx, Release, RECENT)], approval, "Al")
        disposal.dispose(tx, [find_by_reference(tx, Release, OLD)], approval, "Al")
    for table in ("imported_rows", "staged_releases", "releases", "journal_payloads"):
        assert not {"Quill", "0019001"} & set(str(town.rows(f"SELECT * FROM {table}")).split())
    assert town.release(OLD)["origin"]["rows"] == []
    assert "Disposed of" in town.staff(f"/staff/releases/{OLD}").text
    assert load(town).counts["added"] == 0
    assert "the stub stays" in withdraw(town)
    assert load(town).counts["added"] == 2
    verify(town)


@on_both_databases
def test_a_withdrawal_takes_all_but_what_is_held_or_worked_on_and_the_file_loads_again(town):
    load(town)
    town.staff(f"/staff/releases/{CARS}/notes").submit("Save the note", note="Asked the chief")
    with town.installation.writing() as tx:
        hold = holds.place_hold(tx, find_by_reference(tx, Release, OLD).record, "A suit", "Al")
    assert_says(withdraw(town), "1 spill was withdrawn", f"hold: {OLD}", f"on it: {CARS}")
    assert (listed(town), listed(town, "q=diesel")) == ([CARS, OLD], [])
    with town.installation.writing() as tx:
        holds.lift_hold(tx, tx.session.merge(hold), "Settled", "Al")
    assert withdraw(town, worked_on_too=True) == "2 spills were withdrawn."
    for table in ("releases", "imported_rows", "search_texts"):
        assert town.rows(f"SELECT count(*) FROM {table}") == [(0,)]
    assert OLD not in town.staff("/staff/disposal", Role.ADMIN).text
    assert load(town).counts["added"] == 3
    assert listed(town, "q=hose") == ["R-2019-0003"]
    verify(town)


def test_the_database_lets_no_release_go_without_a_disposal(town):
    load(town)
    for table in ("releases", "imported_rows"):
        with pytest.raises(sa.exc.IntegrityError), town.installation.writing() as tx:
            tx.session.execute(sa.text(f"DELETE FROM {table}"))


def test_the_worker_finishes_a_withdrawal_that_was_cut_short(town, monkeypatch):
    load(town)
    monkeypatch.setattr(withdrawing, "_BATCH", 1)
    monkeypatch.setattr(withdrawing, "count", lambda: [0])
    withdraw(town)
    with pytest.raises(Refusal, match="still being withdrawn"):
        load(town)
    town.advance(minutes=2)
    assert listed(town) == []


@on_both_databases
def test_an_import_that_dies_or_is_overtaken_shows_nothing_and_leaves_no_words(town):
    dead = read("releases", as_csv([HEADINGS, *ROWS]))(town.installation)
    dead.prepare(town.installation)
    assert (listed(town), town.rows("SELECT count(*) FROM releases")) == ([], [(0,)])
    verify(town)
    assert load(town, ROWS[1:]).counts["added"] == 2
    assert "Quill" not in str(town.rows("SELECT * FROM imported_rows"))
    with pytest.raises(Refusal, match="another import"), town.installation.writing() as tx:
        dead.still_holds(tx)


def test_rows_are_found_though_a_report_was_indexed_while_they_were_written(town, monkeypatch):
    monkeypatch.setattr(staging, "_BATCH", 2)
    plan = read("releases", as_csv([HEADINGS, *ROWS]))(town.installation)
    plan.prepare(town.installation)
    town.report()
    with town.installation.writing() as tx:
        index.catch_up(tx)
        plan.carry_out(tx, "Al")
    assert listed(town, "q=hose") == [OLD]


def test_too_many_spills_are_refused_with_the_way_out(town, monkeypatch):
    monkeypatch.setattr(limits, "HISTORY_SPILLS", 2)
    with pytest.raises(Refusal, match="split it by year"):
        load(town)


def test_a_clerk_uploads_the_sample_and_withdraws_it(town):
    desk = town.staff("/staff/imports?kind=releases")
    sample = desk.client.get("/staff/imports/samples/releases.csv").data
    desk.submit("Preview", file=(io.BytesIO(sample), "old log.csv"))
    assert_says(desk.text, "Thu Mar 14, 2019 to Sun Jun 2, 2019", "Nobody is told")
    desk.submit("Import these changes").post_again()
    assert len(listed(town)) == 2
    desk.open("/staff/imports?kind=releases").follow("Withdraw import 1")
    desk.submit("Withdraw the import", status=422)
    assert "2 spills were withdrawn" in desk.submit("Withdraw the import", reason="A trial").text
    assert_says(desk.post_again().text, "A trial", "none of its spills is left")
    assert_nothing_woke(town)


@pytest.mark.slow
def test_the_commands_import_list_and_withdraw(town, tmp_path):
    (file := tmp_path / "log.csv").write_bytes(as_csv([["Rang", "Story"], ["3/14/2019", "Oil"]]))
    columns = "--column", "notified_at=Rang", "--column", "description=Story"
    said = processes.run(town.environ, "import", "releases", file, *columns).stdout
    assert_says(said, "1 added", 'notified_at from "Rang"')
    assert "1: log.csv, 1 spill" in processes.run(town.environ, "import", "withdraw").stdout
    said = processes.run(town.environ, "import", "withdraw", "1", "--reason", "Wrong").stdout
    assert (said, listed(town)) == ("1 spill was withdrawn.\n", [])


def test_a_call_logged_months_late_is_passed_on_in_writing_and_wakes_nobody(town):
    town.add_contact("night", "fire", "0121", "sms voice email", 1)
    release = town.report(notified_at="2026-11-02T10:00:00", reporter=None)
    town.advance(hours=2)
    assert release["confirmation_due"] < "2026-11-10"
    assert (town.night.calls(), town.night.texts()) == ([], [])
    town.night.expect_email("diesel", release["reference"])
    town.report(notified_at="2027-02-25T10:00:00")
    assert town.night.calls()


def test_a_spill_that_is_blank_in_the_columns_taken_is_kept_by_its_others(town):
    rows = [
        ["3/25/2019", "Diesel", "", "Closed", "Pole"],
        ["", "", "2 Wharf Rd", "Closed", "Boat"],
        ["", "", "", "Open", "Truck"],
        ["", "", "", "2", "3"],
    ]
    plan = load(town, rows, ["Date", "Material", "Location", "Status", "Source"])
    assert_says(" ".join(plan.warnings), "that was taken: row 5")
    origins = [each["origin"]["rows"][0] for each in town.api("GET", "/releases")]
    assert sorted(each["unread"]["Source"] for each in origins) == ["Boat", "Pole", "Truck"]
    assert "“”" not in town.staff("/staff/releases").text
