"""§ 336-4D: the dedicated account. It is Tuesday 2 March 2027, and every amount is invented."""

import io
from datetime import date
from decimal import Decimal

from service.core.journal import entries
from service.core.journal.records import town_record
from service.enforcement.parties.matching import Named
from service.toolkit.web.access import Role
from service.wetlands.permits import actions
from service.wetlands.permits.lookup import find_permit
from tests.support.town import assert_says, on_both_databases
from workflows.wetlands.events import FeePaid, FeeRefunded
from workflows.wetlands.fee_account import FeeAccount, Movement
from workflows.wetlands.rules import FilingKind

FEES = "/staff/wetlands/fees"
SCAN = b"%PDF-1.4 the minutes"


def withdraw(staff, status=200, **changes):
    typed = {
        "on": "2027-02-10",
        "amount": "100",
        "purpose": "Marsh signs",
        "is_for_wetlands": "yes",
        "approved_on": "2027-02-09",
    }
    fields = {f"withdrawal-{key}": each for key, each in (typed | changes).items()}
    return staff.open(FEES).submit("Enter the withdrawal", status, **fields)


def test_an_opening_balance_stands_for_all_before_it_and_later_days_limit_a_withdrawal():
    def on(day, amount, **more):
        return Movement(on=date(2027, 1, day), amount=Decimal(amount), **more)

    account = FeeAccount([on(9, -70), on(9, 20), on(5, 5), on(5, 100, is_opening=True), on(1, 999)])
    assert account.balances == [None, 100, 105, 125, 55]
    assert account.balance_on(date(2027, 1, 8)) == 105
    assert account.lowest_from(date(2027, 1, 6)) == (55, date(2027, 1, 9))
    assert account.overdrawn_on is None


@on_both_databases
def test_the_ledger_holds_every_fee_and_only_approved_withdrawals_within_its_balance(town):
    with town.installation.writing() as tx:
        particulars = actions.FilingParticulars(
            description="A deck", applicant=Named(name="=Pat Doe"), received_on=date(2027, 1, 4)
        )
        file = actions.file_application(tx, FilingKind.PERMIT, particulars, "a test")
        for event in (
            FeePaid(on=date(2027, 2, 1), amount=Decimal("300.10"), receipt="check 12"),
            FeePaid(on=date(2027, 2, 2), amount=Decimal("999.00")),
            FeeRefunded(on=date(2027, 2, 20), amount=Decimal("200.00")),
        ):
            actions.enter_event(tx, file, event, "a test")
        actions.void_event(tx, file, 2, "Another filing's", "a test")
    staff = town.staff(FEES, Role.CONSERVATION)
    assert_says(staff.text, "today: $100.10", "check 12", "No opening balance", "no schedule")
    assert "999" not in staff.text

    for changes, why in (
        ({"amount": "100.11"}, "held $100.10 on Sat Feb 20, 2027"),
        ({"on": "2027-01-20", "approved_on": "2027-01-19"}, "held $0.00 on Wed Jan 20, 2027"),
        ({"approved_on": ""}, "day of the vote"),
        ({"approved_on": "2027-02-11"}, "Select Board must approve it before"),
        ({"is_for_wetlands": ""}, "only for wetlands protection"),
        ({"on": "2027-03-03"}, "in the future"),
        ({"amount": "0"}, "more than nothing"),
        ({"scan": (io.BytesIO(b"MZ"), "vote.pdf")}, "as a PDF"),
    ):
        assert why in withdraw(staff, 422, **changes).text
        assert staff.page.select_one("[value='Marsh signs']")
    withdraw(staff, scan=(io.BytesIO(SCAN), "vote.pdf"))
    del staff.posted[1]["withdrawal-scan"]
    assert_says(staff.post_again().text, "today: $0.10", "Select Board on Tue Feb 9, 2027")
    assert staff.follow("Scan of the approval").response.data == SCAN

    opening = {"opening-on": "2027-01-01", "opening-amount": "$50", "opening-source": "Books"}
    staff.open(FEES).submit("Enter the opening", **opening).post_again()
    staff.posted[1]["opening-amount"] = "60"
    assert_says(staff.post_again(422).text, "Void it first", "today: $50.10")

    staff.open(f"{FEES}?since=2027-02-05&until=2027-02-15")
    assert_says(staff.section("#ledger"), "Feb 5, 2027 $350.10", "-$100.00 $250.10")
    assert "refunded" not in staff.section("#ledger")
    assert staff.follow("CSV").response.text.splitlines()[1:] == [
        '"2027-02-05","Brought forward","","","","","","",350.1',
        '"2027-02-10","Withdrawal","","Marsh signs","","2027-02-09","",100,250.1',
    ]
    assert '"\'=Pat Doe"' in staff.open(f"{FEES}/ledger.csv").response.text
    assert staff.open(f"{FEES}/ledger.xlsx").response.data.startswith(b"PK")
    assert "cannot come before" in staff.open(f"{FEES}?since=2027-02-05&until=2027-01-01", 422).text

    with town.installation.writing() as tx:
        actions.void_event(tx, find_permit(tx, "W-2027-0001"), 3, "Never refunded", "a test")
        actions.void_event(tx, find_permit(tx, "W-2027-0001"), 1, "It bounced", "a test")
    assert "Feb 10, 2027" in staff.open(FEES).section("#overdrawn")
    assert "Say why" in staff.submit("Void the entry", 422, **{"void-posting": "1"}).text
    staff.submit("Void the entry", **{"void-reason": "Paid from another fund"}).post_again()
    assert_says(staff.text, "today: $50.00", "Paid from another fund")
    assert not staff.page.select("#overdrawn")
    with town.installation.reading() as tx:
        lines = entries.read(tx, town_record(tx).id)
        told = [
            town.installation.renderer.told(each) for each in lines if each.kind.startswith("fee_")
        ]
    assert len(told) == 3
    assert_says(told[0], "$100.00", "Select Board approved on Tue Feb 9", "Marsh signs")
    assert not town.staff(FEES, Role.VIEWER).page.select("main form[method=post]")
