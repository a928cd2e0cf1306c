import pytest

from workflows.enforcement.complaints import Timing, why_alert
from workflows.enforcement.rules import Violation
from workflows.releases.duties import Claim, classify
from workflows.triage import triage

SUMP = "The sump pump discharges into the street drain"


@pytest.mark.parametrize(
    ("text", "stands"),
    [
        ("spilled a jug of zorbex", True),
        ("green liquid in the brook", True),
        ("spilled zorbex, no fumes and nobody is sick", True),
        ("zorbex spilled again, I am sick of this, ill call later", True),
        ("zorbex spilled, someone could get sick", True),
        ("zorbex spilled, strong fumes", False),
        ("zorbex spilled, two people are sick", False),
        ("zorbex spilled, it burns my eyes", False),
        ("zorbex spilled and the driver passed out", False),
        ("green liquid pouring from a pipe, dead fish in the brook", False),
        ("liquido verde en el arroyo, peces muertos", False),
        ("mud in the brook and dead fish", False),
    ],
)
def test_only_danger_or_a_warning_sign_outranks_a_no_about_an_unknown_material(text, stands):
    classing = classify(triage(text, is_report=True), Claim.NONHAZARDOUS)
    expected = ("nonhazardous", True) if stands else ("unknown", False)
    assert (classing.hazard_class, classing.doubtful) == expected


@pytest.mark.parametrize(
    ("text", "timing", "why"),
    [
        ("Truck is dumping drums of green liquid into the brook, dead fish", None, "doubt"),
        ("tirando un liquido verde al arroyo ahora mismo, peces muertos", None, "now"),
        ("estan tirando un liquido verde al arroyo", None, "doubt"),
        ("strong fumes from the storm drain, my kids are sick", "recurring", "doubt"),
        ("They pour something down the drain every Friday", "recurring", "doubt"),
        ("Green liquid in the brook since last week", None, "doubt"),
        ("He dumped something last month and he's pouring more in the drain", None, "doubt"),
        ("Drums dumped in the brook yesterday, dead fish everywhere", None, "doubt"),
        ("Someone dumped something in the drain last month", "unsure", "doubt"),
        ("Fumes from the drain and a man passed out", "past", "danger"),
        ("man collapsed next to the manhole", None, "danger"),
        ("Someone poured motor oil down the drain last year", "past", "hazard"),
        ("Green liquid in the brook, dead fish", "past", None),
        ("Someone dumped something in the drain two weeks ago", None, None),
        ("Someone dumped something in the drain yesterday", None, None),
        ("Last summer there were dead fish in the brook", None, None),
        ("somebody got hurt tripping on the pipe last year", None, None),
        ("landscaper dumping grass clippings into the catch basin", None, None),
        ("The culvert is blocked with branches", None, None),
        (SUMP, "recurring", None),
    ],
)
def test_a_complaint_alerts_unless_it_is_over_harmless_or_a_standing_matter(text, timing, why):
    assert why_alert(triage(text), None, timing and Timing(timing), text) == why


@pytest.mark.parametrize(("text", "why"), [(SUMP, None), ("Green goo from his pipe", "doubt")])
def test_a_connection_waits_for_the_desk_unless_something_unrecognised_comes_out(text, why):
    assert why_alert(triage(text), Violation.CONNECTION, None, text) == why
