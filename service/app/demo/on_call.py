"""The demo's on-call rotation and its dispatch screen."""

from datetime import time, timedelta

from service.app.screen.views import make_screen
from service.core.installation import Transaction
from service.town.contacts import directory
from service.town.contacts.changes import save_contact
from service.town.contacts.details import ContactDetails
from service.town.rotations.changes import RotationDetails, start_rotation

_ACTOR = "the demo"
_STEP = 2
_OFFICERS = {
    "Lt. Ira Lindqvist (invented)": "+19785550121",
    "Lt. Toby Amaral (invented)": "+19785550122",
}


def set_up(tx: Transaction) -> None:
    """Fire's backup takes turns with two other officers, and has the coming week."""
    body = tx.town.escalation.lead
    for name, phone in _OFFICERS.items():
        details = ContactDetails(body, name, phone, "", ["sms", "voice"], _STEP, "")
        save_contact(tx, None, details, _ACTOR)
    contacts = directory.roster(tx, body).contacts.values()
    order = [each.id for each in contacts if (each.body, each.step) == (body, _STEP)]
    week = RotationDetails(_STEP, order, 7, tx.today + timedelta(days=7), time(8))
    start_rotation(tx, body, week, _ACTOR)
    make_screen(tx, "Fire station watch desk (invented)", _ACTOR)
