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
    ],
)
def test_a_report_that_sounds_like_small_talk_is_still_urgent(text):
    assert triage(text).hazard_class.is_urgent


@pytest.mark.parametrize(
    "text",
    [
        "Light out on the pole by the school",
        "Manhole cover rattles whenever a truck goes by",
        "Storm drain is blocked and the whole intersection floods whenever it rains hard",
        "Bulk pickup skipped us, the cans are still out",
        "my trash wasnt picked up again",
        "Wire down across the road, sparking",
        "Lanternflies all over the trees on Bascom",
        "Hit a pothole and blew my tire and damaged my car",
        "dead raccoon in the road, starting to smell",
        "overflowing trash cans in the park, smells terrible",
        "I need a new 96 gallon trash can, mine is cracked",
        "illegal dumping, couch and tires",
        "snow not plowed, road is slick",
        "brown water from my tap",
        "need someone at 12 Main St",
        "What's the fee to tie in to town sewer on Old Forge Rd?",
        "Is the mulch in the town yard free?",
        "123 Whalley Ave",
    ],
)
def test_a_request_about_something_else_is_other_business(text):
    assert triage(text).hazard_class is HazardClass.NONE


def test_a_long_complaint_about_a_patch_is_other_business():
    text = (
        "The crew that patched our street left a cone and a pile of stuff on my lawn, "
        "and now the patch is breaking up again"
    )
    assert triage(text).hazard_class is HazardClass.NONE


@pytest.mark.parametrize(
    "text",
    [
        "The crosswalk paint has worn off",
        "Graffiti spray painted on the wall in black paint",
        "lines need paint",
        "gas company dug up road",
        "Sewer drain clogged with leaves",
        "sewer cap missing",
        "This pothole is hazardous to drivers",
        "Dog poop all over the sidewalk",
        "asphalt is crumbling",
    ],
)
def test_a_hazards_name_in_its_everyday_sense_is_other_business(text):
    assert triage(text).hazard_class is HazardClass.NONE


@pytest.mark.parametrize(
    "text",
    [
        "Cape Ann Fuel Co",
        "cape ann fuel co",
        "Cape Ann Fuel",
        "Called Clean Harbors",
        "Put down pads",
        "put down speedy dry and sand",
        "pumped into a 55 gallon drum",
        "all cleaned up now, thanks",
        "Robert I. Smith",
        "Philomena Vantrease",
        "What spill?",
        "meant 20 not 200",
    ],
)
def test_a_firm_a_remedy_a_name_or_a_question_alone_reports_nothing(text):
    assert triage(text).hazard_class is HazardClass.NONE


@pytest.mark.parametrize(
    "text",
    [
        "dumped mattress",
        "water leaking from hydrant",
        "possible water leak in the street",
        "trash is spilling out of the dumpster onto the sidewalk",
        "leaves are clogging the catch basin and water is pouring into my driveway",
    ],
)
def test_everyday_dumping_and_plumbing_wake_nobody(text):
    assert not triage(text).hazard_class.is_urgent


@pytest.mark.parametrize(
    "text",
    [
        "smell of gas by the street light",
        "Can someone come, paint at 12 Main St",
        "Pothole here too. Septic system at 30 Penzance Rd is overflowing",
        "Pothole here too. GAS MAIN RUPTURED ON SCHOOL ST",
        "there is gasoline across the lane. Where can I call about it",
        "pothole on Elm St and there is diesel in it",
        "theres deisel in the road by a pothole",
        "sewer is overflowing at the manhole cover",
        "paint all over the road by the crosswalk",
        "trash wasnt picked up and the truck left a puddle of hydraulic oil",
    ],
)
def test_other_business_never_hides_a_hazard_beside_it(text):
    assert triage(text).hazard_class is HazardClass.HAZARDOUS


def test_a_follow_up_keeps_its_facts_whatever_its_class():
    assert triage("it's at 45 South St").place == "45 South St"
    worse = triage("now 200 gallons and in the drain")
    assert (worse.gallons, worse.reached_water) == (200, True)
    assert triage("The diesel is all cleaned up now, thanks").materials == ("diesel",)


@pytest.mark.parametrize(
    ("text", "hazard_class"),
    [
        ("mud", "nonhazardous"),
        ("SPILL sand", "nonhazardous"),
        ("paint", "hazardous"),
        ("", "unknown"),
        ("Light out on the pole", "unknown"),
        ("went into the soil", "unknown"),
        ("Spill. Soil.", "unknown"),
    ],
)
def test_what_is_sent_as_a_report_is_never_other_business(text, hazard_class):
    assert triage(text, is_report=True).hazard_class == hazard_class
