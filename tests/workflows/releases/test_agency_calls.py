from dataclasses import replace

import pytest

from workflows.releases.agency_calls import advise, with_earlier
from workflows.town.profile import Agency
from workflows.triage.catalogue import catalogue

AGENCIES = {
    "massdep": Agency(
        name="MassDEP",
        citation="310 CMR 40.0300",
        within_hours=2,
        oil_gallons=10,
        vegetable_oil_gallons=55,
        sheen=True,
        reportable_quantity=True,
    ),
    "nrc": Agency(
        name="NRC",
        citation="40 CFR 110, 302",
        within_hours=0,
        sheen=True,
        reportable_quantity=True,
        federal=True,
    ),
    "epa": Agency(name="EPA", citation="MS4 permit", within_hours=24, sewer_overflow=True),
    "public": Agency(name="Advisory", citation="", within_hours=2, public_advisory=True),
}
MATERIALS = {material.name: material for material in catalogue()}


def advice(*names, gallons=None, pounds=None, water=False, urgent=True, agencies=AGENCIES):
    found = advise(
        [MATERIALS.get(name, name) for name in names],
        is_urgent=urgent,
        gallons=gallons,
        pounds=pounds,
        reached_water=water,
        agencies=agencies,
    )
    return {each.agency: (each.certainty, each.reason, each.material) for each in found}


def both(*expected):
    return {"massdep": expected, "nrc": expected}


@pytest.mark.parametrize(("oil", "limit"), [("diesel", 10), ("fish oil", 10), ("cooking oil", 55)])
def test_oil_on_land_concerns_the_state_from_its_threshold_up(oil, limit):
    assert advice(oil, gallons=limit) == {"massdep": ("likely", "oil_amount", oil)}
    assert advice(oil, gallons=limit - 0.1) == {}


def test_an_agency_with_one_threshold_applies_it_to_vegetable_oil_too():
    state = {"dep": Agency(name="DEP", citation="", within_hours=2, oil_gallons=5)}
    assert advice("cooking oil", gallons=5, agencies=state)["dep"][0] == "likely"


def test_a_sheen_on_water_concerns_both_whatever_the_amount():
    assert advice("diesel", "sheen", gallons=0.1, water=True) == both("likely", "sheen", "sheen")


@pytest.mark.parametrize("water", [True, None])
def test_oil_that_may_have_reached_water_may_make_a_sheen(water):
    assert advice("diesel", gallons=1, water=water) == both("to_be_safe", "sheen", "diesel")


def test_each_agency_gets_its_strongest_reason():
    assert advice("diesel", gallons=20, water=True) == {
        "massdep": ("likely", "oil_amount", "diesel"),
        "nrc": ("to_be_safe", "sheen", "diesel"),
    }


def test_a_reportable_quantity_counts_from_the_pound_that_reaches_it():
    ammonia = replace(MATERIALS["ammonia"], state_pounds=10)
    reached = ("likely", "reportable_quantity", "ammonia")
    assert advice(ammonia, pounds=100) == both(*reached)
    assert advice(ammonia, pounds=99) == advice(ammonia, pounds=10) == {"massdep": reached}
    assert advice(ammonia, pounds=9.9) == {}


@pytest.mark.parametrize("amount", [{}, {"gallons": 0.001}, {"pounds": 0.001}, {"gallons": 1e6}])
def test_without_the_states_figure_every_hazard_but_oil_is_a_call_to_be_safe(amount):
    for each in catalogue():
        if each.hazard_class.is_urgent and not each.oil:
            assert advice(each.name, **amount)["massdep"][0] == "to_be_safe", each.name


def test_a_federal_quantity_adds_a_call_to_the_state_and_never_spares_one():
    lenient = replace(MATERIALS["ammonia"], state_pounds=500)
    for ammonia in ("ammonia", lenient):
        assert advice(ammonia, pounds=100)["massdep"][:2] == ("to_be_safe", "over_federal_quantity")
    assert advice("ammonia", pounds=99) == {"massdep": ("to_be_safe", "no_state_figure", "ammonia")}


def test_one_material_with_no_state_figure_is_enough_in_a_mixture():
    assert advice("diesel", "antifreeze", gallons=1) == {
        "massdep": ("to_be_safe", "no_state_figure", "antifreeze")
    }


def test_a_call_that_was_likely_stays_watched_and_still_reads_call_to_be_safe():
    facts = {"is_urgent": True, "gallons": 20, "pounds": None, "reached_water": False}
    advised = advise([MATERIALS["antifreeze"]], **facts, agencies=AGENCIES)
    (kept,) = with_earlier(advised, {"massdep": "likely"})
    assert (kept.reason, kept.is_watched, advised[0].is_watched) == ("no_state_figure", True, False)


def test_gallons_and_pounds_convert_by_density():
    assert advice("sulfuric acid", gallons=66)["nrc"][0] == "likely"
    assert "nrc" not in advice("sulfuric acid", gallons=65)
    assert advice("diesel", pounds=71)["massdep"][0] == "likely"
    assert advice("diesel", pounds=70) == {}


def test_an_unknown_amount_is_never_met_with_silence():
    ammonia = replace(MATERIALS["ammonia"], state_pounds=10)
    assert advice(ammonia) == both("to_be_safe", "unknown_amount", "ammonia")
    for material in catalogue():
        if material.hazard_class.is_urgent:
            assert "massdep" in advice(material.name), material.name


@pytest.mark.parametrize("names", [(), ("mud",), ("foam",)])
def test_an_unknown_material_is_never_met_with_silence(names):
    assert advice(*names, gallons=1) == both("to_be_safe", "unknown_material", None)


def test_a_missing_density_or_reportable_quantity_gives_a_call_to_be_safe():
    unweighed = replace(MATERIALS["ammonia"], pounds_per_gallon=None, state_pounds=10)
    assert advice(unweighed, gallons=1) == both("to_be_safe", "reportable_quantity", "ammonia")
    assert advice("paint", gallons=5)["nrc"] == ("to_be_safe", "reportable_quantity", "paint")
    assert "nrc" not in advice("paint", pounds=0.5)


def test_sewage_concerns_the_permit_and_the_public_unless_it_stayed_out_of_the_drains():
    state = {"massdep": ("to_be_safe", "no_state_figure", "sewage")}
    warned = state | {"public": ("to_be_safe", "public_advisory", "sewage")}
    for water, certainty in ((True, "likely"), (None, "to_be_safe")):
        permit = {"epa": (certainty, "sewer_overflow", "sewage")}
        assert advice("sewage", water=water) == warned | permit
    assert advice("sewage", water=False) == state


def test_a_nonhazardous_release_needs_no_call_even_if_staff_lowered_it():
    assert advice("diesel", gallons=500, water=True, urgent=False) == {}
