"""What the released version stored from the public: its parties, its photos and its numbers."""

import json
from contextlib import closing
from datetime import datetime

import pytest

from tests.promises.snapshot import SCHEMAS
from tests.promises.test_databases import load

FILED = "(SELECT position FROM journal_entries WHERE record_id = 8 AND kind = 'application_filed')"
ANOTHER_PHOTO = """INSERT INTO photos
    (record_id, received_at, actor, url, original, attempts, width, height, failure)
    VALUES (2, '2027-03-02 15:00:00.000000', 'the reporter', ?, ?, 0, 0, 0, 'Not shown')"""


@pytest.fixture
def media(providers):
    return [providers[0].add_media(b"a picture") for _ in range(3)]


@pytest.fixture
def environ(tmp_path, providers, media):
    """As if the public had made its filing, and three more files had come by text."""
    with closing(load(SCHEMAS / "0006.sql", tmp_path / "spillwire.db")) as database, database:
        database.execute("DROP TRIGGER journal_payloads_no_update")
        database.execute(
            "UPDATE journal_payloads SET content = json_set(content, '$.actor', 'the applicant', "
            "'$.details.owner', 'Cove Laundry, 3 Pier Rd') "
            f"WHERE record_id = 8 AND position = {FILED}"
        )
        originals = (b"stored", None, b"stored too")
        database.executemany(ANOTHER_PHOTO, zip((m.url for m in media), originals, strict=True))
    return providers[0].environ | providers[1].environ | {"SPILLWIRE_DATA_DIR": str(tmp_path)}


def test_an_upgrade_marks_the_publics_parties_clears_twilio_and_stops_no_texts(make_town, media):
    town = make_town(contacts={})
    now = json.loads((SCHEMAS / "0006.json").read_text(encoding="utf-8"))["now"]
    town.clock.instant = datetime.fromisoformat(now)
    town.work()
    town.advance(minutes=2)
    assert [each.is_deleted for each in media] == [True, False, True]
    assert town.rows("select * from timers where kind like 'delete%'") == []
    # A case already rests on the first.
    marked = town.rows("select name, is_from_public from parties order by id")
    assert marked == [("Cove Laundry", False), ("Robin Marsh", True)]
    assert town.rows("select distinct wants_texts from releases") == [(None,)]
