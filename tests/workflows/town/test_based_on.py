"""A profile of a few lines, on top of another."""

import msgspec
import pytest

from service.core.errors import Refusal
from service.core.settings import doubts_about, load_town

ROCKPORT = load_town("rockport")
BASED = 'based_on = "rockport"\n'


@pytest.fixture
def load(tmp_path):
    def load(text, **others):
        for name, words in {"town": text, **others}.items():
            (tmp_path / f"{name}.toml").write_text(words)
        return load_town(str(tmp_path / "town.toml"))

    return load


def test_three_lines_change_one_phone_number_and_nothing_else(load):
    town = load(BASED + '[bodies.fire]\nphone = "978-555-0142"')
    fire = msgspec.structs.replace(ROCKPORT.bodies["fire"], phone="978-555-0142")
    bodies = ROCKPORT.bodies | {"fire": fire}
    assert town == msgspec.structs.replace(ROCKPORT, based_on="rockport", bodies=bodies)
    assert list(town.bodies) == list(ROCKPORT.bodies) and not doubts_about("town.toml", town)


def test_a_list_takes_the_place_of_the_bases_and_without_removes(load):
    town = load(BASED + 'without = ["wetlands", "bodies.dpw.phone"]\nneighbors = ["Essex"]')
    assert (town.wetlands, town.bodies["dpw"].phone, town.neighbors) == (None, None, ("Essex",))


def test_a_base_may_be_a_file_beside_it_that_has_a_base_of_its_own(load):
    town = load('based_on = "hall.toml"\noffice_opens = 07:00:00', hall=BASED + 'desk = "health"')
    assert (town.name, town.desk, town.office_opens.hour) == ("Rockport", "health", 7)


def test_another_town_inherits_no_phone_or_address_and_is_told_whose_bylaws_it_cites(load):
    town = load(BASED + 'name = "Gloucester"')
    assert not (town.bodies["dpw"].phone or town.offices.court_address or town.neighbors)
    assert town.agencies == ROCKPORT.agencies
    assert "cite the bylaws of Rockport" in doubts_about("town.toml", town)[0]


def test_a_town_in_another_state_is_sent_to_no_office_of_the_bases_state(load):
    town = load(BASED + 'name = "Johnson"\nstate = "VT"')
    assert list(town.agencies) == ["nrc"] and town.state_plane is None


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('based_on = "Rockprot"', "Did you mean `rockport`"),
        ('based_on = "town.toml"', "leads in a circle"),
        ('based_on = "broken.toml"', "In 'broken.toml', which it is based on: On line 1"),
        ("based_on = 3", "must be a name or a path"),
        ('based-on = "rockport"', "Did you mean `based_on`"),
        ('[bodies.fire]\nphone = "911"\n' + BASED, "must come before the first line in square"),
        (BASED + '[bodies.dpw]\nphon = "1"', "`bodies.dpw.phon` is not a key"),
        (BASED + '[bodies.dwp]\nphone = "1"', "`bodies.dwp.name` is missing"),
        (BASED + 'without = ["wetland"]', "Did you mean `wetlands`"),
        (BASED + 'without = "wetlands"', "must be a list"),
        (BASED + 'without = ["bodies.fire"]', "'fire', which is not under"),
    ],
)
def test_a_mistake_is_named(load, text, said):
    with pytest.raises(Refusal, match=said):
        load(text, broken="name = Rockport")
