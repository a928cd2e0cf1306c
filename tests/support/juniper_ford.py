"""The invented second town's people, and what the stories about profiles share."""

from datetime import date
from io import BytesIO

from pypdf import PdfReader

from service.enforcement.signers.mandates import appoint_commissioner
from service.town.accounts.actions import find_user

#: As tests.support.town.CONTACTS. All invented.
CONTACTS = {
    "district": ("fire_district", "0101", "sms voice email", 1),
    "marshal": ("marshal", "0102", "sms email", 1),
    "utilities": ("utilities", "0103", "sms email", 1),
    "manager": ("manager", "0104", "email", 1),
    "trustees": ("trustees", "0105", "email", 1),
    "streams": ("streams", "0106", "sms email", 1),
    "health": ("board_of_health", "0107", "sms email", 1),
    "health_backup": ("board_of_health", "0117", "sms", 2),
}


def signer(town):
    """Someone at the desk who holds the office under the profile's stormwater bylaw."""
    desk, bylaw = town.staff(), town.installation.town.enforcement.bylaw
    with town.installation.writing() as tx:
        user_id = find_user(tx, desk.email).id
        appoint_commissioner(
            tx, user_id, bylaw=bylaw, name="Ada Vane", from_on=date(2027, 1, 1), actor="a test"
        )
    return desk


def enter(town, record, *events):
    """Each event is its type, its day in 2027, and any other fields."""
    for kind, day, *fields in events:
        town.api("POST", f"{record}/events", dict(*fields, type=kind, on=f"2027-{day}"))
    return town.api("GET", record)


def due(record):
    return {each["kind"]: each["due"] for each in record["obligations"]}


def text_of(pdf):
    return " ".join(" ".join(p.extract_text() for p in PdfReader(BytesIO(pdf)).pages).split())
