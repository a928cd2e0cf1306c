"""The yearly report opens with one page, whose figures are all the appendix's."""

import re
from dataclasses import replace
from decimal import Decimal
from io import BytesIO

import pytest
from pypdf import PdfReader

from service.desk.statistics import sections
from service.drawings.maps import Mark
from service.places.addresses.importing import import_addresses
from tests.support.town import MUD, assert_says

#: Digits, with any separators inside them.
NUMBER = re.compile(r"\d(?:[\d,.]*\d)?")


def first_page(desk):
    pdf = PdfReader(BytesIO(desk.open("/staff/reports/report.pdf").response.data))
    first, second = (" ".join(each.extract_text().split()) for each in pdf.pages[:2])
    assert second.startswith("Appendix")
    return first


def test_an_empty_year_has_its_one_page_and_claims_nothing(town):
    desk = town.staff("/staff/reports")
    assert "No spill is on record" in desk.section("#front") and "%" not in desk.section("#front")
    assert "No spill is on record" in first_page(desk)


def test_the_first_page_has_few_figures_and_each_leads_to_its_records(town):
    town.report(reached_water=True)
    town.report(MUD)
    desk = town.staff("/staff/reports")
    said = "Of 2 reported, 1 was oil", "came to 20 gal", "For 1 the amount", "Spills by month"
    assert_says(desk.section("#front"), *said)
    assert not desk.page.select("main table")
    assert len(NUMBER.findall(desk.section("#front .facts"))) < 10
    desk.open(desk.page.select("#front .headlines a")[1]["href"])
    assert "R-2027-0001" in desk.text and "R-2027-0002" not in desk.text
    assert_says(first_page(desk), *said)


@pytest.mark.slow
def test_the_first_page_names_a_street_only_if_it_had_more_than_any_other(town):
    rows = b"address,lat,lon\n1 Elm St,42.65,-70.62\n1 Oak St,42.66,-70.61\n"
    import_addresses(town.installation, rows, "a test")
    said = []
    for place in ("1 Elm St", "1 Elm St", "1 Oak St", "1 Oak St"):
        town.report(f"{MUD}, load {len(said)}", location=place)
        facts = town.staff("/staff/reports").section("#front .facts")
        said.append(re.findall(r"(\w+) \w+ had the most of any street: (\d)", facts))
    assert said == [[], [("Elm", "2")], [("Elm", "2")], []]


def test_a_year_with_much_of_everything_is_still_one_page_of_the_appendixs_figures(
    town, monkeypatch
):
    given = set()

    def swollen(figure):
        given.add(value := 10_000 + len(given))
        return replace(figure, value=Decimal(value) if figure.unit == "dollars" else value)

    def busy(build):
        def build_busy(tx, period):
            section = build(tx, period)
            for cells in (section.headlines, *(r.cells for t in section.tables for r in t.rows)):
                cells |= {key: swollen(figure) for key, figure in cells.items()}
            return replace(section, tables=[mapped(table) for table in section.tables])

        return build_busy

    def mapped(table):
        classes = ("hazardous", "unknown", "nonhazardous")
        marks = [Mark(42.6 + n / 4000, -70.6 + n % 17 / 900, classes[n % 3]) for n in range(400)]
        return replace(table, marks=marks) if table.key == "streets" else table

    import_addresses(town.installation, b"address,lat,lon\n1 Elm St,42.65,-70.62\n", "a test")
    for material in ("diesel", "gasoline", "paint", "sewage", "bleach", "sand"):
        town.report(f"20 gal of {material} in the drain", location="1 Elm St")
    for key, build in sections.SECTIONS.items():
        monkeypatch.setitem(sections.SECTIONS, key, busy(build))
    desk = town.staff("/staff/reports")
    words = desk.section("#front .facts").replace("within 5 minutes", "")
    numbers = [Decimal(each.replace(",", "")) for each in NUMBER.findall(words)]
    assert len(numbers) > 20 and set(numbers) <= given
    assert_says(first_page(desk), "Fines", "never told", "most often", "Where they were")
