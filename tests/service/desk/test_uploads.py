import io
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest

from service import limits
from service.desk.imports import pending_files
from service.toolkit.staging import editions
from service.toolkit.web.access import Role
from tests.support.town import assert_says, on_both_databases

CONTACTS = (
    "name,body,phone,email,channels,shoe size\n"
    "fire contact,Fire,(978) 555-0199,fire@example.org,sms email\n"
    "dpw contact,DPW,978.555.0104,dpw@example.org,sms email\n"
    "<b>Conceição</b>,Selectmen,,c@example.org,\n"
)


def upload(town, content, status=200, kind="contacts", **choices):
    file = (io.BytesIO(content.encode("utf-16") if isinstance(content, str) else content), "a.csv")
    return town.staff(f"/staff/imports?kind={kind}").submit("Preview", status, file=file, **choices)


def in_use(town):
    return dict(town.rows("SELECT name, phone FROM contacts WHERE retired_at IS NULL"))


@on_both_databases
def test_nothing_changes_until_the_preview_is_confirmed_and_then_only_once(town):
    before = in_use(town)
    staff = upload(town, CONTACTS, replace="yes")

    assert_says(staff.section("#summary"), "add 1, change 1, retire 3 and leave 1")
    assert_says(staff.section("#updated"), "Phone: from 978-555-0101 to 978-555-0199")
    assert_says(staff.section("#added"), "<b>Conceição</b>", "c@example.org")
    assert_says(staff.section("#retired"), "police contact")
    assert_says(staff.section("#warnings"), "Nobody can be told for Police")
    assert_says(staff.section("#unread"), "shoe size (F)")
    assert_says(staff.section("#columns"), "(978) 555-0199 · 978.555.0104")
    assert "select_board" not in staff.section("#warnings")
    assert in_use(town) == before
    town.staff().open(staff.url, 404)

    assert_says(staff.submit("Import these").text, "1 added, 1 changed, 1 unchanged, 3 retired.")
    assert_says(staff.post_again().text, "1 added, 1 changed")
    assert in_use(town)["fire contact"] == "+19785550199" and len(in_use(town)) == 3
    assert len(town.rows("SELECT 1 FROM journal_entries WHERE kind = 'contacts_imported'")) == 1


def test_a_preview_that_is_out_of_date_is_shown_again_and_not_imported(town):
    staff = upload(town, CONTACTS, replace="yes")
    town.add_contact("newcomer", "police", "0120", "sms", 2)

    staff.submit("Import these", 422)

    assert_says(staff.text, "changed after your preview", "newcomer contact")
    assert len(in_use(town)) == 6
    assert_says(staff.submit("Import these").text, "4 retired")


def test_a_bad_upload_names_each_row_and_offers_no_import(town):
    staff = upload(town, CONTACTS + "Al,Navy,,a@example.org\nBo,fire,555", replace="yes")
    assert_says(staff.text, "Nothing was imported", 'Row 5: "Navy"', 'Row 6: The phone "555"')
    assert "Import these" not in staff.text


def test_a_file_that_is_no_table_is_refused_at_once_and_keeps_the_choices(town):
    staff = upload(town, b"x" * (limits.IMPORT_BYTES + 1), 422, replace="yes")
    assert_says(staff.text, "limit of 10 MB")
    assert staff.page.select_one("[name=replace][checked]")["value"] == "yes"
    assert_says(staff.submit("Preview", 422).text, "Choose a file")
    assert town.rows("SELECT 1 FROM uploads") == []


def test_the_samples_import_and_an_upload_waits_only_a_day(town):
    for kind, added in {"contacts": 6, "facilities": 2, "addresses": 2, "materials": 2}.items():
        page = town.staff(f"/staff/imports?kind={kind}", Role.ADMIN)
        sample = page.follow(f"sample {kind}").response.data
        staff = upload(town, sample, kind=kind)
        assert_says(staff.section("#summary"), f"add {added},")
    town.worker_is_up = False
    town.advance(days=1)
    assert_says(staff.submit("Import these", 404).text, "Upload it again")


def choose(staff, status=200, button="Preview with these", **choices):
    """As `submit`, with each keyword in capitals standing for a field's column."""
    typed = {f"column.{k.lower()}" if k.isupper() else k: v for k, v in choices.items()}
    for name, value in typed.items():
        control = staff.page.find(attrs={"name": name})
        if control.name == "select":
            for option in control.select("option"):
                option.attrs.pop("selected", None)
            control.find("option", value=value)["selected"] = ""
    return staff.submit(button, status, **{k: v for k, v in typed.items() if "." not in k})


def test_a_heading_that_is_not_known_leads_to_the_choice_and_not_to_a_second_upload(town):
    staff = upload(town, "Our list\nStore Name,Where\nNet Loft,2 Elm St", kind="facilities")
    assert_says(staff.section("#questions"), "no column for name")
    assert "--column" not in staff.text and "Import these" not in staff.text

    assert_says(choose(staff, NAME="(B)").section("#added"), "2 Elm St")
    choose(staff, NAME="(A)", ADDRESS="(B)").submit("Import these")

    assert town.rows("SELECT name, address FROM facilities") == [("Net Loft", "2 Elm St")]
    assert_says(staff.open("/staff/imports").section("#facilities"), "1 facility")


def test_a_choice_that_was_changed_and_not_previewed_is_shown_before_it_is_imported(town):
    staff = upload(town, "name,Where\nNet Loft,2 Elm St", kind="facilities")

    choose(staff, 422, "Import these", ADDRESS="(B)")

    assert_says(staff.text, "or your choices, changed")
    assert town.rows("SELECT 1 FROM facilities") == []
    staff.submit("Import these")
    assert town.rows("SELECT address FROM facilities") == [("2 Elm St",)]


def test_a_workbook_asks_for_its_sheet_and_about_hidden_rows(town):
    book = openpyxl.Workbook()
    book.active.append(["name", "address"])
    book.active.append(["Old Loft", "1 Elm St"])
    sheet = book.create_sheet("This year")
    for row in (["List"], ["address", "name"], ["2 Elm St", "Net Loft"], ["3 Elm St", "Shut"]):
        sheet.append(row)
    sheet.row_dimensions[4].hidden = True
    book.save(saved := io.BytesIO())

    staff = upload(town, saved.getvalue(), kind="facilities")
    assert_says(staff.section("#questions"), "more than one sheet")
    choose(staff, sheet="Sheet")
    assert_says(choose(staff, sheet="This year").section("#questions"), "1 of the 2 rows is hidden")
    choose(staff, hidden="skip").submit("Import these")

    assert town.rows("SELECT name, address FROM facilities") == [("Net Loft", "2 Elm St")]


def test_addresses_in_feet_are_asked_about_and_then_drawn(town):
    in_feet = "address,east,north\n12 Tern St,892700,3064200\n14 Tern St,892800,3064300"
    in_feet += "\n14 Tern St,892850,3064300"
    staff = choose(upload(town, in_feet, kind="addresses"), X="(B)", Y="(C)")
    assert_says(staff.text, "outside the area", "EPSG:2249")
    assert_says(choose(staff, crs="+proj=merc").text, "is not known")

    assert choose(staff, crs="2249").page.select_one("main svg")
    staff.submit("Import these")

    assert_says(staff.section("#loaded"), "2 addresses")
    points = town.rows("SELECT latitude, longitude FROM addresses")
    assert [(round(lat, 2), round(lon, 2)) for lat, lon in points] == [(42.65, -70.62)] * 3


LISTS = {
    "addresses": "number,street,lat,lon\n12A,Tern St,42.65,-70.62\n,T Wharf,42.66,-70.61",
    "materials": 'name,class,aliases,un,rq\nZorbex,hazardous,"zorb, dry;",0004,1.1250\nQuellite',
}


@on_both_databases
@pytest.mark.parametrize("kind", LISTS)
def test_a_list_can_be_removed_once_and_its_download_brings_it_back(town, kind):
    staff = upload(town, LISTS[kind], kind=kind).submit("Import these")
    page = f"/staff/imports?kind={kind}"
    download = staff.follow("Download today").response.data

    assert_says(staff.open(page).submit("Remove 2").text, "removed: 2 in all")
    assert "None" in staff.post_again().section("#loaded")
    town.report()

    upload(town, download, kind=kind).submit("Import these")
    assert_says(upload(town, LISTS[kind], kind=kind).text, "nothing to import")
    assert_says(staff.post_again().text, "Nothing was removed")


def test_a_second_press_during_a_long_import_is_told_that_it_is_under_way(town, monkeypatch):
    staff, seen = upload(town, LISTS["materials"], kind="materials"), []
    stage = editions.stage

    def press_again(*arguments, **options):
        url, data = staff.posted
        with ThreadPoolExecutor() as other:
            seen.append(other.submit(staff.client.post, url, data=data).result())
        return stage(*arguments, **options)

    monkeypatch.setattr(editions, "stage", press_again)
    monkeypatch.setattr(pending_files, "_SECOND_PRESS_WAITS_SECONDS", 0)
    assert_says(staff.submit("Import these").text, "2 added")
    assert ["is being imported" in each.text for each in seen] == [True]


@pytest.mark.parametrize(
    "kind", ["contacts", "facilities", "addresses", "materials", "releases", "parcels", "drains"]
)
def test_the_imports_page_leads_to_an_upload_for_each_kind(town, kind):
    staff = town.staff("/staff/imports")
    assert staff.open(staff.page.select_one(f"#{kind} a")["href"]).page.select("[type=file]")
    assert staff.open(f"/staff/imports?kind={kind}").page.select("[type=file]")
