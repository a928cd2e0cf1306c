"""Disposal erases a release wholly, and is the only way past the triggers."""

import io
from datetime import date

import pytest
import sqlalchemy as sa
from PIL import Image

from service.app.backups.verify import verify_records
from service.core import migrations
from service.core.db import Model
from service.core.errors import Refusal
from service.core.journal import entries
from service.core.migrations import triggers
from service.releases.models import Release
from service.releases.retention import disposal, erasure, holds
from service.releases.retention.compacting import compact_after_disposals
from service.releases.retention.eligibility import DisposalBar, standing_of
from service.releases.retention.models import Hold
from service.releases.search import index
from service.toolkit.photos.intake import keep_uploads
from service.toolkit.web.access import Role
from service.town.facilities.models import Facility
from tests.stories.releases.test_retention import SMALL, morning, register, spill
from tests.support.town import link_in, on_both_databases

APPROVAL = disposal.Approval("RCB-114", date(2034, 4, 3))
FORM = {"approval": "RCB-114", "approved_on": "2034-04-03", "confirm": "dispose"}


def dump(town):
    tables = sa.inspect(town.installation.database.engine).get_table_names()
    return {table: repr(town.rows(f"SELECT * FROM {table}")).lower() for table in tables}


def assert_nowhere(town, *words):
    assert [(t, word) for t, rows in dump(town).items() for word in words if word in rows] == []


def execute(town, *statements):
    with town.installation.writing() as tx:
        for statement in statements:
            tx.session.execute(sa.text(statement))


def assert_refused(town, statement):
    with pytest.raises(sa.exc.IntegrityError, match="retained record"):
        execute(town, statement)


def dispose(town, *ids):
    with town.installation.writing() as tx:
        return disposal.dispose(tx, [tx.session.get(Release, each) for each in ids], APPROVAL, "Al")


def bars(town, release_id):
    with town.installation.reading() as tx:
        return standing_of(tx, tx.session.get(Release, release_id)).bars


def verify(town):
    with town.installation.reading() as tx:
        return verify_records(tx)


def test_every_table_that_points_at_a_record_is_classed_as_erased_or_kept():
    tied = {"records"}
    for _ in Model.metadata.tables:
        for table in Model.metadata.tables.values():
            if any(key.column.table.name in tied for key in table.foreign_keys):
                tied.add(table.name)
    assert sorted(tied) == sorted([*erasure.ERASED, *erasure.KEPT])
    assert set(triggers.ERASABLE) <= set(erasure.ERASED)
    assert set(triggers.ALWAYS_KEPT) <= set(erasure.KEPT)


@on_both_databases
@pytest.mark.slow
def test_nothing_of_a_disposed_release_is_left_anywhere_and_the_journal_verifies(town):
    sender = town.stranger("0166")
    receipt = sender.text("2 gal of diesel on the pavement at Quokka Lane")
    sender.text("it came from the zebrawood tank")
    sender.text("HELP")
    town.everyone_acknowledges()
    picture = io.BytesIO()
    Image.new("RGB", (8, 8)).save(picture, "PNG")
    ((first,),) = town.rows("SELECT id FROM releases")
    with town.installation.writing() as tx:
        keep_uploads(tx, first, [picture.getvalue()], "the reporter")
    said = {"signed_by": "Xanthe Yarrow", "prevention": "Marmoset valve"}
    town.api("POST", "/releases/R-2027-0001/confirmation", said)
    desk = town.staff("/staff/releases/R-2027-0001").submit("Ask the operator to attest")
    attesting = town.browser().open(link_in(sender.texts()[-1].body))
    attesting.submit("Sign and send", signed_by="Xanthe Yarrow", **{f"answer_{first}": "yes"})
    desk.follow("Record an inspection")
    desk.submit(
        "Record the inspection", **{f"answer_{first}": "yes", f"note_{first}": "Okapi shed"}
    )
    desk.open("/staff/holds").submit(
        "Place the hold", reference="R-2027-0001", reason="Narwhal suit"
    )
    desk.submit("Lift it", **{"hold1-reason": "Settled"})
    second = spill(town)
    desk.open("/staff/releases/R-2027-0001").submit("Link them", other="R-2027-0002")
    morning(town, "2034-04-04")
    with town.installation.writing() as tx:
        index.catch_up(tx)
    words = ("quokka", "zebrawood", "xanthe", "marmoset", "okapi", "narwhal", "5550166", "555-0166")
    assert all(word in repr(dump(town)) for word in words)
    other = town.release("R-2027-0002")

    admin = town.staff("/staff/disposal", Role.ADMIN)
    assert "Quokka" in admin.section("#eligible")
    admin.open("/staff/disposal/confirm?release=R-2027-0001")
    admin.submit("Erase for good", status=422, **FORM | {"confirm": "yes"})
    admin.submit("Erase for good", status=422, **FORM | {"approved_on": "2034-04-05"})
    admin.submit("Erase for good", scan=(io.BytesIO(b"%PDF-approved"), "a.pdf"), **FORM)

    assert_nowhere(town, *words)
    if town.installation.database.is_sqlite:
        assert "Restart Spillwire" in admin.text
        for _ in range(2):
            compact_after_disposals(town.installation)
        assert town.rows("SELECT count(*) FROM journal_entries WHERE kind = 'compacted'") == [(1,)]
        files = town.installation.settings.data_dir.glob("spillwire.db*")
        raw = b"".join(each.read_bytes() for each in files).lower()
        assert [word for word in words if word.encode() in raw] == []
    assert town.rows("SELECT count(*) FROM photos") == town.rows(
        "SELECT count(*) FROM release_groups"
    )
    assert verify(town)
    assert town.release("R-2027-0002") == other
    town.browser().open(link_in(receipt), status=404)
    assert "under approval RCB-114" in admin.open("/staff/audits/A-2027-0001").text
    assert f"by {admin.email}" in admin.open("/staff/releases/R-2027-0001").text
    assert admin.follow("Scan of the approval").response.data == b"%PDF-approved"
    with town.installation.reading() as tx:
        *erased, last = entries.read(tx, first)
    assert ({line.actor for line in erased}, last.details["approval"]) == ({""}, "RCB-114")
    assert dispose(town, first) == 0
    for statement in (
        "DELETE FROM disposals",
        "UPDATE disposals SET approval = ''",
        f"DELETE FROM journal_payloads WHERE record_id = {first}",
        f"DELETE FROM journal_entries WHERE record_id = {first}",
        f"UPDATE releases SET description = 'back' WHERE id = {first}",
        f"DELETE FROM messages WHERE record_id = {second}",
    ):
        assert_refused(town, statement)


@pytest.mark.slow
def test_a_summary_loses_each_release_and_goes_with_the_last(town):
    for place in ("1 A St", "2 B St", "3 C St", "Quokka Lane", "Okapi Road"):
        town.fill_in_form(SMALL, location=place)
    town.advance(minutes=1)
    town.everyone_acknowledges()
    for number in range(1, 6):
        town.api("POST", f"/releases/R-2027-000{number}/confirmation", {"signed_by": "Pat"})
    (first,), (second,) = town.rows("SELECT id FROM records WHERE bundled_in > 0 ORDER BY id")
    morning(town, "2034-04-04")
    with town.installation.writing() as tx:
        hold = holds.place_hold(tx, tx.session.get(Release, second).record, "Suit", "Al")
    assert bars(town, first) == [DisposalBar.SHARED_WITH_HELD]
    with town.installation.writing() as tx:
        holds.lift_hold(tx, tx.session.get(Hold, hold.id), "Settled", "Al")

    dispose(town, first)
    assert_nowhere(town, "quokka")
    assert "okapi" in dump(town)["alerts"]
    assert town.stages("R-2027-0005")["fire"] == "acknowledged"
    dispose(town, second)
    assert_nowhere(town, "okapi")
    assert town.rows("SELECT count(*) FROM disposals") == [(3,)]
    assert verify(town)


@on_both_databases
@pytest.mark.slow
def test_time_a_hold_an_obligation_or_a_finding_bars_disposal_and_then_none_goes(town):
    old, new = register(town, "Old name"), register(town)
    free, held, missing = spill(town), spill(town, new), spill(town)
    town.staff("/staff/inspection?release=R-2027-0003").submit(
        "Record the inspection", **{f"answer_{missing}": "no"}
    )
    town.report(reporter={})
    ((owing,),) = town.rows("SELECT max(id) FROM releases")
    town.everyone_acknowledges()
    with town.installation.writing() as tx:
        holds.place_hold(tx, tx.session.get(Facility, old), "Suit", "Al")
        tx.session.get(Facility, old).merged_into_id = new

    morning(town, "2034-03-02")
    assert bars(town, free) == [DisposalBar.TOO_SOON]
    morning(town, "2034-04-04")
    found = [bars(town, each) for each in (free, held, missing, owing)]
    assert found == [[], [DisposalBar.HELD], [DisposalBar.MISSING], [DisposalBar.OWED]]
    with pytest.raises(Refusal, match=r"R-2027-0002 cannot be disposed of\. It is under a legal"):
        dispose(town, free, held)
    assert town.rows("SELECT * FROM disposals") == []
    assert "legal hold" in town.staff("/staff/disposal", Role.ADMIN).section("#barred")
    town.staff().open("/staff/disposal", status=403)
    for statement in (
        f"INSERT INTO disposals VALUES ({held}, '2034-04-04', '', '', '', '2034-04-04', NULL, 9)",
        "DELETE FROM holds",
        "UPDATE holds SET reason = ''",
        "DELETE FROM findings",
        "UPDATE findings SET seen = true",
    ):
        assert_refused(town, statement)


@pytest.mark.parametrize("engine_name", ["sqlite"])
def test_an_upgrade_replaces_the_triggers_that_allowed_no_disposal(town):
    release_id = spill(town)
    execute(
        town,
        "DROP TRIGGER messages_no_delete",
        "CREATE TRIGGER messages_no_delete BEFORE DELETE ON messages "
        "BEGIN SELECT RAISE(ABORT, 'retained record'); END",
    )
    migrations.migrate(
        town.installation.database, town.installation.town, migrations.alembic_config()
    )
    morning(town, "2034-04-04")
    assert dispose(town, release_id) == 1


@pytest.mark.parametrize("engine_name", ["sqlite"])
def test_payloads_erased_without_a_disposal_are_reported_as_altered(town):
    release_id = spill(town)
    execute(town, "DROP TRIGGER journal_payloads_no_delete")
    execute(town, f"DELETE FROM journal_payloads WHERE record_id = {release_id} AND position > 1")
    with pytest.raises(Refusal, match="Entry 2 of R-2027-0001 was altered"):
        verify(town)


@pytest.mark.slow
def test_a_copy_or_a_change_of_facility_does_not_restart_the_towns_period(town):
    old, new = register(town, "Old name"), register(town)
    release_id = spill(town, old)
    morning(town, "2034-04-04")
    desk = town.staff(f"/staff/facilities/{old}/merge?into={new}").submit("Merge them")
    desk.follow("Edit the facility").submit("Save", type="industrial")
    for button in ("evidence pack", "public-records copy"):
        desk.open("/staff/releases/R-2027-0001").submit(button).response.close()
    desk.open("/staff/releases/R-2027-0001").submit("Save the facility", facility="none")
    assert "R-2027-0001" in town.staff("/staff/disposal", Role.ADMIN).section("#eligible")
    assert dispose(town, release_id) == 1


def test_copying_a_disposed_release_adds_nothing_to_its_journal(town):
    release_id = spill(town)
    morning(town, "2034-04-04")
    desk = town.staff("/staff/releases/R-2027-0001").follow("Copies of the record")
    dispose(town, release_id)
    before = town.rows("SELECT count(*) FROM journal_entries")
    desk.submit("Download the evidence pack")
    assert desk.response.data.startswith(b"PK")
    assert town.rows("SELECT count(*) FROM journal_entries") == before
