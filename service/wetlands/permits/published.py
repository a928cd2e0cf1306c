"""What anyone may read of the words that were typed into a filing."""

from dataclasses import dataclass

from service.core.glossary import say
from service.toolkit.redaction import Censor, Personal, is_at
from service.wetlands.permits.models import PermitFile


@dataclass(frozen=True)
class Published:
    applicant: str
    location: str
    description: str


def as_published(file: PermitFile) -> Published:
    """Without anyone's phone or e-mail, or a party's mailing address unless it is the site."""
    personal = Personal()
    personal.add(file.applicant_email, file.applicant_phone, file.owner_email)
    for party in filter(None, (file.applicant, file.owner)):
        personal.add(party.phone, party.email)
        if not is_at(party.address, file.location):
            personal.homes.add(party.address)
    censor = Censor(personal, say("exports.withheld"))
    return Published(*map(censor.text, (file.applicant.name, file.location, file.description)))
