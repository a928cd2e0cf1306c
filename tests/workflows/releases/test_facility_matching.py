from dataclasses import replace

import pytest

from workflows.releases.facility_matching import (
    Candidate,
    Clues,
    address_key,
    clear_match,
    name_key,
    near_matches,
)
from workflows.town.profile import FacilityType

REGISTER = [
    Candidate(
        facility_id=id_,
        name_key=name_key(n),
        address_key=address_key(a),
        type=FacilityType.COMMERCIAL,
    )
    for id_, n, a in [
        (1, "Harbor Fuel, Inc.", "12 Main Street"),
        (1, "Old Harbor Oil", ""),
        (2, "Quick Mart", "3 Beach St"),
        (3, "Quick Mart", "80 Granite St"),
        (4, "Net Loft", "5 Wharf Rd"),
        (5, "Sail Loft", "5 Wharf Rd"),
    ]
]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The Harbor Fuel Co., Inc.", "harbor  fuel"),
        ("Conceição & Sons L.L.C.", "Conceicao and Sons"),
        ("Roy\u2019s", "ROYS"),
    ],
)
def test_a_name_is_the_same_however_it_is_written(one, other):
    assert name_key(one) == name_key(other) != ""


def test_an_address_needs_its_number_and_not_its_town():
    assert address_key("12 Main Street, Rockport MA") == address_key("12 main st.") == "12 main st"
    assert address_key("Main St") == address_key("12") == ""


@pytest.mark.parametrize(
    ("clues", "poster", "people", "expected"),
    [
        (Clues(name="harbor fuel"), None, (), 1),
        (Clues(name="Old Harbor Oil"), None, (), 1),
        (Clues(name="Harbor Fuel", location="9 Elm St"), None, (), 1),
        (Clues(name="Harbor Fuel", location="3 Beach St"), None, (), None),
        (Clues(name="Harbour Fuel"), None, (), None),
        (Clues(name="Harbour Fuel", location="12 Main St"), None, (), 1),
        (Clues(name="Acme Paving", location="12 Main St"), 1, (1,), None),
        (Clues(name="Quick Mart"), None, (), None),
        (Clues(name="Quick Mart"), 3, (), 3),
        (Clues(name="Quick Mart", location="3 Beach Street"), 3, (), 2),
        (Clues(location="12 Main St"), None, (), 1),
        (Clues(location="12 Main St", type=FacilityType.RESIDENTIAL), None, (), None),
        (Clues(location="5 Wharf Road"), None, (), None),
        (Clues(location="5 Wharf Road"), 5, (), 5),
        (Clues(location="9 Elm St"), 1, (), None),
        (Clues(), None, (4,), 4),
        (Clues(), None, (4, 5), None),
        (Clues(responsible=False), None, (4,), None),
        (Clues(location="9 Elm St"), None, (4,), None),
        (Clues(location="9 Elm St", responsible=True), None, (4,), 4),
    ],
)
def test_a_match_needs_evidence_for_one_facility_and_none_against(clues, poster, people, expected):
    candidates = [
        replace(each, by_poster=each.facility_id == poster, by_person=each.facility_id in people)
        for each in REGISTER
    ]
    match = clear_match(clues, candidates)
    assert (match and match.facility_id) == expected


def test_near_matches_come_likeliest_first():
    near = near_matches(Clues(name="Quik Mart", location="80 Granite St"), REGISTER)
    assert [each.facility_id for each in near] == [3, 2]
    assert near_matches(Clues(name="Town Bakery"), REGISTER) == []
