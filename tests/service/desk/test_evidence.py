import hashlib
import io
import json
import re
import subprocess
import sys
import textwrap
import zipfile

import pytest
import sqlalchemy as sa
from PIL import Image
from pypdf import PdfReader

from service.core.journal import entries
from service.core.journal.attachments import attach
from service.core.journal.records import find_record
from service.toolkit.redaction import Censor, Personal
from service.toolkit.web.access import Role
from tests.support.links import tokens_sent
from tests.support.town import DIESEL, assert_says, link_in, on_both_databases

PAGE = "/staff/releases/R-2027-0001"
PAT = {"name": "Patrícia Quillfeather", "phone": "+19785550150", "email": "pat@example.org"}


def text_of(pdf):
    return " ".join(
        " ".join(page.extract_text() for page in PdfReader(io.BytesIO(pdf)).pages).split()
    )


def unpacked(browser, folder):
    archive = zipfile.ZipFile(io.BytesIO(browser.submit("evidence pack").response.data))
    archive.extractall(folder)
    (pack,) = folder.iterdir()
    return pack, text_of(next(pack.glob("*.pdf")).read_bytes())


def check_as_the_note_says(pack):
    note = (pack / "README.txt").read_text()
    script = textwrap.dedent(note[note.index("    import hashlib") : note.index("Each entry's")])
    return subprocess.run([sys.executable, "-c", script], cwd=pack, capture_output=True, text=True)


def add(town, act):
    with town.installation.writing() as tx:
        act(tx, find_record(tx, "R-2027-0001").id)


@on_both_databases
@pytest.mark.slow
def test_a_stranger_can_read_and_check_the_evidence_pack(town, tmp_path):
    Image.new("RGB", (40, 30), "brown").save(photo := io.BytesIO(), "PNG")
    town.fill_in_form(photos=(io.BytesIO(photo.getvalue()), "spill.png"))
    page = town.fire.expect_text("diesel")
    town.receipt(page, "delivered")
    town.fire.text(f"ACK 1 see {link_in(page.body)}")
    file = {"kind": "scan", "content_type": "application/pdf", "content": b"%PDF-", "actor": "x"}
    add(town, lambda tx, id_: attach(tx, id_, filename="../../a\\b\nc.pdf", **file))
    add(town, lambda tx, id_: entries.append(tx, id_, "note", "x", text=link_in(page.body)))

    staff = town.staff(PAGE)
    pack, text = unpacked(staff, tmp_path / "out")

    assert_says(text, "R-2027-0001 verified", "Every enclosed file matches", DIESEL, page.sid)
    assert_says(text, "Immediate notice to Fire", "(message ", "Receipt", "ACK 1 see [private")
    assert hashlib.sha256(b"%PDF-").hexdigest() in text
    assert (pack / "attachments/02-a-b-c.pdf").read_bytes() == b"%PDF-"
    assert (pack / "originals/03-photo-1.png").read_bytes() == photo.getvalue()
    sums = subprocess.run(["sha256sum", "-c", "SHA256SUMS"], cwd=pack, capture_output=True)
    assert (sums.returncode, sums.stdout.count(b": OK")) == (0, 6)
    assert "R-2027-0001 verifies" in check_as_the_note_says(pack).stdout
    everything = text.replace(" ", "") + (pack / "journal.json").read_text()
    tokens = tokens_sent(town)
    assert tokens and not [token for token in tokens if token in everything]

    staff.post_again()
    assert staff.open(PAGE).text.count("Evidence pack made") == 1
    assert "evidence pack" not in town.staff(f"{PAGE}/copies", Role.VIEWER).text


def test_a_pack_says_so_when_the_record_was_altered(town, tmp_path):
    town.report()
    file = {"kind": "scan", "content_type": "application/pdf", "content": b"%PDF-", "actor": "x"}
    add(town, lambda tx, id_: attach(tx, id_, filename="scan.pdf", **file))
    with town.installation.writing() as tx:
        for (name,) in town.rows("SELECT name FROM sqlite_master WHERE type = 'trigger'"):
            tx.session.execute(sa.text(f"DROP TRIGGER {name}"))
        tx.session.execute(sa.text("UPDATE attachments SET content = x'00'"))
        tx.session.execute(sa.text("UPDATE journal_payloads SET salt = '' WHERE position = 2"))

    pack, text = unpacked(town.staff(PAGE), tmp_path / "out")

    assert_says(text, "DID NOT VERIFY: entry 2", "NOT WHAT WAS FILED: scan.pdf")
    assert "AssertionError: 2" in check_as_the_note_says(pack).stderr


@pytest.mark.slow
def test_a_pack_holds_the_summary_that_spoke_for_a_release(town, tmp_path):
    for number in range(4):
        town.fill_in_form(f"{DIESEL}, number {number}")
    town.advance(minutes=1)
    ((summary,),) = town.rows("SELECT reference FROM records WHERE kind = 'summary'")
    town.fire.text(f"ACK {summary}")

    pack, text = unpacked(town.staff("/staff/releases/R-2027-0004"), tmp_path / "out")

    assert_says(text, f"Messages of summary {summary}", f"ACK {summary}", "(message ")
    journals = json.loads((pack / "journal.json").read_text())
    assert [each["reference"] for each in journals] == ["R-2027-0004", summary]


def test_a_public_copy_leaves_out_the_reporter_wherever_they_occur(town):
    town.report(
        f"{DIESEL}. PATRICIA here, ring (978) 555\u20110150 or pat@example.org", reporter=PAT
    )
    link = link_in(town.reporter.texts()[0].body)
    town.reporter.text("Now 30 gal. My name is Trixie Vane")
    town.fire.text("ACK 1 spoke to Ms Quillfeather, call my cell 508.555.0177")
    signed = {"signed_by": "P. Q. Featherly", "actions_taken": f"Pads laid by Featherly, {link}"}
    town.api("POST", "/releases/R-2027-0001/confirmation", signed | {"prevention": "New hose"})
    changes = {"reporter_name": {"was": "Oldname Wrongly", "now": PAT["name"]}}
    reason = "It was not Oldname"
    add(
        town,
        lambda tx, id_: entries.append(
            tx, id_, "report_corrected", "x", reason=reason, changes=changes
        ),
    )

    staff = town.staff(PAGE, Role.CONSERVATION)
    text = text_of(staff.submit("public-records copy").response.data)

    private = ("patr", "quillfeather", "featherly", "trixie", "vane", "oldname", "wrongly", "pat@")
    for each in (*private, "555", "0177", link[-20:], "fire@"):
        assert each not in re.sub("[0-9a-f]{64}", "", text).casefold().replace(" ", "")
    assert_says(text, DIESEL, "Pads laid by [withheld], [private link]", "New hose", "Now 30 gal")
    assert_says(text, "must read this copy", "Files withheld", "confirmation.pdf", "acknowledged")
    assert "Public-records copy made" in staff.open(PAGE).text


@pytest.mark.parametrize(
    "typed",
    [
        *("9785550150", "+1 (978) 555-0150", "555 0150", "9 7 8 5 5 5 0 1 5 0", "617/555/0199"),
        *("nine seven eight five five five oh one five zero", "\uff1555\u200b0150", "王芳"),
        *("QUILLFEATHER", "Quillfeather, Patricia", "patriciaquillfeather", "Patri\u0301cia"),
        *("pat at example dot org", "someone.else@example.com"),
    ],
)
def test_a_personal_detail_is_found_in_any_form(typed):
    censor = Censor(Personal({*PAT.values(), "王芳"}), "[withheld]")
    kept = "R-2027-0001, 2027-03-05, 1,500 gal, RTN 3-0012345, patrician"
    assert censor.text(f"Ask: {typed} about {kept}") == f"Ask: [withheld] about {kept}"
