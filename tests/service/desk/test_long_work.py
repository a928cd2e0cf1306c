"""Imports and snow days hold the writer's lock in short turns, and are still all or nothing."""

from contextlib import contextmanager
from datetime import date

import pytest
import sqlalchemy as sa

from service import limits
from service.app.wiring import HANDLERS
from service.core import turns
from service.core.errors import Refusal
from service.core.obligations import timers
from service.materials import merging
from service.places.addresses.importing import import_addresses
from service.places.layers import import_layer
from service.places.locating import look_up
from service.places.map_files import reading as map_reading
from service.places.parcels import import_parcels
from service.releases import deadlines
from service.toolkit.limited_process import LimitedProcess
from service.toolkit.spreadsheets.import_plans import carry_out
from service.toolkit.staging import batches
from tests.support import land
from tests.support.imports import (
    import_contacts,
    import_facilities,
    import_materials,
    read,
    read_listing,
)
from tests.support.town import LADDER, MUD, assert_says, on_both_databases

SNOW_DAY = date(2027, 3, 4)


def load_addresses(town, word, count=6):
    rows = "".join(f"{n} {word} St,42.65,-70.62\n" for n in range(1, count + 1))
    import_addresses(town.installation, f"address,lat,lon\n{rows}".encode(), "a", replace=True)


def has_address(town, word):
    with town.installation.reading() as tx:
        return bool(look_up(tx, f"1 {word} St").address)


def load_materials(town, word, count=6):
    rows = "".join(f"{word} {n},{word}x{n}\n" for n in range(1, count + 1))
    listing = read_listing(f"name,aliases\n{rows}".encode())
    import_materials(town.installation, listing, "a", replace=True)


def has_material(town, word):
    return town.report(f"{word}x1 spilled")["hazard_class"] == "hazardous"


@on_both_databases
@pytest.mark.parametrize(
    ("table", "load", "has"),
    [("addresses", load_addresses, has_address), ("materials", load_materials, has_material)],
)
def test_a_list_shows_nothing_until_it_is_whole_even_if_killed_or_overtaken(
    town, monkeypatch, table, load, has
):
    load(town, "Zorb")
    monkeypatch.setattr(batches, "BATCH_ROWS", 4)
    monkeypatch.setattr(turns, "WORK_SECONDS", 0)

    def after_a_batch(happening):
        def pause(_seconds):
            if town.rows(f"SELECT count(*) FROM {table}") > before:
                monkeypatch.setattr(turns, "pause", lambda _seconds: None)
                happening()

        before = town.rows(f"SELECT count(*) FROM {table}")
        monkeypatch.setattr(turns, "pause", pause)

    def die():
        raise KeyboardInterrupt

    after_a_batch(die)
    with pytest.raises(KeyboardInterrupt):
        load(town, "Quill")
    assert has(town, "Zorb") and not has(town, "Quill")

    after_a_batch(lambda: load(town, "Vexo"))
    with pytest.raises(Refusal, match="at the same time"):
        load(town, "Quill")
    assert has(town, "Vexo") and not has(town, "Quill") and not has(town, "Zorb")
    assert town.rows(f"SELECT count(*) FROM {table}") == [(6,)]
    imported = f"SELECT count(*) FROM journal_entries WHERE kind = '{table}_imported'"
    assert town.rows(imported) == [(2,)]


def test_a_report_works_out_only_the_materials_that_it_names(town, monkeypatch):
    load_materials(town, "Zorb", count=200)
    seen, work_out = set(), merging._material
    monkeypatch.setattr(merging, "_material", lambda each: seen.add(each.name) or work_out(each))

    town.report("20 gal of zorbx17 spilled")

    town.fire.expect_text("Zorb 17")
    assert seen == {"Zorb 17"}


@contextmanager
def counting_statements(town):
    """Yields the number of statements in each writing transaction."""
    counts, database = [], town.installation.database
    writing = database.writing

    @contextmanager
    def counted(*arguments, **options):
        with writing(*arguments, **options) as session:
            counts.append(0)

            @sa.event.listens_for(session.connection(), "before_execute")
            def count(*_):
                counts[-1] += 1

            yield session

    database.writing = counted
    try:
        yield counts
    finally:
        del database.writing


def firms(numbers, type="commercial", domain="example.org"):
    rows = (f"Firm {n},{type},{n} Quay St,Al,f{n}@{domain}" for n in numbers)
    return "\n".join(["name,type,address,contact,email", *rows]).encode()


@on_both_databases
def test_a_register_is_changed_in_a_few_statements_however_many_its_rows(town):
    import_facilities(town.installation, firms(range(60)), "a")
    aides = "".join(f"Aide {n},health,a{n}@example.org\n" for n in range(60))

    with counting_statements(town) as counts:
        content = firms(range(20, 80), "industrial", "example.net")
        plan = import_facilities(town.installation, content, "a", replace=True)
        assert counts[-1] < 25
        import_contacts(town.installation, f"name,body,email\n{aides}".encode(), "a")
        assert counts[-1] < 25

    assert plan.counts == {"added": 20, "updated": 40, "unchanged": 0, "retired": 20}
    assert import_facilities(town.installation, content, "a").counts["unchanged"] == 60


@on_both_databases
def test_a_plan_that_another_import_overtakes_is_made_afresh(town):
    make_plan, plans = read("facilities", firms(range(3)), replace=False), []

    def overtake(plan):
        plans.append(plan)
        import_facilities(town.installation, firms(range(2)), "another")

    carry_out(town.installation, make_plan, "a", approve=overtake)

    assert [plan.counts["added"] for plan in plans] == [3, 1]
    assert town.rows("SELECT count(*) FROM facilities") == [(3,)]


def test_releases_take_an_imported_type_even_if_the_command_dies_once_it_has_saved(
    town, monkeypatch
):
    import_facilities(town.installation, firms([1], "residential"), "a")
    town.report(facility={"name": "Firm 1"})
    assert not town.release()["retain_until"]
    monkeypatch.setattr(deadlines, "recount_now", lambda *_: None)

    import_facilities(town.installation, firms([1]), "a")
    town.work()

    assert town.release()["retain_until"]


def due_dates(town):
    rows = town.rows("SELECT due_on FROM obligations WHERE kind = 'confirmation'")
    return {str(day) for (day,) in rows}


def close_for_snow(town):
    return town.staff("/staff/calendar").submit("Enter it", day=str(SNOW_DAY), reason="Snow")


@on_both_databases
def test_a_snow_day_is_recounted_in_turns_before_the_page_says_so_with_no_worker(town):
    town.worker_is_up = False
    for _ in range(11):
        town.report(MUD)

    with counting_statements(town) as counts:
        assert_says(close_for_snow(town).text, "open deadlines are recounted")

    assert due_dates(town) == {"2027-03-08"}
    assert max(counts) < sum(counts) / 2


def test_a_recount_that_runs_out_of_time_says_so_and_the_worker_finishes_it(town, monkeypatch):
    town.report(MUD)
    town.worker_is_up = False
    monkeypatch.setattr(timers, "RECOUNT_SECONDS", -1)

    assert_says(close_for_snow(town).text, "still being recounted")

    town.worker_is_up = True
    town.work()
    assert due_dates(town) == {"2027-03-08"}


def test_recounts_wait_for_an_escalation_but_not_for_their_own_records_timers(
    make_town, monkeypatch
):
    town = make_town(contacts=LADDER)
    for _ in range(3):
        town.report(MUD)
    town.report()
    with town.installation.writing() as tx:
        deadlines.add_closure(tx, SNOW_DAY, "Snow", "a")
    town.set_time("2027-03-02T10:30")
    fired = []
    watched = dict.fromkeys(HANDLERS, lambda _tx, due: fired.append((due.kind, due.record_id)))

    timers.fire_timers(town.installation, watched)

    urgent = next(record for kind, record in fired if kind == "escalate")
    recounts = [at for at, (kind, _) in enumerate(fired) if kind == "recount_release"]
    assert fired[recounts[0]][1] == urgent and len(recounts) >= 4
    assert recounts[0] < fired.index(("escalate", urgent)) < recounts[1]


def test_a_reminder_that_is_waiting_to_go_gives_the_date_after_the_snow_day(town):
    town.report(MUD)
    town.catch_up()
    town.worker_is_up = False
    town.staff("/staff/releases/R-2027-0001").submit("Remind")

    close_for_snow(town)
    town.worker_is_up = True
    town.work()

    town.reporter.expect_text("Mar 8")


@pytest.mark.slow
def test_a_map_that_needs_too_much_memory_is_refused_and_nothing_changes(town, monkeypatch):
    capped = LimitedProcess(lambda: (250 * limits.MEGABYTE, 30, 60))
    monkeypatch.setattr(map_reading, "_READER", capped)
    swollen = land.pond().replace(b"[[[", b"[[" + b"[0, 0], " * 900_000 + b"[")
    try:
        with pytest.raises(Refusal, match="MB of memory"):
            import_parcels(town.installation, swollen, "a")
        with pytest.raises(Refusal, match="MB of memory"):
            import_layer(town.installation, swollen, "a", name="Ponds")
        assert town.rows("SELECT * FROM land_sources") == []
        assert import_layer(town.installation, land.pond(), "a", name="Ponds").added == 1
    finally:
        capped.close()
