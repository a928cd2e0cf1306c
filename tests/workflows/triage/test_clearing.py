import pytest

from workflows.triage import HazardClass, triage


@pytest.mark.parametrize(
    "text",
    [
        "boat hit a rock in the harbor",
        "spill next to the trash",
        "was eating pizza and saw a spill on Main St",
        "big spill, the fish are in trouble",
        "mud and Quick Strip on the road",
        "5 gallons of Rapid Set and some sand",
        "barium salt spilled in the lot",
        "lime and sand spilled",
        "keg of Zorbex spilled",
        "rinsed zorbex off the boat, water in the drain",
        "truck lost its gravel, something is dripping from underneath",
        "water from the car fire is running in the drain",
        "coffee spilled. also the generator tipped over",
        "car in the harbor, sand everywhere",
        "sprayed the weeds and it ran in the brook",
        "I wish it was only milk that spilled",
        "black stuff in the drain is probably mud",
        "the black liquid is mixed with sand",
        "I said gas earlier and it's water too",
        "never seen so much oil, sand everywhere",
        "mud, water and sewer running down the street",
        "caiu areia e oleo no chao",
        "milk and bleech",
    ],
)
def test_a_harmless_word_does_not_clear_what_it_does_not_account_for(text):
    assert triage(text).hazard_class.is_urgent


@pytest.mark.parametrize(
    "text",
    [
        "Mud is running off a building site into the street",
        "white powder on the road is flour from the bakery truck",
        "the keg is leaking, beer all over the alley",
        "diesel mechanic dropped his coffee in the grate",
        "false alarm on the oil, it was maple syrup",
        "the masons dropped a heap of sand and Philomena says I must tell you",
        "appel cider leeking from a barel",
        "se me cayó una olla de frijoles en la banqueta",
        "derramei um balde de água com sabão no chão",
    ],
)
def test_everyday_words_around_a_harmless_release_raise_no_doubt(text):
    assert triage(text).hazard_class is HazardClass.NONHAZARDOUS


@pytest.mark.parametrize(
    ("text", "is_unrecognised"),
    [
        ("zorbex leaked too", True),
        ("some liquid in the road", True),
        ("no idea what it is", True),
        ("it is by the church", False),
        ("about 5 gallons", False),
        ("not sure how much", False),
        ("diesel", False),
    ],
)
def test_naming_something_unrecognised_differs_from_naming_nothing(text, is_unrecognised):
    assert triage(text).names_unrecognised is is_unrecognised


@pytest.mark.parametrize(
    "text",
    [
        "Spill at our yard, 15 gallons to pavement and soil",
        "we had a spill, it went into the dirt and the water",
        "spill ran across the gravel and into the grass",
        "spill in yard, only soil affected",
        "Spill behind garage. Soil and gravel were impacted.",
        "EQUIPMENT FAILURE CAUSED RELEASE TO SOIL AND WATER",
        "leak found when the snow melted",
        "spill on the asphalt",
    ],
)
def test_the_surface_never_clears_a_spill(text):
    assert triage(text).hazard_class is HazardClass.UNKNOWN


@pytest.mark.parametrize(
    "text",
    [
        "spill of about 50 gallons, covered with sand",
        "driver spilled 5 gal, sand applied",
        "SPILL ON RT 127 SAND SPREAD BY DPW",
        "about 5 gallons spilled, sand thrown on it",
        "small spill flushed with water",
    ],
)
def test_the_remedy_never_clears_a_spill(text):
    assert triage(text).hazard_class is HazardClass.UNKNOWN


@pytest.mark.parametrize(
    "text",
    [
        "Cape Sand and Gravel truck rolled over on Main St",
        "cape sand and gravel truck rolled over on main st",
        "Leak at Cape Sand and Gravel",
        "Dairy Queen spill in the lot",
        "Mr. Sands reported a spill",
        "Waters reported a leak in the cellar",
        "BERRY SPILLED 5 GALS WHILE FILLING",
        "SPILL AT STONE RESIDENCE",
    ],
)
def test_a_firms_or_a_persons_name_never_clears_a_spill(text):
    assert triage(text).hazard_class is HazardClass.UNKNOWN


@pytest.mark.parametrize(
    "text",
    [
        "Spill at Melk residence",
        "MUDD RESIDENCE OVERFILL",
        "gravle spilled on Granite St",
        "5 gallons of mlik went in the drain",
    ],
)
def test_a_corrected_spelling_never_clears_a_spill(text):
    assert triage(text).hazard_class is HazardClass.UNKNOWN


@pytest.mark.parametrize(
    "text",
    [
        "3 gallons of asphalt released onto the dock and water",
        "old paint cans found buried",
        "old paint cans found buried, where can I take them",
        "Oil stain found under tank. No further action.",
        "heating oil, no further action",
        "All set, oil co cleaned up their own drips and replaced the bark.",
    ],
)
def test_a_named_hazard_is_not_cleared_by_an_errand_an_all_clear_or_its_surface(text):
    assert triage(text).hazard_class is HazardClass.HAZARDOUS
