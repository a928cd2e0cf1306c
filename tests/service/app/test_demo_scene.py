"""The demo's scene for a fire chief."""

import pytest

from tests.service.app.test_demo import CHIEF, card, visit, visitor  # noqa: F401
from tests.support.town import assert_says


@pytest.mark.slow
def test_gasoline_at_three_shows_all_of_the_first_fifteen_minutes(visitor):  # noqa: F811
    visitor.press("Gasoline at 3")
    assert "Drains to Outfall OF-1" in visitor.phone(CHIEF)
    visitor.open(visitor.page.select(f"{card(CHIEF)} .bubble a")[-1]["href"])
    assert_says(visitor.says(".headline"), "Outfall OF-1", "Pebble Cove", "Stay back 150 ft")
    assert_says(visitor.says("#pre-plan"), "Red pump stop", "From the operator")
    assert_says(visitor.says("#state"), "RTN 3-0012345", "written form is due")
    assert "Sgt. Lee Okafor" in visitor.says("#answers")

    visitor.open("/demo").press("5 minutes")
    assert "NO ANSWER YET" in visitor.phone("0111")
    assert visitor.phone("0121") == ""
    assert "Capt. Noor Haddad" in visitor.press("Fire’s rotation").says("main")
    assert "watch desk" in visitor.open("/demo").press("The dispatch screen").says("main")
