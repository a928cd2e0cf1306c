import csv
import io
from datetime import UTC, date, datetime
from itertools import count
from zoneinfo import ZoneInfo

import openpyxl

from service.desk.exports import downloads
from service.toolkit.spreadsheets import writing, xlsx
from service.toolkit.spreadsheets.import_plans import carry_out
from service.toolkit.spreadsheets.writing import Listing, csv_pieces
from service.toolkit.spreadsheets.xlsx import xlsx_pieces
from service.toolkit.web.access import Role
from tests.support.imports import read
from tests.support.town import MUD, on_both_databases

ZONE = ZoneInfo("America/New_York")
FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "\t =1", "\u200b=1", "\uff1d1", "\uff0b1", "\x01=1"]


def from_csv(content):
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def from_xlsx(content):
    headings, *rows = openpyxl.load_workbook(io.BytesIO(content)).active.iter_rows()
    return [{head.value: cell for head, cell in zip(headings, row, strict=True)} for row in rows]


def written(write, *values):
    return b"".join(write(Listing("Test", ["it"], ([value] for value in values)), ZONE))


def test_text_is_never_a_formula_and_numbers_stay_numbers():
    *texts, longitude, code = from_csv(written(csv_pieces, *FORMULAS, -70.62, "01966"))
    assert [row["it"][0] for row in texts] == ["'"] * len(FORMULAS)
    assert (longitude["it"], code["it"]) == ("-70.62", "'01966")

    *texts, longitude = from_xlsx(written(xlsx_pieces, *FORMULAS, "#REF!", -70.62))
    assert {row["it"].data_type for row in texts} == {"s"}
    assert (texts[0]["it"].value, longitude["it"].value) == ("=1+1", -70.62)


def test_no_text_breaks_a_workbook():
    rows = from_xlsx(written(xlsx_pieces, "a\0\x0b\ud800\uffff<&>\n王", "🛢" * 20_000))
    assert rows[0]["it"].value == "a<&>\n王"
    assert rows[1]["it"].value == "🛢" * 16_383 + "…"


def test_a_csv_file_begins_before_its_last_row_is_read():
    numbers = count()
    assert next(csv_pieces(Listing("Test", ["it"], ([n] for n in numbers)), ZONE))
    assert next(numbers) < 50_000


def test_a_long_workbook_can_be_given_up_early_and_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    pieces = xlsx_pieces(Listing("Test", ["it"], ([n] for n in count())), ZONE)
    next(pieces)
    assert list(tmp_path.iterdir())
    pieces.close()
    assert not list(tmp_path.iterdir())


@on_both_databases
def test_releases_export_as_filtered_with_local_times(town, monkeypatch):
    monkeypatch.setattr(downloads, "BATCH", 1)
    town.clock.instant = datetime(2027, 3, 3, 3, 30, tzinfo=UTC)
    town.report("=20 gal of diesel, Conceição", facility={"name": "Quay", "type": "commercial"})
    town.report(MUD)
    get = town.staff(role=Role.VIEWER).client.get

    mud, diesel = from_csv(get("/staff/exports/releases.csv").data)
    assert (mud["reference"], mud["gallons"]) == ("R-2027-0002", "")
    assert diesel["description"] == "'=20 gal of diesel, Conceição"
    assert diesel["notified_at"] == "2027-03-02 22:30:00"

    (row,) = from_xlsx(get("/staff/exports/releases.xlsx?class=hazardous").data)
    assert (row["gallons"].value, row["reporter_phone"].value) == (20, "978-555-0150")
    assert row["notified_at"].value.isoformat() == "2027-03-02T22:30:00"
    assert row["confirmation_due"].value.date() == date(2027, 3, 5)
    assert (row["confirmation_state"].value, row["retain_until"].value.year) == ("open", 2030)

    assert len(from_csv(get("/staff/exports/releases.csv?q=diesel").data)) == 1
    assert from_xlsx(get("/staff/exports/releases.xlsx?to=2020-01-01").data) == []
    assert get("/staff/exports/releases.csv?from=soon").status_code == 422

    owed = {
        (r["reference"], r["kind"]): r for r in from_csv(get("/staff/exports/deadlines.csv").data)
    }
    confirmation = owed["R-2027-0001", "confirmation"]
    assert (confirmation["due"], confirmation["state"]) == ("2027-03-05", "open")
    assert confirmation["what"].startswith("Written confirmation")


def test_contacts_and_facilities_import_back_unchanged(town):
    files = {
        "contacts": "name,body,phone,email,channels,step,hours\n"
        "=Night; Conceição,fire,+44 20 7946 0958,,voice,2,weekdays 4pm-8am\n"
        "\uff0bDay,dpw,,d@example.org",
        "facilities": "name,type,address,contact,phone,email\n@Quay,,1 Elm,Al,9785550161 x2,\n"
        "@Quay,,1 Elm,Al,9785550162,\n@Quay,,1 Elm,,9785550162,q@example.org\n-Yard,other,007,,,",
    }
    get = town.staff().client.get
    for kind, rows in files.items():
        carry_out(town.installation, read(kind, rows.encode(), replace=False), "a test")
        for format in downloads.FORMATS:
            exported = get(f"/staff/exports/{kind}.{format}").data
            plan = read(kind, exported, replace=True)(town.installation)
            assert plan.counts["unchanged"] == len(plan.changes) == (7 if kind == "contacts" else 2)
            assert plan.warnings == []


def test_long_downloads_leave_threads_for_reports(town, monkeypatch):
    for module in (writing, xlsx):
        monkeypatch.setattr(module, "PIECE_BYTES", 1)
    get = town.staff().client.get
    first, second, third = (get("/staff/exports/contacts.csv") for _ in range(3))
    assert (third.status_code, third.headers["Retry-After"]) == (503, "30")
    assert town.report()["reference"]
    first.close()
    with second, get("/staff/exports/contacts.xlsx") as fourth:
        assert len(from_csv(second.data)) == len(from_xlsx(fourth.data)) == 5
