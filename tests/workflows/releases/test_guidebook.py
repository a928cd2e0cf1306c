"""Every distance, as the page words it, against a separate reading of the book's tables."""

import csv
import re
from collections import defaultdict
from datetime import datetime, timedelta
from itertools import product
from zoneinfo import ZoneInfo

import pytest

from service.releases.stay_back import StayBack
from workflows.releases.guidebook.book import book
from workflows.releases.guidebook.daylight import is_night
from workflows.releases.guidebook.distances import Conditions, distances_for
from workflows.releases.guidebook.identifying import Substance, identify, numbers_in
from workflows.triage import triage
from workflows.triage.catalogue import catalogue

DISTANCE = re.compile(r"[\d./+]+ (?:ft|mi) \([\d.+]+ k?m\)")
WINDS = ("low", "moderate", "high")


@pytest.fixture
def table(shared):
    return lambda name: list(csv.DictReader((shared / "data" / name).read_text().splitlines()))


@pytest.fixture
def shown(town):
    """The words of each element of the panel that has a class, and the headline."""
    source = "{% import 'pages/stay_back/parts.html' as erg %}{{ erg.panel(it) }}"
    page = town.app.jinja_env.from_string(source + '<p class="head">{{ erg.headline(it) }}</p>')

    def show(substance, **conditions):
        now = Conditions(**conditions)
        it = StayBack(2024, [distances_for(substance, now)], now.is_night, [], "no_point", [])
        found = defaultdict(list)
        for _, name, html in re.findall(
            r'<(li|p) class="(?:mb-2 )?([\w-]+)">(.*?)</\1>', page.render(it=it), re.S
        ):
            found[name].append(" ".join(re.sub("<[^>]*>", "", html).split()))
        return found

    return show


def numbered(number):
    (substance,) = identify([], [], triage, numbers=[int(number)])
    return substance


def of_guide(row, *columns):
    return [f"{row[f'{x}_us']} ({row[f'{x}_m']} m)" for x in columns if row[f"{x}_m"]]


def near(row, column):
    return f"{row[f'{column}_ft']} ft ({row[f'{column}_m']} m)"


def far(row, column):
    return f"{row[f'{column}_mi']} mi ({row[f'{column}_km']} km)"


def size(words):
    us, unit, metric, metric_unit = re.sub("[()+]", "", words).split()
    meters = float(metric) * (1000 if metric_unit == "km" else 1)
    return "+" in words, meters, float(us) if unit == "mi" and "/" not in us else 0


def test_every_guide_shows_its_own_figures_and_none_for_a_blank(table, shown):
    rows = table("erg_guide_distances.csv")
    assert {int(row["guide"]) for row in rows} == set(book().guides)
    for row, gallons in product(rows, (55, 55.1, None)):
        page = shown(Substance(name="x", guides=(row["guide"],)), gallons=gallons)
        large = [] if gallons == 55 else of_guide(row, "large_spill")
        assert DISTANCE.findall(page["isolate"][0]) == of_guide(row, "isolate")
        assert f"ERG 2024, guide {row['guide']}, page {row['page']}." in page["isolate"][0]
        assert DISTANCE.findall(page["protect"][0]) == large
        assert DISTANCE.findall(page["head"][0]) == of_guide(row, "isolate") + large
        direction = {"all": "in all directions"}.get(row["large_spill_direction"], "downwind")
        assert not large or direction in page["protect"][0]
        fires = ("fire_isolate", "fire_evacuate", "special_isolate", "special_evacuate")
        assert DISTANCE.findall(" ".join(page["fire"])) == of_guide(row, *fires)
        assert ("isolate" in page["fire"][0]) == bool(row["fire_isolate_m"])
        others = of_guide(row, "isolate", "isolate_solid", "large_spill")
        assert DISTANCE.findall(page["by-guide"][0]) == others
        solid = shown(Substance(name="x, solid", guides=(row["guide"],)))["isolate"][0]
        assert DISTANCE.findall(solid) == of_guide(row, "isolate_solid", "isolate")[:1]


def test_every_id_number_leads_to_all_its_guides(table):
    guides = defaultdict(set)
    for row in table("erg2024_id_to_guide.csv"):
        guides[int(row["idNumber"])].add(row["guideNumber"])
    assert {number: set(numbered(number).guides) for number in book().guides_by_number} == guides


@pytest.mark.slow
def test_every_figure_of_tables_1_and_3_is_shown_as_printed(table, shown):
    guides = {row["guide"]: row for row in table("erg_guide_distances.csv")}
    by_number, containers = defaultdict(list), defaultdict(list)
    for row in table("erg_table1.csv"):
        by_number[row["un_number"]].append(row)
    for row in table("erg_table3.csv"):
        containers[row["un_number"]].append(row)
    assert set(map(int, by_number)) == set(book().table_1)

    def expected(rows, spill, period, in_water):
        holding = [row for row in rows if in_water or row["spilled"] != "water"]
        isolate, protect = [], []
        for row in holding:
            if spill == "large" and row["large_see_table3"]:
                its = containers[row["un_number"]]
                isolate += [near(each, "isolate") for each in its]
                protect += [far(each, f"{period}_{wind}_wind") for each in its for wind in WINDS]
            else:
                isolate.append(near(row, f"{spill}_isolate"))
                protect.append(far(row, f"{spill}_{period}"))
        if all(row["spilled"] == "water" for row in holding):
            guide = guides[rows[0]["guide"][:3]]
            isolate += of_guide(guide, "isolate")
            protect += of_guide(guide, "large_spill") if spill == "large" else []
        return [max(each, key=size) for each in (isolate, protect) if each]

    for number, rows in by_number.items():
        waters = (True, False) if any(row["spilled"] for row in rows) else (True,)
        for spill, period, in_water in product(("small", "large"), ("day", "night"), waters):
            now = {"gallons": 5 if spill == "small" else 500, "is_night": period == "night"}
            page = shown(numbered(number), **now, reached_water=in_water)
            wanted = expected(rows, spill, period, in_water)
            assert DISTANCE.findall(page["isolate"][0] + page["protect"][0]) == wanted, number
            assert DISTANCE.findall(page["head"][0]) == wanted
            assert ("possibly farther" in page["head"][0]) == ("+" in wanted[-1])
        assert DISTANCE.findall(shown(numbered(number))["head"][0]) == expected(
            rows, "large", "night", True
        )
        listed = {
            (re.search(r"page (\d+)", x)[1], *DISTANCE.findall(x)) for x in page["by-table-1"]
        }
        assert listed == {(row["page"], *_zones(row)) for row in rows}
        assert [DISTANCE.findall(each) for each in page["by-table-3"]] == [
            [
                near(row, "isolate"),
                *(far(row, f"{p}_{w}_wind") for p in ("day", "night") for w in WINDS),
            ]
            for row in containers[number]
        ]
        for row, words in zip(containers[number], page["by-table-3"], strict=True):
            assert row["container"].lower() in words
        for row in rows if len({_zones(each) for each in rows}) > 1 else ():
            name = row["name"].partition(" (when")[0]
            own = [each for each in rows if each["name"].partition(" (when")[0] == name]
            substance = Substance(name=name, number=int(number), guides=numbered(number).guides)
            page = shown(substance)
            assert DISTANCE.findall(page["head"][0]) == expected(own, "large", "night", True)
            assert re.search(r"page (\d+)", page["protect"][0])[1] in {x["page"] for x in own}


def _zones(row):
    spills = [each for each in ("small", "large") if row[f"{each}_isolate_m"]]
    zones = (
        (near(row, f"{x}_isolate"), far(row, f"{x}_day"), far(row, f"{x}_night")) for x in spills
    )
    return tuple(each for three in zones for each in three)


def test_each_built_in_material_with_a_number_is_identified_by_its_name():
    for material in catalogue():
        if material.un_number and material.name not in ("refrigerant", "peroxide"):
            (found,) = identify([material], [f"spilled {material.name}"], triage)
            assert [int(each[:3]) for each in found.guides] == [material.guide], material.name


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (
            ["UN1203", "placard says 1017", "un 1005", "NA 1993", "ONU 1830"],
            [1203, 1017, 1005, 1993, 1830],
        ),
        (["UN# 1203.", "UN no. 1017, leaking", "placard number is 1075"], [1203, 1017, 1075]),
        (
            ["1017 Main St", "un 1005 gallons", "na 1203 da rua", "call 978-555-1017", "fun 1203"],
            [],
        ),
        (["UN 1017", "sorry it is 1203 not 1017"], [1203]),
        (["not UN 1017"], []),
    ],
)
def test_only_a_number_that_is_given_as_an_id_counts(texts, numbers):
    assert numbers_in(texts) == numbers


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("red diamond with 1075 on it", [1075]),
        ("the placard on the tank says 1005", [1005]),
        ("tanker with a 1203 placard", [1203]),
        ("1203 on the placard", [1203]),
        ("truck 2014 placard says 1017", [1017]),
        ("no placard on the truck, 2015 Ford", []),
    ],
)
def test_a_placard_is_read_as_people_tell_of_it(text, numbers):
    assert numbers_in([text]) == numbers


def test_in_spanish_un_is_a_word():
    assert numbers_in(["un 1993 Ford", "dice UN 1203"], is_english=False) == [1203]


@pytest.mark.parametrize(
    ("sunrise", "sunset"), [("06-21T05:07", "06-21T20:25"), ("12-21T07:10", "12-21T16:15")]
)
def test_night_runs_from_sunset_to_sunrise_in_boston(sunrise, sunset):
    margin, zone = timedelta(minutes=3), ZoneInfo("America/New_York")
    rise, down = (
        datetime.fromisoformat(f"2027-{x}").replace(tzinfo=zone) for x in (sunrise, sunset)
    )
    moments = (rise - margin, rise + margin, down - margin, down + margin)
    assert [is_night(at, 42.36, -71.06) for at in moments] == [True, False, False, True]
