"""A release's material, amount and place, as each output gives them."""

import csv
import re
from io import BytesIO, StringIO

from pypdf import PdfReader

from tests.support.town import link_in
from workflows.triage import gallons_in


def outputs_of(town, reference="R-2027-0001"):
    """For a report that `town.reporter` texted. Each value is (materials, gallons, place)."""
    api, desk = town.release(reference), town.staff(f"/staff/releases/{reference}")
    found = {
        "API": (", ".join(api["materials"]), api["gallons"], api["location"]),
        "staff page": _on_page(desk),
    }
    if api["amount"]:
        found["API's words"] = (found["API"][0], gallons_in(api["amount"]), api["location"])
    to_fire = [
        e for e in town.sendgrid.emails if e.to == town.fire.email and reference in e.subject
    ]
    if to_fire:
        found["responder's page"] = _on_page(town.browser().open(link_in(to_fire[0].text)))
    for email in [each for each in to_fire if "Material:" in each.text][-1:]:
        said = dict(re.findall(r"^(\w+): +(.*)$", email.text, re.MULTILINE))
        found["last e-mail"] = (said["Material"], gallons_in(said["Amount"]), said["Place"])

    pdf = PdfReader(BytesIO(desk.follow("The record as a PDF").response.data))
    words = " ".join(" ".join(page.extract_text() for page in pdf.pages).split())
    material, place, amount = re.search(
        r" Material (.*?) Where (.*?) How much (.*?) (?:Where,|How much,|Facility)", words
    ).groups()
    found["site record"] = (material, gallons_in(amount), place)

    rows = csv.DictReader(
        StringIO(desk.open("/staff/exports/releases.csv").response.text.lstrip("\ufeff"))
    )
    row = next(each for each in rows if each["reference"] == reference)
    gallons = float(row["gallons"]) if row["gallons"] else None
    found["export"] = (row["materials"].replace("; ", ", "), gallons, row["location"])
    return found


def _on_page(browser):
    terms = browser.page.select_one("dl.facts").select("dt")
    facts = {each.get_text(): each.find_next_sibling("dd").get_text().strip() for each in terms}
    return facts["Material"].partition(" · ")[0], gallons_in(facts["How much"]), facts["Where"]
