"""How far to stay back, on the page behind Fire's link."""

import pytest

from tests.support.imports import import_table
from tests.support.town import MUD, assert_says, link_in

UNIDENTIFIED = ("Unidentified material", "Isolate 330 ft (100 m)", "ERG 2024, guide 111, page 152")


def page_for(town, description, **fields):
    town.report(description, **fields)
    return town.browser().open(link_in(town.fire.texts()[-1].body))


def erg(page):
    return page.open(page.url).section(".erg")


def test_the_distances_follow_the_amount_and_the_material(town):
    page = page_for(town, "20 gal of diesel spilled")
    assert_says(erg(page), "Isolate 150 ft (50 m)", "guide 128, page 186", "Small spill")
    assert "evacuat" not in page.section(".headline-danger")
    town.reporter.text("it is more like 200 gallons")
    assert_says(erg(page), "Then consider evacuating 1000 ft (300 m) downwind", "Large spill")
    town.staff("/staff/releases/R-2027-0001/correct").submit(
        "Save the correction", materials="diesel\npropane", reason="Seen on site"
    )
    assert_says(erg(page), "the largest distance governs")
    assert "Stay back 330 ft (100 m): propane; consider evacuating 1/2 mi (800 m)" in page.text


def test_chlorine_goes_by_the_sun_and_a_large_spill_by_table_3(town):
    page = page_for(town, "2 gallons of chlorine leaking")
    assert_says(erg(page), "Isolate 200 ft (60 m)", "protect people 0.2 mi (0.3 km)", "page 290")
    town.set_time("2027-03-02T17:40")
    assert_says(erg(page), "protect people 0.9 mi (1.5 km)", "Night")
    page = page_for(town, "chlorine leaking", location="3 Pier Ave")
    assert_says(erg(page), "Isolate 3000 ft (1000 m)", "7.0+ mi (11.0+ km), possibly farther")


@pytest.mark.parametrize(
    ("description", "why"),
    [
        ("something is leaking from a drum", "Nobody has said"),
        ("some chemical is leaking", "Nobody has said"),
        ("chlorene leak", "a guess at the spelling"),
        ("strong smell of gas", "“gas” may mean gasoline"),
        ("acid spilled", "no ID number"),
        ("a leak that smells like ammonia", "only thinks"),
        ("drum leaking, UN 4999", "no ID number 4999"),
    ],
)
def test_a_guess_shows_guide_111(town, description, why):
    page = page_for(town, description)
    assert_says(erg(page), *UNIDENTIFIED, why)
    assert "Stay back 330 ft (100 m): unidentified material." in page.text


def test_a_placard_from_the_reporter_or_the_scene_identifies_it(town):
    page = page_for(town, "tanker leaking fuel, placard 1203")
    assert "150 ft (50 m): UN 1203 (such as gasoline); consider evacuating 1000 ft" in page.text
    page = page_for(town, "a cylinder is leaking", location="3 Pier Ave")
    page.submit("Save the note", note="Label reads UN1005")
    assert_says(erg(page), "UN 1005", "Table 3")
    town.staff("/staff/releases/R-2027-0002/correct").submit(
        "Save the correction", materials="propane", reason="The label was old"
    )
    assert_says(erg(page), "propane, UN 1075", "UN 1005 was given earlier")
    assert "Table 3" not in erg(page)


def test_a_placard_alone_heads_the_page_and_gives_fire_its_guide(town):
    town.report("tanker rolled over and is leaking, the placard number is 1017")
    text = town.fire.expect_text("ERG guide 124.")
    assert town.browser().open(link_in(text.body)).section("h1") == "UN 1017 (such as chlorine)"


@pytest.mark.parametrize("way", ["reporter", "text", "page"])
def test_a_placard_that_is_read_later_is_sent_to_those_who_have_answered(town, way):
    town.report()
    page = town.browser().open(link_in(town.police.texts()[-1].body))
    town.everyone_acknowledges()
    tell = {
        "reporter": town.reporter.text,
        "text": town.police.text,
        "page": lambda words: page.submit("Save the note", note=words),
    }[way]
    tell("the placard says 1017, driver is rude")
    update = town.fire.expect_text("UPDATE", "1017", "ERG guide 124 (UN 1017); 128 (diesel)")
    assert ("rude" in update.body) == (way == "reporter")
    tell("yes, placard 1017")
    town.advance(minutes=2)
    assert not town.fire.texts()


def test_the_first_screen_marks_a_guess_and_says_why_a_named_material_is_unidentified(town):
    page = page_for(town, "strong smell of gas")
    assert page.section("h1") == "Possibly gasoline"
    assert "That it is gasoline is a guess." in page.section(".headline-danger")
    page = page_for(town, "motor oil and antifreeze spilled", location="3 Pier Ave")
    assert page.section("h1") == "Motor oil, antifreeze"
    assert "No guide is listed for motor oil." in page.section(".headline-danger")
    assert erg(page).count("Isolate 330 ft") == 1
    assert_says(erg(page), "reported as motor oil", "reported as antifreeze")


def test_more_than_a_small_amount_is_a_large_spill(town):
    assert "Taken as a large" in erg(page_for(town, "more than 50 gallons of gasoline spilled"))


def test_the_amount_of_one_material_does_not_make_another_small(town):
    page = page_for(town, "chlorine leaking and 20 gal of diesel")
    assert_says(erg(page), "Isolate 3000 ft (1000 m)", "Taken as a large", "Small spill: 55")
    page = page_for(town, "diesel and gasoline spilled, 5 gallons in all", location="3 Pier Ave")
    assert "Taken as a large" not in erg(page)


def test_a_harmless_release_has_no_distance(town):
    town.report(MUD)
    assert "Stay back" not in town.staff("/staff/releases/R-2027-0001/scene").text


def test_a_towns_own_list_gives_distances(town):
    listing = (
        "name,UN number,guide\nZapitol,1092,\nGrimex,,154\nBoron trifluoride,,\npaint,1263,128"
    )
    import_table("materials", town.installation, listing.encode(), "a test")
    for number, (name, words) in enumerate(
        [
            ("Zapitol", "Isolate 300 ft (100 m)"),
            ("Grimex", "guide 154, page 238"),
            ("boron trifluoride", "Table 1, page 290"),
            ("paint", "guide 128"),
            ("whitewash", "guide 111"),
        ]
    ):
        assert words in erg(page_for(town, f"5 gal of {name} spilled", location=f"{number} Elm St"))


@pytest.mark.slow
def test_with_the_books_whole_index_loaded_an_everyday_word_is_still_no_material(town, shared):
    names = (shared / "data" / "erg2024_names.csv").read_bytes()
    import_table("materials", town.installation, names, "a test")
    for word in ("hay", "straw", "cotton", "air", "fish meal", "water", "lithium"):
        reference = town.report(f"{word} spilled on the road", hazard="hazardous")["reference"]
        assert_says(town.staff(f"/staff/releases/{reference}/scene").section(".erg"), *UNIDENTIFIED)
    reference = town.report("5 gal of allyl alcohol spilled")["reference"]
    assert "UN 1098" in town.staff(f"/staff/releases/{reference}/scene").section(".erg")


def test_the_addresses_inside_the_circle_are_listed(town):
    assert "loaded no addresses" in erg(page_for(town, "5 gal of diesel spilled"))
    # Invented, 22 m apart.
    rows = [f"{n},Elm St,{42.65 + n * 0.0002},-70.62" for n in range(1, 41)]
    listing = "\n".join(["number,street,latitude,longitude", *rows])
    import_table("addresses", town.installation, listing.encode(), "a test")
    page = page_for(town, "5 gal of gasoline spilled", location="10 Elm St")
    assert page.section(".erg-addresses") == (
        "5 listed addresses within 150 ft (50 m): "
        "8 Elm St, 9 Elm St, 10 Elm St, 11 Elm St, 12 Elm St"
    )
    page = page_for(town, "propane leaking", location="30 Elm St")
    assert page.section(".erg-addresses summary") == "9 listed addresses within 330 ft (100 m)"
    page = page_for(town, "kerosene leaking", location="by the big rock")
    assert "point is not known" in page.section(".erg-addresses")
