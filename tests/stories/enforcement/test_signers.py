"""Who may sign, and how the Town's administrators keep that up to date."""

from datetime import date
from io import BytesIO

import pytest

from service.core.errors import Refusal
from service.core.journal import entries
from service.core.journal.records import town_record
from service.enforcement.signers.mandates import appoint_commissioner
from service.enforcement.signers.signing import may_sign, signer_for
from service.toolkit.web.access import Role
from service.town.accounts.actions import change_role, deactivate, find_user
from tests.support.town import assert_says

BYLAW = "Chapter 290"
SCAN = b"%PDF-1.4 a delegation"


def id_of(town, browser):
    with town.installation.reading() as tx:
        return find_user(tx, browser.email).id


def signature(town, user_id, power="order_issued", on="2027-03-02"):
    """What is printed, or why nothing is."""
    with town.installation.reading() as tx:
        try:
            signer = signer_for(tx, user_id, bylaw=BYLAW, power=power, on=date.fromisoformat(on))
        except Refusal as refusal:
            assert refusal.field == "on" or not may_sign(tx, user_id, BYLAW, power)
            return str(refusal)
        assert may_sign(tx, user_id, BYLAW, power)
        return signer


def journal(town, *kinds):
    with town.installation.reading() as tx:
        return [
            town.installation.renderer.told(e) for e in entries.read(tx, town_record(tx).id, *kinds)
        ]


def test_a_delegate_signs_only_what_the_paper_on_file_covers_and_only_while_it_holds(town):
    admin, sam = town.staff("/staff/signers", Role.ADMIN), id_of(town, town.staff("/staff/signers"))
    assert_says(admin.text, "Nobody can sign", "orders, tickets")
    assert "no written delegation to you is on file" in signature(town, id_of(town, admin))

    def file(status, scan=SCAN, **changed):
        typed = {"user_id": sam, "name": "Sam <Tern>", "title": "Inspector"}
        typed |= {"powers": ["order_issued"], "signed_by": "Lee Cove", "signed_on": "2027-02-20"}
        typed |= {"from_on": "2027-03-01", "until_on": "2027-03-31", "scan": (BytesIO(scan), "d")}
        admin.open("/staff/signers").follow("File a delegation")
        return admin.submit("File the delegation", status, **typed | changed).text

    for changed, cause in [
        ({"scan": b""}, "only in writing"),
        ({"scan": b"<html>"}, "PDF, JPEG"),
        ({"powers": []}, "Tick each power"),
        ({"signed_on": "2027-03-03"}, "in the future"),
        ({"from_on": "2027-02-19"}, "before it was signed"),
        ({"until_on": "2027-02-28"}, "before the first"),
        ({"until_on": "soon"}, "Enter a date"),
        ({"user_id": 999}, "account that is open"),
    ]:
        assert cause in file(422, **changed)
        assert admin.page.select_one("#name")["value"] == "Sam <Tern>"
    assert town.rows("SELECT id FROM attachments") == []
    file(200)
    assert_says(file(200), "OrdersSam <Tern>", "After Wed Mar 31, 2027 nobody will be able")
    assert len(journal(town, "powers_delegated")) == 1

    signed = "Sam <Tern>, Inspector, under a written delegation of February 20, 2027"
    assert signature(town, sam) == signed
    assert "no written delegation to you covers" in signature(town, sam, "ticket_issued")
    assert "runs from Mon Mar 1, 2027" in signature(town, sam, on="2027-02-28")
    for now, says in [
        ("2027-02-28 23:59", "begins on Mon Mar 1"),
        ("2027-04-01 00:00", "ran out on Wed Mar 31"),
        ("2027-03-31 23:59", signed),
    ]:
        town.set_time(now)
        assert says in signature(town, sam)

    viewer = town.staff("/staff/signers", Role.VIEWER)
    assert not viewer.page.select("main .btn")
    assert viewer.follow("Written delegation").response.data == SCAN
    token = viewer.open("/staff").page.select_one("[name=csrf_token]")["value"]
    refused = viewer.client.post(
        "/staff/signers/1/end", data={"reason": "x"} | {"csrf_token": token}
    )
    assert refused.status_code == 403

    admin = town.staff("/staff/signers", Role.ADMIN).follow("Revoke")
    admin.submit("Revoke", 422).submit("Revoke", reason="Left the DPW").post_again()
    assert_says(admin.text, "Revoked", "Left the DPW", "OrdersNobody")
    assert "was revoked on Wed Mar 31" in signature(town, sam)
    assert len(journal(town, "delegation_revoked")) == 1


def test_a_commissioner_signs_everything_until_the_account_is_closed(town):
    admin, lee = town.staff("/staff/signers", Role.ADMIN), town.staff("/staff/signers")
    lee_id = id_of(town, lee)
    admin.follow("Record a Commissioner").submit("Record", user_id=lee_id, name="Lee Cove")
    assert "Nobody" not in admin.post_again().section("#bylaw-1")
    assert signature(town, lee_id, "approval_granted") == "Lee Cove, DPW Commissioner"
    (told,) = journal(town, "signer_appointed")
    assert_says(told, "Lee Cove", "from Tue Mar 2, 2027")

    term = {"bylaw": BYLAW, "name": "Lee Cove", "from_on": date(2027, 1, 1), "actor": "a test"}
    with pytest.raises(Refusal, match="already holds"), town.installation.writing() as tx:
        appoint_commissioner(tx, lee_id, **term)

    with town.installation.writing() as tx:
        change_role(tx, find_user(tx, lee.email), Role.VIEWER, "a test")
    assert_says(admin.open("/staff/signers").text, "Nobody can sign", "Role cannot issue papers")
    with town.installation.writing() as tx:
        deactivate(tx, find_user(tx, lee.email), "a test")
    assert "account is closed" in signature(town, lee_id)
