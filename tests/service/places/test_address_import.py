"""`spillwire import addresses`."""

import pytest

from service.core.errors import Refusal
from service.core.journal import entries
from service.core.journal.records import town_record
from service.places.addresses.gazetteer import current_gazetteer, stored_addresses
from service.places.addresses.importing import import_addresses
from service.places.addresses.matching import match
from service.places.addresses.spelling import words_of
from tests.support.processes import run
from workflows.common.places import meters_between

HEADER = "address,lat,lon\n"
TERN = ("12", "Tern St", 42.65, -70.62)


def load(town, content, **options):
    content = content.encode() if isinstance(content, str) else content
    return import_addresses(town.installation, content, "a test", **options)


def stored(town):
    with town.installation.reading() as tx:
        return stored_addresses(tx)


@pytest.mark.parametrize(
    "content",
    [
        HEADER + '"12 Tern St, Rockport, MA",42.65,-70.62',
        "House Number;Street Name;Latitude;Longitude\n12.0;TERN ST.;42,65;−70,62",
        "street,lat,lng\n12 Tern St Unit 4,42.65,-70.62",
        "ADDR_NUM,FULL_STR,x,y\n12-12,TERN ST UNIT #2,-70.62,42.65",
    ],
)
def test_ordinary_headers_and_spellings_give_the_same_address(town, content):
    load(town, content)
    assert stored(town) == [TERN]


def test_a_stray_letter_joins_the_number_but_a_lettered_street_stays(town):
    rows = ("12,A TERN ST", "14,TERN ST", "1,A WHARF", "0,TERN ST")
    load(town, "number,street,lat,lon\n" + "".join(f"{row},42.65,-70.62\n" for row in rows))
    assert [" ".join(row[:2]) for row in stored(town)] == [
        *(" Tern St", "1 A Wharf", "12A Tern St", "14 Tern St")
    ]


def test_state_plane_meters_become_degrees(town):
    # The system's own origin is at 41° N, 71.5° W, so due north of it the longitude is known.
    load(town, 'address,x,y\n1 Tern St,"200,000","900,000"')
    ((_, _, latitude, longitude),) = stored(town)
    assert (latitude, longitude) == (pytest.approx(42.35, abs=0.002), pytest.approx(-71.5))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (HEADER + "1 Tern St,42.65,-70.62\n2 Tern St,-70.62,42.65", "Row 3: .* look swapped"),
        (HEADER + "1 Tern St,42.65,70.62", "Row 2: .* wrong sign"),
        (HEADER + "1 Tern St,0,0", "Row 2: .* cannot be in Rockport"),
        (HEADER + "1 Tern St,142.65,-70.62", "Row 2: .* cannot be in Rockport"),
        (HEADER + "1 Tern St,nan,-70.62", 'Row 2: The latitude "nan" is not'),
        (HEADER + "1 Tern St,42.65,", "Row 2: The longitude is missing"),
        (HEADER + "12,42.65,-70.62", "Row 2: The street is missing"),
        (HEADER + "1 Elm St,42.65,-70.62\n" * 2 + "2 Elm St,42.65,-72.62", "Row 4: .* km from"),
        ("address,x,y\n1 Tern St,935000,272000", "Row 2: .* look swapped"),
        ("address,x,y\n1 Tern St,892000,3067000", "Row 2: .* in feet.*--crs"),
        ("number,street,lat,lon\n4-Apr,Tern St,42.65,-70.62", "Row 2: .* made a date"),
        ("address,lat\n1 Tern St,42.65", "no column for longitude, or for x and y"),
        ("lat,lon\n42.65,-70.62", "no column for address"),
        (HEADER, "no rows"),
    ],
)
def test_a_bad_file_is_refused_whole_with_its_row_and_cause(town, content, cause):
    with pytest.raises(Refusal, match=cause):
        load(town, content)
    assert stored(town) == []


def test_an_import_adds_and_moves_and_only_removes_when_asked(town):
    load(town, HEADER + "12 Tern St,42.66,-70.62\n14 Tern St,42.66,-70.62")
    assert load(town, HEADER + "12 Tern St,42.65,-70.62").counts["updated"] == 1
    assert len(stored(town)) == 2
    assert load(town, HEADER + "12 Tern Street,42.65,-70.62").counts["unchanged"] == 1
    assert load(town, HEADER + "12 Tern St,42.65,-70.62", replace=True).counts["removed"] == 1
    assert stored(town) == [TERN]
    with town.installation.reading() as tx:
        assert len(entries.read(tx, town_record(tx).id, "addresses_imported")) == 3


@pytest.mark.slow
def test_the_command_counts_what_it_did_or_fails_plainly(environ, tmp_path):
    file = tmp_path / "addresses.csv"
    file.write_text(HEADER + "12 Tern St,42.65,-70.62")
    assert "1 added" in run(environ, "import", "addresses", file).stdout
    missing = run(environ, "import", "addresses", tmp_path / "absent.csv", check=False)
    assert missing.returncode and "absent.csv" in missing.stderr
    assert "Traceback" not in missing.stderr


def test_both_rockport_files_load_as_they_are_and_agree(town, shared):
    first = load(town, (shared / "data/rockport_addresses_state_plane.tsv").read_bytes())
    second = load(town, (shared / "data/rockport_addresses.csv").read_bytes())
    assert list(second.counts.values()) == [0, 0, first.counts["added"], 0]
    assert first.counts["added"] > 3400


def test_no_rockport_address_is_matched_to_another_place(town, shared):
    load(town, (shared / "data/rockport_addresses.csv").read_bytes())
    with town.installation.reading() as tx:
        gazetteer = current_gazetteer(tx)
    unplaced = 0
    for point in (each for each in gazetteer.points if each.number):
        found = match(gazetteer, words_of(point.address)).point
        unplaced += found is None
        here = point.latitude, point.longitude
        assert not found or meters_between((found.latitude, found.longitude), here) <= 150
    assert unplaced <= 10
