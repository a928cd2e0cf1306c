"""Staff link reports of one spill."""

import pytest

from service.core.journal import entries
from service.core.journal.records import find_record
from service.places.addresses.importing import import_addresses
from service.releases.duplicate_reports.groups import with_offers
from service.toolkit.web.access import Role
from tests.support.town import assert_says

FIRST, SECOND, THIRD = (f"R-2027-000{number}" for number in (1, 2, 3))
BADGE = "Same spill as another?"


def page(town, reference, **options):
    return town.staff(f"/staff/releases/{reference}", **options)


def journal(town, reference):
    with town.installation.reading() as tx:
        lines = entries.read(tx, find_record(tx, reference).id, "linked", "unlinked")
        return [(line.kind, line.details["other"]) for line in lines]


def groups(town):
    with town.installation.reading() as tx:
        first = find_record(tx, FIRST).id - 1
    rows = town.rows("SELECT release_id, earliest_id FROM release_groups")
    return {member - first: earliest - first for member, earliest in rows}


@pytest.fixture
def twice(town):
    town.report()
    town.set_time("2027-03-02 10:03")
    town.neighbor = town.stranger("0177")
    town.report("Diesel all over the road", reporter={"phone": town.neighbor.phone})
    return town


def test_a_look_alike_is_offered_with_its_reason_and_badged(twice):
    offered = page(twice, SECOND).section("#offered").casefold()
    assert_says(offered, FIRST.casefold(), "3 minutes apart, at the same place; both name diesel")
    assert BADGE in twice.staff().text


def test_matched_addresses_tell_near_from_far(town):
    rows = b"1 Tern St,42.65,-70.62\n9 Elm St,42.652,-70.62\n2 Far Rd,42.69,-70.62"
    import_addresses(town.installation, b"address,lat,lon\n" + rows, "a test")
    for location in ("1 Tern Street", "9 Elm St", "2 Far Rd"):
        town.report(location=location)
    offered = page(town, FIRST).section("#offered")
    assert_says(offered, SECOND, "about 700 feet away")
    assert THIRD not in offered


def test_reports_days_apart_are_not_offered(town):
    town.report()
    town.set_time("2027-03-04 10:00")
    town.report()
    assert not page(town, SECOND).page.select("#offered")
    assert BADGE not in town.staff().text


def test_a_link_is_shown_and_journalled_on_both_once(twice):
    staff = page(twice, SECOND).submit("Link as the same spill").post_again()
    assert not staff.page.select("#offered")
    assert_says(staff.follow("Same spill").section("#linked"), f"{FIRST} Earliest", "This report")
    assert journal(twice, FIRST) == [("linked", SECOND)]
    assert journal(twice, SECOND) == [("linked", FIRST)]
    assert BADGE not in twice.staff().text


def test_linking_suppresses_no_alert_even_one_still_queued(town):
    town.worker_is_up = False
    town.report(), town.report()
    page(town, SECOND).submit("Link as the same spill")
    town.worker_is_up = True
    town.work()
    texts = [text.body for text in town.fire.texts()]
    assert [sum(each in text for text in texts) for each in (FIRST, SECOND)] == [1, 1]
    town.report()
    town.fire.expect_text(THIRD)


def test_linking_merges_nobodys_duty_to_confirm(twice):
    page(twice, SECOND).submit("Link as the same spill")
    signed = {"signed_by": "Pat Doe", "actions_taken": "Pads", "prevention": "A new hose"}
    twice.api("POST", f"/releases/{FIRST}/confirmation", signed)
    assert twice.obligation("confirmation", reference=FIRST)["state"] == "met"
    assert twice.obligation("confirmation", reference=SECOND)["state"] == "open"
    twice.everyone_acknowledges()
    twice.neighbor.catch_up()
    twice.advance(to="2027-03-05 12:00")
    assert any(SECOND in text.body for text in twice.neighbor.texts())


def test_a_group_is_named_by_its_earliest_notice_as_members_come_and_go(twice):
    twice.report("Milk", location="Elsewhere", notified_at="2027-02-20T09:00:00-05:00")
    page(twice, SECOND).submit("Link as the same spill")
    assert groups(twice) == {1: 1, 2: 1}
    staff = page(twice, SECOND).submit("Link them", other=" r‑2027‑0003 ")
    assert groups(twice) == {1: 3, 2: 3, 3: 3}
    staff.submit(f"Unlink {THIRD}", reason="Milk")
    assert groups(twice) == {1: 1, 2: 1}
    staff.submit(f"Unlink {FIRST}", reason="Two trucks").post_again(422)
    assert groups(twice) == {}
    assert journal(twice, FIRST)[-1] == ("unlinked", SECOND)
    assert journal(twice, SECOND)[-1] == ("unlinked", FIRST)
    assert not staff.page.select("#offered")


def test_a_dismissed_pair_is_offered_on_neither_page_but_can_still_be_linked(twice):
    staff = page(twice, SECOND).submit("A different spill").post_again()
    assert not staff.page.select("#offered") + page(twice, FIRST).page.select("#offered")
    assert FIRST in staff.submit("Link them", other=FIRST).follow("Same spill").section("#linked")


@pytest.mark.parametrize(
    ("other", "answer"),
    [(SECOND, "That is this report"), ("R-2027-0099", "No report has"), ("\0", "No report has")],
)
def test_a_wrong_reference_links_nothing_and_says_why(twice, other, answer):
    assert answer in page(twice, SECOND).submit("Link them", other=other).text
    assert groups(twice) == {}


def test_a_viewer_sees_the_offer_and_cannot_act_on_it(twice):
    viewer = page(twice, SECOND, role=Role.VIEWER)
    assert FIRST in viewer.section("#offered")
    assert not viewer.page.select("main form")
    form = {"other": FIRST, "csrf_token": viewer.page.select_one("[name=csrf_token]")["value"]}
    assert viewer.client.post(f"/staff/releases/{SECOND}/link", data=form).status_code == 403


def test_only_the_releases_asked_about_are_badged(twice):
    with twice.installation.reading() as tx:
        first = find_record(tx, FIRST).id
        assert with_offers(tx, [first, 9999]) == {first}
