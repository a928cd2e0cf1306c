"""Finding releases by their words and by filters, before and after the index has them."""

import pytest
import sqlalchemy as sa

from service.app.backups.backup import take_backup
from service.app.backups.restore import restore_backup
from service.core.errors import Refusal
from service.core.journal import entries
from service.core.settings import read_settings
from service.releases import hazard_class, responsible_party, updates
from service.releases.duplicate_reports import groups
from service.releases.lookup import release_or_404
from service.releases.search import index, results
from service.releases.search.filters import Filters, matching
from service.toolkit.web.access import Role
from service.town.facilities.models import Facility
from tests.support.town import MUD, assert_says, on_both_databases


@pytest.fixture
def town(make_town):
    return make_town(contacts={})


def found(town, args):
    """The numbers of the references. The unpaged query and the paged one must agree."""
    filters = Filters.from_args({"q": args} if isinstance(args, str) else args)
    with town.installation.reading() as tx:
        rows = sorted(tx.session.scalars(matching(tx, filters)), key=lambda row: row.id)
        assert results.Results(tx, filters).newest(100) == [row.id for row in reversed(rows)]
        return [int(row.reference[-4:]) for row in rows]


def catch_up(town):
    with town.installation.writing() as tx:
        index.catch_up(tx)
        assert index.pending(tx) == []


def assert_finds(town, cases):
    for _ in ("pending", "indexed"):
        assert [(args, found(town, args)) for args, _ in cases] == cases
        catch_up(town)


def numbered(tx, number):
    return release_or_404(tx, f"R-2027-{number:04d}")


@on_both_databases
def test_words_are_found_however_they_are_typed_and_symbols_are_only_text(town):
    reporter = {"name": "João O’Brien", "phone": "978-555-0142"}
    town.report(reporter=reporter, facility={"name": "Café Straße"}, location="27 Wharf Road")
    town.report("100% hydraulic_fluid OR paint, ring (617) 555.0199. 漏油事故", reporter={})
    cases = {
        (1,): "DIES basin|joao|JOÃO|obrien|o'brien|brien|cafe strasse|27 wharf|20 gal|2027-0001|"
        '(978) 555-0142|+1 978 555 0142|19785550142|555-0142|5550142|0142|"diesel"|die\0sel|'
        "diesel*|-diesel|diesel:*|\\diesel'",
        (2,): "100%|hydraulic_fluid|OR|6175550199|617-555-0199|事故|r-2027-0002|paint & !ring",
        (1, 2): "2027|555|",
        (): "diesel paint|diesel OR paint|NOT diesel|iesel|2 wharf|%|_|*|\"|'|§|"
        "NEAR(a b)|978-555-0143",
    }
    assert_finds(town, [(q, list(hit)) for hit, each in cases.items() for q in each.split("|")])


@on_both_databases
def test_a_change_to_an_indexed_release_shows_at_once(town):
    town.report(MUD, location="Granite Pier")
    with town.installation.writing() as tx:
        tx.session.add(facility := Facility(name="Acme Boatyard", type=None, address=""))
    catch_up(town)

    def change(action, now_finds, no_longer="zzz"):
        with town.installation.writing() as tx:
            action(tx, numbered(tx, 1))
        assert_finds(town, [(now_finds, [1]), (no_longer, [])])

    def name_party(phone):
        party = {"name": "Lee Vance", "address": "", "phone": phone, "email": ""}
        return lambda tx, release: responsible_party.name_party(tx, release, "staff", **party)

    rename = sa.update(Facility).values(name="Zenith Marine")
    change(lambda _, release: setattr(release, "location", "Pigeon Cove"), "pigeon", "granite")
    change(
        lambda tx, row: entries.append(tx, row.id, "note", "Kim", text="Boom set"), "boom", "kim"
    )
    details = updates.Details(text="Gulls are wading")
    change(lambda tx, release: updates.add_details(tx, release, details, "them"), "gulls mud")
    change(name_party("+19785550171"), "vance 978-555-0171")
    change(name_party("+19785550172"), "978-555-0172", "978-555-0171")
    change(lambda _, release: setattr(release, "facility_id", facility.id), "acme")
    change(lambda tx, _: tx.session.execute(rename), "zenith", "acme")
    change(
        lambda tx, row: setattr(row, "closed_at", tx.now), {"state": "closed"}, {"state": "open"}
    )


@on_both_databases
def test_each_filter_picks_its_releases(town):
    town.worker_is_up = False
    town.report(reached_water=True)
    town.report(MUD, reached_water=False, notified_at="2027-03-01T23:59:59")
    town.report("Something odd leaked", reporter={"responsible": False})
    for _ in range(4):
        town.report()
    town.set_time("2027-03-05T23:59:59.5")
    for number in (1, 2):
        town.api("POST", f"/releases/R-2027-000{number}/confirmation", {"signed_by": "Pat"})
    assert found(town, {"confirmation": "open"}) == [4, 5, 6, 7]
    town.set_time("2027-03-06T00:00")
    town.report(MUD)
    with town.installation.writing() as tx:
        tx.session.add(Facility(id=9, name="Acme", type=None, address=""))
        for number in (5, 6):
            groups.link(tx, numbered(tx, 4), numbered(tx, number), "staff")
        hazard_class.find_no_release(tx, numbered(tx, 4), "staff")
        responsible_party.waive(tx, numbered(tx, 6), "A duplicate", "staff")
        numbered(tx, 1).closed_at, numbered(tx, 2).facility_id = tx.now, 9
        numbered(tx, 7).disposed_at = tx.now
        diesel = numbered(tx, 1).materials[0]
    cases = {
        "state": {"open": [2, 3, 5, 6, 8], "closed": [1], "no_release": [4], "disposed": [7]},
        "to": {"2027-03-01": [2], "2027-03-05": [1, 2, 3, 4, 5, 6]},
        "from": {"2027-03-02": [1, 3, 4, 5, 6, 8], "2027-03-06": [8], "2027-03-07": []},
        "class": {"nonhazardous": [2, 8], "unknown": [3]},
        "facility": {"9": [2], "10": []},
        "material": {diesel: [1, 4, 5, 6], diesel[:-1]: [], "%": []},
        "water": {"no": [2], "yes": [1, 4, 5, 6], "unknown": [3, 8]},
        "amount": {"known": [1, 4, 5, 6], "unknown": [2, 3, 8]},
        "via": {"phone": [2]},
        "confirmation": {"on_time": [1], "late": [2], "missing": [5], "open": [8]}
        | {"waived": [6], "none": [3, 4]},
        "required": {"yes": [2], "no": [1, 5, 6, 8]},
        "counted": {"yes": [1, 2, 3, 5, 8]},
    }
    alone = [({name: value}, hit) for name in cases for value, hit in cases[name].items()]
    together = {"q": "diesel", "state": "open", "counted": "yes", "from": "2027-03-02"}
    assert_finds(town, [*alone, (together, [5]), ({"q": "diesel", "state": "disposed"}, [])])
    assert Filters.from_args(together).as_args() == together


@pytest.mark.parametrize(
    "args",
    [
        {"q": "x" * 201},
        {"from": "2027-02-30"},
        {"to": "9999-12-31"},
        {"from": "2027-03-02", "to": "2027-03-01"},
        {"facility": "9" * 20},
        {"facility": "²"},
        {"class": "none"},
    ],
)
def test_a_bad_filter_is_refused_by_name(args):
    with pytest.raises(Refusal) as refusal:
        Filters.from_args(args)
    assert refusal.value.field == list(args)[-1]


def test_staff_search_page_both_ways_and_go_straight_to_a_reference(town, monkeypatch):
    monkeypatch.setattr(results, "PAGE_SIZE", 2)
    staff = town.staff("/staff/releases", Role.VIEWER)
    assert_says(staff.text, "No releases have been reported yet")
    for number in range(1, 7):
        town.report(MUD if number == 3 else "<b>Diesel</b> on the road")
        if number == 4:
            catch_up(town)

    def shown(_):
        pages = [link["rel"][0] for link in staff.page.select("main a[rel]")]
        return [int(link.text[-4:]) for link in staff.page.select(".rows a")], *pages

    assert shown(staff.open("/staff/releases?q=diesel&class=hazardous")) == ([6, 5], "next")
    assert_says(staff.text, "5 releases", "Class: Hazardous", "<b>Diesel</b>")
    assert shown(staff.follow("Older")) == ([4, 2], "prev", "next")
    assert shown(staff.follow("Older")) == ([1], "prev")
    assert shown(staff.follow("Newer")) == ([4, 2], "prev", "next")
    assert shown(staff.follow("Newer")) == ([6, 5], "next")
    assert_says(staff.follow("Words: diesel").section("#filters"), "Class: Hazardous")
    assert shown(staff.open("/staff/releases?before=-1")) == ([], "prev")
    assert shown(staff.open(f"/staff/releases?before={'9' * 30}")) == ([6, 5], "next")
    assert_says(staff.open("/staff/releases?q=zebra").text, "No release matches")
    assert staff.open("/staff/releases?q=2027-3").url == "/staff/releases/R-2027-0003"

    assert_says(staff.open("/staff/releases?q=mud&from=soon", 422).text, "From: Enter a date")
    assert staff.page.select_one("#find-q")["value"] == "mud"


def test_the_api_takes_the_filters_and_keeps_them_in_its_next_page(town):
    for description in ("Diesel leak", MUD, "Diesel spill"):
        town.report(description)
    headers = {"Authorization": f"Bearer {town.token}"}
    first = town.client.get("/api/v1/releases?q=diesel&page_size=1", headers=headers)
    second = town.client.get(first.headers["Link"][1:].partition(">")[0], headers=headers)

    assert [each["reference"][-1] for each in first.json + second.json] == ["3", "1"]
    assert "Link" not in second.headers
    assert (second.json[0]["facility_id"], second.json[0]["closed_at"]) == (None, None)
    assert "state" in town.api("GET", "/releases?state=shut", status=422)["errors"]["query"]


def test_the_worker_indexes_each_morning_and_sooner_after_a_flood(town, monkeypatch):
    def indexed():
        return len(town.rows("SELECT * FROM search_texts"))

    town.report(MUD)
    assert indexed() == 0
    town.advance(days=1)
    assert indexed() == 1
    monkeypatch.setattr("service.releases.search.jobs._TOLERATED", 1)
    town.report(MUD), town.report(MUD)
    town.api("GET", "/releases?q=mud")
    assert indexed() == 3


@pytest.mark.parametrize("engine_name", ["sqlite"])
def test_forgotten_words_are_in_no_table_of_the_index(town):
    town.report(MUD, location="Quixotic Lane")
    town.report(MUD, location="Kept Street")
    catch_up(town)
    with town.installation.writing() as tx:
        numbered(tx, 1).location = "Zanzibar Lane"
    catch_up(town)

    def held():
        tables = town.rows("SELECT name FROM sqlite_master WHERE type = 'table'")
        ours = (name for (name,) in tables if name.startswith("search_"))
        return repr([tuple(row) for name in ours for row in town.rows(f"SELECT * FROM {name}")])

    assert_says(held(), "uixotic", "anzibar")
    with town.installation.writing() as tx:
        release = numbered(tx, 1)
        release.disposed_at = tx.now
        index.forget(tx, release.id)
    assert_finds(town, [("mud", [2]), ({"q": "2027-0001", "state": "disposed"}, [1])])
    assert [word for word in ("uixo", "anzi") if word in held()] == []


@pytest.mark.parametrize("engine_name", ["sqlite"])
def test_a_restored_database_searches_and_notices_changes(town, make_town, tmp_path):
    town.report(location="Granite Pier")
    catch_up(town)
    take_backup(town.installation.settings, tmp_path / "backup.zip", town.clock.now())
    elsewhere = {"SPILLWIRE_DATA_DIR": str(tmp_path / "restored")}
    settings = read_settings(elsewhere)
    restore_backup(settings, tmp_path / "backup.zip", town.clock.now(), overwrite=False)

    restored = make_town(contacts={}, **elsewhere)
    assert found(restored, "granite") == [1]
    with restored.installation.writing() as tx:
        numbered(tx, 1).location = "Pigeon Cove"
    assert_finds(restored, [("granite", []), ("pigeon", [1])])
