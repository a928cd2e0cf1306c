import pytest

from workflows.triage import HazardClass, triage


@pytest.mark.parametrize(
    "text",
    [
        "I'm driving, can't text. Sent from my car",
        "Auto-reply: I am out of the office until Monday. For spills or emergencies call 911.",
        "I'm not receiving notifications. If this is urgent, reply urgent.",
        "Free Msg: Unable to send message - Message Blocking is active.",
        "Your heating oil delivery is scheduled for Tuesday",
        "Leaky faucet? 20% off this week. Reply STOP to opt out",
        "where do I recycle batteries",
        "is it legal to dump leaves at the curb",
        "street sign is missing on Hale St",
        "vou chegar mais tarde",
    ],
)
def test_machines_errands_and_small_talk_report_nothing(text):
    assert triage(text).hazard_class is HazardClass.NONE


@pytest.mark.parametrize(
    "text",
    [
        "I'm out of the office but diesel is pouring in the brook",
        "I'm driving right now, truck ahead is losing diesel",
        "your driver left oil on my driveway",
        "call now, gas spill",
        "thanks, its diesel",
        "thanks, it's all over the road",
        "what will it cost to clean up the oil under my tank",
        "did an oil change and it went on the lawn",
        "is it legal to dump oil in the brook because my neighbor is doing it",
        "my dog came out of the pond all sticky and black",
        "need someone at 12 Main St",
    ],
)
def test_a_report_that_sounds_like_small_talk_is_still_urgent(text):
    assert triage(text).hazard_class.is_urgent
