"""A party's history, and keeping one person on one ladder of fines."""

import msgspec

from service.core.journal import entries
from service.enforcement.cases.actions import CaseParticulars, enter_event, open_case
from service.enforcement.cases.lookup import case_or_404
from service.enforcement.parties.matching import Named
from service.toolkit.web.access import Role
from tests.support.town import assert_says, on_both_databases
from workflows.enforcement.events import EVENTS
from workflows.enforcement.rules import Violation

FUEL = Named(name="Harbor Fuel Co.", address="1 Wharf Rd")
NAMESAKE = Named(name="HARBOR FUEL", address="PO Box 9", phone="+19785550177")
OWNER = Named(name="Ann <b>Gull</b>", address="2 Tern St")


def open_with(town, violator, *events, owner=None, violation="discharge", source=None):
    """Each event is its type, its day and perhaps its other fields."""
    with town.installation.writing() as tx:
        said = CaseParticulars(location="12 Main St", violator=violator, owner=owner)
        file = open_case(tx, Violation(violation), said, "a test", source=source and source(tx))
    enter(town, file.reference, *events)
    return file


def enter(town, reference, *events):
    with town.installation.writing() as tx:
        for kind, on, *more in events:
            fields = {"on": on} | dict(*more)
            signer = fields.pop("signer", "")
            event = msgspec.convert(fields, EVENTS[kind])
            enter_event(tx, case_or_404(tx, reference), event, "a test", signer=signer)


def ticketed(day, **fields):
    return ("violation_observed", day), ("ticket_issued", day, fields)


def cells(browser, table):
    return [
        [" ".join(cell.get_text().split()) for cell in row.select("td")]
        for row in browser.page.select(f"{table} tbody tr")
    ]


def test_a_party_keeps_its_history_and_its_old_spelling_through_a_correction(town):
    order = {"kind": "remediation", "requirements": "Dig it out", "deadline": "2027-02-10"}
    first = open_with(
        town,
        FUEL,
        *ticketed("2027-02-01"),
        ("order_issued", "2027-02-02", order),
        ("town_work_completed", "2027-02-15", {"amount": "1200.50"}),
        owner=OWNER,
    )
    dismissed = ("hearing_decided", "2027-02-20", {"outcome": "not_responsible"})
    open_with(town, FUEL, *ticketed("2027-02-05"), dismissed)
    desk = town.staff("/staff/parties").follow("Ann <b>Gull</b>")
    assert_says(desk.section("#as-owner"), "$1,200.50", "Violator: Harbor Fuel Co.")
    assert_says(desk.section("#as-violator"), "Owed today$0.00", "$100.00, as offense 1")

    desk.follow("Harbor Fuel")
    assert_says(desk.text, "Owed today$1,300.50", "$200.00, as offense 2", "the Town did the work")
    rungs = [(row[0], row[3]) for row in cells(desk, "#offenses")]
    assert rungs == [("1", "$100.00"), ("None", "Not responsible")]

    desk.submit("Save", 422, name="Cape Oil", phone="12")
    assert desk.page.select_one("#name")["value"] == "Cape Oil"
    assert (
        "merge them"
        in desk.submit("Save", 422, phone="", name=OWNER.name, address="2 Tern Street").text
    )
    desk.submit("Save", name="Cape Oil", address="5 Pier Ave", phone="978 555 0166").post_again()
    assert_says(desk.section("#details"), "978-555-0166", "Also known asHarbor Fuel Co., 1 Wharf")
    assert len(desk.page.select("#changes li")) == 1
    with town.installation.reading() as tx:
        (line,) = entries.read(tx, first.id, "party_respelled")
    assert "corrected to “Cape Oil, 5 Pier Ave”" in town.installation.renderer.told(line)
    assert open_with(town, FUEL).violator_id == first.violator_id

    viewer = town.staff("/staff/parties", Role.VIEWER)
    for words in ("harbor wharf", "CAPE", "555-0166"):
        found = viewer.open(f"/staff/parties?q={words}").section("#parties")
        assert found == "Cape Oil 5 Pier Ave Violator in 3 cases (3 open)"
    assert "No party fits" in viewer.open("/staff/parties?q=%25%00&page=99999999999").text
    assert not viewer.open(desk.url).page.select("main form")
    token = viewer.open("/staff").page.select_one("[name=csrf_token]")["value"]
    refused = viewer.client.post(desk.url, data={"name": "X"} | {"csrf_token": token})
    assert refused.status_code == 403


@on_both_databases
def test_merging_namesakes_shows_each_fine_that_changes_and_then_changes_it(town):
    first = open_with(town, FUEL, *ticketed("2027-02-20"))
    second = open_with(town, NAMESAKE, *ticketed("2027-02-25", signer="Lee Cove, Commissioner"))
    open_with(town, OWNER, owner=NAMESAKE)
    desk = town.staff(f"/staff/parties/{first.violator_id}").follow("Compare and merge")
    assert_says(desk.section("#fines"), second.reference, "$100.00 to $200.00", "signed for $100")

    agent = town.staff(desk.url, Role.CONSERVATION)
    assert f"change a fine in {second.reference}" in agent.text
    assert "so DPW or an administrator must" in agent.submit("Merge", 422).text

    enter(town, first.reference, *ticketed("2027-02-21"))
    assert_says(desk.submit("Merge", 422).text, "have changed", "from $100.00 to $300.00")
    desk.submit("Merge").post_again()
    assert_says(desk.text, "Owed today$600.00", "$300.00, as offense 4", "978-555-0177")
    assert [row[0] for row in cells(desk, "#offenses")] == ["1", "2", "3"]
    assert "C-2027-0003" in desk.section("#as-owner")
    assert len(desk.page.select("#changes li")) == 1
    assert not desk.page.select("#namesakes")

    with town.installation.reading() as tx:
        (line,) = entries.read(tx, second.id, "fine_moved_by_merge")
    assert "from $100.00 to $300.00" in town.installation.renderer.told(line)
    assert desk.open(f"/staff/parties/{second.violator_id}").url.endswith(f"/{first.violator_id}")
    assert open_with(town, NAMESAKE).violator_id == first.violator_id
    assert "Violator in 3 cases, owner in 1 case" in desk.open("/staff/parties?q=box+9").text
