import io

from service import limits
from service.toolkit.web.access import Role
from tests.support.town import assert_says, on_both_databases

CONTACTS = (
    "name,body,phone,email,channels,shoe size\n"
    "fire contact,Fire,(978) 555-0199,fire@example.org,sms email\n"
    "dpw contact,DPW,978.555.0104,dpw@example.org,sms email\n"
    "<b>Conceição</b>,Selectmen,,c@example.org,\n"
)


def upload(town, content, status=200, **choices):
    file = (io.BytesIO(content.encode("utf-16") if isinstance(content, str) else content), "a.csv")
    return town.staff("/staff/imports").submit("Preview", status, file=file, **choices)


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
    assert_says(staff.section("#warnings"), "Nobody can be told for Police", '"shoe size" was not')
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


def test_a_bad_upload_names_each_row_and_keeps_the_choices(town):
    staff = upload(town, CONTACTS + "Al,Navy,,a@example.org\nBo,fire,555", 422, replace="yes")
    assert_says(staff.text, "Nothing was imported", 'Row 5: "Navy"', 'Row 6: The phone "555"')
    assert staff.page.select_one("[name=replace][checked]")["value"] == "yes"
    assert_says(upload(town, b"x" * (limits.IMPORT_BYTES + 1), 422).text, "limit of 10 MB")
    assert_says(town.staff("/staff/imports").submit("Preview", 422).text, "Choose a file")
    assert town.rows("SELECT 1 FROM uploads") == []


def test_the_samples_import_and_an_upload_waits_only_a_day(town):
    for kind, added in (("contacts", "add 6"), ("facilities", "add 2")):
        sample = town.staff("/staff/imports", Role.ADMIN).follow(f"sample {kind}").response.data
        staff = upload(town, sample, kind=kind)
        assert_says(staff.section("#summary"), added)
    town.worker_is_up = False
    town.advance(days=1)
    assert_says(staff.submit("Import these", 404).text, "Upload it again")
