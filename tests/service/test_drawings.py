"""Charts, codes and maps, as a page paints them. The village and its parcels are invented."""

import random
import subprocess
import sys

import pytest
import qrcode
import shapely
from bs4 import BeautifulSoup
from flask import render_template_string

from service.drawings.charts import Bar, bar_chart, column_chart
from service.drawings.codes import qr_code
from service.drawings.label_placement import width_of
from service.drawings.maps import Area, Mark, draw_map
from service.places.addresses.importing import import_addresses
from service.places.mapping import town_map

FIGURE = '{% from "pages/drawings.html" import figure %}{{ figure(drawing, caption="Caption") }}'


def point(east, north):
    """So many meters from the village's south-west corner."""
    return 42.65 + north / 111_195, -70.62 + east / 81_785


def plot(west, south, east, north):
    return shapely.box(*point(west, south)[::-1], *point(east, north)[::-1])


def styled(drawing, style):
    return [shape for shape in drawing.shapes if shape.style == style]


def texts(drawing, style):
    return [shape.text for shape in styled(drawing, style)]


@pytest.fixture
def painted(town):
    def paint(drawing):
        with town.app.test_request_context():
            return BeautifulSoup(render_template_string(FIGURE, drawing=drawing), "html.parser")

    return paint


def test_a_chart_on_a_page_has_named_links_a_legend_and_no_markup_of_a_users(painted):
    label = '"><b>Oil</b>'
    chart = bar_chart([Bar(label, {"Late": 2, "<i>": 1}, "/a?b=1&c=2"), Bar("Paint", {})], label)

    page = painted(chart)

    assert (page.svg["role"], page.svg["aria-label"]) == ("group", label)
    assert (page.a["href"], page.a["aria-label"]) == ("/a?b=1&c=2", f"{label}: 3 (Late 2, <i> 1)")
    assert page.select_one("[role=img]")["aria-label"] == "Paint: 0"
    assert [key.text.strip() for key in page.select("li")] == ["Late", "<i>"]
    assert not page.select("b, i, [style], [id], [role=img] a")
    assert "Nothing to show." in painted(column_chart([], "Empty")).text


def test_series_are_stacked_in_proportion_and_differ_by_more_than_color():
    chart = bar_chart([Bar("Oil", {"a": 30, "b": 10})], "Chart")

    [first], [second] = styled(chart, "series-0"), styled(chart, "series-1")

    assert first.width == pytest.approx(3 * second.width)
    assert second.x == pytest.approx(first.x + first.width)
    assert [len(key.swatch) for key in chart.legend] == [1, 2]


@pytest.mark.parametrize(
    ("most", "ticks"),
    [(0, "0 1"), (2, "0 1 2"), (0.3, "0 0.1 0.2 0.3"), (1251, "0 500 1,000 1,500")],
)
def test_an_axis_ends_on_a_round_number(most, ticks):
    assert texts(bar_chart([Bar("Oil", {"a": most})], "Chart"), "tick") == ticks.split()


@pytest.mark.parametrize("count", [1, 5, 12, 13, 37, 120])
@pytest.mark.parametrize("label", ["May 2027", "A very long name of a material " * 9])
def test_columns_and_their_labels_stay_inside_the_chart_and_apart(count, label):
    chart = column_chart([Bar(label, {"a": n + 1}) for n in range(count)], "Chart")

    columns = styled(chart, "series-0")
    labels = [each for each in styled(chart, "tick") if each.anchor == "middle"]

    assert len(columns) == count
    assert all(each.y >= 0 and each.x + each.width <= chart.width for each in columns)
    assert labels
    for row in {each.y for each in labels}:
        edges = [
            each.x + side * width_of(each.text, "tick") / 2
            for each in labels
            for side in (-1, 1)
            if each.y == row
        ]
        assert [0, *edges, chart.width] == pytest.approx(sorted([0, *edges, chart.width]))


def test_what_cannot_be_drawn_is_refused_by_name():
    for cause, draw in {
        "cannot show -1": lambda: Bar("Oil", {"a": -1}),
        "cannot show nan": lambda: Bar("Oil", {"a": float("nan")}),
        "not a latitude": lambda: Mark(95, 0),
        "not 'pink'": lambda: Area(plot(0, 0, 1, 1), "pink"),
        "2,331 bytes": lambda: qr_code("x" * 2332, "Code"),
        "needs a mark": lambda: draw_map([], [], [], "Map"),
    }.items():
        with pytest.raises(ValueError, match=cause):
            draw()


def test_a_code_has_every_module_and_its_quiet_zone():
    expected = qrcode.QRCode(border=4)
    expected.add_data("https://example.org/é")
    code = qr_code("https://example.org/é", "Code")

    dark = shapely.union_all([shapely.Polygon(part) for part in styled(code, "black")[0].parts])

    middles = range(2, code.width, 4)
    drawn = [[bool(shapely.contains_xy(dark, x, y)) for x in middles] for y in middles]
    assert drawn == expected.get_matrix()


def test_north_is_up_and_the_scale_bar_is_true_both_ways():
    here = Mark(*point(0, 0), "focus", "Here")
    away = Mark(*point(30.48, 60.96), "other", "Away")

    drawing = draw_map([here, away], [], [], "Map", around=here)

    spots = {each.title: each for each in styled(drawing, "target")}
    [bar] = styled(drawing, "axis")[0].parts
    length = bar[-1][0] - bar[0][0]
    assert texts(drawing, "label") == ["200 ft"]
    assert spots["Away"].x - spots["Here"].x == pytest.approx(length / 2, rel=0.001)
    assert spots["Here"].y - spots["Away"].y == pytest.approx(length, rel=0.001)


def test_marks_at_one_spot_are_counted_under_the_gravest():
    marks = [Mark(*point(0, 0), style, style, f"/{style}") for style in ("unknown", "hazardous")]

    drawing = draw_map(marks, [], [], "Map")

    [target] = styled(drawing, "target")
    assert (target.title, target.href) == ("hazardous; unknown", "/hazardous")
    assert texts(drawing, "count") == ["2"]


def test_twenty_thousand_marks_make_a_small_map_that_counts_them_all(painted):
    chance = random.Random(1)
    spots = [point(chance.uniform(0, 5000), chance.uniform(0, 5000)) for _ in range(20_000)]

    drawing = draw_map([Mark(*spot, "unknown", "Oil", "/a") for spot in spots], [], [], "Map")

    counts = [int(count.replace(",", "")) for count in texts(drawing, "count")]
    assert sum(counts) + len(styled(drawing, "unknown")) - len(counts) == 20_000
    assert len(str(painted(drawing))) < 100_000


def test_areas_are_clipped_keep_their_holes_and_are_in_the_legend_only_if_seen(painted):
    pipe = shapely.LineString([point(-9000, 10)[::-1], point(9000, 10)[::-1]])
    areas = [
        Area(plot(0, 0, 60, 60), "subject", "18-99"),
        Area(plot(-9000, -9000, 9000, 9000) - plot(10, 10, 50, 50), "resource"),
        Area(shapely.GeometryCollection([pipe, shapely.Point(point(5, 5)[::-1])]), "drain"),
        Area(plot(5000, 0, 5010, 10), "buffer"),
        Area(shapely.Polygon(), "parcel"),
    ]

    drawing = draw_map([], areas, [], "Map", legend={"subject": "The lot"})

    [marsh] = styled(drawing, "resource")
    assert len(marsh.parts) == 2
    assert all(-5 < x < 405 and -5 < y < drawing.height for x, y in marsh.parts[0])
    assert {each.kind for each in styled(drawing, "drain")} == {"path", "circle"}
    assert texts(drawing, "name") == ["18-99"]
    keys = [key.text.strip() for key in painted(drawing).select("li")]
    assert keys == ["Storm drain", "The lot", "Resource area"]


def test_a_town_map_names_streets_and_close_up_numbers_houses(town, painted):
    here = Mark(*point(210, 20), "focus")
    rows = [
        "{},{},{},{}".format(n, name, *point(40 * n, north))
        for name, north in (("MAIN ST", 0), ("GALE AVE", 2000))
        for n in range(1, 31)
    ]
    with town.installation.writing() as tx:
        assert town_map(tx, [], "Map", around=here) is None
    import_addresses(town.installation, "\n".join(["number,street,lat,lon", *rows]).encode(), "a")
    with town.installation.reading() as tx:
        assert town_map(tx, [], "Map") is None
        close = town_map(tx, [], "Map", around=here)
        whole = town_map(tx, [here, Mark(34, -118)], "Map")

    assert texts(close, "street") == ["Main St"]
    assert "8" in texts(close, "number")
    assert styled(close, "focus")
    assert painted(close).svg["role"] == "img"
    assert (sorted(texts(whole, "street")), texts(whole, "number")) == (["Gale Ave", "Main St"], [])
    assert "1 more lies beyond the edge" in painted(whole).text


def test_importing_the_drawings_loads_no_heavy_library():
    check = (
        "import sys, service.drawings.maps, service.drawings.codes, service.toolkit.pdf.builder;"
        "sys.exit(bool({'shapely', 'numpy', 'qrcode', 'PIL'} & set(sys.modules)))"
    )

    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
