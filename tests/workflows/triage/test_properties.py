import math
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workflows.triage import HazardClass, triage
from workflows.triage.catalogue import catalogue
from workflows.triage.lexicon import lexicon

quick = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def names(hazard_class):
    return [m.name for m in catalogue() if m.hazard_class is hazard_class]


hazards = st.sampled_from(names(HazardClass.HAZARDOUS))
harmless = st.sampled_from(names(HazardClass.NONHAZARDOUS))
strange = st.from_regex(r"zq[a-z]{3,6}x", fullmatch=True)
mixtures = st.sampled_from(
    ["spilled {} and {}", "{}, {} on the road", "{} mixed with {}", "{} in the drain. {} too"]
)
jumble = st.lists(st.sampled_from([*sorted(lexicon()), ",", ".", "5", "1/2"])).map(" ".join)


def test_every_name_in_the_catalogue_is_read_as_its_own_class():
    misread = [
        alias
        for material in catalogue()
        for alias in (material.name, *material.aliases)
        if triage(f"spilled {alias}").hazard_class is not material.hazard_class
    ]
    assert misread == []


@quick
@given(mixtures, st.tuples(hazards, harmless).flatmap(st.permutations))
def test_a_harmless_material_never_hides_a_hazard(mixture, materials):
    assert triage(mixture.format(*materials)).hazard_class is HazardClass.HAZARDOUS


@quick
@given(mixtures, st.tuples(strange, harmless).flatmap(st.permutations))
def test_a_harmless_material_never_clears_an_unrecognised_one(mixture, materials):
    assert triage(mixture.format(*materials), is_report=True).hazard_class.is_urgent


@quick
@given(st.text() | jumble)
def test_any_text_is_read_and_explained_in_its_own_words(text):
    reading = triage(text)
    assert reading.evidence
    assert all(evidence.words in text for evidence in reading.evidence)
    assert reading.gallons is None or 0 < reading.gallons < math.inf


@pytest.mark.parametrize(
    "unit",
    [
        "mud ",
        "no oil, ",
        "zorbex ",
        "9",
        "a",
        "5 gal ",
        "leak drain ",
        "paint sign ",
        "3 x ",
        "Main & ",
        "wire ",
        "1.200,5",
        "tank milk ",
    ],
)
def test_the_work_grows_in_step_with_the_length(unit):
    def seconds(repeats):
        started = time.process_time()
        triage(unit * repeats)
        return time.process_time() - started

    seconds(1)
    assert seconds(2000) < 30 * seconds(200) + 0.05


@quick
@given(st.text() | jumble)
def test_a_report_is_never_none(text):
    assert triage(text, is_report=True).hazard_class is not HazardClass.NONE


@quick
@given(
    st.sampled_from(["Pothole on Elm St.", "Trash was missed.", "Where can I pay my bill?"]),
    st.sampled_from(["{} spilled", "{} is leaking", "{} in the brook"]),
    hazards,
)
def test_other_business_never_hides_a_loose_hazard(business, report, hazard):
    assert triage(f"{business} {report.format(hazard)}").hazard_class is HazardClass.HAZARDOUS
