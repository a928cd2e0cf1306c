"""The sandbox's e-mail."""

import pytest

from service.app.demo.running import open_demo
from tests.service.app.test_demo import FIRE, Visitor, card, clock_at
from tests.support.town import assert_says


@pytest.mark.slow
def test_the_visitor_emails_a_report_and_answers_as_the_reporter_and_as_fire():
    with open_demo(8000, clock_at("2027-03-02 10:00")) as demo:
        visitor = Visitor(demo)
        assert "Type an e-mail" in visitor.post("/demo/emails", 422, sender="s@x.org").says("main")
        words = {"subject": "Spill", "message": "20 gal of diesel in the drain at 9 Tern Street"}
        visitor.post("/demo/emails", sender="sam@example.org", **words)
        assert_says(visitor.says("#story"), "You e-mailed the town", "hazardous")
        assert "diesel" in visitor.phone(FIRE)

        def answer(within, words):
            form = visitor.page.select_one(f"{within} .inbox form")
            return visitor.post(form["action"], words=words)

        assert "you owe nothing" in answer(".reporter", "SAW").says(".reporter .inbox")
        assert "acknowledged" in answer(card(FIRE), "ACK").inbox(FIRE).lower()
