# ruff: noqa: E501
import codecs
from importlib.resources import files

import msgspec
import pytest

from service.core.errors import Refusal
from service.core.settings import load_town
from workflows.releases.duties import alerted_bodies
from workflows.town.profile import Terms
from workflows.town.toml_reader import ProfileError
from workflows.town.validation import doubts, parse_profile

PROFILES = files("workflows") / "towns"
ROCKPORT = (PROFILES / "rockport.toml").read_text(encoding="utf-8")
TOWN = parse_profile(ROCKPORT)


@pytest.mark.parametrize("name", sorted(profile.name for profile in PROFILES.iterdir()))
def test_every_shipped_profile_passes_the_checks_of_a_towns_own_file(name):
    assert doubts(load_town(str(PROFILES / name))) == []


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


def test_a_body_made_required_and_left_among_the_courtesies_is_alerted_once():
    town = parse_profile(
        ROCKPORT.replace('to = ["fire", "police",', 'to = ["health", "fire", "police",')
    )
    assert alerted_bodies(True, town.terms).count("health") == 1


def test_terms_stored_before_a_profile_could_count_from_the_release_count_from_the_notice():
    stored = msgspec.to_builtins(TOWN.terms)
    del stored["agencies"], stored["confirmation"]["counts_from"]
    assert not msgspec.convert(stored, Terms).confirmation.is_from_release


def holidays(lines):
    return "[audits]", f"[holidays]\n{lines}\n[audits]"


MISTAKES = [
    # The file
    ('name = "Rockport"', "name = Rockport", "line 5, `name = Rockport` has words that are not in quotes"),
    ('name = "Rockport"', "name = “Rockport”", "line 5, `name = “Rockport”` has curly quotes"),
    ('name = "Rockport"', 'name = "Rockport”', "has curly quotes"),
    ('["fire", "police"]', '["fire”, “police"]', "It has curly quotes"),
    ('state = "MA"', 'state\u00a0= "MA"', "has an invisible character"),
    ('state = "MA"', 'state = "MA"\nstate = "NH"', "line 7, `state = \"NH\"` repeats a key"),
    ("office_opens = 08:00:00", "office_opens = 8:00 AM", "not written like 08:00:00"),
    ("hours = false", "hours = False", "must say true or false"),
    ('offense = "300"', "offense = $300", 'not written like "100.00"'),
    # Keys
    ('name = "Rockport"', "", "`name` is missing"),
    ("in_office_hours", "in_ofice_hours", "`routine_notice.at_once_in_ofice_hours` is not a key. Did you mean `at_once_in_office_hours`?"),
    ("[confirmation]", "[confirmaton]", "`confirmaton` is not a key. Did you mean `confirmation`?"),
    ("copy_to =", "copyto =", "`bodies.fire.copyto` is not a key. Did you mean `copy_to`?"),
    ("\nconnection =", "\nconection =", "`enforcement.violations.conection` is not a key. Did you mean `connection`?"),
    ("letters.P]", "letters.Q]", '`exemptions.letters.Q` is not a key. It can be one of "A"'),
    # Values
    ("business_days = 3", "business_days = 0", "`confirmation.business_days` must be a whole number from 1 to 366"),
    ("business_days = 3", 'business_days = "3"', 'without quotes, not "3"'),
    ('from = "notice"', 'from = "spill"', '`confirmation.counts_from` must be one of "notice", "release", not "spill"'),
    ("send_at = 08:00:00", 'send_at = "morning"', "`routine_notice.send_at` must be a local time"),
    ('to = ["select_board", "dpw", "fire"]', "to = []", "`routine_notice.to` must be a list of one or more"),
    ('to = ["select_board", "dpw", "fire"]', 'to = "dpw"', "`routine_notice.to` must be a list"),
    ('["phone", "fax",', '["phone", "telegram",', "`confirmation.required_after[1]` must be one of"),
    ("within_hours = 2\n", "within_hours = 2.5\n", "`agencies.massdep.within_hours` must be a whole number"),
    ('phone = "911"', "phone = 911", "`dispatch_phone` must be words in quotes"),
    ("={query}", "=", "`map_search_url` must be an https:// address with {query}"),
    # Where it is
    ('state = "MA"', 'state = "ZZ"', "`state`: 'ZZ' is not a US state's code"),
    ('state = "MA"', 'state = "ma"', "Did you mean `MA`?"),
    ("America/New_York", "America/NewYork", "`time_zone`: 'America/NewYork' is not a time zone. Did you mean `America/New_York`?"),
    ("America/New_York", "", "`time_zone`: '' is not a time zone"),
    (*holidays('open_on = ["Patriots Day"]'), "`holidays.open_on`: 'Patriots Day' is not a holiday in MA. Did you mean `Patriots' Day`?"),
    (*holidays('own = [{name = "Leap", on = "February 29"}]'), "`holidays.own[0].on` must be a day of every year"),
    # Bodies
    ('desk = "dpw"', 'desk = "dwp"', "`desk` names 'dwp', which is not under [bodies]"),
    ('["fire_chief"]', '["chief"]', "`bodies.fire.copy_to` names 'chief'"),
    ('to = ["fire", "police",', 'to = ["fire", "polise",', "`immediate_notice.to` names 'polise', which is not under [bodies]. Did you mean `police`?"),
    ('protest_to = "select_board"', 'protest_to = "council"', "`enforcement.costs.protest_to` names 'council'"),
    # Contradictions
    ("\nconnection =", "\nwetland_altered =", "`enforcement.violations.wetland_altered` belongs to the wetlands"),
    ("newspaper_business_days = 5", "newspaper_business_days = 20", "so no hearing could open in time"),
    ('needs = "dye"', 'needs = "pool"', "In `exemptions`, two letters have the same `needs`"),
    # Money
    ('"200", "300"]', '"200", "$1,000"]', "`enforcement.tickets.ladder[2]` must be a number in quotes"),
    ('"200", "300"]', '"200", "-300"]', "`enforcement.tickets.ladder` must be zero or more"),
    ('"200", "300"]', '"20", "300"]', "`enforcement.tickets.ladder` goes down"),
    ('offense = "300"', 'offense = "300.005"', "`enforcement.criminal.most_per_offense` must be whole cents"),
    ('offense = "300"', 'offense = "1e40"', "under a billion dollars"),
    ('offense = "300"', 'offense = "NaN"', "`enforcement.criminal.most_per_offense` must be zero or more"),
    ('percent = "14"', 'percent = "1400"', "`enforcement.costs.interest_percent` is over 100"),
    ("days_in_year = 365", "days_in_year = 36", "`enforcement.costs.days_in_year` must be from 360"),
]  # fmt: skip
DOUBTS = [
    ('name = "Rockport"', 'name = " "', "`name` is blank"),
    ("send_at = 08:00:00", 'send_at = "08:00:00Z"', "`routine_notice.send_at` must be a local time"),
    ('phone = "911"', 'phone = "dispatch"', "`dispatch_phone`: 'dispatch' is not a number"),
    ("America/New_York", "EST", "`time_zone`: 'EST' never changes for summer"),
    ("EPSG:26986", "EPSG:269860", "`state_plane`: 'EPSG:269860' is no coordinate system"),
    ("EPSG:26986", "EPSG:4326", "`state_plane`: 'EPSG:4326' is WGS 84, which is not a projected"),
    ('state = "MA"', 'state = "OH"', "Massachusetts Mainland, which is not for the `state` of OH"),
    ('to = ["fire", "police",', 'to = ["fire", "fire", "police",', "`immediate_notice.to` names 'fire' twice"),
    ('"Police Dept", "PD"', '"FD"', "`bodies.police` and `bodies.fire` are both called 'FD'"),
    ('to = ["fire", "police",', 'to = ["fire",', "`escalation.must_acknowledge` names 'police', which is never paged"),
    ('lead = "fire"', 'lead = "health"', "`escalation.lead` is 'health', which is not in `immediate_notice.to`"),
    ('lead = "fire"', 'lead = "select_board"', "not in `escalation.must_acknowledge`"),
    ("closes = 16:00:00", "closes = 04:00:00", "`office_closes`, 04:00:00, is not after `office_opens`"),
    ('["Gloucester",', '["rockport",', "`neighbors` names Rockport itself"),
    ("sewer_overflow = true", "", "`agencies.epa` would never be shown"),
    ("\noil_gallons = 10", "\noil_gallons = -10", "`agencies.massdep.oil_gallons` must be zero or more"),
]  # fmt: skip


@pytest.fixture
def load(tmp_path):
    def saved_as(content):
        (path := tmp_path / "town.toml").write_bytes(content)
        return load_town(str(path))

    return saved_as


@pytest.mark.parametrize(
    ("right", "wrong", "named"), MISTAKES, ids=[row[1][:40] for row in MISTAKES]
)
def test_a_mistake_in_a_profile_is_named(load, right, wrong, named):
    assert right in ROCKPORT
    with pytest.raises(Refusal) as refused:
        load(ROCKPORT.replace(right, wrong, 1).encode())
    assert named in str(refused.value)


@pytest.mark.parametrize(("right", "wrong", "named"), DOUBTS, ids=[row[1][:40] for row in DOUBTS])
def test_what_an_earlier_release_started_with_is_named_and_still_starts(load, right, wrong, named):
    assert named in " ".join(doubts(load(ROCKPORT.replace(right, wrong, 1).encode())))


def test_mistakes_are_named_together_and_a_misspelt_key_is_not_also_missing():
    with pytest.raises(ProfileError) as refused:
        parse_profile(
            ROCKPORT.replace("time_zone", "timezone").replace("repeats = 2", "repeats = -1")
        )
    assert str(refused.value) == (
        "`timezone` is not a key. Did you mean `time_zone`? "
        "`escalation.repeats` must be a whole number from 0 to 20, without quotes, not -1."
    )


WINDOWS = ROCKPORT.replace("\n", "\r\n")
SAVED = {
    "with a BOM": WINDOWS.encode("utf-8-sig"),
    "Unicode": codecs.BOM_UTF16_LE + WINDOWS.encode("utf-16-le"),
    "Unicode big endian": codecs.BOM_UTF16_BE + WINDOWS.encode("utf-16-be"),
    "ANSI": WINDOWS.encode("cp1252"),
    "returns alone": ROCKPORT.replace("\n", "\r").encode(),
}
UNREADABLE = {
    "It is empty": b"",
    "a word processor's document": b"{\\rtf1\\ansi name = 1}",
    "not all in one encoding": WINDOWS.encode("utf-16-le"),
    "never closed": b'neighbors = ["Essex",',
}


@pytest.mark.parametrize("way", SAVED)
def test_a_profile_reads_the_same_however_an_editor_saved_it(load, way):
    assert load(SAVED[way]) == TOWN


@pytest.mark.parametrize("cause", UNREADABLE)
def test_a_file_that_is_no_profile_is_refused_with_the_cause(load, cause):
    with pytest.raises(Refusal, match=cause):
        load(UNREADABLE[cause])
