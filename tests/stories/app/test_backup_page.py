"""Downloading a backup and rehearsing a restore, with no shell."""

import io

import pytest

from service.app.backups.encryption import new_key
from service.toolkit.web.access import Role
from service.town.accounts import passwords
from service.town.accounts.models import User
from tests.support.processes import run

PASSWORD = "seven gulls on a granite pier"
REHEARSE = "Restore it as a rehearsal"


@pytest.fixture
def engine_name():
    return "sqlite"


def administrator(town):
    admin = town.staff("/staff/checklist", Role.ADMIN).follow("Rehearse a restore")
    with town.app.app_context(), town.installation.writing() as tx:
        user = tx.session.query(User).filter_by(email=admin.email).one()
        user.password = passwords.hashed(PASSWORD)
    return admin


def download(admin):
    token = admin.page.select_one("[name=csrf_token]")["value"]
    typed = {"csrf_token": token, "password": PASSWORD}
    with admin.client.post("/staff/backups/download", data=typed) as answer:
        assert answer.status_code == 200
        return answer.data


def upload(admin, content, status):
    return admin.submit(REHEARSE, status, file=(io.BytesIO(content), "backup.zip")).text


def is_ticked(town):
    return town.staff("/staff/checklist", Role.ADMIN).section("#backup .badge") == "Done"


@pytest.mark.slow
def test_only_a_backup_of_ours_that_really_restores_ticks_the_checklist(town):
    town.report()
    town.everyone_acknowledges()
    town.catch_up()
    admin = administrator(town)
    assert "not your" in admin.submit("Download a backup", 422, password="a guess").text
    backup = download(admin)
    assert "taken no backup yet" in admin.open("/staff/backups").text
    assert "Choose a backup" in admin.submit(REHEARSE, 422).text
    assert "The file was not restored" in upload(admin, backup[:-2000], 422)
    assert not is_ticked(town)

    assert "restored into a scratch folder and checked" in upload(admin, backup, 200)
    assert is_ticked(town)
    town.expect_silence()
    assert town.release()["reference"] == "R-2027-0001"
    assert not list(town.installation.settings.data_dir.glob(".spillwire-*"))
    town.set_time("2028-03-10 09:00")
    assert not is_ticked(town)


@pytest.mark.slow
def test_the_servers_own_backup_is_rehearsed_and_another_installations_does_not_count(
    town, tmp_path
):
    other = town.environ | {"SPILLWIRE_DATA_DIR": str(tmp_path / "other")}
    run(other, "user", "create", "someone@example.org", "--role", "admin")
    run(other, "backup", str(tmp_path / "other.zip"))
    admin = administrator(town)
    assert "no record of taking it" in upload(admin, (tmp_path / "other.zip").read_bytes(), 422)
    run(town.environ, "backup", str(nightly := tmp_path / "nightly.zip"))
    nightly.rename(moved := tmp_path / "moved.zip")
    assert "no such file" in admin.submit(REHEARSE, 422).text and not is_ticked(town)
    moved.rename(nightly)
    admin.submit(REHEARSE)
    assert is_ticked(town)


@pytest.mark.slow
def test_a_download_is_encrypted_as_the_nightly_one_is(make_town):
    admin = administrator(make_town(SPILLWIRE_BACKUP_RECIPIENTS=new_key()[1]))
    backup = download(admin)
    assert backup.startswith(b"age-encryption.org")
    assert "must stay off this server" in upload(admin, backup, 422)


def test_a_restore_made_elsewhere_counts_as_someones_word_and_can_be_withdrawn(town):
    admin = town.staff("/staff/backups", Role.ADMIN).submit(
        "Record it", note="Monday's, on a spare"
    )
    step = town.staff("/staff/checklist", Role.ADMIN).section("#backup")
    assert "Done" in step and "not checked by Spillwire" in step
    admin.submit("Withdraw it").post_again()
    assert not is_ticked(town)
