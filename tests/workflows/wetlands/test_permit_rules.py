from decimal import Decimal

import pytest

from tests.workflows.wetlands.filings import (
    BOND,
    CLOSED,
    COMPLETE,
    COVENANT,
    DENIED,
    DETERMINED,
    ISSUED,
    RECORDED,
    REVIEWED,
    REVOKED,
    SET,
    WITHDRAWN,
    clocks,
    codes,
    continued,
    day,
    filed,
    modified,
    noticed,
    published,
    scheduled,
    standing,
    told,
    yearly,
)
from workflows.common.event_log import Impossible

MAINTENANCE = told("permit_issued", "05-05", years=5)
ASKED, RENEWED = told("renewal_requested", "2030-05-05"), told("permit_renewed", "2030-05-15")
CERTIFIED = told("certificate_issued", "09-01")
IN_PART = told("certificate_issued", "08-01", partial=True)
APPEALED = told("appeal_filed", "06-01", to="court")
ANNULLED = told("appeal_ended", "09-01", outcome="annulled")
HEARD = told("review_heard", "08-18")
PAID = told("fee_paid", "04-01", amount="100")


def released(on, amount=None, **fields):
    return told("security_released", on, amount=amount, **fields)


def refunded(amount):
    return told("fee_refunded", "04-05", amount=amount)


@pytest.mark.parametrize(
    ("story", "facts", "stage"),
    [
        ([], {}, "filed"),
        ([COMPLETE], {}, "complete"),
        ([SET], {}, "hearing_set"),
        ([CLOSED], {}, "awaiting_decision"),
        ([SET, WITHDRAWN], {}, "withdrawn"),
        ([DENIED], {}, "denied"),
        ([DENIED, APPEALED, ANNULLED], {}, "revoked"),
        ([ISSUED], {}, "awaiting_recording"),
        ([told("recording_certified", "05-01", recorded_at="1"), ISSUED], {}, "awaiting_recording"),
        ([RECORDED, ISSUED], {}, "in_force"),
        ([ISSUED, RECORDED, APPEALED], {}, "in_force"),
        ([ISSUED, RECORDED, APPEALED, ANNULLED], {}, "revoked"),
        ([ISSUED, RECORDED, *REVIEWED, REVOKED], {}, "revoked"),
        ([ISSUED, RECORDED], {"as_of": "2030-05-05"}, "in_force"),
        ([ISSUED, RECORDED, ASKED], {"as_of": "2030-05-06"}, "expired"),
        ([ISSUED, RECORDED, ASKED, RENEWED], {"as_of": "2031-05-05"}, "in_force"),
        ([ISSUED, RECORDED, ASKED, RENEWED], {"as_of": "9999-12-31"}, "expired"),
        ([ISSUED, RECORDED, IN_PART], {}, "in_force"),
        ([ISSUED, RECORDED, IN_PART, CERTIFIED], {}, "certified"),
        ([ISSUED, RECORDED], {"certificates": ((day("09-01"), False),)}, "certified"),
        ([ISSUED, RECORDED], {"certificates": ((day("09-01"), True),)}, "in_force"),
        ([ISSUED, RECORDED], {"certificates": ((day("11-01"), False),)}, "in_force"),
        ([ISSUED, RECORDED], {"certificates": ((day("05-01"), False),)}, "in_force"),
        ([DETERMINED], {"kind": "determination"}, "determined"),
        ([DETERMINED, *REVIEWED, REVOKED], {"kind": "determination"}, "revoked"),
        ([DETERMINED, APPEALED, ANNULLED], {"kind": "determination"}, "revoked"),
        ([COMPLETE], {"kind": "certificate"}, "awaiting_decision"),
        ([told("certificate_denied", "06-01", findings="x")], {"kind": "certificate"}, "denied"),
        ([CERTIFIED], {"kind": "certificate"}, "certified"),
    ],
)
def test_work_may_start_only_under_a_recorded_permit_that_has_not_ended(story, facts, stage):
    now = standing(story, **facts)
    assert (now.stage, now.work_may_start) == (stage, stage == "in_force")
    assert "revised_without_hearing" not in codes(now)


@pytest.mark.parametrize(
    ("story", "as_of", "expiry"),
    [
        ([ISSUED], "2030-05-05", "2030-05-05 open"),
        ([ISSUED], "2030-05-06", "2030-05-05 met"),
        ([MAINTENANCE], "10-20", "2032-05-05 open"),
        ([told("permit_issued", "2028-02-29")], "2028-03-01", "2031-02-28 open"),
        ([ISSUED, ASKED, RENEWED], "2030-06-01", "2031-05-05 open"),
        ([ISSUED, told("permit_renewed", "2030-05-05")], "2030-06-01", "2031-05-05 open"),
        ([RENEWED, ISSUED], "2030-06-01", "2030-05-05 met"),
        ([ISSUED, CERTIFIED], "10-20", "2030-05-05 waived"),
        ([ISSUED, told("certificate_issued", "2030-06-01")], "2030-06-01", "2030-05-05 met"),
        ([ISSUED, *REVIEWED, REVOKED], "2031-01-01", "2030-05-05 waived"),
    ],
)
def test_expiry_never_rolls_and_is_met_only_by_running_out(story, as_of, expiry):
    assert clocks(standing(story, as_of), "expiry") == [expiry]


def test_each_decision_and_revision_has_a_time_to_appeal_that_only_time_ends():
    story = [ISSUED, APPEALED, *REVIEWED, modified("08-20")]
    assert clocks(standing(story, "07-06"), "appeal") == ["07-06 open"]
    assert clocks(standing(story, "08-20"), "appeal") == ["07-06 met", "10-19 open"]
    assert clocks(standing(story), "state_appeal") == ["05-19 met"]
    assert clocks(standing(story), "newspaper_notice") == ["08-11 met"]


@pytest.mark.parametrize(
    ("notices", "states"),
    [
        ([], "overdue overdue open open"),
        (["2028-05-05", "2029-05-07"], "met met open open"),
        (["2027-06-01", "2028-04-01"], "met overdue open open"),
        (["2028-05-08"], "met_late overdue open open"),
        (["2028-05-08", "2028-12-01"], "met_late met open open"),
        (["2029-05-01"], "overdue met open open"),
    ],
)
def test_a_yearly_notice_serves_for_its_own_year_alone(notices, states):
    now = standing([MAINTENANCE, *map(yearly, notices)], "2029-06-01")
    assert [each.split()[1] for each in clocks(now, "yearly_notice")] == states.split()
    assert clocks(standing([ISSUED]), "yearly_notice") == []


def test_conditions_end_with_the_permit_after_years_on_protection_or_never():
    lasting = [
        {"text": "Fence"},
        {"text": "Monitor", "lasts": "for_years", "years": 10},
        {"text": "No mowing", "lasts": "until_protected"},
        {"text": "No salt", "lasts": "indefinitely"},
    ]
    story = [
        told("permit_issued", "05-05", conditions=lasting),
        told("protection_in_place", "07-01", note="Restriction recorded"),
        *REVIEWED,
        modified("08-20", conditions=lasting[1:3]),
        CERTIFIED,
    ]
    ends = [term.ends_on and str(term.ends_on) for term in standing(story).terms]
    assert ends == ["2027-09-01", "2037-05-05", "2027-07-01", None, "2037-08-20", None]
    determined = told("determination_issued", "04-22", applies=False, conditions=lasting[:1])
    (term,) = standing([determined, *REVIEWED, REVOKED], kind="determination").terms
    assert term.ends_on == day("08-20")


def test_security_is_released_in_parts_until_none_is_held():
    story = [ISSUED, BOND, COVENANT, released("08-02", "2000", security=2)]
    assert [(s.left, s.is_held) for s in standing(story).securities] == [(3000, True), (0, True)]
    story += [released("09-02", "3000", security=2), released("09-02")]
    assert [(s.left, s.is_held) for s in standing(story).securities] == [(0, False), (0, False)]


@pytest.mark.parametrize(
    ("code", "raised", "not_raised", "facts"),
    [
        ("fee_unpaid", [PAID, refunded("1")], [PAID], {"fee": Decimal(100)}),
        ("fee_overpaid", [PAID], [PAID, refunded("40")], {"fee": Decimal(60)}),
        ("fee_not_set", [], [told("fee_set", "04-01", amount="0", note="Waived")], {}),
        ("under_appeal", [ISSUED, APPEALED], [ISSUED, APPEALED, ANNULLED], {}),
        (
            "appeal_late",
            [ISSUED, told("appeal_filed", "06-01", to="state")],
            [ISSUED, APPEALED],
            {},
        ),
        ("renewal_to_decide", [ISSUED, ASKED], [ISSUED, ASKED, RENEWED], {}),
        ("renewal_too_late", [RENEWED, ISSUED], [RENEWED, ISSUED, ASKED], {}),
        ("renewal_without_yearly_notice", [ISSUED, ASKED], [ISSUED, yearly("06-01"), ASKED], {}),
        ("expired_uncertified", [ISSUED, IN_PART], [ISSUED, CERTIFIED], {}),
        ("security_to_release", [ISSUED, BOND, CERTIFIED], [ISSUED, BOND, IN_PART], {}),
        (
            "released_uncertified",
            [ISSUED, BOND, released("07-31", "1"), IN_PART],
            [ISSUED, BOND, released("08-01", "1"), IN_PART],
            {},
        ),
        ("missing_step", [CERTIFIED], [COMPLETE, SET, CLOSED, ISSUED, CERTIFIED], {}),
        (
            "revised_without_hearing",
            [ISSUED, *REVIEWED[:2], REVOKED],
            [ISSUED, *REVIEWED, REVOKED],
            {"checked": False},
        ),
        (
            "owner_has_no_copy",
            [ISSUED],
            [ISSUED, told("owner_sent_decision", "05-05")],
            {"has_other_owner": True},
        ),
    ],
)
def test_what_a_permit_lacks_is_flagged_until_it_is_supplied(code, raised, not_raised, facts):
    assert code in codes(standing(raised, "2030-06-01", **facts))
    assert code not in codes(standing(not_raised, "2030-06-01", **facts))


@pytest.mark.parametrize(
    ("story", "field", "says"),
    [
        ([DETERMINED], "type", "has no determination_issued"),
        ([COMPLETE, COMPLETE], "type", "void it first"),
        ([ISSUED, DENIED], "type", "permit issued"),
        ([WITHDRAWN, ISSUED], "type", "withdrawn"),
        ([ISSUED, WITHDRAWN], "type", "permit issued"),
        ([DENIED, RECORDED], "type", "permit denied"),
        ([told("permit_issued", "05-05", years=4)], "years", "3 years, or 5"),
        ([CLOSED, told("permit_issued", "04-20")], "on", "cannot come before"),
        ([CLOSED, continued("04-21", "05-05")], "date", "hearing closed"),
        ([continued("04-21", "04-21")], "date", "later date"),
        ([continued("05-05", "05-19"), CLOSED], "on", "hearing continued"),
        ([CLOSED, told("hearing_opened", "04-22")], "on", "hearing closed"),
        ([WITHDRAWN, scheduled("04-12", "04-21")], "date", "withdrawn"),
        ([ISSUED, told("renewal_requested", "2030-05-06")], "on", "expired on Sun May 5, 2030"),
        ([ISSUED, RENEWED], "on", "expired on Sun May 5, 2030"),
        ([ISSUED, ASKED, RENEWED, told("renewal_requested", "2031-01-02")], "type", "once"),
        ([RENEWED, RENEWED], "type", "once"),
        ([ISSUED, ASKED, RENEWED, told("renewal_denied", "2030-06-01", note="x")], "type", "once"),
        ([ISSUED, *REVIEWED, REVOKED, ASKED], "on", "revoked"),
        ([ISSUED, modified("08-20")], "type", "public hearing first"),
        ([ISSUED, *REVIEWED[:2], REVOKED], "type", "public hearing first"),
        ([ISSUED, noticed(date="08-19"), published("08-03"), HEARD, REVOKED], "type", "hearing f"),
        ([ISSUED, noticed(), HEARD, REVOKED], "type", "by newspaper"),
        ([ISSUED, published("04-12"), noticed(), HEARD, REVOKED], "type", "by newspaper"),
        ([ISSUED, noticed(), published("08-12"), HEARD, REVOKED], "type", "in time"),
        ([ISSUED, noticed(to_abutters=False), *REVIEWED[1:], REVOKED], "type", "the abutters"),
        ([ISSUED, *REVIEWED, modified("08-20"), modified("08-19")], "type", "hearing first"),
        ([ISSUED, *REVIEWED, REVOKED, modified("08-21")], "on", "revoked"),
        ([ISSUED, told("certificate_issued", "05-04")], "on", "permit issued"),
        ([ISSUED, CERTIFIED, CERTIFIED], "type", "certificate issued"),
        ([ISSUED, APPEALED, ANNULLED, ANNULLED], "appeal", "appeal ended"),
        ([BOND, released("09-01", "2000"), released("09-02", "3000.01")], "amount", "$3,000.00"),
        ([BOND, released("09-01"), released("09-02")], "security", "already"),
        ([COVENANT, released("09-01", "1")], "amount", "no amount"),
        ([PAID, refunded("100"), refunded("1")], "amount", "$0.00"),
    ],
)
def test_what_contradicts_the_file_or_the_bylaw_is_refused(story, field, says):
    filed(story[:-1])
    with pytest.raises(Impossible) as refusal:
        filed(story)
    assert (refusal.value.field, says in str(refusal.value)) == (field, True), refusal.value
