import csv
import json
from collections import defaultdict

import pytest
from click.testing import CliRunner

from service.app.cli.imports import materials as command
from service.core.errors import Refusal
from service.core.journal import entries
from service.core.journal.records import town_record
from service.materials.reading import materials_named, read
from service.toolkit.spreadsheets.reading import folded
from tests.support.imports import import_materials, read_listing
from tests.support.town import on_both_databases
from workflows.triage import triage
from workflows.triage.catalogue import catalogue

HEADER = "name,class,aliases,UN number,guide,reportable quantity,density"
ZORBEX = "Zorbex 40,hazardous,zorb; brine blocker,1760,154,100,9.5"


def content(*rows, header=HEADER):
    return "\n".join([header, *rows]).encode()


def load(town, *rows, header=HEADER, **options):
    return import_materials(
        town.installation, read_listing(content(*rows, header=header)), "clerk", **options
    )


def reading(town, text):
    with town.installation.reading() as tx:
        return read(tx, text)


def material_in(town, text):
    with town.installation.reading() as tx:
        return materials_named(tx, read(tx, text).materials)[0]


def facts(material):
    return (
        material.un_number,
        material.guide,
        material.reportable_pounds,
        material.pounds_per_gallon,
    )


def rows_of(shared, name):
    return list(csv.DictReader((shared / "data" / name).read_text("utf-8-sig").splitlines()))


@on_both_databases
def test_a_listed_material_is_recognised_by_any_name_with_its_facts(town):
    assert reading(town, "spilled zorb").hazard_class == "unknown"
    load(town, ZORBEX)
    for text in ("spilled ZORBEX-40", "spilled zorb", "2 gal of brine blocker in the drain"):
        assert reading(town, text).hazard_class == "hazardous"
        assert facts(material_in(town, text)) == (1760, 154, 100, 9.5)


@on_both_databases
def test_an_import_is_journalled_and_repeating_it_changes_nothing(town):
    assert load(town, ZORBEX).counts["added"] == 1
    assert load(town, ZORBEX).counts["unchanged"] == 1
    with town.installation.reading() as tx:
        kinds = [line.kind for line in entries.read(tx, town_record(tx).id)]
    assert kinds.count("materials_imported") == 1


def test_a_running_service_sees_what_the_command_imports(town, tmp_path):
    reading(town, "spilled zorb")
    (tmp_path / "list.csv").write_bytes(content(ZORBEX, "Hay"))
    result = CliRunner().invoke(command, [str(tmp_path / "list.csv")], env=town.environ)
    assert result.stdout == "Materials: 2 added, 0 updated, 0 unchanged, 0 removed.\n"
    assert '"Hay"' in result.stderr
    assert reading(town, "spilled zorb").materials == ("Zorbex 40",)


def test_a_second_file_adds_facts_and_replace_forgets_the_first(town):
    load(town, "Zorbex,,zorb,1760,154", "Quellite")
    assert load(town, "Zorbex,10", header="name,rq").counts["updated"] == 1
    assert facts(material_in(town, "spilled zorb")) == (1760, 154, 10, None)
    assert load(town, "Zorbex,,zorb,1760,154,10", replace=True).counts["removed"] == 1
    assert reading(town, "spilled quellite").hazard_class == "unknown"


def test_a_town_can_name_a_harmless_material_and_raise_a_built_in_one(town):
    load(town, "Quellite,Non-Hazardous", "road salt,hazardous")
    assert reading(town, "spilled quellite").hazard_class == "nonhazardous"
    assert reading(town, "spilled quellite and diesel").hazard_class == "hazardous"
    assert reading(town, "spilled road salt").hazard_class == "hazardous"


def test_a_list_never_makes_a_built_in_hazard_harmless(town):
    done = load(town, "diesel,nonhazardous", "green diesel,unknown", "Quellite,harmless,bleach")
    assert done.warnings[0].endswith('that they name: "diesel", "green diesel", "bleach".')
    for name in ("diesel", "green diesel", "bleach"):
        assert reading(town, f"spilled {name}").hazard_class == "hazardous"
        assert material_in(town, f"spilled {name}").hazard_class == "hazardous"


def test_a_list_cannot_take_over_the_words_that_triage_reads_by(town):
    load(town, "Quellite,nonhazardous,spilled; drain")
    assert reading(town, "spilled into the drain") == triage("spilled into the drain")


def test_a_reportable_quantity_can_be_lowered_but_not_raised(town):
    load(town, "Ammonia,10", "Chlorine,5000", header="name,rq")
    assert material_in(town, "ammonia leak").reportable_pounds == 10
    assert material_in(town, "chlorine leak").reportable_pounds == 10


def test_facts_for_one_alias_do_not_spread_to_its_heading(town):
    load(town, "Paraquat,10", header="name,rq")
    assert material_in(town, "spilled paraquat").reportable_pounds == 10
    assert material_in(town, "spilled roundup").reportable_pounds is None


def test_a_listed_oil_or_sewage_keeps_its_own_rule(town):
    load(town, "Shale oil", "Digested sewage", "Oil gas")
    assert material_in(town, "spilled shale oil").oil == "petroleum"
    assert material_in(town, "spilled digested sewage").is_sewage
    assert reading(town, "spilled oil, gas").materials == ("oil", "gasoline")


def test_cells_are_read_as_people_write_them():
    rows = ('Zorbex ¢,8,"2,4-Z, zorb",UN1760,154P,"1,000 lbs","9,5"', "Quellite,,n/a,0,-,10 (4.54)")
    zorbex, quellite = read_listing(content(*rows)).materials
    assert (zorbex.name, zorbex.aliases) == ("Zorbex", ["2,4-Z", "zorb"])
    assert facts(zorbex) == (1760, 154, 1000, 9.5)
    assert facts(quellite) == (None, None, 10, None)


def test_a_spreadsheets_exponents_are_read():
    listing = read_listing(content("Zorbex,,,,,5E+03,1.225E+01"))
    assert facts(listing.materials[0]) == (None, None, 5000, 12.25)


def test_a_quantity_in_kilograms_is_converted():
    listing = read_listing(content("Zorbex,454", header="Material,Reportable quantity (kg)"))
    assert listing.materials[0].reportable_pounds == 1000


def test_a_repeated_name_keeps_its_first_guide_and_its_smallest_quantity():
    listing = read_listing(content("Zorbex,,,1760,154,100", "ZORBEX,,,3316,171,10"))
    assert [facts(each) for each in listing.materials] == [(1760, 154, 10, None)]
    assert listing.several_guides == ["Zorbex"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",hazardous", "Enter the material's name"),
        ("5200", "has no letters"),
        ("x" * 301, "over 300 characters"),
        ("Quellite,mild", "should be hazardous, nonhazardous or unknown"),
        ("Zorbex 40,nonhazardous", "hazardous in row 2"),
        ("Quellite,,,12345", "four digits"),
        ("Quellite,,,,12", "from 111 to 175"),
        ("Quellite,,,,,0", "above 0"),
        ("Quellite,,,,,5 kg", "number of pounds"),
        ("Quellite,,,,,1.000", "could be 1 or 1000"),
        ("Quellite,,,,,,0.85", "pounds per gallon"),
    ],
)
def test_one_bad_row_refuses_the_file_and_says_why(row, cause):
    with pytest.raises(Refusal, match=f"Row 3: .*{cause}"):
        read_listing(content(ZORBEX, row))


def test_the_federal_lists_load_as_they_are_and_change_no_everyday_reading(town, shared):
    for name in ("erg2024_names.csv", "reportable_quantities.csv"):
        import_materials(
            town.installation, read_listing((shared / "data" / name).read_bytes()), "clerk"
        )
    assert facts(material_in(town, "spilled sodium azide")) == (1687, 153, 1000, None)
    assert material_in(town, "spilled selenium").reportable_pounds == 100
    assert material_in(town, "spilled radionuclides").reportable_pounds is None

    everyday = ("hay", "straw", "air", "water", "fish meal", "wet cotton", "silver", "seed cake")
    lines = (shared / "data" / "texts_dev.jsonl").read_text("utf-8").splitlines()
    texts = [f"spilled {word}" for word in everyday] + [json.loads(line)["text"] for line in lines]
    with town.installation.reading() as tx:
        assert [t for t in texts if read(tx, t).hazard_class is not triage(t).hazard_class] == []


def test_every_built_in_guide_is_the_guidebooks_for_its_un_number(shared):
    guides = {
        (int(row["idNumber"]), int(row["guideNumber"].removesuffix("P")))
        for row in rows_of(shared, "erg2024_id_to_guide.csv")
    }
    numbered = [each for each in catalogue() if each.un_number or each.guide]
    assert len(numbered) > 100
    assert [each.name for each in numbered if (each.un_number, each.guide) not in guides] == []


def test_every_built_in_un_number_is_the_guidebooks_for_that_material(shared):
    shipped_as = {
        "jet fuel": "fuel, aviation",
        "heating oil": "fuel oil",
        "liquid oxygen": "oxygen, refrigerated",
        "liquid nitrogen": "nitrogen, refrigerated",
        "mineral spirits": "petroleum distillates",
        "battery acid": "battery fluid, acid",
    }
    names = defaultdict(str)
    for row in rows_of(shared, "erg2024_names.csv"):
        names[int(row["un_number"])] += folded(row["name"]) + " "
    assert [
        each.name
        for each in catalogue()
        if each.un_number
        and not any(
            folded(name) in names[each.un_number]
            for name in (shipped_as.get(each.name, each.name), *each.aliases)
        )
    ] == []


def test_every_built_in_reportable_quantity_is_the_federal_one(shared):
    federal = {
        folded(row["name"]): float(row["rqPounds"])
        for row in rows_of(shared, "reportable_quantities.csv")
    }
    federal["batteryacid"] = federal["sulfuricacid"]
    for material in catalogue():
        if material.reportable_pounds or folded(material.name) in federal:
            names = map(folded, (material.name, *material.aliases))
            listed = next((federal[name] for name in names if name in federal), None)
            assert material.reportable_pounds == listed, material.name
