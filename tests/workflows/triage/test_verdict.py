import pytest

from workflows.triage import Evidence, HazardClass, triage


@pytest.mark.parametrize(
    ("text", "material"),
    [
        ("diesel", "diesel"),
        ("paint, T Wharf", "paint"),
        ("There Is Oil On The Road", "oil"),
        ("DEISEL ON THE RAMP", "diesel"),
        ("kerosine on the porch", "kerosene"),
        ("lost some #2 at the fill pipe", "heating oil"),
        ("fryolator tipped behind the shack", "cooking oil"),
        ("rainbow on the brook", "sheen"),
        ("sewer backing up into the street", "sewage"),
        ("AFFF all over the lot", "firefighting foam"),
        ("se derramó gasolina", "gasoline"),
        ("saw diesel on King St on my way home", "diesel"),
        ("did an oil change, now a sheen", "sheen"),
        ("no, oil", "oil"),
        ("not just oil", "oil"),
        ("no diesel reached the drain", "diesel"),
        ("no smell gas on the road with mud", "gasoline"),
        ("sand soaked in diesel Main St", "diesel"),
        ("thought it was water but its antifreeze", "antifreeze"),
        ("the oil truck is leaking into the sand", "oil"),
    ],
)
def test_a_named_hazard_is_hazardous(text, material):
    reading = triage(text)
    assert (reading.hazard_class, reading.materials[0]) == (HazardClass.HAZARDOUS, material)


@pytest.mark.parametrize(
    "text",
    [
        "SPILL",
        "zorbex",
        "who do i call about a tanker on its side",
        "漏油了",
        "mud and zorbex on Main St",
        "sand soaked in zorbex",
        "mud on the road. Zorbex in the drain",
        "tank leaking, put sand down",
        "truck leaking on the gravel",
        "looks like milk in the brook",
        "not just mud",
        "mud that smells bad",
        "the water is orange by the pier",
        "chocolate brown discharge in the brook",
        "water coming out of a drum",
        "leaves and old cans dumped in the marsh",
        "oil truck rolled over, mud everywhere",
        "no oil in the drain but the sand is soaked",
        "washing the engine with soapy water",
        "I'm driving by and the brook is purple",
    ],
)
def test_a_release_in_doubt_is_unknown(text):
    assert triage(text).hazard_class is HazardClass.UNKNOWN


@pytest.mark.parametrize(
    "text",
    [
        "mud on Main St",
        "no oil, just mud",
        "no oil, gas or paint, only muddy water from the dig",
        "thought it was oil but its just coffee",
        "gravel spilled at the gas station",
        "mulch dumped on Tar Kiln Road",
        "sand spilled next to the oil tank",
        "milk truck tipped over, milk everywhere, fuel tank is fine",
        "maybe 20 gallons of milk went down the drain",
        "the white stuff on Main St is just flour",
        "the zamboni dumped snow in the lot",
        "caiu areia do caminhão na rua",
    ],
)
def test_a_release_of_only_harmless_things_is_nonhazardous(text):
    assert triage(text).hazard_class is HazardClass.NONHAZARDOUS


@pytest.mark.parametrize(
    "text",
    ["", "hi", "👍", "sorry wrong number", "Automatic reply: away until Monday", "oil change at 9"],
)
def test_a_text_that_reports_nothing_is_none(text):
    assert triage(text).hazard_class is HazardClass.NONE


def test_a_mixture_lists_its_hazards_first():
    assert triage("spilled sand, milk and bleach").materials == ("bleach", "sand", "milk")


def test_evidence_quotes_the_reporter_and_shows_a_corrected_spelling():
    assert triage("Kerosine!").evidence == (Evidence("Kerosine", "read as kerosene: hazardous"),)


@pytest.mark.parametrize(
    ("text", "reached"),
    [
        ("oil went down the storm drain", True),
        ("sheen on the water", True),
        ("cant stop it going in the drain", True),
        ("óleo no bueiro", True),
        ("missed the drain but ran into the brook", True),
        ("paint spilled, none in the catch basin", False),
        ("diesel heading toward the harbor", False),
        ("bleach spilled, the drain is covered", False),
        ("oil near the drain", None),
        ("oil on Brook St", None),
        ("not sure if it got in the drain", None),
    ],
)
def test_water_is_reached_only_when_the_text_says_so(text, reached):
    assert triage(text).reached_water is reached


@pytest.mark.parametrize(
    ("text", "hazard_class"),
    [
        ("a leek under the van", "unknown"),
        ("mud and I'm not rly sure what", "unknown"),
        ("milk and not shoor what besides", "unknown"),
        ("when are you coming for the oil", "hazardous"),
        ("got any pads, diesel", "hazardous"),
        ("hay algo en el arroyo", "unknown"),
        ("how often should the furnace oil be changed", "none"),
        ("anyone got spare lobster traps", "none"),
        ("the goo on the steps is pancake batter", "nonhazardous"),
        ("the goo on the steps is next to the pancake batter", "unknown"),
        ("ginger ale fizzing across the lot", "nonhazardous"),
        ("sand fizzing across the lot", "unknown"),
    ],
)
def test_homophones_idle_questions_and_explained_looks_are_told_apart(text, hazard_class):
    assert triage(text).hazard_class == hazard_class


@pytest.mark.parametrize(
    ("text", "hazard_class"),
    [
        ("who should we ring if the fuel dock ever has a spill", "none"),
        ("any leaflets on preventing oil leaks?", "none"),
        ("if you ever come by, the oil tank is leaking", "hazardous"),
        ("had nothing to report until the diesel spilled", "hazardous"),
        ("we need training on this, oil spill on the ramp", "hazardous"),
        ("get bleach from the store please", "none"),
        ("coming back from the store I dropped the bleach", "hazardous"),
        ("trucks keep tracking dirt down the hill", "nonhazardous"),
        ("wasn't the diesel, it's just seawater", "nonhazardous"),
        ("not the oil but the gas, and just water", "hazardous"),
        ("oily looking water in the gutter", "hazardous"),
    ],
)
def test_what_might_happen_is_told_apart_from_what_has(text, hazard_class):
    assert triage(text).hazard_class == hazard_class


@pytest.mark.parametrize(
    "text",
    [
        "bring me pads, hydraulic oil",
        "get me someone, gasoline",
        "how do i get rid of the drums of acid somebody left on Main St",
        "5 gallons of diesel, sorry, will there be a fee",
        "the pump is out of order and gas is going everywhere",
    ],
)
def test_a_hazard_is_not_lost_among_the_words_of_an_errand(text):
    assert triage(text).hazard_class is HazardClass.HAZARDOUS


@pytest.mark.parametrize(
    "text",
    [
        "what they wash the fish with is running in the gutter",
        "spilled what we cook the potatoes in",
        "what he uses on the mulch tipped over",
    ],
)
def test_a_material_known_only_by_its_use_is_not_cleared_by_what_it_is_used_on(text):
    assert triage(text).hazard_class is HazardClass.UNKNOWN
