from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
import sqlalchemy as sa

from service.core.issued.comparing import Issued, compare
from service.core.journal.records import find_record
from service.toolkit.web.access import Role
from tests.support.town import assert_says, on_both_databases

SIGNED = {
    "sum": Decimal("9000.00"),
    "day": date(2027, 3, 1),
    "heard": datetime(2027, 3, 1, 15, tzinfo=UTC),
    "served": ("Ann", "Bo"),
    "days": (date(2027, 3, 1),),
    "owner": None,
}


@pytest.fixture
def audit(town):
    """Compares one paper, on a record whose own feature compares nothing."""

    def with_facts(is_standing=True, **changes):
        paper = Issued(
            key="one",
            title="The notice",
            facts=SIGNED | changes,
            labels="none",
            remedy="Issue it again.",
            tell=("Ann", "the Assessors"),
        )
        with town.installation.writing() as tx:
            record = find_record(tx, "TOWN")
            return [row.words for row in compare(tx, record.id, [paper] * is_standing)]

    assert with_facts() == []
    return with_facts


@on_both_databases
def test_a_difference_gives_both_values_the_remedy_and_whom_to_tell(town, audit):
    (words,) = audit(sum=Decimal(900), served=("Bo", "Cy"), owner="Dee", day=date(2027, 3, 2))
    assert words == (
        "The notice no longer matches the facts. Sum: $9,000.00 then, $900.00 now. "
        "Day: Mon Mar 1, 2027 then, Tue Mar 2, 2027 now. Served: now also Cy; no longer Ann. "
        "Owner: none then, “Dee” now. Issue it again. Tell Ann and the Assessors."
    )
    assert_says(town.staff(role=Role.ADMIN).text, "$9,000.00 then, $900.00 now")


def test_the_same_facts_in_another_form_or_a_newly_compared_one_flag_nothing(audit):
    assert audit(sum=Decimal(9000), served=("Bo", "Ann"), owner="", weather="wet") == []


def test_a_flag_ends_when_the_fact_is_put_back_or_the_paper_is_replaced(audit):
    assert audit(sum=Decimal(900))
    assert audit() == []
    assert audit(sum=Decimal(900))
    assert audit(is_standing=False, sum=Decimal(900)) == []


def test_a_paper_that_was_dealt_with_is_flagged_again_only_by_a_further_change(town, audit):
    desk = town.staff(role=Role.ADMIN)
    token = desk.page.select_one("[name=csrf_token]")["value"]

    def post(way, seen=""):
        sent = {"csrf_token": token, "seen": seen, "reason": "Phoned them"}
        assert desk.client.post(f"/staff/outdated/1/{way}", data=sent).status_code == 303

    (stale,) = audit(sum=Decimal(800))
    (words,) = audit(sum=Decimal(900))
    post("settle", stale)
    assert audit(sum=Decimal(900)) == [words]
    post("settle", words)
    assert audit(sum=Decimal(900)) == []
    post("reopen")
    assert audit(sum=Decimal(900)) == [words]
    post("settle", words)
    assert audit(sum=Decimal(19000))


@on_both_databases
def test_what_a_paper_rested_on_cannot_be_rewritten(town, audit):
    with pytest.raises(sa.exc.IntegrityError), town.installation.writing() as tx:
        tx.session.execute(sa.text("UPDATE issued_papers SET rested_on = '{}'"))
