"""Whatever a new profile says, a record keeps the deadlines that it was given."""

from importlib.resources import files

import pytest

from service.app.cli import spillwire
from service.core.errors import Refusal
from service.toolkit.web.access import Role
from tests.support.juniper_ford import due, enter, signer
from tests.support.town import MUD, assert_says

ROCKPORT, JUNIPER_FORD = (
    (files("workflows") / "towns" / f"{name}.toml").read_text(encoding="utf-8")
    for name in ("rockport", "juniper_ford")
)
#: Juniper Ford's differs in every period, body and agency, and in its holidays and time zone.
NEW_PROFILES = {
    "another town's": JUNIPER_FORD.replace("\nbusiness_days = 5", "\nbusiness_days = 14"),
    "without its optional tables": ROCKPORT[: ROCKPORT.index("[audits]")],
}
CASE, PERMIT = "/cases/C-2027-0001", "/permits/W-2027-0001"
DEADLINES = """
    SELECT reference, o.kind, occurrence, due_on, due_at, citation, required, cancelled_at
    FROM obligations o JOIN records ON id = record_id WHERE o.kind != 'retention' ORDER BY 1, 2, 3
"""


def restart(make_town, old, path, profile):
    path.write_text(profile, encoding="utf-8")
    old.close()
    town = make_town(SPILLWIRE_TOWN=str(path), contacts={})
    town.clock.instant = old.clock.instant
    return town


def give_deadlines(town):
    """Before Patriots' Day, when it is Saturday in Rockport and still Friday in Denver."""
    town.set_time("2027-04-17 00:30")
    town.report(released_on="2027-04-12")
    town.everyone_acknowledges()
    town.report(MUD)
    signer(town).open("/staff/releases/R-2027-0001").submit("Ask the operator to attest")
    town.api(
        "POST",
        "/cases",
        {"violation": "connection", "party": {"name": "Gull Auto"}, "location": "Pier"},
    )
    enter(
        town,
        CASE,
        ("violation_observed", "03-01"),
        ("ticket_issued", "03-10"),
        ("town_work_completed", "03-12", {"amount": "900.00"}),
        ("cost_notice_received", "03-20"),
        ("sewer_overflow", "04-16", {"at": "23:00:00"}),
    )
    filing = {"kind": "permit", "description": "A deck", "parcels": ["12-34"]}
    town.api(
        "POST", "/permits", filing | {"applicant": {"name": "Robin"}, "received_on": "2027-03-01"}
    )
    enter(
        town,
        PERMIT,
        ("application_complete", "03-01"),
        ("hearing_scheduled", "03-02", {"date": "2027-03-18"}),
        ("hearing_closed", "03-18"),
        ("permit_issued", "03-26"),
    )


@pytest.mark.parametrize("new", NEW_PROFILES)
@pytest.mark.slow
def test_a_new_profile_moves_no_deadline_of_a_release_audit_case_or_permit(
    make_town, town, tmp_path, new
):
    give_deadlines(town)
    given, case = town.rows(DEADLINES), town.api("GET", f"{CASE}?as_of=2027-10-18")
    assert {row.reference[0] for row in given} == set("RACW")
    assert {"agency_call", "routine_notice", "state_appeal"} <= {row.kind for row in given}

    town = restart(make_town, town, tmp_path / "town.toml", NEW_PROFILES[new])
    desk = town.staff("/staff/calendar", Role.ADMIN)
    desk.submit("Enter it", day="2027-12-01", reason="A closure recounts every open record")
    for reference in ("R-2027-0001", "R-2027-0002"):
        desk.open(f"/staff/releases/{reference}/correct")
        desk.submit("Save", reporter_name="Pat", reason="Heard from")
        assert town.release(reference)["retain_until"] == "2030-04-17"
    desk.open("/staff/audits/A-2027-0001").submit("Send a reminder now")
    for record in (CASE, PERMIT):
        enter(town, record, ("note", "04-16", {"note": "Filed"}))
        desk.open(f"/staff{record}")
    assert town.rows(DEADLINES) == given
    assert town.api("GET", f"{CASE}?as_of=2027-10-18")["balance"] == case["balance"]

    for day in ("04-20", "04-23", "07-01"):
        town.set_time(f"2027-{day} 11:00"), town.work()
    assert town.rows(DEADLINES) == given
    assert town.rows("SELECT kind FROM timers WHERE failures > 0") == []
    assert town.rows("SELECT 1 FROM journal_entries WHERE kind = 'deadline_moved'") == []
    assert due(town.release())["confirmation"] == "2027-04-22"
    assert town.obligation("routine_notice", "select_board", "R-2027-0002")["state"] == "met"
    assert_says(desk.open("/staff").text, "R-2027-0001", "C-2027-0001")
    expected = "2027-07-22" if new == "another town's" else "2027-07-07"
    assert town.report(MUD)["confirmation_due"] == expected


def test_every_command_names_a_mistake_before_it_does_anything(tmp_path, monkeypatch):
    (path := tmp_path / "town.toml").write_text(ROCKPORT.replace("desk =", "desc =", 1), "utf-8")
    monkeypatch.setenv("SPILLWIRE_TOWN", str(path))
    monkeypatch.setenv("SPILLWIRE_DATA_DIR", str(tmp_path / "data"))
    # The demo reads no setting.
    for name in spillwire.commands.keys() - {"demo"}:
        with pytest.raises(Refusal, match=r"`desc` is not a key\. Did you mean `desk`"):
            spillwire.main([name], standalone_mode=False)
    assert list(tmp_path.iterdir()) == [path]


def test_a_doubtful_profile_is_named_and_still_alerts(make_town, tmp_path, monkeypatch, capsys):
    (path := tmp_path / "town.toml").write_text(ROCKPORT.replace("America/New_York", "EST"))
    town = make_town(SPILLWIRE_TOWN=str(path))
    for name, value in town.environ.items():
        monkeypatch.setenv(name, value)
    spillwire.main(["migrate"], standalone_mode=False)
    assert_says(capsys.readouterr().err, "Check the town profile", "never changes for summer")
    checklist = town.staff("/staff/checklist", Role.ADMIN)
    assert_says(checklist.section("#administrator"), "Not done", "never changes for summer")
    town.report()
    town.fire.expect_text("diesel")
