from decimal import Decimal

from tests.workflows.enforcement.stories import case_of, day, event, seen, standing
from workflows.common.event_log import LoggedEvent
from workflows.enforcement.provisions import Provision
from workflows.enforcement.rules import Violation

WETLANDS = {"violation": Violation.WETLAND_ALTERED}


def fine(on, *cited):
    provisions = [{"of": "regulations", "cited": each} for each in cited]
    return event("fine_imposed", on, days=[day("05-03")], provisions=provisions, amount="100")


def test_a_provision_is_known_by_its_words_and_numbers_however_it_is_punctuated():
    def keys(*cited):
        return {Provision(of="bylaw", cited=each).key for each in cited}

    assert len(keys("§ 336-9A", "Section 336-9(a)", "336-09 a")) == 1
    assert len(keys("1.2", "12", "1.2A", "2.1")) == 4


def test_a_signed_fine_is_flagged_when_a_merge_shows_that_part_of_it_was_charged_before():
    signed = LoggedEvent(2, fine("05-11", "2.1", "2.2"), "Ida Reed", Decimal(200))
    earlier = case_of([fine("05-10", "§ 2.1")], "C-0", **WETLANDS)
    found = standing([seen("05-03"), signed], others=[earlier], **WETLANDS)
    assert found.account.balance.fines == 100
    assert [flag.code for flag in found.flags] == ["provision_charged_before", "fine_not_served"]
