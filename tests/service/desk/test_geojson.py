"""Releases, complaints and cases for the town's GIS."""

import csv
import io

from service.core.settings import load_town
from service.desk.exports import geojson
from service.places.map_files.reading import read_map, under_a_cap
from service.toolkit.web.access import Role
from tests.support.town import DIESEL, MUD, on_both_databases

LEAVES = "They rake leaves and grass clippings into the catch basin"


def exported(town, path, role=Role.DPW):
    response = town.staff(role=role).client.get(f"/staff/exports/{path}")
    assert (response.status_code, response.mimetype) == (200, "application/geo+json")
    return response


@on_both_databases
def test_a_gis_reads_every_release_with_its_point_or_with_none(town, monkeypatch):
    monkeypatch.setattr(geojson, "_BATCH", 2)
    town.fill_in_form(DIESEL, pin="42.6584,-70.619,12")
    town.fill_in_form(f"{MUD} by São João", "203.0.113.2", pin="42.66,-70.62,900")
    town.report("=5 gallons of gasoline")
    response = exported(town, "releases.geojson")
    read = under_a_cap(read_map, load_town("rockport"), response.data)
    vague, sharp = read.features
    assert (sharp.geometry.x, sharp.geometry.y, read.systems) == (-70.619, 42.6584, ["WGS 84"])
    assert (sharp.fields["POINT_FROM"], sharp.fields["POINT_IS_VAGUE"]) == ("pin", "no")
    assert (vague.fields["POINT_IS_VAGUE"], vague.fields["POINT_ACCURACY_METERS"]) == ("yes", "900")
    assert "São João" in vague.fields["DESCRIPTION"]
    [nowhere] = [each.feature.fields for each in read.left_out]
    assert nowhere["DESCRIPTION"] == "=5 gallons of gasoline"

    newest = response.json["features"][0]
    assert (newest["geometry"], newest["properties"]["gallons"]) == (None, 5)
    assert newest["properties"]["notified_at"].endswith("-05:00")
    sheet = town.staff().client.get("/staff/exports/releases.csv").data.decode("utf-8-sig")
    assert next(csv.reader(io.StringIO(sheet))) == list(newest["properties"])[:-4]
    assert len(exported(town, "releases.geojson?class=hazardous").json["features"]) == 2
    assert exported(town, "releases.geojson?from=2099-01-01").json["features"] == []


def test_complaints_and_cases_are_mapped_and_only_the_desk_learns_who_complained(town):
    said = {"name": "Quill Invented", "phone": "978-555-0177", "pin": "42.6584,-70.619,12"}
    town.browser().open("/complain").submit("Send the complaint", description=LEAVES, **said)
    [complaint] = exported(town, "complaints.geojson").json["features"]
    assert complaint["geometry"]["coordinates"] == [-70.619, 42.6584]
    assert complaint["properties"]["complainant_name"] == "Quill Invented"
    for role in (Role.VIEWER, Role.CONSERVATION, Role.RESPONDER):
        for format in ("geojson", "csv"):
            text = town.staff(role=role).client.get(f"/staff/exports/complaints.{format}").text
            assert "Q-2027-0001" in text and "Quill" not in text and "0177" not in text

    violator = {"name": "Invented Paving", "address": "PO Box 1"}
    case = {"violation": "discharge", "description": LEAVES, "party": violator}
    town.api("POST", "/cases", case | {"location": "The yard"})
    [case] = town.staff("/staff/exports").follow("Cases as GeoJSON").response.json["features"]
    assert (case["geometry"], case["properties"]["violator"]) == (None, "Invented Paving")
    assert town.browser().client.get("/staff/exports/cases.geojson").status_code == 302
    assert town.staff().client.get("/staff/exports/contacts.geojson").status_code == 404
