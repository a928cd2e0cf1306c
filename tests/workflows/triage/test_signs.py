import pytest

from workflows.triage import HazardClass, triage


@pytest.mark.parametrize(
    "text",
    [
        "tank overfill",
        "UST removal, holes in bottom",
        "failed tank test",
        "transformer down",
        "MVA",
        "TT unit jackknifed",
        "car fire",
        "vessel sank",
        "Two vessels collided in the channel",
        "snowmobile in lake",
        "hose failed",
        "trash truck blew a hose on Elm St",
        "abandoned drums by the tree line",
        "lost about 15 gallons",
        "someone is dumping in the storm drain",
        "rain washed it into the storm drain",
        "the brook is orange",
        "Plover Creek Has Turned Purple Below The Culvert",
        "illegal dumping in the storm drain",
        "dredge lost approx 5 gal from spud winch",
        "foam in the brook",
        "lots of fish dead along the shore",
        "strong smell near the school, kids feel sick",
    ],
)
def test_a_sign_of_a_release_pages_though_no_substance_is_named(text):
    assert triage(text).hazard_class is HazardClass.UNKNOWN


@pytest.mark.parametrize(
    "text",
    [
        "Il y a du mazout dans le ruisseau derrière chez moi",
        "Разлив топлива на улице",
        "Có dầu tràn ra đường gần nhà tôi",
    ],
)
def test_a_text_that_mostly_cannot_be_read_pages(text):
    assert triage(text).hazard_class.is_urgent


@pytest.mark.parametrize(
    ("text", "is_urgent"),
    [
        ("put down pads", False),
        ("put down pads by the boiler", True),
        ("it stinks", True),
        ("recycling was missed and it stinks", False),
        ("recycling was missed and it stinks, barrel is tipped over", True),
        ("recycling was missed and the truck is leaking", True),
    ],
)
def test_weak_signs_add_up_and_another_subject_asks_for_more(text, is_urgent):
    assert triage(text).hazard_class.is_urgent is is_urgent


@pytest.mark.parametrize(
    "text",
    [
        "Wire down across the road, sparking",
        "tree took down the power lines",
        "the shed is on fire",
        "fire at 12 Main St",
        "truck rolled over, driver is trapped",
        "two people injured",
        "I smell gas in the basement",
        "hay un incendio",
        "my kid drank some",
        "a man just collapsed",
        "he isn't breathing",
        "it got in her eyes",
        "we feel dizzy",
    ],
)
def test_words_of_danger_to_life_are_noticed(text):
    assert triage(text).is_danger


@pytest.mark.parametrize(
    "text",
    [
        "fire hydrant is leaking",
        "called the fire department",
        "fix it before someone is hurt",
        "diesel spill, nobody was hurt",
        "no one injured",
        "the wall collapsed",
        "I drank some coffee",
        "street light is out",
    ],
)
def test_danger_that_is_denied_feared_or_only_a_word_is_none(text):
    assert not triage(text).is_danger


@pytest.mark.parametrize(
    "text",
    [
        "hay espuma blanca en el arroyo",
        "my hands are burning after I touched the wet leaves",
        "greenish slick off the boat ramp",
        "a bulging barrel behind the vacant house",
        "suds are coming out of the pipe at the beach",
        "the lawn is dead by the shed and the dirt is slimy",
        "it slid down the bank into the pond water",
        "the tank is leaking, I put a coffee cup under it",
        "the recycling truck's line broke",
        "a tap on the right of way is leaking, 10 bbls",
    ],
)
def test_no_harmless_word_or_other_subject_hides_a_sign(text):
    assert triage(text).hazard_class.is_urgent


@pytest.mark.parametrize(
    ("text", "is_unreadable"),
    [("Разлив возле моего дома на улице", True), ("zorbex is leaking", False), ("diesel", False)],
)
def test_a_reading_says_when_its_only_sign_is_that_it_cannot_be_read(text, is_unreadable):
    assert triage(text).is_unreadable is is_unreadable
