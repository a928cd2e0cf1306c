from importlib.resources import files

import pytest

from workflows.town import ProfileError, parse_profile

PROFILES = files("workflows") / "towns"
ROCKPORT = (PROFILES / "rockport.toml").read_text(encoding="utf-8")
TOWN = parse_profile(ROCKPORT)


@pytest.mark.parametrize("name", sorted(profile.name for profile in PROFILES.iterdir()))
def test_every_shipped_profile_owes_something_to_someone(name):
    assert parse_profile((PROFILES / name).read_text(encoding="utf-8")).required_bodies


def test_rockport_must_be_able_to_reach_five_bodies():
    assert set(TOWN.required_bodies) == {"fire", "fire_chief", "police", "dpw", "select_board"}


def test_the_confirmation_goes_to_the_select_board_dpw_and_the_fire_chief():
    assert set(TOWN.confirmation.to) == {"select_board", "dpw", "fire_chief"}


def test_whatever_goes_to_fire_goes_once_to_the_fire_chief():
    assert TOWN.with_copies(["fire", "dpw", "fire_chief"]) == ("fire", "fire_chief", "dpw")
    assert TOWN.with_copies(["fire_chief"]) == ("fire_chief",)


def test_a_body_that_the_profile_has_dropped_can_still_be_named():
    assert TOWN.body_name("tree_warden") == "tree_warden"
    assert TOWN.with_copies(["tree_warden"]) == ("tree_warden",)


@pytest.mark.parametrize(
    ("right", "wrong", "named"),
    [
        ('name = "Rockport"', "name = Rockport", "line"),
        ('name = "Rockport"', "", "name"),
        ('state = "MA"', 'state = "ZZ"', "`state`.*ZZ"),
        ("America/New_York", "America/Rockport", "`time_zone`.*America/Rockport"),
        ("America/New_York", "", "`time_zone`"),
        ('desk = "dpw"', 'desk = "dwp"', "`desk`.*dwp"),
        ('copy_to = ["fire_chief"]', 'copy_to = ["chief"]', "bodies.fire.copy_to.*chief"),
        ('to = ["fire", "police",', 'to = ["fire", "polise",', "immediate_notice.to.*polise"),
        ('to = ["select_board", "dpw", "fire"]', "to = []", "routine_notice.to"),
        ("send_at = 08:00:00", 'send_at = "morning"', "routine_notice.send_at"),
        ("at_once_in_office_hours", "at_once_in_ofice_hours", "at_once_in_ofice_hours"),
        ("business_days = 3", "business_days = 0", "confirmation.business_days"),
        ("business_days = 3", 'business_days = "three"', "confirmation.business_days"),
        ('["phone", "fax",', '["telegram", "fax",', "telegram.*confirmation.required_after"),
        ('["commercial",', '["comercial",', "comercial.*retention.facility_types"),
    ],
)
def test_a_mistake_in_a_profile_is_named(right, wrong, named):
    assert right in ROCKPORT
    with pytest.raises(ProfileError, match=named):
        parse_profile(ROCKPORT.replace(right, wrong, 1))
