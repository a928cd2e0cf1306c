"""When an administrator leaves, somebody chooses what becomes of the API tokens."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from service.toolkit.web.access import Role
from tests.service.core.test_tokens import RELEASED, move_to_postgresql
from tests.service.town.test_accounts import ACCOUNTS, journal, press
from tests.support.town import assert_says, on_both_databases


def make_token(admin, name):
    page = admin.open(ACCOUNTS).submit("Make the token", name=name, token_role="dpw")
    return {"Authorization": f"Bearer {page.section('#token')}"}


@on_both_databases
def test_an_administrator_is_not_deactivated_until_each_token_is_kept_or_revoked(town):
    leaver, admin = town.staff(ACCOUNTS, Role.ADMIN), town.staff(ACCOUNTS, Role.ADMIN)
    dispatch, laptop = make_token(leaver, "dispatch"), make_token(leaver, "laptop")
    make_token(admin, "mapping")
    press(admin, leaver.email, "Deactivate")
    assert_says(admin.text, "Nothing has changed", "dispatch", "laptop", "command line")
    assert "mapping" not in admin.text and not admin.page.select("[checked]")

    late = make_token(leaver, "meanwhile")
    admin.submit("Deactivate", status=422, token_1="keep", token_2="keep", token_3="revoke")
    assert "keep or revoke meanwhile" in admin.text
    town.api("GET", "/releases", headers=laptop)

    assert "is deactivated" in admin.submit("Deactivate", token_5="revoke").text
    town.api("GET", "/releases", headers=dispatch)
    for revoked in (laptop, late):
        town.api("GET", "/releases", headers=revoked, status=401)
    assert f"Owned by {admin.email}" in admin.section("#token-2")
    assert journal(town, admin.email).count("token_kept") == 2


def test_an_administrator_who_steps_down_cannot_keep_their_own_token(town):
    leaver, _ = town.staff(ACCOUNTS, Role.ADMIN), town.staff(ACCOUNTS, Role.ADMIN)
    laptop = make_token(leaver, "laptop")
    press(leaver, leaver.email, "Change the role", role="viewer")
    leaver.submit("Change the role", token_1="keep", token_2="keep")
    assert "Nothing has changed" in leaver.text
    leaver.submit("Change the role", token_2="revoke").open(ACCOUNTS, 403)
    town.api("GET", "/releases", headers=laptop, status=401)
    town.api("GET", "/releases")


@pytest.mark.slow
@on_both_databases
def test_an_upgrade_finds_each_tokens_maker_and_marks_one_who_has_left(
    environ, make_town, engine_name
):
    path = Path(environ["SPILLWIRE_DATA_DIR"]) / "spillwire.db"
    path.parent.mkdir(exist_ok=True)
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as old:
        old.executescript("PRAGMA synchronous=OFF;" + RELEASED.read_text())
        ((email,),) = old.execute("SELECT email FROM users WHERE id = 1")
        said = json.dumps({"actor": email, "details": {"name": "feed", "role": "dpw"}})
        old.executescript(f"""
            UPDATE users SET active = 0 WHERE id = 1;
            INSERT INTO api_tokens (id, name, role, sha256, created_at)
                VALUES (50, 'feed', 'dpw', 'x', '2027-01-01 00:00:00.000000');
            INSERT INTO journal_entries (record_id, position, at, kind, digest, hash)
                SELECT id, 9000, '2027-01-01 00:00:00.000000', 'token_created', '', ''
                FROM records WHERE reference = 'TOWN';
            INSERT INTO journal_payloads (record_id, position, salt, content)
                SELECT id, 9000, '', '{said}' FROM records WHERE reference = 'TOWN';
        """)
    if engine_name == "postgresql":
        move_to_postgresql(path, environ)
        path.unlink()
    row = make_town(contacts={}).staff(ACCOUNTS, Role.ADMIN).section("#token-50")
    assert_says(row, f"Owned by {email}", "no longer an administrator", "Revoke the token")
