import pytest

from workflows.releases.sightings import is_sighting


@pytest.mark.parametrize(
    "words",
    [
        "There is an oil sheen on the harbor",
        "white foam at the OUTFALL",
        "something grey is coming out of the culvert",
        "milky stuff from the pipe at Front Beach",
        "dead fish in the brook",
        "rainbow on the water by the ramp",
        "hay una mancha en el agua",
        "espuma na praia",
    ],
)
def test_something_seen_at_an_outfall_or_on_open_water_is_a_sighting(words):
    assert is_sighting(words)


@pytest.mark.parametrize(
    "words",
    [
        "20 gal of diesel ran into the catch basin",
        "sheen in the gutter at 12 Main St",
        "oily puddle at 4 Beach Street",
        "oil is coming out of the pipe on our tank",
        "a drum fell into the harbor",
        "",
    ],
)
def test_a_spill_on_land_or_with_a_known_source_is_no_sighting(words):
    assert not is_sighting(words)
