"""A step of a case or a filing is found by the words that a clerk types."""

import pytest

from service.core.glossary import phrases
from service.toolkit.web.access import Role
from tests.stories.enforcement.test_cases import CASE, open_case
from tests.support.ways import find_step
from workflows.common.word_search import best_matches


def steps_of(noun, table):
    return {key: words for (its, key), words in phrases().items() if its == f"{noun}_{table}"}


@pytest.mark.parametrize(
    ("noun", "typed", "first"),
    [
        ("case", "paid", "payment_received"),
        ("case", "Got a check for $300", "payment_received"),
        ("case", "paymnet", "payment_received"),
        ("case", "appeal to court", "court_appeal_filed"),
        ("case", "they appealed the ticket", "hearing_requested"),
        ("case", "green card", "cost_notice_received"),
        ("case", "cease and desist", "order_issued"),
        ("case", "they complained about the bill", "protest_filed"),
        ("case", "stop work", "order_issued"),
        ("case", "letter came back", "note"),
        ("filing", "turned down", "permit_denied"),
        ("filing", "they pulled out", "application_withdrawn"),
        ("filing", "new plans", "documents_received"),
        ("filing", "paid", "fee_paid"),
        ("filing", "check", "fee_paid"),
        ("filing", "continued", "hearing_continued"),
        ("filing", "CONTIN", "hearing_continued"),
        ("filing", "appeal", "appeal_filed"),
        ("filing", "order of conditions", "permit_issued"),
        ("filing", "registry of deeds", "recording_certified"),
    ],
)
def test_a_clerks_words_find_the_step_first_among_a_few(noun, typed, first):
    names, others = steps_of(noun, "steps"), steps_of(noun, "step_words")
    assert names.keys() == others.keys()
    found = best_matches(typed, {key: f"{names[key]} {others[key]}" for key in names})
    assert found[0] == first and len(found) <= 4, found


def test_a_case_lists_only_its_next_steps_and_the_box_finds_any_other(town):
    desk = open_case(town.staff())
    assert len(desk.page.select("#next a")) <= 3
    assert find_step(desk, "paid").section("#found a") == "Record a payment"
    assert desk.follow("Record a payment").url == f"{CASE}/enter/payment_received"
    for nonsense in ("<b>zzz", "the", "\0", "q" * 3000):
        assert "Reopen" not in find_step(desk.open(CASE), nonsense).section("#every-step")
        assert "Release the lien" in desk.text and not desk.page.select("main b")
    town.staff(CASE, Role.VIEWER).open(f"{CASE}/steps", 403)


def test_a_wrong_fact_leads_to_its_correction_and_not_to_striking_out_the_case(town):
    desk = find_step(open_case(town.staff()), "wrong address")
    assert not desk.page.select("#found")
    assert desk.follow("correct the particulars").url == f"{CASE}/correct"
