"""An alert names the outfall when that is sure, and takes it back when the place changes."""

import sys
from contextlib import contextmanager

import pytest
import sqlalchemy as sa

from service.places.drains.answers import spot_of
from service.places.drains.tracing import downstream
from service.places.locating import look_up
from tests.support import drain_scene
from tests.support.town import LADDER, MUD, assert_says, link_in
from workflows.common.text import TWO_SEGMENTS, septets

SHORT = "20 gal of diesel in the drain"
_GEOMETRY = (
    *("/shapely/", "/pyproj/", "/numpy/", "/service/drawings/", "/places/shapes/nearby"),
    *("/drains/network", "/drains/building", "/drains/joining", "/drains/routing"),
)


@pytest.fixture
def town(make_town):
    town = make_town(contacts=LADDER)
    drain_scene.load(town.installation)
    return town


def correct(town, **typed):
    form = town.staff("/staff/releases/R-2027-0001/correct")
    form.submit("Save the correction", reason="Seen on site", **typed)


def changes(messages):
    return [each.body for each in messages if each.body.startswith("OUTFALL CHANGED")]


def test_the_text_the_call_and_the_email_name_a_sure_outfall(town):
    town.report(SHORT)
    town.fire.expect_text("Where: 12 Main St. Drains to outfall OF-1.", f'"{SHORT}"')
    town.fire.expect_email("Drains to:       outfall OF-1")
    (call,) = town.fire.calls()
    assert "The drain there comes out at outfall O F 1. Press 1" in call.twiml


@pytest.mark.parametrize(
    ("words", "place"),
    [
        (SHORT, "12 Elm St"),
        (SHORT, "Main St"),
        (SHORT, "behind the school"),
        ("Oil sheen on the cove", "36 Main St"),
    ],
)
def test_no_alert_names_an_outfall_on_a_guess_or_for_a_sighting(town, words, place):
    town.report(words, location=place)
    (text,), (email,), (call,) = town.fire.texts(), town.fire.emails(), town.fire.calls()
    assert "Drains to" not in text.body + email.text
    assert "comes out" not in call.twiml


@pytest.mark.slow
def test_the_outfall_gives_way_whole_before_any_word_of_the_reporter_does(town):
    named = []
    for extra in range(0, 108, 18):
        words = f"{SHORT} {'x' * extra}".strip()
        town.report(words)
        body = town.fire.expect_text().body
        assert septets(body) <= TWO_SEGMENTS
        named.append("Drains" in body)
        assert not named[-1] or ("Drains to outfall OF-1." in body and f'"{words}"' in body)
        assert "OF-1" in town.fire.expect_email().text
    assert named[0]
    assert not named[-1]


def test_a_corrected_place_takes_the_outfall_back_and_later_pages_give_the_new_one(town):
    town.report(SHORT)
    town.catch_up()
    correct(town, location="12 Dock St")
    for person in (town.fire, town.police, town.dpw, town.chief, town.select_board):
        (said,) = changes(person.texts())
        assert_says(said, "Do not rely on outfall OF-1", "12 Dock St. It drains to outfall 7.")
    assert [each for each in town.fire.emails() if "Do not rely on outfall OF-1" in each.text]

    town.advance(minutes=5)
    assert "OF-1" not in town.fire_backup.expect_text("Drains to outfall 7.").body


@pytest.mark.parametrize("place", ["12 Elm St", "somewhere on the neck"])
@pytest.mark.slow
def test_a_reporters_new_place_with_no_sure_outfall_takes_the_named_one_back(town, place):
    town.report(SHORT)
    link = link_in(town.reporter.texts()[0].body)
    town.everyone_acknowledges()
    town.browser().open(f"{link}/details").submit("Save", location=place)
    (said,) = changes(town.fire.texts())
    assert_says(said, "Do not rely on outfall OF-1", place, "Where it drains to is not sure")


@pytest.mark.slow
def test_a_correction_that_leaves_the_outfall_right_takes_nothing_back(town):
    town.report(SHORT)
    town.catch_up()
    correct(town, location="20 Main St")
    town.fire.expect_text("CORRECTION", "Drains to outfall OF-1.")


@pytest.mark.slow
def test_a_place_that_is_corrected_and_put_back_is_told_of_both_times(town):
    town.report(SHORT)
    correct(town, location="12 Dock St")
    correct(town, location="12 Main St")
    _, second = changes(town.fire.texts())
    assert_says(second, "Do not rely on outfall 7", "It drains to outfall OF-1")


@pytest.mark.slow
def test_an_outfall_first_named_in_an_update_is_taken_back_too(town):
    town.report(SHORT, location="")
    correct(town, location="12 Main St")
    assert not changes(town.fire.texts())
    correct(town, location="12 Dock St")
    assert changes(town.fire.texts())


@pytest.mark.slow
def test_last_weeks_outfall_is_taken_back_by_text_only_in_office_hours(town):
    town.report(SHORT)
    town.everyone_acknowledges()
    town.set_time("2027-03-09T22:00")
    correct(town, location="12 Dock St")
    assert not changes(town.fire.texts())
    town.advance(to="2027-03-10T10:00")
    assert changes(town.fire.texts())


@pytest.mark.slow
def test_a_new_map_takes_the_old_ones_outfall_back_at_the_next_change(town):
    town.report(SHORT)
    drain_scene.load(town.installation, first_outfall="OF-9")
    correct(town, gallons="30")
    (said,) = changes(town.fire.texts())
    assert_says(said, "Do not rely on outfall OF-1", "It drains to outfall OF-9")


@pytest.mark.slow
def test_a_new_place_that_pages_everyone_afresh_takes_the_outfall_back_too(town):
    town.report("Something is running into the drain")
    town.fire.expect_text("UNKNOWN", "OF-1")
    town.fire.text("STAND DOWN")
    town.advance(minutes=1)
    correct(town, description=SHORT, location="12 Dock St")
    texts = town.fire.texts()
    assert len(changes(texts)) == 1
    assert [each for each in texts if "HAZARDOUS spill" in each.body and "outfall 7" in each.body]


def test_a_routine_notice_names_no_outfall(town):
    town.report(MUD)
    town.advance(to="2027-03-03T09:00")
    assert "Drains to" not in town.fire.expect_email("Mud washed").text


@pytest.fixture
def geometry_under_lock(town, monkeypatch):
    """Each function of a map that has run inside a writer's transaction."""
    ran, writing = set(), town.installation.database.writing

    def watch(frame, event, _argument):
        if event == "call" and any(each in frame.f_code.co_filename for each in _GEOMETRY):
            ran.add(frame.f_code.co_qualname)

    @contextmanager
    def watched(*arguments, **options):
        with writing(*arguments, **options) as session:
            sys.setprofile(watch)
            try:
                yield session
            finally:
                sys.setprofile(None)

    monkeypatch.setattr(town.installation.database, "writing", watched)
    return ran


def test_no_geometry_runs_under_the_writers_lock(town, geometry_under_lock):
    longitude, latitude = drain_scene.at(5, 300)
    town.report(SHORT)
    link = link_in(town.fire.expect_text("OF-1").body)
    town.fill_in_form(SHORT, pin=f"{latitude},{longitude},5")
    town.fire.expect_text("OF-1")
    correct(town, location="12 Dock St")
    town.advance(minutes=5)
    town.browser().open(link).submit("Acknowledge")
    assert geometry_under_lock == set()

    with town.installation.writing() as tx:
        downstream(tx, spot_of(look_up(tx, "12 Main St")))
    assert geometry_under_lock, "The watch would not notice."


def test_naming_the_outfall_costs_a_report_no_statement(town, monkeypatch):
    def statements_of_a_report():
        statements, engine = [], town.installation.database.engine

        def note(*details):
            statements.append(details[2])

        sa.event.listen(engine, "before_cursor_execute", note)
        town.report(SHORT)
        sa.event.remove(engine, "before_cursor_execute", note)
        return len(statements)

    town.worker_is_up = False
    town.report(SHORT)
    named = statements_of_a_report()
    monkeypatch.setattr("service.releases.notices.sure_outfall", lambda *_: "")
    assert statements_of_a_report() == named
    town.worker_is_up = True
    town.work()
    assert sorted("OF-1" in each.body for each in town.fire.texts()) == [False, True, True]
