import os
import subprocess
import sys
from pathlib import Path

import pytest

from service.core.errors import Refusal
from service.core.journal import entries
from service.core.journal.records import town_record
from tests.support.imports import import_contacts
from tests.support.town import on_both_databases

HEADER = "name,body,phone,email,channels,step"
FIRE = "Fire dispatch,fire,978-555-0101,fire@example.org,sms voice email,1"
POLICE = "Police desk,police,978-555-0103,,,"


@pytest.fixture
def town(make_town):
    return make_town(contacts={})


def load(town, *rows, header=HEADER, **options):
    done = import_contacts(
        town.installation, "\n".join([header, *rows]).encode(), "the clerk", **options
    )
    town.work()
    return done


def stored(town, columns):
    return town.rows(f"SELECT {columns} FROM contacts WHERE retired_at IS NULL ORDER BY id")


def journal(town):
    with town.installation.reading() as tx:
        return [(line.kind, line.actor) for line in entries.read(tx, town_record(tx).id)]


@on_both_databases
def test_an_import_is_journalled_and_repeating_it_changes_nothing(town):
    assert load(town, FIRE, POLICE).counts["added"] == 2
    before = journal(town)
    assert ("contacts_imported", "the clerk") in before
    assert load(town, FIRE, POLICE, replace=True).counts["unchanged"] == 2
    assert journal(town) == before


def test_blank_channels_mean_all_that_have_an_address_and_a_blank_step_means_one(town):
    load(town, POLICE)
    assert stored(town, "channels, step") == [('["sms", "voice"]', 1)]


def test_a_contact_is_matched_by_body_and_name_in_any_case(town):
    load(town, FIRE)
    done = load(
        town, "FIRE  Dispatch,Fire Dept.,978-555-0199,,Text,2", "Fire dispatch,dpw,9785550104"
    )
    assert (done.counts["updated"], done.counts["added"]) == (1, 1)
    assert stored(town, "body, phone, step")[0] == ("fire", "+19785550199", 2)


def test_only_replace_retires_and_a_later_import_brings_the_contact_back(town):
    load(town, FIRE, POLICE)
    assert load(town, FIRE).counts["retired"] == 0
    assert "(police)" in " ".join(load(town, FIRE, replace=True).warnings)
    assert load(town, POLICE).counts["added"] == 1
    assert stored(town, "id") == [(1,), (2,)]


def test_a_column_that_the_file_lacks_is_left_as_it_was(town):
    load(town, "Night,fire,9785550101,a@example.org,sms,2,4pm-8am", header=f"{HEADER},hours")
    load(town, "Night,fire,9785550102", header="name,body,phone")
    assert stored(town, "email, channels, step, hours") == [
        ("a@example.org", '["sms"]', 2, "Mon-Sun 16:00-08:00")
    ]
    load(town, "Night,fire,", header="name,body,hours")
    assert stored(town, "hours") == [("",)]


def test_one_bad_row_in_a_hundred_stops_all_and_the_mended_file_loads(town):
    rows = [f"Person {n},Selectmen,978-555-01{n:02d}" for n in range(100)]
    with pytest.raises(Refusal, match=r'Row 40: The phone "555" .*\nRow 41: "parks"'):
        load(town, *rows[:38], "Person 38,fire,555", "Person 39,parks,", *rows[40:])
    assert stored(town, "id") == []
    load(town, *rows)
    assert stored(town, "body") == [("select_board",)] * 100


def test_a_phone_is_read_in_any_usual_form(town):
    forms = ["\u202a(978) 555\u20110142\u202c", "1.978.555.0142", "'+19785550142", "9785550142.0"]
    forms += ["978-555-0142 (cell)", "Tel: 978 555 0142", "+1 (978) 555-0142"]
    load(town, *(f"Person {n},fire,{phone}" for n, phone in enumerate(forms)))
    assert set(stored(town, "phone")) == {("+19785550142",)}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("A,fire,978-555-0101 ext. 12", "neither texted nor called"),
        ("A,fire,978-555-0101 / 978-555-0102", "more than one number"),
        ("A,fire,9.78555E+09", "rounded by a spreadsheet"),
        ("A,fire,555-0142 fax", "area code"),
        ("A,fire,,a@example.org; b@example.org", "more than one address"),
        ("A,fire,n/a,-", "Enter a phone number, an e-mail address or both"),
        ("A,fire,,a@example.org,sms", "no phone number"),
        ("A,fire,9785550101,,pager", "not a channel"),
        ("A,fire,9785550101,,,0", "whole number"),
        ("A,fire,9785550101,,,1.5", "whole number"),
        (",fire,9785550101", "Enter a name"),
        ("A,,9785550101", "body is blank"),
        ("fire dispatch,fire,9785550109", "also in row 2"),
    ],
)
def test_a_bad_row_is_refused_with_its_number_and_cause(town, row, cause):
    with pytest.raises(Refusal, match=f"Row 3: .*{cause}"):
        load(town, FIRE, row)


def test_an_extension_in_a_column_of_its_own_is_refused_too(town):
    with pytest.raises(Refusal, match="has an extension"):
        load(town, "A,fire,9785550101,12", header="name,body,phone,Ext.")


def test_replace_with_no_rows_retires_nobody(town):
    load(town, FIRE)
    with pytest.raises(Refusal, match="no rows"):
        load(town, replace=True)
    assert len(stored(town, "id")) == 1


def test_a_notice_that_had_nobody_to_go_to_is_sent_after_the_import(town):
    town.report()
    load(town, "Police desk,police,978-555-0103,,sms")
    assert any("R-2027-0001" in text.body for text in town.stranger("0103").texts())


@pytest.mark.slow
def test_the_command_prints_a_summary_and_warns_or_fails_plainly(environ, tmp_path):
    def run():
        command = [Path(sys.executable).with_name("spillwire"), "import", "contacts", file]
        return subprocess.run(command, env=os.environ | environ, capture_output=True, text=True)

    file = tmp_path / "contacts.csv"
    missing = run()
    assert (missing.returncode, missing.stderr.count("\n")) == (1, 1)
    file.write_text(f"{HEADER},notes\n{FIRE}\n")
    done = run()
    assert done.stdout == "Contacts: 1 added, 0 updated, 0 unchanged, 0 retired.\n"
    assert "nobody can be told for Police" in done.stderr
    assert '"notes" was not read' in done.stderr
